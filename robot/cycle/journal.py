"""One job's running record: its stages, events and pictures."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from robot.cycle.jobs import JobKind, OnEvent, Outcome
from robot.drive import StoppedError
from robot.mechanisms import Plan


class Journal:
    def __init__(self, kind: JobKind, on_event: OnEvent | None, cancel: threading.Event) -> None:
        self.outcome = Outcome(kind)
        self.cancel = cancel
        self.plans: list[Plan] = []
        """Every plan that the job has carried out to its end."""
        self._on_event = on_event
        self._started = time.perf_counter()
        self._undrawn: dict[str, Callable[[], Any]] = {}

    def tell(self, event_type: str, **details: Any) -> None:
        if self._on_event is not None:
            self._on_event({"type": event_type, **details})

    def warn(self, *warnings: str) -> None:
        self.outcome.warnings += [text for text in warnings if text not in self.outcome.warnings]

    def check_not_stopped(self) -> None:
        if self.cancel.is_set():
            raise StoppedError("The job was stopped.")

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self.check_not_stopped()
        self.tell("stage", stage=name)
        started, seconds = time.perf_counter(), self.outcome.stage_seconds
        try:
            yield
        finally:
            seconds[name] = seconds.get(name, 0.0) + time.perf_counter() - started

    def keep_picture(self, name: str, draw: Callable[[], Any]) -> None:
        """Drawing waits for the job's end, so that it never delays a motor."""
        self._undrawn[name] = draw

    def finish(self) -> Outcome:
        self.outcome.seconds = time.perf_counter() - self._started
        self.outcome.pictures = {name: draw() for name, draw in self._undrawn.items()}
        return self.outcome
