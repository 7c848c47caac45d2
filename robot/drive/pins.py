"""Checks that a machine's wiring is possible on its board."""

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from robot.drive.commands import Motors
from robot.drive.settings import FIRST_ANALOG_PIN, PIN_COUNT, BoardSettings, Pin
from robot.link.errors import DriveError

if TYPE_CHECKING:
    from robot.config import Machine

MOST_STEPPERS, MOST_SERVOS = 6, 8
SERIAL_PINS = (0, 1)

Key = tuple[str, ...]


class WiringProblem(NamedTuple):
    key: Key
    message: str

    def __str__(self) -> str:
        return f"{'.'.join(self.key)}: {self.message}"


def pins_in_use(machine: "Machine") -> dict[Key, Pin]:
    """Every pin that the machine's file names, by its key there."""
    pins: dict[Key, Pin | None] = {}
    for name, joint in machine.joints.items():
        if joint.servo:
            pins["joints", name, "servo", "pin"] = joint.servo.pin
        if joint.stepper:
            for field in ("step_pin", "dir_pin", "enable_pin"):
                pins["joints", name, "stepper", field] = getattr(joint.stepper, field)
            if joint.stepper.switch:
                pins["joints", name, "stepper", "switch", "pin"] = joint.stepper.switch.pin
    for field in ("lamp_pin", "start_button_pin", "stop_button_pin"):
        pins["board", field] = getattr(machine.board, field)
    return {key: pin for key, pin in pins.items() if pin is not None}


def wiring_problems(machine: "Machine") -> list[WiringProblem]:
    """Pin clashes, pins that the board lacks, and motors that do not fit their joints. Empty if all is well."""
    return [*_pin_problems(machine), *_motor_problems(machine), *_speed_problems(machine)]


def _pin_problems(machine: "Machine") -> Iterator[WiringProblem]:
    board, pins = machine.board, pins_in_use(machine)
    taken = {board.pin_number(pin) for pin in pins.values()}
    free = [_pin_name(board, n) for n in range(PIN_COUNT[board.type]) if n not in taken and n not in SERIAL_PINS]
    mend = f"free pins are {', '.join(free[:8])}" if free else "no pin is free, so drop a button or use a Mega"
    users: dict[int, Key] = {}
    for key, pin in pins.items():
        number = board.pin_number(pin)
        first = users.setdefault(number, key)
        if number >= PIN_COUNT[board.type]:
            yield WiringProblem(key, f"the {board.type.title()} has no pin {pin}; check board.type, or {mend}")
        elif number in SERIAL_PINS:
            yield WiringProblem(key, f"pin {pin} carries the serial link to the computer; {mend}")
        elif first != key and not first[-1] == key[-1] == "enable_pin":
            yield WiringProblem(key, f"pin {pin} is already used by {'.'.join(first)}; {mend}")
        elif first != key:
            mine, theirs = machine.joints[key[1]].stepper, machine.joints[first[1]].stepper
            if mine and theirs and mine.enable_level != theirs.enable_level:
                yield WiringProblem(key, f"pin {pin} is shared with {first[1]}: give both the same enable_level")


def _pin_name(board: BoardSettings, number: int) -> str:
    analog = number - FIRST_ANALOG_PIN[board.type]
    return f"A{analog}" if analog >= 0 else str(number)


def _motor_problems(machine: "Machine") -> Iterator[WiringProblem]:
    joints = machine.joints
    if sum(joint.stepper is not None for joint in joints.values()) > MOST_STEPPERS:
        yield WiringProblem(
            ("joints",), f"the firmware drives at most {MOST_STEPPERS} steppers: use servos for the rest"
        )
    if sum(joint.servo is not None for joint in joints.values()) > MOST_SERVOS:
        yield WiringProblem(("joints",), f"the firmware drives at most {MOST_SERVOS} servos: use steppers for the rest")
    limited = [name for name, j in joints.items() if j.positions and j.stepper and j.stepper.switch]
    if len(limited) > 1:
        message = f"homing it to the end of its travel could hit {limited[0]}: remove the switch, and align by hand"
        yield WiringProblem(("joints", limited[1], "stepper", "switch"), message)
    for name, joint in joints.items():
        if joint.servo:
            key: Key = ("joints", name, "servo")
            if joint.positions is None:
                yield WiringProblem(key, "a servo cannot turn without end: use a stepper, or give the joint positions")
            elif missing := [str(position) for position in joint.positions if position not in joint.servo.pulse_us]:
                yield WiringProblem((*key, "pulse_us"), f"no pulse for {', '.join(missing)}: give each position one")
        if joint.stepper:
            key = ("joints", name, "stepper")
            angles = [p for p in joint.positions or () if isinstance(p, int) and p % 90 == 0]
            switch = joint.stepper.switch
            if len(angles) < len(joint.positions or ()):
                yield WiringProblem(key, "a stepper drives only joints that turn by quarters: use a servo here")
            elif switch and not angles and machine.family == "grippers":
                message = "a switch cannot tell at which quarter an endless wrist is: remove it, and align by hand"
                yield WiringProblem((*key, "switch"), message)
            elif switch and not angles and switch.at_degrees is not None:
                message = "an endless joint's switch must close at every quarter turn: remove at_degrees"
                yield WiringProblem((*key, "switch", "at_degrees"), message)
            elif switch and angles and switch.at_degrees not in (min(angles), max(angles)):
                message = f"say at which end of travel the switch is: at_degrees: {min(angles)} or {max(angles)}"
                yield WiringProblem((*key, "switch"), message)


def _speed_problems(machine: "Machine") -> Iterator[WiringProblem]:
    motors = Motors(machine)
    for name in motors.steppers:
        joint = machine.joints[name]
        if joint.quarter_seconds is None:
            continue
        for degrees, turning_layer in product((90, -90, 180, -180), (False, True)):
            seconds = joint.seconds(0, degrees, turning_layer=turning_layer)
            try:
                motors.step({name: 0}, {name: degrees}, {name: seconds}, seconds, 1.0)
            except DriveError as error:
                key = "half_seconds" if abs(degrees) == 180 and joint.half_seconds else "quarter_seconds"
                yield WiringProblem(("joints", name, key), str(error).removesuffix("."))
                break
