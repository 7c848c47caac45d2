"""A machine's set-up and steps, as the text of the board's commands."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from robot.drive.settings import Pin, ServoSettings, StepperSettings
from robot.link.errors import DriveError
from robot.link.frames import LONGEST_TEXT
from robot.link.protocol import LONGEST_MS, MOST_STEPS, NO_PIN, too_fast

if TYPE_CHECKING:
    from robot.config import Machine

Pose = dict[str, int | str]
OVERSHOOT_RETURN_SHARE = 0.2
GENTLE_DEGREES_PER_SECOND = 120


class BoardMove(NamedTuple):
    """Motions that start together. The move lasts `ms`, or until its slowest motion ends."""

    ms: int
    motions: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join(("MOVE", str(self.ms), *self.motions))

    @property
    def slots(self) -> int:
        return 1 + len(self.motions)


def _ms(seconds: float) -> int:
    ms = max(1, round(seconds * 1000))
    if ms > LONGEST_MS:
        raise DriveError(
            f"A step would take {seconds:.0f} s, and the board allows {LONGEST_MS // 1000}. Raise --speed."
        )
    return ms


def _ramp_percent(stepper: StepperSettings) -> int:
    return round(stepper.ramp_fraction * 100)


class Motors:
    """The board numbers steppers and servos separately, in the order of the machine's joints."""

    def __init__(self, machine: "Machine") -> None:
        self.machine = machine
        self.servos: dict[str, ServoSettings] = {name: j.servo for name, j in machine.joints.items() if j.servo}
        self.steppers: dict[str, StepperSettings] = {name: j.stepper for name, j in machine.joints.items() if j.stepper}
        self.number = {name: n for group in (self.servos, self.steppers) for n, name in enumerate(group)}

    def is_endless(self, joint: str) -> bool:
        return self.machine.joints[joint].positions is None

    def any_quarter_will_do(self, joint: str) -> bool:
        """Whether a joint is as good at one quarter turn as at another. A gripper is not: it blocks its neighbours."""
        return self.is_endless(joint) and self.machine.family != "grippers"

    def same_place(self, joint: str, first: int | str, second: int | str) -> bool:
        if not self.is_endless(joint):
            return first == second
        return self.any_quarter_will_do(joint) or (int(first) - int(second)) % 360 == 0

    def travel_degrees(self, joint: str) -> tuple[int, int]:
        angles = [int(position) for position in self.machine.joints[joint].positions or ()]
        return min(angles), max(angles)

    def servo_position(self, joint: str, pulse_us: int) -> int | str | None:
        """The position at which a servo rests with this pulse, if any."""
        servo = self.servos[joint]
        for position, nominal in servo.pulse_us.items():
            if pulse_us in (nominal, *(servo.stroke_us(position, rising=rising)[1] for rising in (True, False))):
                return position
        return None

    def setup(self) -> Iterator[str]:
        board = self.machine.board

        def number(pin: Pin | None) -> int:
            return NO_PIN if pin is None else board.pin_number(pin)

        for name, stepper in self.steppers.items():
            switch = stepper.switch
            yield (
                f"STEPPER {self.number[name]} {number(stepper.step_pin)} {number(stepper.dir_pin)} "
                f"{number(stepper.enable_pin)} {int(stepper.enable_level == 'high')} "
                f"{number(switch.pin if switch else None)} {int(bool(switch and switch.closed_level == 'high'))} "
                f"{_ramp_percent(stepper)}"
            )
        for name, servo in self.servos.items():
            limits = f"{servo.min_pulse_us} {servo.max_pulse_us} {servo.max_us_per_second or 0}"
            yield f"SERVO {self.number[name]} {number(servo.pin)} {limits}"
        yield f"PANEL {number(board.lamp_pin)} {number(board.start_button_pin)} {number(board.stop_button_pin)}"

    def travel_limits(self, pose: Pose) -> Iterator[str]:
        """Tells the board how far each stepper with end stops may go from this pose."""
        for name, stepper in self.steppers.items():
            if not self.is_endless(name):
                low, high = (end - int(pose[name]) for end in self.travel_degrees(name))
                ends = (low - stepper.overshoot_anticlockwise_degrees, high + stepper.overshoot_clockwise_degrees)
                back, forward = sorted(self._signed_steps(name, end) for end in ends)
                yield f"RANGE {self.number[name]} {back} {forward}"

    def step(
        self, pose: Pose, step: Pose, joint_seconds: Mapping[str, float], seconds: float, speed: float
    ) -> BoardMove:
        """One step of a plan. Each joint's stroke, overshoot and settling fill its own time."""
        motions = []
        for name, position in step.items():
            if position == pose[name]:
                continue
            if name in self.servos:
                motions.append(self._servo_stroke(name, pose[name], position, joint_seconds[name], speed))
            else:
                motions.append(self._stepper_stroke(name, int(position) - int(pose[name]), joint_seconds[name], speed))
        move = BoardMove(_ms(seconds / speed), tuple(motions))
        if len(f"255 {move.text}") > LONGEST_TEXT:
            raise DriveError(f"Moving {', '.join(step)} together is too much for one command. Drop an overshoot.")
        return move

    def servos_to(self, goal: Pose, speed: float) -> BoardMove:
        """From anywhere, slowly and all in the same time, so that a pair of wrists stays in step."""
        servos = {name: self.servos[name] for name in goal}
        seconds = max(servo.homing_seconds for servo in servos.values())
        ramp_ms = _ms((seconds - max(servo.settle_seconds for servo in servos.values())) / speed)
        motions = (f"V{self.number[name]}:{servo.pulse_us[goal[name]]}:{ramp_ms}" for name, servo in servos.items())
        return BoardMove(_ms(seconds / speed), tuple(motions))

    def gentle_turn(self, name: str, degrees: float) -> str:
        return f"S{self.number[name]}:{self._leg(name, degrees, 0.03 + abs(degrees) / GENTLE_DEGREES_PER_SECOND)}"

    def seek(self, name: str, degrees: float, *, until_closed: bool) -> str:
        """Turns at most this far, until the switch closes or opens."""
        switch = self.steppers[name].switch
        assert switch
        leg = self._leg(name, degrees, abs(degrees) / switch.degrees_per_second)
        return f"{'C' if until_closed else 'O'}{self.number[name]}:{leg}"

    def _servo_stroke(self, name: str, start: int | str, end: int | str, seconds: float, speed: float) -> str:
        servo = self.servos[name]
        furthest, rest = servo.stroke_us(end, rising=servo.pulse_us[end] > servo.pulse_us[start])
        waits = 1 if furthest == rest else 2
        motion = f"V{self.number[name]}:{furthest}:{_ms((seconds - waits * servo.settle_seconds) / speed)}"
        return motion if furthest == rest else f"{motion}:{rest}:{_ms(servo.settle_seconds / speed)}"

    def _stepper_stroke(self, name: str, degrees: int, seconds: float, speed: float) -> str:
        stepper = self.steppers[name]
        extra = stepper.overshoot_clockwise_degrees if degrees > 0 else -stepper.overshoot_anticlockwise_degrees
        extra = stepper.steps_for(extra) * 360 / stepper.steps_per_turn  # whole steps, so that out and back cancel
        moving = (seconds - stepper.settle_seconds) / speed
        if not extra:
            return f"S{self.number[name]}:{self._leg(name, degrees, moving)}"
        returning = _ms(moving * OVERSHOOT_RETURN_SHARE) / 1000
        out, back = self._leg(name, degrees + extra, moving - returning), self._leg(name, -extra, returning)
        return f"S{self.number[name]}:{out}:{back}"

    def _signed_steps(self, name: str, degrees: float) -> int:
        stepper = self.steppers[name]
        return stepper.steps_for(-degrees if stepper.reversed else degrees)

    def _leg(self, name: str, degrees: float, seconds: float) -> str:
        steps, ms = self._signed_steps(name, degrees), _ms(seconds)
        if abs(steps) > MOST_STEPS or too_fast(steps, ms, _ramp_percent(self.steppers[name])):
            raise DriveError(
                f"{name} would need {abs(steps)} steps in {ms} ms, more than the board can give. Use fewer microsteps "
                "(and steps_per_turn), a longer time for the turn, or a shorter settle_seconds."
            )
        return f"{steps}:{ms}"
