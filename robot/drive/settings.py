"""What a machine's file says about its board and motors."""

import re
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, model_validator

BoardType = Literal["uno", "mega"]
FIRST_ANALOG_PIN: dict[BoardType, int] = {"uno": 14, "mega": 54}
PIN_COUNT: dict[BoardType, int] = {"uno": 20, "mega": 70}
SHORTEST_PULSE_US, LONGEST_PULSE_US = 400, 2600


def _read_pin(value: object) -> int | str:
    if isinstance(value, int) and not isinstance(value, bool) and 0 <= value < 100:
        return value
    if isinstance(value, str) and (match := re.fullmatch(r"([AD]?)([0-9]{1,2})", value.strip().upper())):
        return f"A{int(match[2])}" if match[1] == "A" else int(match[2])
    raise ValueError(f"{value!r} is not a pin: write it as printed on the board, such as 9, D9 or A0")


Pin = Annotated[int | str, PlainValidator(_read_pin)]
"""A number, or an analog pin's name such as "A0", whose number depends on the board."""

Level = Literal["low", "high"]
PulseWidth = Annotated[int, Field(ge=SHORTEST_PULSE_US, le=LONGEST_PULSE_US)]
PulseOffset = Annotated[int, Field(ge=0, le=300)]
Overshoot = Annotated[float, Field(ge=0, le=30)]


class _Settings(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, extra="forbid", allow_inf_nan=False)


class BoardSettings(_Settings):
    """The Arduino. Buttons connect their pin to ground; the lamp's pin is high while it is on."""

    type: BoardType
    baud: Literal[115200, 250000] = 115200
    lamp_pin: Pin | None = None
    start_button_pin: Pin | None = None
    stop_button_pin: Pin | None = None

    def pin_number(self, pin: Pin) -> int:
        """The number by which the Arduino core, and so the firmware, knows a pin."""
        return pin if isinstance(pin, int) else FIRST_ANALOG_PIN[self.type] + int(pin[1:])


class ServoSettings(_Settings):
    """A hobby servo. "Rising" and "falling" are moves to a longer and to a shorter pulse.

    A move goes past its position by the overshoot and then comes back by the back-off, which defaults to the
    overshoot. That, and the settle time, fit inside the joint's time for the move.
    """

    pin: Pin
    pulse_us: dict[int | str, PulseWidth] = Field(min_length=1, max_length=16)
    min_pulse_us: PulseWidth = 500
    max_pulse_us: PulseWidth = 2500
    max_us_per_second: Annotated[int, Field(ge=100, le=60000)] | None = None
    overshoot_rising_us: PulseOffset = 0
    overshoot_falling_us: PulseOffset = 0
    back_off_rising_us: PulseOffset | None = None
    back_off_falling_us: PulseOffset | None = None
    settle_seconds: float = Field(default=0.03, ge=0.025, le=5)
    homing_seconds: float = Field(default=0.8, ge=0.05, le=10)

    def stroke_us(self, position: int | str, *, rising: bool) -> tuple[int, int]:
        """The furthest pulse of a move to a position, and the pulse at which it comes to rest."""
        overshoot = self.overshoot_rising_us if rising else self.overshoot_falling_us
        back_off = self.back_off_rising_us if rising else self.back_off_falling_us
        sign = 1 if rising else -1
        furthest = self.pulse_us[position] + sign * overshoot
        return furthest, furthest - sign * (overshoot if back_off is None else back_off)

    @model_validator(mode="after")
    def _pulses_within_limits(self) -> Self:
        limits = f"min_pulse_us to max_pulse_us ({self.min_pulse_us} to {self.max_pulse_us})"
        widths = self.pulse_us.values()
        if len(set(widths)) < len(widths):
            raise ValueError("two positions have the same pulse_us: give each its own")
        for position, width in self.pulse_us.items():
            if not self.min_pulse_us <= width <= self.max_pulse_us:
                raise ValueError(f"pulse_us of {position} is {width}, outside {limits}: change it or the limit")
            arrivals = {width > other for other in widths if other != width}
            for reached in (pulse for rising in arrivals for pulse in self.stroke_us(position, rising=rising)):
                if not self.min_pulse_us <= reached <= self.max_pulse_us:
                    raise ValueError(
                        f"overshoot or back-off takes {position} to {reached} us, outside {limits}: "
                        "reduce it or widen the limit"
                    )
        return self


class SwitchSettings(_Settings):
    """A homing switch, closed within `half_width_degrees` of its place.

    An endless joint's switch closes at every quarter turn. A joint with end stops has its switch at `at_degrees`,
    its first or last position.
    """

    pin: Pin
    closed_level: Level = "low"
    half_width_degrees: float = Field(default=2.0, ge=0, le=20)
    at_degrees: int | None = None
    degrees_per_second: float = Field(default=90.0, ge=10, le=360)


class StepperSettings(_Settings):
    """A stepper on a step and direction driver. The direction pin is high for clockwise, unless `reversed`."""

    step_pin: Pin
    dir_pin: Pin
    enable_pin: Pin | None = None
    enable_level: Level = "low"
    steps_per_turn: int = Field(default=1600, ge=48, le=25600)
    reversed: bool = False
    ramp_fraction: float = Field(default=0.33, ge=0.01, le=0.5)
    overshoot_clockwise_degrees: Overshoot = 0.0
    overshoot_anticlockwise_degrees: Overshoot = 0.0
    settle_seconds: float = Field(default=0.0, ge=0, le=5)
    switch: SwitchSettings | None = None

    def steps_for(self, degrees: float) -> int:
        return round(degrees * self.steps_per_turn / 360)

    @model_validator(mode="after")
    def _whole_quarters(self) -> Self:
        if self.steps_per_turn % 4:
            raise ValueError(
                f"steps_per_turn is {self.steps_per_turn}, so a quarter turn is no whole number of steps: "
                "give the motor's full steps times the driver's microsteps, such as 200 x 8 = 1600"
            )
        return self
