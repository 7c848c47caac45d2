"""Reaching a known pose: servos by absolute commands, steppers by their switches."""

from collections.abc import Iterable, Mapping, Sequence

from robot.drive.commands import BoardMove, Motors, Pose
from robot.drive.connection import Connection
from robot.drive.settings import SwitchSettings
from robot.drive.whereabouts import Whereabouts
from robot.link.errors import AlignmentNeededError, HomingError

SPARE_DEGREES = 10


class Homing:
    """One attempt. It keeps `known` true as it goes, so that the next attempt is safe if this one is cut short."""

    def __init__(self, connection: Connection, motors: Motors, known: Whereabouts, speed: float) -> None:
        self._connection, self._motors, self._known, self._speed = connection, motors, known, speed
        self._switches: dict[str, SwitchSettings] = {
            name: stepper.switch for name, stepper in motors.steppers.items() if stepper.switch
        }
        self._limited = [name for name in motors.steppers if not motors.any_quarter_will_do(name)]

    def complete(self, goal: Pose, *, aligned: bool) -> Pose:
        """Finishes an interrupted step, whose joints are the only ones that can be away from the goal."""
        pose, lost = dict(goal), self._known.lost
        if not aligned:
            self._require_switches(lost)
        self._move_servos(goal)
        self._align_endless(lost)
        for name in (name for name in self._limited if name in lost):
            if name in self._switches:
                self._home_limited(name, int(goal[name]))
            else:
                pose[name] = self._motors.machine.joints[name].home
        return pose

    def follow(self, steps: Sequence[Pose], *, aligned: bool) -> Pose:
        """Takes the way home. A joint that the steps do not name goes home after them."""
        known, motors = self._known, self._motors
        home = {name: joint.home for name, joint in motors.machine.joints.items()}
        pose = dict(home)
        if not aligned:
            self._require_switches(known.lost if known.goal else motors.steppers)
        if known.goal:
            pose |= {name: known.goal[name] for name in self._limited if name not in known.lost}
        known.goal = None
        self._move_servos(known.servos_under_way)
        self._align_endless(known.lost)
        unhomed = {name for name in self._limited if name in self._switches}
        for step in (*steps, {name: home[name] for name in home if not any(name in step for step in steps)}):
            self._move_servos(step)
            limited = {name: int(step[name]) for name in self._limited if name in step}
            for name in unhomed.intersection(limited):
                self._home_limited(name, limited.pop(name))
                unhomed.remove(name)
            if turns := [motors.gentle_turn(n, end - int(pose[n])) for n, end in limited.items() if end != pose[n]]:
                self._connection.perform(BoardMove(0, tuple(turns)))
            pose |= step
        return pose

    def _move_servos(self, goal: Pose) -> None:
        if servos := {name: position for name, position in goal.items() if name in self._motors.servos}:
            self._known.servos_under_way = servos
            self._connection.perform(self._motors.servos_to(servos, self._speed))
            self._known.servos_under_way = {}

    def _require_switches(self, joints: Iterable[str]) -> None:
        if blind := [name for name in joints if name not in self._switches]:
            self._connection.command("DISABLE")  # a powered motor cannot be turned by hand
            raise AlignmentNeededError(
                f"No homing switch says where {', '.join(blind)} stands. Turn each by hand until the cube's layers "
                "are square (a gripper or a base: to its home position), then confirm that the machine is aligned."
            )

    def _align_endless(self, lost: Mapping[str, int]) -> None:
        """Brings to a quarter turn the endless joints that are off one, and those whose count was lost.

        Any other stays still, since turning it could jam on a neighbour that is in mid-turn.
        """
        closed = self._connection.switches()
        endless = [name for name in self._switches if self._motors.is_endless(name)]
        directions = {name: lost.get(name, 1) for name in endless if not closed[name]}
        if directions.keys() <= lost.keys():  # otherwise the board had gone on to a later step, unreported
            directions = {name: lost[name] for name in endless if name in lost}
        self._refuse_neighbours(directions)
        self._find_switches(directions, 90)

    def _home_limited(self, name: str, goal_degrees: int) -> None:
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
