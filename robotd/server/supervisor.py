"""The thread that looks after the robot: it brings it up, reconnects it, and runs its jobs one by one."""

import gc
import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib.metadata import version

from core.errors import InputError, RobotdError
from core.memory import release_free_memory
from robot.boards.errors import StoppedError
from robot.config.errors import Key
from robot.control.assembly import load_machine, update_config
from robot.control.jobs import Outcome
from robot.control.measuring.proposal import Proposal
from robot.control.robot import Robot
from robot.control.state_machine import BUSY, Phase, Trigger, UnavailableError
from robotd.history import History, HistoryError, JobResult
from robotd.job_runner import JobRunner, recording
from robotd.server.deadline import clock_seconds, refuse_if_late
from robotd.server.events import EventHub
from robotd.server.idle_building import IdleBuilder
from robotd.server.job_queue import LONGEST_QUEUE, JobQueue, Ticket, TooManyError
from robotd.server.reporter import Reporter
from robotd.server.requests import JobRequest
from robotd.server.status import STATUS_WORDS, MachineSummary, Progress, Status

POLL_SECONDS = 0.1
RETRY_SECONDS = 1.0
SHUTDOWN_SECONDS = 5.0
PREPARING = "Getting tables and cameras ready. The first start builds the tables, which takes a while."

log = logging.getLogger("robotd")


class Supervisor:
    def __init__(
        self,
        robot: Robot,
        history: History,
        on_outcome: Callable[[int, Outcome], None] = lambda job, outcome: None,
    ) -> None:
        self.robot, self.history, self.events = robot, history, EventHub()
        self.running: int | None = None
        """The job that has the robot."""
        self._version, self._states = version("robotd"), robot.states
        self._queue, self._runner = JobQueue(), JobRunner(robot, history)
        self._reporter = Reporter(history, self.events, robot.states.cube, self._announce, on_outcome)
        self._submitting = threading.Lock()
        self._equipment = threading.Lock()
        self._closing = threading.Event()
        self._worker = threading.Thread(target=self._work, name="supervisor", daemon=True)
        self._builder = IdleBuilder(is_idle=lambda: robot.prepared and not self.is_taken)
        self._states.fire(Trigger.LOSE, PREPARING)
        self._states.on_change = self._changed
        robot.on_start_button = lambda: self.start_if_free(JobRequest(kind="solve"), "button")

    def start(self) -> None:
        self._worker.start()
        self._builder.start()

    def close(self) -> None:
        """Halts the machine, and lets the running job record that."""
        self._closing.set()
        if self.is_taken:
            self.stop("shutdown")
        self._builder.close()
        self._worker.join(SHUTDOWN_SECONDS if self.robot.prepared else RETRY_SECONDS)
        self.events.close()

    def status(self) -> Status:
        states, reporter, machine = self._states, self._reporter, self.robot.machine
        queue, tracker = self._queue.waiting, reporter.tracker
        phase, detail = (Phase.BUSY, None) if queue else (states.phase, states.detail)
        return Status(
            status=STATUS_WORDS[phase],
            detail=detail,
            connected=self.robot.connected,
            port=self.robot.port,
            machine=MachineSummary(
                machine.name,
                machine.family,
                machine.size,
                str(machine.path) if machine.path else None,
                [*machine.cameras],
            ),
            job=tracker.now() if tracker else None,
            next_step=self.robot.step_gate.waiting,
            queue=queue,
            last_job=None if tracker else reporter.last_job,
            state=states.cube.state,
            colors=states.cube.colours,
            cube_changes=states.cube.changes,
            stops=states.stops,
            doubt=reporter.doubt,
            warnings=[text for camera in list(self.robot.cameras.values()) for text in camera.warnings],
            version=self._version,
            clock_seconds=clock_seconds(),
        )

    def submit(
        self,
        request: JobRequest,
        source: str,
        deadline: float | None = None,
        *,
        stops: int | None = None,
        if_free: bool = False,
    ) -> int:
        """`stops` is their count as the client knew it. With `if_free`, the job is refused in place of waiting."""
        stops = self._states.stops if stops is None else stops
        request.check(self.robot, self.is_taken)
        with self._submitting:
            refuse_if_late(deadline)
            self._states.check_no_stop_since(stops)
            self._require_robot()
            if if_free and self.is_taken:
                raise UnavailableError(BUSY)
            if len(self._queue.waiting) >= LONGEST_QUEUE:
                raise TooManyError(f"{LONGEST_QUEUE} jobs are waiting already. Let some finish, or stop the robot.")
            ticket = Ticket(self._register(request, source), request, stops)
            self._queue.add(ticket)
        self._announce()
        return ticket.job

    def start_if_free(self, request: JobRequest, source: str) -> None:
        """For buttons and keys, where a second press must not line up a second job."""
        try:
            self.submit(request, source, if_free=True)
        except RobotdError as error:
            log.warning("%s from the %s ignored: %s", request.kind, source, error)

    def stop(self, source: str) -> None:
        """From any thread. The machine is told first; the bookkeeping follows."""
        self.robot.stop()
        log.info("stop (%s)", source)
        self._drop_stopped()

    def jog(self, joint: str, *, pulse_us: int | None, steps: int | None, stops: int | None = None) -> None:
        self._require_robot()
        with self._chore(stops):
            self._reporter.doubt = None
            self.robot.drive.jog(joint, pulse_us=pulse_us, steps=steps)
            log.info("jogged %s: %s", joint, f"{steps} steps" if pulse_us is None else f"to {pulse_us} us")

    def relax(self, stops: int | None = None) -> None:
        self._require_robot()
        with self._chore(stops):
            self._reporter.doubt = None
            self.robot.drive.relax()
            log.info("relaxed the motors")

    @property
    def proposal(self) -> tuple[int, Proposal] | None:
        return self._reporter.proposal

    def save_settings(self, changes: Mapping[Key, object]) -> None:
        """Changes the config file as it is now, and the running robot with it. With no changes, it is only read."""
        path = self.robot.machine.path
        if path is None:
            raise InputError("This machine is a preset, which cannot be changed. `robotd init` makes a file of it.")
        with self._chore():
            self.robot.reconfigure(update_config(path, changes) if changes else load_machine(path))
            self._reporter.proposal = None  # it was measured with the settings as they were
            if self._states.pose is None:  # the doubtful cube is for a pose that has now been forgotten
                self._reporter.doubt = None
            log.info("saved %s in %s", ", ".join(".".join(map(str, key)) for key in changes) or "nothing", path)
            self._bring_up()
        self.events.publish({"type": "config"})

    @property
    def is_taken(self) -> bool:
        """Whether a job or a chore has the robot, or waits for it."""
        return bool(self._queue.waiting) or self._states.is_busy

    @contextmanager
    def _chore(self, stops: int | None = None) -> Iterator[None]:
        """Has the robot for a moment, between jobs."""
        if self._queue.waiting:
            raise UnavailableError(BUSY)
        with self._states.busy(stops), self._equipment:
            yield

    def _changed(self) -> None:
        if self._states.phase is Phase.DISCONNECTED and self._states.detail:
            log.warning("disconnected: %s", self._states.detail)
        self._announce()

    def _announce(self) -> None:
        self.events.publish({"type": "status", **vars(self.status())})

    def _require_robot(self) -> None:
        # Queueing instead would start motors at some unforeseen moment, when the robot is plugged in.
        if self._closing.is_set():
            raise UnavailableError("The daemon is shutting down.")
        if not self.robot.connected and self.running is None:
            raise UnavailableError(f"The robot is not ready. {self._states.detail or 'It is connecting.'}")

    def _register(self, request: JobRequest, source: str, parent: int | None = None) -> int:
        job = self._runner.register(request.model_dump(exclude_none=True), source, parent)
        log.info("job %d: %s, from the %s", job, request.kind, source if parent is None else f"cycles of job {parent}")
        return job

    def _drop(self, reason: str, wanted: Callable[[Ticket], bool] = lambda ticket: True) -> None:
        if tickets := self._queue.remove(wanted):
            self._reporter.dropped(tickets, reason)
            self._announce()

    def _drop_stopped(self) -> None:
        self._drop("The robot was stopped before this job began.", lambda ticket: ticket.stops != self._states.stops)

    def _work(self) -> None:
        while not self._closing.is_set():
            with self._equipment:
                ready = self._bring_up()
            if not ready:
                self._states.clock.wait(RETRY_SECONDS, self._closing)
            elif ticket := self._queue.first(POLL_SECONDS):
                try:
                    self._run(ticket)
                except StoppedError:
                    self._drop_stopped()
                except UnavailableError:  # a chore got in first
                    self._closing.wait(POLL_SECONDS)

    def _bring_up(self) -> bool:
        robot, trouble = self.robot, Trigger.FAIL
        try:
            if not robot.prepared:
                robot.prepare()
                if not gc.get_freeze_count():
                    gc.collect()  # what compiling left behind, or it would be frozen too
                    gc.freeze()  # or each full collection would walk all of Numba, with every thread held up
                release_free_memory()
                if not robot.connected:
                    self._states.fire(Trigger.LOSE)
            trouble = Trigger.LOSE
            if not robot.connected and not self._closing.is_set():
                self._drop("The robot was lost before this job began.")
                robot.connect()
                log.info("ready: %s on %s", robot.machine.name, robot.port)
                self._announce()
            robot.stand_by()
        except Exception as error:  # whatever it is, a robot with no screen must go on saying so, and go on trying
            reason = str(error) if isinstance(error, RobotdError) else repr(error)
            if trouble is Trigger.FAIL and reason != self._states.detail:
                log.warning("fault: %s", reason)
            self._states.fire(trouble, reason)
            return False
        return True

    def _run(self, ticket: Ticket) -> None:
        with self._states.busy(ticket.stops), self.robot.paced(ticket.request.speed, bool(ticket.request.step)):
            if not self._queue.remove(lambda waiting: waiting is ticket):
                return
            self.running = ticket.job
            if ticket.request.kind == "cycles":
                result = self._run_cycles(ticket)
            else:
                result = self._run_one(ticket, Progress(ticket.job, ticket.request.kind))
            if not self.robot.machine.cameras and ticket.request.kind != "load":
                for warning in self.robot.return_home():
                    log.warning("job %d: %s", ticket.job, warning)
            failed = result.status == "failed" and not self._reporter.doubt
            self._states.fault = f"Job {ticket.job} failed: {result.error}" if failed else None
            if result.status != "done":  # jobs that were sent after a stop did not count on this one
                self._drop(f"Job {ticket.job} before it did not finish.", lambda other: other.stops <= ticket.stops)
            self._reporter.tracker = None
        self.running = None
        # Only now, because a client may answer the news with another job.
        self._reporter.publish(ticket.job)

    def _run_one(self, ticket: Ticket, progress: Progress) -> JobResult:
        if ticket.request.state is not None and (doubt := self._reporter.doubt):
            self._states.cube.colours = doubt.colors
        job, begun = ticket.request.as_job(), partial(self._reporter.begun, progress)
        outcome = self._runner.run(ticket.job, job, self._reporter.follow, begun)
        self._reporter.ended(ticket, outcome)
        return JobResult(status=outcome.status, error=outcome.error, solved=outcome.solved)

    def _run_cycles(self, ticket: Ticket) -> JobResult:
        started, count = self._states.clock.now(), ticket.request.count or 1
        with recording(ticket.job):
            self.history.start(ticket.job)
        self._reporter.begun(Progress(ticket.job, "cycles"))
        for cycle, request in ((n, part) for n in range(1, count + 1) for part in ticket.request.one_cycle()):
            try:
                part = ticket._replace(job=self._register(request, "daemon", ticket.job), request=request)
            except HistoryError as error:
                result = JobResult(status="failed", error=str(error))
                break
            result = self._run_one(part, Progress(part.job, request.kind, cycle, count))
            self._reporter.publish(part.job)
            if result.status != "done":
                result = replace(result, error=f"In cycle {cycle} of {count}: {result.error}")
                break
        self._reporter.close(ticket.job, replace(result, seconds=self._states.clock.now() - started))
        return result
