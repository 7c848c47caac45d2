"""What a simulated board's pins are connected to."""

from collections.abc import Mapping
from typing import Protocol

from robot.drive.settings import Pin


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
