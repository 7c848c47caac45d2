"""What a machine's file says about its motors, and the keys that every type of board has."""

import re
from itertools import groupby, pairwise
from typing import Annotated, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, model_validator

from robot.config.errors import SettingError, suggestion

SHORTEST_PULSE_US, LONGEST_PULSE_US = 400, 2700
FEWEST_STEPS_PER_TURN = 48
PLAY_SHARE = 0.08
"""How far from a stop, as a share of the way to the next, a joint still counts as there. Cubes forgive about that."""

Position = int | str
"""Where a joint can rest: an angle in degrees, a depth in layers, or a word."""


def _read_pin(value: object) -> int | str:
    board, _, name = str(value).rpartition(":")
    match = re.fullmatch(r"(A|D|GPIO|GP|IO|)([0-9]{1,2})", name.strip().upper())
    if type(value) not in (int, str) or not match:
        raise ValueError(f"{value!r} is not a pin: write it as printed on the board, such as 9, D9 or A0")
    pin = f"A{int(match[2])}" if match[1] == "A" else int(match[2])
    return f"{board.strip()}:{pin}" if board else pin


Pin = Annotated[int | str, PlainValidator(_read_pin)]
"""A number, or an analog pin's name such as "A0". It may name its board first, as in "servos:7"."""


def split_pin(pin: Pin) -> tuple[str, Pin]:
    """The name of a pin's board, empty if it is left out, and the pin on that board."""
    board, _, name = str(pin).rpartition(":")
    return board, _read_pin(name)


Level = Literal["low", "high"]
PulseWidth = Annotated[int, Field(ge=SHORTEST_PULSE_US, le=LONGEST_PULSE_US)]
PulseOffset = Annotated[int, Field(ge=0, le=300)]
OffsetByStop = PulseOffset | dict[Position, PulseOffset]
"""One for every stop, or one each for the stops that have any."""
OvershootOn = Literal["all_moves", "layer_turns"]
Overshoot = Annotated[float, Field(ge=0, le=30)]
Millimetres = Annotated[float, Field(ge=-1000, le=1000)]


def _offset_at(offset: OffsetByStop | None, position: Position, default: int) -> int:
    return offset.get(position, default) if isinstance(offset, dict) else default if offset is None else offset


class Section(BaseModel):
    """Part of a machine's file. An unknown key is an error, since it could mean another motion than was intended."""

    model_config = ConfigDict(strict=True, frozen=True, extra="forbid", allow_inf_nan=False)


class BoardSettings(Section):
    """Each type of board adds keys of its own. One button may be both the start and the stop button."""

    can_carry: ClassVar[bool] = False
    """Whether it can drive another board in turn."""

    type: str
    lamp_pin: Pin | None = None
    lamp_brightness: float = Field(default=1.0, gt=0, le=1)
    lamp_off_in_motion: bool = False
    start_button_pin: Pin | None = None
    stop_button_pin: Pin | None = None
    pressed_level: Level = "low"

    @property
    def carrier(self) -> str | None:
        """The name of the board that drives this one, if the computer does not."""
        return None

    def pin_number(self, pin: Pin) -> Pin:
        """The board's own name for a pin, of which a file may use any spelling."""
        return split_pin(pin)[1]


class ServoSettings(Section):
    """A hobby servo. "Rising" and "falling" are moves to a longer and to a shorter pulse.

    A move goes past its position by the overshoot and then comes back by the back-off, which defaults to the
    overshoot. It may then nudge once more. All that, with a settle time after each, fits inside the joint's time.
    """

    pin: Pin
    pulse_us: dict[Position, PulseWidth] = Field(min_length=1, max_length=16)
    min_pulse_us: PulseWidth = 500
    max_pulse_us: PulseWidth = 2500
    max_us_per_second: Annotated[int, Field(ge=100, le=60000)] | None = None
    overshoot_rising_us: OffsetByStop = 0
    overshoot_falling_us: OffsetByStop = 0
    back_off_rising_us: OffsetByStop | None = None
    back_off_falling_us: OffsetByStop | None = None
    nudge_us: PulseOffset = 0
    overshoot_on: OvershootOn = "all_moves"
    settle_seconds: float = Field(default=0.03, ge=0.025, le=5)
    homing_seconds: float = Field(default=0.8, ge=0.05, le=10)

    def waypoints_us(self, position: Position, *, rising: bool, turns_layer: bool = True) -> list[int]:
        """The pulses of a move to a position, in order. The servo comes to rest at the last."""
        width, sign = self.pulse_us[position], 1 if rising else -1
        if self.overshoot_on == "layer_turns" and not turns_layer:
            return [width]
        overshoot = _offset_at(self.overshoot_rising_us if rising else self.overshoot_falling_us, position, 0)
        back_off = _offset_at(self.back_off_rising_us if rising else self.back_off_falling_us, position, overshoot)
        furthest = width + sign * overshoot
        rest = furthest - sign * back_off
        pulses = [furthest, rest, *((width + sign * self.nudge_us, rest) if self.nudge_us else ())]
        return [pulse for pulse, _ in groupby(pulses)]

    def arrivals_us(self, position: Position) -> list[list[int]]:
        """The waypoints of every move that can end at a position."""
        ways = {self.pulse_us[position] > other for other in self.pulse_us.values() if other != self.pulse_us[position]}
        return [[self.pulse_us[position]], *(self.waypoints_us(position, rising=rising) for rising in ways)]

    def pulse_problem(self, pulse_us: int) -> str | None:
        """For a pulse beyond its limits, the words that follow the joint's name in a refusal."""
        if self.min_pulse_us <= pulse_us <= self.max_pulse_us:
            return None
        return f"takes pulses of {self.min_pulse_us} to {self.max_pulse_us} us, not {pulse_us}"

    def position_of(self, pulse_us: int) -> Position | None:
        """The position at which a move leaves the servo with this pulse, if any."""
        return next((at for at in self.pulse_us if pulse_us in (way[-1] for way in self.arrivals_us(at))), None)

    def sweep_seconds(self) -> float:
        """The longest that its speed limit can make a move take."""
        if self.max_us_per_second is None:
            return 0.0
        return (self.max_pulse_us - self.min_pulse_us) / self.max_us_per_second

    @property
    def play_us(self) -> float:
        """How far from a stop it still counts as there. The closest two stops show how exact the joint must be."""
        return PLAY_SHARE * min(high - low for low, high in pairwise(sorted(self.pulse_us.values())))

    def stops_around(self, pulse_us: int) -> tuple[Position, Position]:
        """The positions on either side of a pulse, the nearer one last. One position twice, if the pulse is at it."""
        order = sorted(self.pulse_us, key=self.pulse_us.__getitem__)
        low, high = next((pair for pair in pairwise(order) if pulse_us <= self.pulse_us[pair[1]]), order[-2:])
        above_us, below_us = pulse_us - self.pulse_us[low], self.pulse_us[high] - pulse_us
        far, near = (low, high) if above_us > below_us else (high, low)
        return far if min(above_us, below_us) > self.play_us else near, near

    @model_validator(mode="after")
    def _pulses_within_limits(self) -> Self:
        limits = f"min_pulse_us to max_pulse_us ({self.min_pulse_us} to {self.max_pulse_us})"
        widths = self.pulse_us.values()
        if len(set(widths)) < len(widths):
            raise ValueError("two positions have the same pulse_us: give each its own")
        for key, offsets in self:
            for stop in offsets.keys() - self.pulse_us.keys() if isinstance(offsets, dict) else ():
                raise SettingError((key, stop), f"no such position; {suggestion(stop, self.pulse_us)}")
        for position, width in self.pulse_us.items():
            if not self.min_pulse_us <= width <= self.max_pulse_us:
                raise ValueError(f"pulse_us of {position} is {width}, outside {limits}: change it or the limit")
            for reached in (pulse for arrival in self.arrivals_us(position) for pulse in arrival):
                if not self.min_pulse_us <= reached <= self.max_pulse_us:
                    raise ValueError(
                        f"overshoot or back-off takes {position} to {reached} us, outside {limits}: "
                        "reduce it or widen the limit"
                    )
        return self


class SwitchSettings(Section):
    """A homing switch. On a joint that turns it is closed within `half_width_degrees` of its place.

    An endless joint's switch closes at every quarter turn. A joint with end stops has its switch at `at_degrees`,
    its first or last position. A slide's is closed from `at_mm` outwards, at or beyond one end of its positions.
    """

    pin: Pin
    closed_level: Level = "low"
    threshold: Annotated[int, Field(ge=1, le=1022)] | None = None
    """For an analogue sensor: a reading above this, out of 1023, counts as high."""
    half_width_degrees: float = Field(default=2.0, ge=0, le=20)
    offset_degrees: float = Field(default=0.0, ge=-45, le=45)
    """How far clockwise from the middle of the switch the joint's true position lies."""
    at_degrees: int | None = None
    degrees_per_second: float = Field(default=90.0, ge=10, le=360)
    at_mm: Millimetres | None = None
    mm_per_second: float = Field(default=20.0, ge=1, le=200)


class StepperSettings(Section):
    """A stepper on a step and direction driver. Its places and distances are in degrees, or on a slide in mm.

    The direction pin is high for clockwise, or for more mm, unless `reversed`.
    """

    step_pin: Pin
    dir_pin: Pin
    enable_pin: Pin | None = None
    enable_level: Level = "low"
    steps_per_turn: int = Field(default=1600, ge=FEWEST_STEPS_PER_TURN, le=25600)
    steps_per_mm: Annotated[float, Field(ge=0.1, le=3200)] | None = None
    position_mm: Annotated[dict[Position, Millimetres], Field(min_length=1, max_length=16)] | None = None
    reversed: bool = False
    ramp_fraction: float = Field(default=0.33, ge=0.01, le=0.5)
    overshoot_clockwise_degrees: Overshoot = 0.0
    overshoot_anticlockwise_degrees: Overshoot = 0.0
    overshoot_on: OvershootOn = "all_moves"
    settle_seconds: float = Field(default=0.0, ge=0, le=5)
    switch: SwitchSettings | None = None

    @property
    def steps_per_unit(self) -> float:
        return self.steps_per_mm or self.steps_per_turn / 360

    @property
    def switch_place(self) -> float | None:
        """The middle of a switch at the end of the travel, or the place where a slide's closes."""
        if self.switch is None or self.switch.at_degrees is None:
            return self.switch.at_mm if self.switch else None
        return self.switch.at_degrees - self.switch.offset_degrees

    def place(self, position: Position) -> float:
        """A slide's is on a whole step, so that its moves add up exactly."""
        if self.position_mm is None:
            return int(position)
        return self.steps_for(self.position_mm[position]) / self.steps_per_unit

    def steps_for(self, distance: float) -> int:
        return round(distance * self.steps_per_mm if self.steps_per_mm else distance * self.steps_per_turn / 360)

    @model_validator(mode="after")
    def _whole_quarters(self) -> Self:
        if self.steps_per_turn % 4:
            raise ValueError(
                f"steps_per_turn is {self.steps_per_turn}, so a quarter turn is no whole number of steps: "
                "give the motor's full steps times the driver's microsteps, such as 200 x 8 = 1600"
            )
        return self
