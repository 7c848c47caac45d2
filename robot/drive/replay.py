"""Turns recorded serial traffic back into the steps that the machine made."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from robot.drive.commands import Motors, Pose
from robot.link.protocol import COUNTER_RANGE, Identity, LastMove, State, parse_report
from robot.link.traffic import read_traffic
from solver.errors import InputError, quoted

if TYPE_CHECKING:
    from robot.config import Machine


@dataclass
class _Session:
    """The commands that the board accepted, with the moves that it finished in their place among them."""

    number: int
    events: list[str] = field(default_factory=list)
    sent: dict[int, str] = field(default_factory=dict)
    queue: list[str] = field(default_factory=list)
    sequence: int = 0
    done: int = 0

    def take_state(self, state: State) -> None:
        if state.sequence != self.sequence:
            self.sequence, command = state.sequence, self.sent.pop(state.sequence, "")
            if state.result == "ok":
                (self.queue if command.startswith("MOVE ") else self.events).append(command)
        self.finish(state.done)
        if state.halted:
            self.queue.clear()

    def finish(self, done: int) -> None:
        count = (done - self.done) % COUNTER_RANGE
        self.events += self.queue[:count]
        del self.queue[:count]
        self.done = done

    def take_last_move(self, last: LastMove) -> None:
        """The board may have accepted and finished moves after its last report."""
        self.queue += (text for n, text in self.sent.items() if n != self.sequence and text.startswith("MOVE "))
        self.sent.clear()
        if (last.done - self.done) % COUNTER_RANGE <= len(self.queue):
            self.finish(last.done)


def _commands_carried_out(path: Path) -> Iterator[str]:
    sessions = [_Session(0)]
    for direction, text in read_traffic(path):
        session, report = sessions[-1], parse_report(text) if direction == "rx" else None
        number, _, command = text.partition(" ")
        if direction == "tx" and number.isdigit() and int(number):
            session.sent = {int(number): command}
        elif isinstance(report, Identity) and report.session not in (0, session.number):
            sessions.append(_Session(report.session))
        elif isinstance(report, State):
            session.take_state(report)
        elif isinstance(report, LastMove):
            for earlier in sessions[:-1]:
                if earlier.number == report.session:
                    earlier.take_last_move(report)
    return (command for session in sessions for command in session.events)


def steps_in_traffic(
    path: Path, machine: "Machine", on_note: Callable[[str], None] = lambda _: None
) -> tuple[Pose, list[Pose]]:
    """The home pose, and the steps that the board finished from there. `on_note` hears of what is left out."""
    motors = Motors(machine)
    home = {name: joint.home for name, joint in machine.joints.items()}
    pose, steps = dict(home), list[Pose]()
    wiring = {tuple(text.split()[:3]) for text in motors.setup()}
    for command in _commands_carried_out(path):
        words = command.split()
        if words[:1] in (["STEPPER"], ["SERVO"]) and tuple(words[:3]) not in wiring:
            raise InputError(
                f"{path} was recorded on another machine than {machine.name}: it sets up {quoted(command)}. "
                "Name the machine or config that it was recorded with."
            )
        if words[:1] != ["MOVE"]:
            continue
        step: Pose = {}
        for word in words[2:]:
            try:
                name, position = _destination(motors, pose, word)
            except (ValueError, IndexError):
                raise InputError(f"{path} moves a motor that {machine.name} lacks: {quoted(command)}.") from None
            if position is None:
                on_note(f"after step {len(steps)}, {name} was homed or jogged; that motion is left out")
            elif position != pose[name]:
                step[name] = position
        if step:
            steps.append(step)
            pose |= step
    return home, steps


def _destination(motors: Motors, pose: Pose, motion: str) -> tuple[str, int | str | None]:
    """The joint of a motion and where it ends; None if that is none of its positions, or only a switch knows."""
    number, *legs = map(int, motion[1:].split(":"))
    if motion[0] == "V":
        name = list(motors.servos)[number]
        return name, motors.servo_position(name, legs[-2])
    name = list(motors.steppers)[number]
    stepper = motors.steppers[name]
    if motion[0] == "C":
        return name, stepper.switch.at_degrees if stepper.switch else None
    quarters = 0 if motion[0] == "O" else round(4 * sum(legs[::2]) / stepper.steps_per_turn)
    return name, int(pose[name]) + 90 * (-quarters if stepper.reversed else quarters)
