"""Runs one job on the robot, and tells the history, the log and the event stream about it."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from robot.cycle import Event, Outcome, Robot
from robotd.daemon.events import EventHub
from robotd.daemon.requests import JobRequest
from robotd.daemon.status import Doubt, Progress, Tracker
from robotd.daemon.turnstile import Ticket
from robotd.history import History, HistoryError, JobRecord, JobResult, describe_machine, store_outcome
from solver.cube import apply_moves, parse_moves
from solver.cube.listing import from_state
from solver.cube.state import COLOUR_NAMES
from solver.errors import RobotdError

log = logging.getLogger("robotd")


class Runner:
    def __init__(
        self,
        robot: Robot,
        history: History,
        events: EventHub,
        announce_status: Callable[[], None],
        on_outcome: Callable[[int, Outcome], None],
    ) -> None:
        self._robot, self._history, self._events = robot, history, events
        self._announce_status, self._on_outcome = announce_status, on_outcome
        self._tracker: Tracker | None = None
        self._planned_colors: dict[str, str] | None = None
        self.state: str | None = None
        self.colors = dict(COLOUR_NAMES)
        self.doubt: Doubt | None = None
        self.last_job: JobRecord | None = None
        self.note_machine()

    def note_machine(self) -> None:
        """Writing the machine out takes milliseconds, so it is done ahead of the jobs that store it."""
        self._config = describe_machine(self._robot.machine)

    def forget_cube(self) -> None:
        self.state = self.doubt = None

    def progress(self) -> Progress | None:
        tracker = self._tracker
        return tracker.now() if tracker else None

    def register(self, request: JobRequest, source: str, parent: int | None = None) -> int:
        asked, name = request.model_dump(exclude_none=True), self._robot.machine.name
        job = self._history.add(asked, machine=name, config=self._config, source=source, parent=parent)
        log.info("job %d: %s, from the %s", job, request.kind, source if parent is None else f"cycles of job {parent}")
        return job

    def drop(self, tickets: list[Ticket], reason: str) -> None:
        for ticket in tickets:
            self._close(ticket.job, JobResult(status="stopped", error=reason))
            self.publish(ticket.job)

    def publish(self, job: int) -> None:
        with _recording(job):
            self._events.publish({"type": "job", "job": self._history.job(job)})

    def run(self, ticket: Ticket) -> JobResult:
        """The daemon outlives any one job, so a failure is in the result."""
        try:
            if ticket.request.kind != "cycles":
                return self._run_one(ticket, Progress(ticket.job, ticket.request.kind))
            result = self._run_cycles(ticket)
        except HistoryError as error:
            result = JobResult(status="failed", error=str(error))
        except Exception as error:
            result = self._after_bug(ticket.job, error)
        finally:
            self._tracker = None
        self._close(ticket.job, result)
        return result

    def _run_cycles(self, ticket: Ticket) -> JobResult:
        started, count = time.monotonic(), ticket.request.count or 1
        self._begin(ticket.job)
        for cycle in range(1, count + 1):
            for request in ticket.request.one_cycle():
                part = Ticket(self.register(request, "daemon", ticket.job), request, cancel=ticket.cancel)
                result = self._run_one(part, Progress(part.job, request.kind, cycle, count))
                self.publish(part.job)
                if result.status != "done":
                    error = f"In cycle {cycle} of {count}: {result.error}"
                    return replace(result, error=error, seconds=time.monotonic() - started)
        return JobResult(status="done", solved=result.solved, seconds=time.monotonic() - started)

    def _run_one(self, ticket: Ticket, progress: Progress) -> JobResult:
        job, tracker = ticket.job, Tracker(progress)
        if ticket.request.state is not None:
            self.state = from_state(ticket.request.state, self._robot.machine.size).state
            self.colors = self.doubt.colors if self.doubt else self.colors
        self._tracker, self.doubt, self._planned_colors = tracker, None, None
        self._begin(job)
        try:
            outcome = self._robot.run(ticket.request.as_job(), partial(self._follow, tracker), ticket.cancel)
        except Exception as error:
            self._close(job, result := self._after_bug(job, error))
            return result
        self.state, self.doubt = self._robot.state, self._doubt_in(ticket, outcome)
        with _recording(job):
            store_outcome(self._history, job, outcome, self._planned_colors)
            self.last_job = self._history.job(job)
        _log_end(job, outcome.status, outcome.seconds, outcome.error)
        self._on_outcome(job, replace(outcome, pictures={}))
        return JobResult(status=outcome.status, error=outcome.error, solved=outcome.solved)

    def _after_bug(self, job: int, error: Exception) -> JobResult:
        self._robot.stop()
        log.error("job %d: robotd has a bug; please report this", job, exc_info=error)
        return JobResult(status="failed", error=f"Internal error: {error!r}")

    def _follow(self, tracker: Tracker, event: Event) -> None:
        tracker.follow(event)
        progress = tracker.now()
        if event["type"] == "state":
            self.state, self.colors = event["state"], COLOUR_NAMES | (event.get("colors") or {})
        if event["type"] == "plan":
            self._planned_colors = self.colors  # a later scan names the letters anew
        if event["type"] == "step":
            if self.state:
                self.state = apply_moves(self.state, parse_moves(event["moves"], self._robot.machine.size).moves)
            made = {"moves_made": progress.moves_made, "share_done": progress.share_done}
            self._events.publish({**event, "job": progress.id, "state": self.state, **made})
        elif event["type"] == "recovery":
            log.warning("job %d: recovering from: %s", progress.id, event["message"])
            self._events.publish({**event, "job": progress.id})
        else:
            self._announce_status()

    def _doubt_in(self, ticket: Ticket, outcome: Outcome) -> Doubt | None:
        reading = outcome.reading
        if outcome.status == "stopped" or reading is None or reading.sure or reading.state is None:
            return None
        request = ticket.request.model_dump(exclude_none=True, exclude={"state"})
        colors = self.colors | reading.colour_names
        return Doubt(ticket.job, request, reading.state, colors, reading.doubtful, reading.problem)

    def _close(self, job: int, result: JobResult) -> None:
        with _recording(job):
            self._history.finish(job, result)
        _log_end(job, result.status, result.seconds, result.error)

    def _begin(self, job: int) -> None:
        with _recording(job):
            self._history.start(job)
        self.publish(job)


@contextmanager
def _recording(job: int) -> Iterator[None]:
    """A full disk costs the record, not the job that is under way."""
    try:
        yield
    except RobotdError as error:
        log.error("job %d: not recorded: %s", job, error)


def _log_end(job: int, status: str, seconds: float | None, error: str | None) -> None:
    took = "" if seconds is None else f" after {seconds:.3f} s"
    level = logging.ERROR if status == "failed" else logging.INFO
    log.log(level, "job %d: %s%s%s", job, status, took, f": {error}" if error else "")
