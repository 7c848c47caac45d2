"""The virtual board's motors: where each is at any moment of a move, worked out instead of stepped through."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from robot.link.protocol import ramp_ms

# From the end of a servo's ramp until its last pulse is out: on average half a frame, and the pulse itself.
LAST_PULSE_MS = 13
START_SPEED_SHARE = 0.25


class Motion(NamedTuple):
    kind: str
    motor: int
    value: int
    ms: int
    second_value: int = 0
    second_ms: int = 0


class Move(NamedTuple):
    ms: int
    motions: tuple[Motion, ...]


def _ramped_share(elapsed_ms: float, ms: int, ramp_percent: int) -> float:
    """How much of its way a stepper has gone: a trapezoid of speed, standing on the speed at which it starts."""
    if elapsed_ms >= ms:
        return 1.0
    ramp = min(ramp_ms(ms, ramp_percent), ms / 2)
    speeding, slowing = min(elapsed_ms, ramp), max(0.0, elapsed_ms - (ms - ramp))
    area = elapsed_ms - speeding + (speeding**2 - slowing**2) / (2 * ramp)
    return START_SPEED_SHARE * elapsed_ms / ms + (1 - START_SPEED_SHARE) * area / (ms - ramp)


@dataclass
class Stepper:
    step_pin: int
    enable_pin: int
    enable_level: int
    switch_pin: int
    closed_level: int
    ramp_percent: int
    room: tuple[int, int] | None = None
    steps_done: int = 0

    def steps_due(self, motion: Motion, elapsed_ms: float) -> int:
        """The steps to make now, to be where the motion should be."""
        if motion.kind != "S":
            reached = math.trunc(motion.value * min(1.0, elapsed_ms / motion.ms))
        else:
            reached = round(motion.value * _ramped_share(elapsed_ms, motion.ms, self.ramp_percent))
            if motion.second_ms and elapsed_ms > motion.ms:
                share = _ramped_share(elapsed_ms - motion.ms, motion.second_ms, self.ramp_percent)
                reached += round(motion.second_value * share)
        due, self.steps_done = reached - self.steps_done, reached
        return due


@dataclass
class Servo:
    pin: int
    min_us: int
    max_us: int
    us_per_second: int
    pulse_us: int = 0
    _start_us: int = 0
    _ramp_ms: int = 0

    def begin(self, motion: Motion) -> int:
        """Returns the milliseconds that the motion will take."""
        self._start_us = self.pulse_us or motion.value  # with no pulse to ramp from, it can only jump
        slowest = abs(motion.value - self._start_us) * 1000 // self.us_per_second if self.us_per_second else 0
        self._ramp_ms = max(motion.ms, slowest)
        return self._ramp_ms + motion.second_ms + LAST_PULSE_MS

    def follow(self, motion: Motion, elapsed_ms: float) -> None:
        if motion.second_ms and elapsed_ms >= self._ramp_ms + motion.second_ms:
            self.pulse_us = motion.second_value
        else:
            share = min(1.0, elapsed_ms / self._ramp_ms)
            self.pulse_us = self._start_us + round((motion.value - self._start_us) * share)
