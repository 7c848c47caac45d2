"""The virtual board's commands. firmware/robotd/session.cpp does the same, and one test suite holds them together."""

import re

from robot.drive.pins import MOST_SERVOS, MOST_STEPPERS
from robot.drive.settings import LONGEST_PULSE_US, SHORTEST_PULSE_US
from robot.link.protocol import LONGEST_MS, MOST_STEPS, NO_PIN, QUEUE_SLOTS, LastMove, too_fast
from sim.board.virtual_motion import MoveQueue, Pins
from sim.board.virtual_motors import Motion, Move, Servo, Stepper

NUMBER = r"-?[0-9]{1,5}"
_MOTION = re.compile(rf"([SVCO])({NUMBER}):({NUMBER}):({NUMBER})(?::({NUMBER}):({NUMBER}))?")
_ARGUMENT_COUNTS = {"STEPPER": 8, "SERVO": 5, "PANEL": 3, "READY": 0, "RANGE": 3, "LAMP": 1, "DISABLE": 0, "RELAX": 0}


class _RefusedError(Exception):
    pass


def _need(condition: object, refusal: str) -> None:
    if not condition:
        raise _RefusedError(refusal)


class Controller:
    """Everything that a new session starts afresh."""

    def __init__(self, pin_count: int, pins: Pins, record: LastMove) -> None:
        self.queue = MoveQueue(pins, record, lambda: self.halt("homing"))
        self.mode = "setup"
        self.lamp_pin = self.start_pin = self.stop_pin = NO_PIN
        self.lamp = self.drivers_enabled = False
        self._free_pins = set(range(2, pin_count))

    def halt(self, mode: str) -> None:
        if self.mode == "ready":
            self.mode = mode
            self.queue.halt()

    def execute(self, text: str) -> str:
        """Carries out a command whole or not at all, and returns "ok" or the refusal."""
        verb, *words = text.split(" ")
        try:
            if verb == "MOVE":
                self._move(words)
            else:
                _need(verb in _ARGUMENT_COUNTS, "unknown")
                _need(len(words) == _ARGUMENT_COUNTS[verb] and all(re.fullmatch(NUMBER, w) for w in words), "syntax")
                getattr(self, f"_{verb.lower()}")(*map(int, words))
        except _RefusedError as refusal:
            return str(refusal)
        return "ok"

    def _claim(self, needed: tuple[int, ...], optional: tuple[int, ...]) -> None:
        pins = [*needed, *(pin for pin in optional if pin != NO_PIN)]
        _need(len(set(pins)) == len(pins) and self._free_pins.issuperset(pins), "pin")
        self._free_pins.difference_update(pins)

    def _stepper(self, *numbers: int) -> None:
        number, step, direction, enable, enable_level, switch, closed_level, ramp_percent = numbers
        steppers = self.queue.steppers
        _need(self.mode == "setup", "state")
        _need(0 <= number < MOST_STEPPERS and number not in steppers, "motor")
        _need({enable_level, closed_level} <= {0, 1} and 1 <= ramp_percent <= 50, "range")
        shared = any((other.enable_pin, other.enable_level) == (enable, enable_level) for other in steppers.values())
        self._claim((step, direction), (NO_PIN if shared else enable, switch))
        steppers[number] = Stepper(step, enable, enable_level, switch, closed_level, ramp_percent)

    def _servo(self, number: int, pin: int, min_us: int, max_us: int, us_per_second: int) -> None:
        _need(self.mode == "setup", "state")
        _need(0 <= number < MOST_SERVOS and number not in self.queue.servos, "motor")
        _need(SHORTEST_PULSE_US <= min_us <= max_us <= LONGEST_PULSE_US, "range")
        _need(us_per_second == 0 or 100 <= us_per_second <= 60000, "range")
        self._claim((pin,), ())
        self.queue.servos[number] = Servo(pin, min_us, max_us, us_per_second)

    def _panel(self, lamp: int, start: int, stop: int) -> None:
        _need(self.mode == "setup", "state")
        self._claim((), (lamp, start, stop))
        self.lamp_pin, self.start_pin, self.stop_pin = lamp, start, stop

    def _ready(self) -> None:
        self.mode = "ready"

    def _range(self, number: int, back: int, forward: int) -> None:
        _need(self.mode == "ready", "state")
        _need(number in self.queue.steppers, "motor")
        _need(-MOST_STEPS <= back <= 0 <= forward <= MOST_STEPS, "range")
        self.queue.steppers[number].room = (back, forward)

    def _lamp(self, on: int) -> None:
        _need(self.lamp_pin != NO_PIN, "pin")
        _need(on in (0, 1), "range")
        self.lamp = bool(on)

    def _disable(self) -> None:
        _need(not self.queue.moves, "state")
        self.drivers_enabled = False
        self.queue.halt()

    def _relax(self) -> None:
        _need(not self.queue.moves, "state")
        for servo in self.queue.servos.values():
            servo.pulse_us = 0

    def _move(self, words: list[str]) -> None:
        _need(self.mode == "ready", "state")
        _need(words and re.fullmatch(NUMBER, words[0]), "syntax")
        _need(0 <= int(words[0]) <= LONGEST_MS, "range")
        motions: list[Motion] = []
        for word in words[1:]:
            motions.append(self._checked_motion(word, motions))
        _need(sum(1 + len(move.motions) for move in self.queue.moves) + 1 + len(motions) <= QUEUE_SLOTS, "full")
        turns = [motion for motion in motions if motion.kind != "V"]
        _need(not any(self._too_fast(turn, len(turns)) for turn in turns), "speed")
        for motion in turns:
            stepper, net = self.queue.steppers[motion.motor], motion.value + motion.second_value
            known = stepper.room if motion.kind == "S" else None
            stepper.room = (known[0] - net, known[1] - net) if known else None
        self.queue.moves.append(Move(int(words[0]), tuple(motions)))
        self.drivers_enabled = True

    def _too_fast(self, motion: Motion, stepper_count: int) -> bool:
        ramp_percent = self.queue.steppers[motion.motor].ramp_percent if motion.kind == "S" else 0
        legs = ((motion.value, motion.ms), (motion.second_value, motion.second_ms))
        return any(too_fast(steps, ms, ramp_percent, stepper_count) for steps, ms in legs if ms)

    def _checked_motion(self, word: str, earlier: list[Motion]) -> Motion:
        match = _MOTION.fullmatch(word)
        if not match or (match[5] and match[1] in "CO"):
            raise _RefusedError("syntax")
        motion = Motion(match[1], *(int(number) for number in match.groups()[1:] if number))
        legs = [(motion.value, motion.ms), (motion.second_value, motion.second_ms)][: 2 if match[5] else 1]
        is_servo = motion.kind == "V"
        _need(motion.motor in (self.queue.servos if is_servo else self.queue.steppers), "motor")
        _need(not any(other.motor == motion.motor and (other.kind == "V") == is_servo for other in earlier), "motor")
        if is_servo:
            servo = self.queue.servos[motion.motor]
            _need(all(servo.min_us <= us <= servo.max_us and 1 <= ms <= LONGEST_MS for us, ms in legs), "range")
            return motion
        stepper, reached = self.queue.steppers[motion.motor], 0
        _need(motion.kind == "S" or stepper.switch_pin != NO_PIN, "motor")
        for steps, ms in legs:
            reached += steps
            _need(abs(steps) <= MOST_STEPS and 1 <= ms <= LONGEST_MS, "range")
            _need(motion.kind != "S" or not stepper.room or stepper.room[0] <= reached <= stepper.room[1], "range")
            _need(not too_fast(steps, ms, stepper.ramp_percent if motion.kind == "S" else 0), "speed")
        return motion
