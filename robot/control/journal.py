"""One job's running record: its stages, events and pictures."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from robot.control.jobs import JobKind, OnEvent, Outcome
from robot.control.state_machine import StateMachine
from robot.mechanisms import Plan


class Journal:
    def __init__(self, kind: JobKind, on_event: OnEvent | None, states: StateMachine) -> None:
        self.outcome = Outcome(kind)
        self.plans: list[Plan] = []
        """Every plan that the job has carried out, as far as it went."""
        self._on_event, self._states, self._now = on_event, states, states.clock.now
        self._started = self._now()
        self._undrawn: dict[str, Callable[[], Any]] = {}

    def tell(self, event_type: str, **details: Any) -> None:
        if self._on_event is not None:
            self._on_event({"type": event_type, **details})

    def warn(self, *warnings: str) -> None:
        self.outcome.warnings += [text for text in warnings if text not in self.outcome.warnings]

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self._states.check_not_stopped()
        self.tell("stage", stage=name)
        with self.aside(name):
            yield

    @contextmanager
    def aside(self, name: str) -> Iterator[None]:
        """Counts the time under this stage's name, and not under that of the stage that it interrupts."""
        seconds = self.outcome.stage_seconds
        started = self._now() - sum(seconds.values())
        try:
            yield
        finally:
            seconds[name] = seconds.get(name, 0.0) + self._now() - sum(seconds.values()) - started

    def keep_picture(self, name: str, draw: Callable[[], Any]) -> None:
        """Drawing waits for the job's end, so that it never delays a motor."""
        self._undrawn[name] = draw

    def finish(self) -> Outcome:
        self.outcome.seconds = self._now() - self._started
        # Each holds megabytes of frames, in a cycle with this journal, so it is let go at once.
        self.outcome.pictures = {name: self._undrawn.pop(name)() for name in list(self._undrawn)}
        return self.outcome
