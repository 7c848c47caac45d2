"""Finding one joint's settings by jogging it. Changes are tried on a copy of the config until they are saved."""

from collections.abc import Sequence
from itertools import permutations
from pathlib import Path

from core.errors import InputError, quoted
from robot.config import Joint, Machine, Position
from robot.config.errors import Key, suggestion
from robot.config.hardware import FEWEST_STEPS_PER_TURN, ServoSettings, StepperSettings
from robot.config.models import TURN_TIME_KEYS
from robot.control.assembly import copy_config, update_config
from robot.control.drive import Drive

JOG_SIZES = (1, 2, 5, 10, 20, 50)
"""In microseconds for a servo, and in steps for a stepper."""
OVERSHOOT_STEP_US, OVERSHOOT_STEP_DEGREES = 5, 0.5
TIME_FACTOR = 1.05
LARGE_JUMP_US = 100
"""About 9 degrees on a hobby servo."""
OTHER_WAY = {
    f"{offset}_{way}_us": f"{offset}_{other}_us"
    for offset in ("overshoot", "back_off")
    for way, other in permutations(("rising", "falling"))
}


def joint_named(machine: Machine, typed: str) -> str:
    name = next((name for name in machine.joints if name.lower() == typed.lower()), None)
    if name is None:
        raise InputError(f"{machine.name} has no joint {quoted(typed)}; {suggestion(typed, machine.joints)}")
    return name


def question_before_jog(drive: Drive, name: str, pulse_us: int | None, position: str | None) -> str | None:
    """What to ask before a servo makes a large jump. Going to about the saved pulse of a named position is none."""
    if (servo := drive.machine.joints[name].servo) is None or pulse_us is None:
        return None
    drive.board.jog_amount(name, pulse_us, None)  # what would be refused is not asked about
    if (now_us := drive.pulse_us(name)) is None:
        return f"robotd does not know where {name} stands, so it may jump to {pulse_us} µs at full speed."
    expected_us = [now_us, *(saved for at, saved in servo.pulse_us.items() if str(at) == position)]
    if any(abs(pulse_us - each) <= LARGE_JUMP_US for each in expected_us):
        return None
    return f"That is a large jump: {name} would go from {now_us} to {pulse_us} µs."


def _stops_swapped(servo: ServoSettings, order: Sequence[Position]) -> tuple[dict[Position, int], dict[str, object]]:
    """A wrist's pulses mark where it is square, whatever those places are called. Each keeps its overshoot."""
    other = dict(zip(order, reversed(order), strict=True))
    by_stop = {key: offsets for key, offsets in servo if key in OTHER_WAY and isinstance(offsets, dict)}
    renamed = {key: {other[stop]: us for stop, us in offsets.items()} for key, offsets in by_stop.items()}
    return {stop: servo.pulse_us[other[stop]] for stop in order}, dict(renamed)


def _travel_mirrored(servo: ServoSettings, order: Sequence[Position]) -> tuple[dict[Position, int], dict[str, object]]:
    """Any other joint keeps the distances between its stops, and reaches each from the other side."""
    ends = servo.pulse_us[order[0]] + servo.pulse_us[order[-1]]
    offsets = {OTHER_WAY[key]: value for key, value in servo if key in OTHER_WAY}
    return {stop: ends - servo.pulse_us[stop] for stop in order}, offsets


class Tuner:
    """Only the chosen joint moves, and no rule is checked: tune with the cube out, and the neighbours clear."""

    def __init__(self, drive: Drive, name: str, path: Path, draft_path: Path) -> None:
        self.name, self.machine = name, drive.machine
        self.position: Position = self.joint.home
        self.jog_size = 10
        self.offset = 0
        """How far the joint has been jogged from `position`."""
        self.unsaved: dict[Key, object] = {}
        self._drive, self._path, self._draft_path = drive, path, draft_path
        copy_config(self.machine, draft_path, {})

    @property
    def joint(self) -> Joint:
        return self.machine.joints[self.name]

    def describe(self) -> str:
        joint = self.joint
        if (servo := joint.servo) is not None:
            place = f"{servo.pulse_us[self.position] + self.offset} us (set: {servo.pulse_us[self.position]})"
            reached = (servo.waypoints_us(self.position, rising=rising)[0] for rising in (True, False))
            overshoot = "/".join(str(abs(pulse - servo.pulse_us[self.position])) for pulse in reached) + " us"
        elif (stepper := self._stepper).position_mm:
            place, overshoot = f"{self.offset:+} steps from {stepper.position_mm[self.position]:g} mm", "none"
        else:
            place = f"{self.offset:+} steps (a quarter: {stepper.steps_per_turn // 4})"
            overshoot = f"{stepper.overshoot_clockwise_degrees:g}/{stepper.overshoot_anticlockwise_degrees:g} degrees"
        seconds = joint.seconds(self.position, self._neighbour(1))
        return f"{self.name} at {self.position}: {place}, jogs of {self.jog_size}, overshoot {overshoot}, {seconds:g} s"

    def jog(self, direction: int) -> None:
        change = direction * self.jog_size
        if self.joint.servo is not None:
            self._drive.jog(self.name, pulse_us=self.joint.servo.pulse_us[self.position] + self.offset + change)
        else:
            self._drive.jog(self.name, steps=change)
        self.offset += change

    def change_jog_size(self, direction: int) -> None:
        self.jog_size = JOG_SIZES[min(max(JOG_SIZES.index(self.jog_size) + direction, 0), len(JOG_SIZES) - 1)]

    def stroke(self, direction: int) -> None:
        """To the next position, as a solve would move: at full speed, with the overshoot."""
        goal = self._neighbour(direction)
        if (servo := self.joint.servo) is not None:
            self._drive.jog(self.name, pulse_us=servo.pulse_us[self.position])
            self.offset = 0  # even if the stroke is then stopped
            self._drive.jog(self.name, pulse_us=servo.pulse_us[goal], stroke=(self.position, goal))
        else:
            steps = self._stepper.steps_for(self._stepper.place(goal) - self._stepper.place(self.position))
            self._drive.jog(self.name, steps=steps, stroke=(self.position, goal))
        self.position, self.offset = goal, 0

    def keep_place(self) -> str | None:
        """A servo's pulse, or a slide's place, becomes its position's. Others have been jogged by a quarter turn.

        Gives a warning if that changes how far every turn goes, as it does when the jogs only squared the joint.
        """
        warning = None
        if (servo := self.joint.servo) is not None:
            self._change({("servo", "pulse_us", self.position): servo.pulse_us[self.position] + self.offset})
        elif (stepper := self._stepper).position_mm:
            place = stepper.place(self.position) + self.offset / stepper.steps_per_unit
            self._change({("stepper", "position_mm", self.position): round(place, 3)})
        elif 4 * abs(self.offset) < FEWEST_STEPS_PER_TURN:
            raise InputError(f"{abs(self.offset)} steps are no quarter turn. Jog {self.name} by exactly one first.")
        else:
            self._change({("stepper", "steps_per_turn"): 4 * abs(self.offset)})
            if (before := stepper.steps_per_turn // 4) != abs(self.offset):
                warning = (
                    f"A quarter turn is now {abs(self.offset)} steps, and was {before}. "
                    "Unless the jogs made exactly a quarter turn, quit without saving."
                )
            self._count_from(int(self.position) + (90 if self.offset > 0 else -90))
        self.offset = 0
        return warning

    def reverse(self) -> None:
        if (servo := self.joint.servo) is None:
            self._change({("stepper", "reversed"): not self._stepper.reversed})
            self.offset = -self.offset
            self._count_from(2 * self._stepper.place(self.joint.home) - self._stepper.place(self.position))
            return
        pulse = servo.pulse_us[self.position] + self.offset
        reversal = _stops_swapped if self.joint.turns else _travel_mirrored
        pulses, offsets = reversal(servo, self.joint.along_travel())
        changes: dict[Key, object] = {("servo", "pulse_us", position): each for position, each in pulses.items()}
        self._change(changes | {("servo", key): new for key, new in offsets.items() if new != getattr(servo, key)})
        self.position = min(pulses, key=lambda position: abs(pulses[position] - pulse))
        self.offset = pulse - pulses[self.position]

    def change_overshoot(self, forward: bool, direction: int) -> None:
        """`forward` is towards longer pulses, or clockwise."""
        if (servo := self.joint.servo) is not None:
            key = f"overshoot_{'rising' if forward else 'falling'}_us"
            place: Key = ("servo", key)
            if isinstance(offset := getattr(servo, key), dict):
                place, offset = (*place, self.position), offset.get(self.position, 0)
            self._change({place: max(0, offset + direction * OVERSHOOT_STEP_US)})
        else:
            key = f"overshoot_{'clockwise' if forward else 'anticlockwise'}_degrees"
            self._change({("stepper", key): max(0, getattr(self._stepper, key) + direction * OVERSHOOT_STEP_DEGREES)})

    def change_time(self, direction: int) -> None:
        """Scales all of the joint's times alike, by at least a millisecond."""

        def scaled(seconds: float) -> float:
            return round(seconds + direction * max(0.001, abs(seconds * TIME_FACTOR**direction - seconds)), 3)

        changes: dict[Key, object] = {}
        for key in (*TURN_TIME_KEYS, "stroke_seconds"):
            if isinstance(value := getattr(self.joint, key), dict):
                changes |= {(key, stroke): scaled(seconds) for stroke, seconds in value.items()}
            elif value is not None:
                changes[(key,)] = scaled(value)
        self._change(changes)

    def save(self) -> None:
        if self.unsaved:
            update_config(self._path, self.unsaved)
        self.unsaved = {}

    @property
    def _stepper(self) -> StepperSettings:
        assert self.joint.stepper is not None
        return self.joint.stepper

    def _count_from(self, place: float) -> None:
        """A stepper with end stops is now at this place. One beyond its travel can only be at the end of it."""
        if self.joint.positions is not None:
            self.position = min(self.joint.positions, key=lambda position: abs(self._stepper.place(position) - place))

    def _change(self, changes: dict[Key, object]) -> None:
        placed: dict[Key, object] = {("joints", self.name, *key): value for key, value in changes.items()}
        self.machine = update_config(self._draft_path, placed)
        self._drive.board.retune(self.machine.joints)
        self.unsaved |= placed

    def _neighbour(self, direction: int) -> Position:
        """The next position that way, or the one on the other side at the end of the travel."""
        joint = self.joint
        if joint.positions is None:
            return int(self.position) + 90 * direction
        order = sorted(joint.positions) if joint.turns else joint.along_travel()
        index = order.index(self.position)
        return order[index + direction if 0 <= index + direction < len(order) else index - direction]
