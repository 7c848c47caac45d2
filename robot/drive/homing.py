"""Finding steppers' places from their switches."""

from collections.abc import Iterable, Mapping

from robot.drive.commands import BoardMove, Motors
from robot.drive.connection import Connection
from robot.drive.settings import SwitchSettings
from robot.link.errors import AlignmentNeededError, HomingError

SPARE_DEGREES = 10


class StepperHoming:
    def __init__(self, connection: Connection, motors: Motors) -> None:
        self._connection, self._motors = connection, motors
        self._switches: dict[str, SwitchSettings] = {
            name: stepper.switch for name, stepper in motors.steppers.items() if stepper.switch
        }

    def require_switches(self, joints: Iterable[str]) -> None:
        if blind := [name for name in joints if name not in self._switches]:
            raise AlignmentNeededError(
                f"No homing switch says where {', '.join(blind)} stands. Turn each by hand until the cube's layers "
                "are square (a joint with end stops: to its home position), then confirm that the machine is aligned."
            )

    def align_endless(self, lost: Mapping[str, int]) -> None:
        """Brings to a quarter turn the endless joints that are off one, and those whose count was lost.

        Any other stays still, since turning it could jam on a neighbour that is in mid-turn.
        """
        closed = self._connection.switches()
        directions = {
            name: lost.get(name, 1)
            for name in self._switches
            if self._motors.is_endless(name) and (name in lost or not closed[name])
        }
        self._refuse_neighbours(directions)
        self._find_switches(directions, 90)

    def home_limited(self, name: str, goal_degrees: int) -> None:
        """Takes a joint with end stops to its switch, and from there to a position."""
        low, high = self._motors.travel_degrees(name)
        at_degrees = self._switches[name].at_degrees
        assert at_degrees is not None
        self._find_switches({name: 1 if at_degrees == high else -1}, high - low)
        if goal_degrees != at_degrees:
            self._connection.perform(BoardMove(0, (self._motors.gentle_turn(name, goal_degrees - at_degrees),)))

    def _refuse_neighbours(self, joints: Mapping[str, int]) -> None:
        """Only opposite faces can be in mid-turn together, so anything else is a switch that lies."""
        faces = {name[0] for name in joints}
        if len(faces) > 1 and faces not in ({"U", "D"}, {"R", "L"}, {"F", "B"}):
            self._connection.command("DISABLE")
            raise HomingError(
                f"The switches say that {', '.join(joints)} are all off their quarter turns, and turning them could "
                "jam. Square the cube by hand, and check each switch's wiring and closed_level with `robotd doctor`."
            )

    def _find_switches(self, directions: Mapping[str, int], degrees: int) -> None:
        """Backs off each switch, so that its edge is always met from outside, and goes on to its middle."""
        if not directions:
            return
        motors = self._motors
        half = {name: self._switches[name].half_width_degrees for name in directions}
        leave = (motors.seek(n, -d * (2 * half[n] + SPARE_DEGREES), until_closed=False) for n, d in directions.items())
        self._seek(tuple(leave), directions, until_closed=False)
        meet = (motors.seek(n, d * (degrees + SPARE_DEGREES), until_closed=True) for n, d in directions.items())
        self._seek(tuple(meet), directions, until_closed=True)
        self._connection.perform(BoardMove(0, tuple(motors.gentle_turn(n, d * half[n]) for n, d in directions.items())))

    def _seek(self, motions: tuple[str, ...], joints: Iterable[str], *, until_closed: bool) -> None:
        try:
            self._connection.perform(BoardMove(0, motions))
        except HomingError:
            closed = self._connection.switches()
            names = ", ".join(name for name in joints if closed[name] != until_closed)
            raise HomingError(
                f"The homing switch of {names} never {'closed' if until_closed else 'opened'}. Check the motor's "
                "power, and the switch's wiring, pin and closed_level."
            ) from None
