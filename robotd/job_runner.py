"""The one way in which a job is run on a real robot, by a command or by the daemon: with a record in the history."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from core.errors import RobotdError
from robot.control.checklist import Checklist
from robot.control.jobs import Job, OnEvent, Outcome
from robot.control.robot import Robot
from robotd.history import History, describe_machine, store_outcome

log = logging.getLogger("robotd")


class JobRunner:
    def __init__(self, robot: Robot, history: History) -> None:
        self._robot, self._history = robot, history
        self._machine, self._config = robot.machine, describe_machine(robot.machine)

    def register(self, request: Mapping[str, Any], source: str, parent: int | None = None) -> int:
        """Enters a job in the history, as queued, and gives its number."""
        if self._machine is not self._robot.machine:  # writing it out takes milliseconds, so it is kept
            self._machine, self._config = self._robot.machine, describe_machine(self._robot.machine)
        return self._history.add(request, machine=self._machine.name, config=self._config, source=source, parent=parent)

    def run(
        self, number: int, job: Job, on_event: OnEvent | None = None, on_begun: Callable[[], None] = lambda: None
    ) -> Outcome:
        """A failure is in the outcome, even one that is robotd's own."""
        with self._robot.states.busy():
            with recording(number):
                self._history.start(number)
            on_begun()
            try:
                outcome = self._robot.run(job, on_event)
                Checklist(self._robot).note(outcome)
            except Exception as error:
                log.error("job %d: robotd has a bug; please report this", number, exc_info=error)
                outcome = Outcome(job.kind, "failed", error=f"Internal error: {error!r}")
                self._robot.states.fault = outcome.error
            with recording(number):
                store_outcome(self._history, number, outcome)
        return outcome


@contextmanager
def recording(number: int) -> Iterator[None]:
    """A full disk costs the record, not the job that is under way."""
    try:
        yield
    except RobotdError as error:
        log.error("job %d: not recorded: %s", number, error)
