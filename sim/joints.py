"""Where a joint is, judged from nothing but its motor's pins."""

from collections.abc import Mapping
from itertools import pairwise

from robot.config import Joint, Position
from robot.drive.settings import Pin, ServoSettings, StepperSettings

PLAY_SHARE = 0.08
"""How far from a stop, as a share of the way to the next, a joint still counts as there. Cubes forgive about that."""


class VirtualServo:
    """Stands wherever its latest pulse says, and where it was left before the first."""

    def __init__(self, servo: ServoSettings, start: Position) -> None:
        self._servo, self._pulse_us = servo, servo.pulse_us[start]
        widths = sorted(servo.pulse_us.values())
        gap = min(high - low for low, high in pairwise(widths))
        strokes = (servo.stroke_us(start, rising=rising) for rising in (True, False))
        overshoot = max(abs(pulse - self._pulse_us) for stroke in strokes for pulse in stroke)
        self._play_us = min(PLAY_SHARE * gap + overshoot, 0.45 * gap)

    def follow(self, steps: Mapping[Pin, int], pulses_us: Mapping[Pin, int]) -> None:
        self._pulse_us = pulses_us.get(self._servo.pin, self._pulse_us)

    def stop(self) -> Position | None:
        """The position that the joint is at, or None between two."""
        stops = self._servo.pulse_us.items()
        return next((position for position, width in stops if abs(width - self._pulse_us) <= self._play_us), None)

    def next_stop(self, start: Position) -> Position | None:
        """The position beside `start` on the side where the joint now is, or None beyond its travel."""
        widths = self._servo.pulse_us
        ahead = [to for to in widths if (widths[to] - widths[start]) * (self._pulse_us - widths[start]) > 0]
        return min(ahead, key=lambda to: abs(widths[to] - widths[start]), default=None)


class VirtualStepper:
    """Turns by one step for each pulse, and works its homing switch."""

    def __init__(self, joint: Joint, stepper: StepperSettings, start: int) -> None:
        self._joint, self._stepper, self._start = joint, stepper, start
        self._degrees = float(start)
        overshoot = max(stepper.overshoot_clockwise_degrees, stepper.overshoot_anticlockwise_degrees)
        switch_width = stepper.switch.half_width_degrees if stepper.switch else 0.0
        self._play_degrees = min(PLAY_SHARE * 90 + max(overshoot, switch_width - 2), 40.0)

    def follow(self, steps: Mapping[Pin, int], pulses_us: Mapping[Pin, int]) -> None:
        stepper = self._stepper
        turned = steps.get(stepper.step_pin, 0) * 360 / stepper.steps_per_turn
        self._degrees = self._start + (-turned if stepper.reversed else turned)

    def stop(self) -> Position | None:
        quarter = self._nearest_quarter()
        return quarter if abs(self._degrees - quarter) <= self._play_degrees else None

    def next_stop(self, start: Position) -> Position | None:
        position = int(start) + (90 if self._degrees > int(start) else -90)
        return position if self._joint.can_stop_at(position) else None

    def switch_level(self) -> bool | None:
        switch = self._stepper.switch
        if switch is None:
            return None
        place = self._nearest_quarter() if switch.at_degrees is None else switch.at_degrees
        closed = abs(self._degrees - place) <= switch.half_width_degrees
        return closed == (switch.closed_level == "high")

    def _nearest_quarter(self) -> int:
        return 90 * round(self._degrees / 90)


def virtual_joint(joint: Joint, start: Position) -> VirtualServo | VirtualStepper:
    if joint.servo is not None:
        return VirtualServo(joint.servo, start)
    assert joint.stepper is not None
    return VirtualStepper(joint, joint.stepper, int(start))
