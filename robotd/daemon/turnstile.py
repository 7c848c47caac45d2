"""Lets one thing at a time have the machine: a job from the queue, or a short chore such as a jog.

Nothing slow is done under its lock, so a stop never waits.
"""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from robotd.daemon.requests import JobRequest
from solver.errors import JobError

LONGEST_QUEUE = 16


class UnavailableError(JobError):
    """The robot cannot take this now."""


class TooManyError(JobError):
    """A queue is full."""


@dataclass(frozen=True)
class Ticket:
    job: int
    request: JobRequest
    cancel: threading.Event = field(default_factory=threading.Event)


class Turnstile:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: deque[Ticket] = deque()
        self._chore = False
        self._active_cleared = False
        self.active: Ticket | None = None
        self.clearances = 0
        """Counts the times that the queue was cleared."""

    @property
    def busy(self) -> bool:
        with self._changed:
            return bool(self.active or self._waiting or self._chore)

    @property
    def waiting(self) -> list[int]:
        with self._changed:
            return [ticket.job for ticket in self._waiting]

    def admit(self, ticket: Ticket, clearances: int) -> bool:
        """Queues a job, unless a stop has come since it was asked for, when `clearances` was read."""
        with self._changed:
            if clearances != self.clearances:
                return False
            self._waiting.append(ticket)
            self._changed.notify_all()
            return True

    def take(self, timeout_seconds: float) -> Ticket | None:
        with self._changed:
            if self._changed.wait_for(lambda: self._waiting and not self._chore, timeout_seconds):
                self.active, self._active_cleared = self._waiting.popleft(), False
            return self.active

    def release(self, *, finished: bool) -> list[Ticket]:
        """Frees the machine. Jobs that counted on an unfinished one are handed back; those sent after a stop stay."""
        with self._changed:
            self.active = None
            return [] if finished or self._active_cleared else self.clear()

    def clear(self) -> list[Ticket]:
        """Cancels the active job, and hands back those that will now never run."""
        with self._changed:
            self.clearances += 1
            if self.active:
                self.active.cancel.set()
                self._active_cleared = True
            dropped = list(self._waiting)
            self._waiting.clear()
            return dropped

    @contextmanager
    def chore(self) -> Iterator[None]:
        with self._changed:
            if self.busy:
                raise UnavailableError("The robot is busy. Wait for it, or stop it.")
            self._chore = True
        try:
            yield
        finally:
            with self._changed:
                self._chore = False
                self._changed.notify_all()
