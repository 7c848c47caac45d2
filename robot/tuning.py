"""Finding one joint's settings by jogging it. Changes are tried on a copy of the config until they are saved."""

from pathlib import Path

from robot.config import Joint, Machine, Position, update_config
from robot.config.errors import suggestion
from robot.drive import Drive
from robot.drive.settings import ServoSettings, StepperSettings
from solver.errors import InputError, quoted
from solver.files import write_atomically

NUDGES = (1, 2, 5, 10, 20, 50)
"""In microseconds for a servo, and in steps for a stepper."""
OVERSHOOT_STEP_US, OVERSHOOT_STEP_DEGREES = 5, 0.5
TIME_FACTOR = 1.05
TIME_KEYS = ("quarter_seconds", "half_seconds", "layer_quarter_seconds", "layer_half_seconds", "stroke_seconds")

Key = tuple[str | int, ...]


def joint_named(machine: Machine, typed: str) -> str:
    name = next((name for name in machine.joints if name.lower() == typed.lower()), None)
    if name is None:
        raise InputError(f"{machine.name} has no joint {quoted(typed)}; {suggestion(typed, machine.joints)}")
    return name


class Tuner:
    """Only the chosen joint moves, and no rule is checked: tune with the cube out, and the neighbours clear."""

    def __init__(self, drive: Drive, name: str, path: Path, draft_path: Path) -> None:
        self.name, self.machine = name, drive.machine
        self.position: Position = self.joint.home
        self.nudge = 10
        self.offset = 0
        """How far the joint has been jogged from `position`."""
        self.unsaved: dict[Key, object] = {}
        self._drive, self._path, self._draft_path = drive, path, draft_path
        write_atomically(draft_path, path.read_bytes())

    @property
    def joint(self) -> Joint:
        return self.machine.joints[self.name]

    def describe(self) -> str:
        joint = self.joint
        if (servo := joint.servo) is not None:
            place = f"{servo.pulse_us[self.position] + self.offset} us (set: {servo.pulse_us[self.position]})"
            overshoot = f"{servo.overshoot_rising_us}/{servo.overshoot_falling_us} us"
        else:
            stepper = self._stepper
            place = f"{self.offset:+} steps (a quarter: {stepper.steps_per_turn // 4})"
            overshoot = f"{stepper.overshoot_clockwise_degrees:g}/{stepper.overshoot_anticlockwise_degrees:g} degrees"
        seconds = joint.seconds(self.position, self._neighbour(1))
        return f"{self.name} at {self.position}: {place}, nudge {self.nudge}, overshoot {overshoot}, {seconds:g} s"

    def jog(self, direction: int) -> None:
        change = direction * self.nudge
        if self.joint.servo is not None:
            self._drive.jog(self.name, pulse_us=self.joint.servo.pulse_us[self.position] + self.offset + change)
        else:
            # The drive still has the direction that it was connected with.
            connected = self._drive.machine.joints[self.name].stepper
            flipped = connected is not None and connected.reversed != self._stepper.reversed
            self._drive.jog(self.name, steps=-change if flipped else change)
        self.offset += change

    def change_nudge(self, direction: int) -> None:
        self.nudge = NUDGES[min(max(NUDGES.index(self.nudge) + direction, 0), len(NUDGES) - 1)]

    def stroke(self, direction: int) -> None:
        """To the next position, as a solve would move: at full speed, with the overshoot."""
        goal = self._neighbour(direction)
        if (servo := self.joint.servo) is not None:
            self._drive.jog(self.name, pulse_us=servo.pulse_us[self.position])
        self._drive.rehearse(self.machine, self.name, self.position, goal)
        self.position, self.offset = goal, 0

    def keep_place(self) -> None:
        """A servo's pulse becomes its position's. A stepper has been jogged by exactly a quarter turn."""
        if (servo := self.joint.servo) is not None:
            self._change({("servo", "pulse_us", self.position): servo.pulse_us[self.position] + self.offset})
        else:
            self._change({("stepper", "steps_per_turn"): 4 * abs(self.offset)})
            self._count_from(int(self.position) + (90 if self.offset > 0 else -90))
        self.offset = 0

    def reverse(self) -> None:
        if (servo := self.joint.servo) is None:
            self._change({("stepper", "reversed"): not self._stepper.reversed})
            self.offset = -self.offset
            self._count_from(2 * int(self.joint.home) - int(self.position))
            return
        order = self._servo_order(servo)
        mirrored = dict(zip(order, reversed(order), strict=True))
        self._change({("servo", "pulse_us", position): servo.pulse_us[mirrored[position]] for position in order})
        self.position = mirrored[self.position]

    def change_overshoot(self, forward: bool, direction: int) -> None:
        """`forward` is towards longer pulses, or clockwise."""
        if (servo := self.joint.servo) is not None:
            key = f"overshoot_{'rising' if forward else 'falling'}_us"
            self._change({("servo", key): max(0, getattr(servo, key) + direction * OVERSHOOT_STEP_US)})
        else:
            key = f"overshoot_{'clockwise' if forward else 'anticlockwise'}_degrees"
            self._change({("stepper", key): max(0, getattr(self._stepper, key) + direction * OVERSHOOT_STEP_DEGREES)})

    def change_time(self, direction: int) -> None:
        """Scales all of the joint's times alike, by at least a millisecond."""

        def scaled(seconds: float) -> float:
            return round(seconds + direction * max(0.001, abs(seconds * TIME_FACTOR**direction - seconds)), 3)

        changes: dict[Key, object] = {}
        for key in TIME_KEYS:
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

    def _count_from(self, degrees: int) -> None:
        """A stepper with end stops is now at this angle. One beyond its travel can only be at the end of it."""
        if self.joint.positions is not None:
            self.position = min(self.joint.positions, key=lambda position: abs(int(position) - degrees))

    def _change(self, changes: dict[Key, object]) -> None:
        placed: dict[Key, object] = {("joints", self.name, *key): value for key, value in changes.items()}
        self.machine = update_config(self._draft_path, placed)
        self.unsaved |= placed

    def _neighbour(self, direction: int) -> Position:
        """The next position that way, or the one on the other side at the end of the travel."""
        joint = self.joint
        if joint.positions is None:
            return int(self.position) + 90 * direction
        order = sorted(joint.positions) if joint.turns or joint.servo is None else self._servo_order(joint.servo)
        index = order.index(self.position)
        return order[index + direction if 0 <= index + direction < len(order) else index - direction]

    @staticmethod
    def _servo_order(servo: ServoSettings) -> list[Position]:
        return sorted(servo.pulse_us, key=servo.pulse_us.__getitem__)
