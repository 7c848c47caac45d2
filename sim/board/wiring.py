"""What a simulated board's pins are connected to."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Protocol

from robot.drive.settings import Pin

if TYPE_CHECKING:
    from robot.config import Machine


class Wiring(Protocol):
    """Called on the board's thread. Pins are named as in the machine's file."""

    def outputs(self, seconds: float, steps: Mapping[Pin, int], pulses_us: Mapping[Pin, int]) -> None:
        """The motors' state at a moment of board time.

        `steps` has each step pin's net pulses since the simulation began: positive while the direction pin is
        high, and counted only while the driver is enabled. `pulses_us` has each servo pin's latest pulse, and
        lacks those that have had none yet.
        """

    def input_level(self, pin: Pin) -> bool | None:
        """Whether a homing switch holds its pin high or low; None leaves it to the board's pull-up."""


class Harness:
    """Joins a chip, which knows pins by number, to the wiring, which knows them as the machine's file names them."""

    def __init__(self, machine: "Machine", wiring: Wiring) -> None:
        number, joints = machine.board.pin_number, machine.joints.values()
        self._wiring = wiring
        self.steppers = {number(joint.stepper.step_pin): joint.stepper for joint in joints if joint.stepper}
        self.servo_pins = {number(joint.servo.pin): joint.servo.pin for joint in joints if joint.servo}
        self._switch_pins = {number(s.switch.pin): s.switch.pin for s in self.steppers.values() if s.switch}

    def show(self, seconds: float, steps: Mapping[int, int], pulses_us: Mapping[int, int]) -> None:
        self._wiring.outputs(
            seconds,
            {stepper.step_pin: steps.get(number, 0) for number, stepper in self.steppers.items()},
            {pin: pulses_us[number] for number, pin in self.servo_pins.items() if number in pulses_us},
        )

    def switch_levels(self) -> dict[int, bool | None]:
        return {number: self._wiring.input_level(pin) for number, pin in self._switch_pins.items()}
