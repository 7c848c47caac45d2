"""Holds a job before each step, until a person who is not at the keyboard lets it go on."""

import threading
from dataclasses import dataclass
from itertools import count

from robot.config import Machine, Position
from robot.control.state_machine import STOP_POLL_SECONDS, StateMachine, UnavailableError
from robot.mechanisms import Pose, Step


@dataclass(frozen=True)
class NextStep:
    """An answer names its `number`, so that a double click or a second window never lets an unseen step go."""

    number: int
    targets: Step
    description: str


class StepGate:
    """`ask` is for the job's thread, and `allow` for any other."""

    def __init__(self, states: StateMachine) -> None:
        self.waiting: NextStep | None = None
        self.asks = True
        """False once the person has let the rest of the job go."""
        self._states, self._numbers = states, count(1)
        self._lock, self._allowed = threading.Lock(), threading.Event()

    def ask(self, machine: Machine, step: Step) -> bool:
        """A stop is the only refusal, and the job looks for that itself."""
        if self.asks:
            with self._lock:
                self._allowed.clear()
                self.waiting = NextStep(next(self._numbers), step, _describe(machine, self._states.pose, step))
            self._states.on_change()
            while not (self._states.stopping.is_set() or self._allowed.wait(STOP_POLL_SECONDS)):
                pass
            self.waiting = None
            self._states.on_change()
        return True

    def allow(self, number: int, *, rest: bool = False) -> None:
        with self._lock:
            if (waiting := self.waiting) is None or waiting.number != number:
                raise UnavailableError("That step is not waiting any more, so nothing was moved.")
            self.waiting, self.asks = None, not rest
            self._allowed.set()


def _describe(machine: Machine, pose: Pose | None, step: Step) -> str:
    """In words against which a person can check the motion."""
    if pose is None:
        return "Homing. Any joint may move, and a servo may jump at full speed."

    def motion(name: str, source: Position, target: Position) -> str:
        if not machine.joints[name].turns:
            return f"{name} goes from {source} to {target}."
        degrees = int(target) - int(source)
        return f"{name} turns {abs(degrees)}° {'clockwise' if degrees > 0 else 'anticlockwise'}."

    return " ".join(motion(name, pose[name], to) for name, to in step.items() if to != pose[name]) or "Homing."
