"""Tells the log and the event stream what becomes of each job, and keeps what the status shows of them."""

import logging
from collections.abc import Callable
from dataclasses import replace

from robot.control.jobs import Event, Outcome
from robot.control.known_cube import KnownCube
from robot.control.measuring.proposal import Proposal
from robotd.history import History, JobRecord, JobResult
from robotd.job_runner import recording
from robotd.server.events import EventHub
from robotd.server.job_queue import Ticket
from robotd.server.status import Doubt, Progress, Tracker

log = logging.getLogger("robotd")


class Reporter:
    def __init__(
        self,
        history: History,
        events: EventHub,
        cube: KnownCube,
        announce_status: Callable[[], None],
        on_outcome: Callable[[int, Outcome], None],
    ) -> None:
        self._history, self._events, self._cube = history, events, cube
        self._announce_status, self._on_outcome = announce_status, on_outcome
        self.tracker: Tracker | None = None
        self.doubt: Doubt | None = None
        self._doubt_before: Doubt | None = None
        self.last_job: JobRecord | None = None
        self.proposal: tuple[int, Proposal] | None = None
        """The latest measuring job and what it found, until a setting is saved."""

    def publish(self, job: int) -> None:
        with recording(job):
            self._events.publish({"type": "job", "job": self._history.job(job)})

    def begun(self, progress: Progress) -> None:
        self.tracker, self._doubt_before, self.doubt = Tracker(progress), self.doubt, None
        self.publish(progress.id)

    def follow(self, event: Event) -> None:
        assert self.tracker
        self.tracker.follow(event)
        progress = self.tracker.now()
        if event["type"] == "step":
            cube = {"state": self._cube.state, "cube_changes": self._cube.changes}
            made = {"moves_made": progress.moves_made, "share_done": progress.share_done}
            self._events.publish({**event, "job": progress.id, **cube, **made})
        elif event["type"] == "recovery":
            log.warning("job %d: recovering from: %s", progress.id, event["message"])
            self._events.publish({**event, "job": progress.id})
            self._announce_status()
        else:
            self._announce_status()

    def ended(self, ticket: Ticket, outcome: Outcome) -> None:
        assert self.tracker
        reading = outcome.reading
        if outcome.kind == "measure":
            self.proposal = (ticket.job, outcome.proposal) if outcome.proposal else None
        if outcome.status != "stopped" and reading is not None and not reading.sure and reading.state is not None:
            request = ticket.request.model_dump(exclude_none=True, exclude={"state"})
            colors = self._cube.colours | reading.colour_names
            self.doubt = Doubt(
                ticket.job, request, reading.state, colors, reading.doubtful, reading.problem, self.tracker.has_turned
            )
        elif outcome.status == "stopped" and self._cube.state and self._cube.state == ticket.request.state:
            self.doubt = self._doubt_before  # its correction was never acted on, and the cube lies as it did
        with recording(ticket.job):
            self.last_job = self._history.job(ticket.job)
        _log_end(ticket.job, outcome.status, outcome.seconds, outcome.error)
        self._on_outcome(ticket.job, replace(outcome, pictures={}))

    def close(self, job: int, result: JobResult) -> None:
        """Ends a job that has no outcome of its own: it never began, or its parts have them."""
        with recording(job):
            self._history.finish(job, result)
        _log_end(job, result.status, result.seconds, result.error)

    def dropped(self, tickets: list[Ticket], reason: str) -> None:
        for ticket in tickets:
            self.close(ticket.job, JobResult(status="stopped", error=reason))
            self.publish(ticket.job)


def _log_end(job: int, status: str, seconds: float | None, error: str | None) -> None:
    took = "" if seconds is None else f" after {seconds:.3f} s"
    level = logging.ERROR if status == "failed" else logging.INFO
    log.log(level, "job %d: %s%s%s", job, status, took, f": {error}" if error else "")
