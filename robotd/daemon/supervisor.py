"""The thread that looks after the robot: it brings it up, reconnects it, and runs its jobs one by one."""

import gc
import logging
import threading
from collections.abc import Callable, Mapping
from importlib.metadata import version

from robot.config import update_config
from robot.cycle import Outcome, Robot
from robotd.daemon.events import EventHub
from robotd.daemon.requests import JobRequest
from robotd.daemon.runner import Runner
from robotd.daemon.status import MachineSummary, Status, StatusWord
from robotd.daemon.turnstile import LONGEST_QUEUE, Ticket, TooManyError, Turnstile, UnavailableError
from robotd.history import History
from solver.errors import InputError, RobotdError

POLL_SECONDS = 0.1
RETRY_SECONDS = 1.0
SHUTDOWN_SECONDS = 5.0
PREPARING = "Getting tables and cameras ready. The first start builds the tables, which takes a while."
STOPPED: tuple[StatusWord, str] = ("stopped", "The next job homes the machine first.")

log = logging.getLogger("robotd")


class Supervisor:
    def __init__(
        self,
        robot: Robot,
        history: History,
        on_outcome: Callable[[int, Outcome], None] = lambda job, outcome: None,
    ) -> None:
        self.robot, self.history, self.events = robot, history, EventHub()
        self._version = version("robotd")
        self._turnstile = Turnstile()
        self._runner = Runner(robot, history, self.events, self._announce, on_outcome)
        self._prepared = False
        self._absence: tuple[StatusWord, str] | None = ("disconnected", PREPARING)
        self._at_rest: tuple[StatusWord, str | None] = ("idle", None)
        self._submitting = threading.Lock()
        self._equipment = threading.Lock()
        self._closing = threading.Event()
        self._worker = threading.Thread(target=self._work, name="supervisor", daemon=True)
        robot.on_start_button = lambda: self.start_if_free(JobRequest(kind="solve"), "button")

    def start(self) -> None:
        self._worker.start()

    def close(self) -> None:
        """Halts the machine, and lets the running job record that."""
        self._closing.set()
        if self._turnstile.busy:
            self.stop("shutdown")
        self._worker.join(SHUTDOWN_SECONDS if self._prepared else RETRY_SECONDS)
        self.events.close()

    def status(self) -> Status:
        runner, machine = self._runner, self.robot.machine
        word, detail = ("busy", None) if self._turnstile.busy else self._absence or self._at_rest
        job, config = runner.progress(), str(machine.path) if machine.path else None
        return Status(
            status=word,
            detail=detail,
            connected=self._absence is None,
            port=self.robot.port,
            machine=MachineSummary(machine.name, machine.family, machine.size, config),
            job=job,
            queue=self._turnstile.waiting,
            last_job=None if job else runner.last_job,
            state=runner.state,
            colors=runner.colors,
            doubt=runner.doubt,
            warnings=[text for camera in list(self.robot.cameras.values()) for text in camera.warnings],
            version=self._version,
        )

    def is_running(self, job: int) -> bool:
        active = self._turnstile.active
        return active is not None and active.job == job

    def submit(self, request: JobRequest, source: str) -> int:
        clearances = self._turnstile.clearances
        request.check(self.robot)
        with self._submitting:
            self._require_robot()
            if len(self._turnstile.waiting) >= LONGEST_QUEUE:
                raise TooManyError(f"{LONGEST_QUEUE} jobs are waiting already. Let some finish, or stop the robot.")
            ticket = Ticket(self._runner.register(request, source), request)
            if not self._turnstile.admit(ticket, clearances):
                self._runner.drop([ticket], "The robot stopped before this job began.")
        self._announce()
        return ticket.job

    def start_if_free(self, request: JobRequest, source: str) -> None:
        """For buttons and keys, where a second press must not line up a second job."""
        try:
            if self._turnstile.busy:
                raise UnavailableError("The robot is busy.")
            self.submit(request, source)
        except RobotdError as error:
            log.warning("%s from the %s ignored: %s", request.kind, source, error)

    def stop(self, source: str) -> None:
        """From any thread. The machine is told first; the bookkeeping follows."""
        dropped = self._turnstile.clear()
        self.robot.stop()
        if self._absence is None:
            self._at_rest = STOPPED
        log.info("stop (%s)", source)
        self._runner.drop(dropped, "The robot was stopped before this job began.")
        self._announce()

    def jog(self, joint: str, *, pulse_us: int | None, steps: int | None) -> None:
        self._require_robot()
        try:
            with self._turnstile.chore(), self._equipment:
                self._announce()
                self.robot.jog(joint, pulse_us=pulse_us, steps=steps)
                self._runner.forget_cube()
                log.info("jogged %s: %s", joint, f"{steps} steps" if pulse_us is None else f"to {pulse_us} us")
        finally:
            self._announce()

    def save_settings(self, changes: Mapping[tuple[str, ...], object]) -> None:
        """Changes the config file, and the running robot with it."""
        path = self.robot.machine.path
        if path is None:
            raise InputError("This machine is a preset, which cannot be changed. `robotd init` makes a file of it.")
        try:
            with self._turnstile.chore(), self._equipment:
                self.robot.reconfigure(update_config(path, changes))
                log.info("saved %s in %s", ", ".join(".".join(key) for key in changes), path)
                self._runner.note_machine()
                if self.robot.state is None:
                    self._runner.state = None
                self._prepared = False
                self._bring_up()
            self.events.publish({"type": "config"})
        finally:
            self._announce()

    def _announce(self) -> None:
        self.events.publish({"type": "status", **vars(self.status())})

    def _require_robot(self) -> None:
        # Queueing instead would start motors at some unforeseen moment, when the robot is plugged in.
        if self._closing.is_set():
            raise UnavailableError("The daemon is shutting down.")
        if absence := self._absence:
            raise UnavailableError(f"The robot is not ready. {absence[1]}")

    def _work(self) -> None:
        while not self._closing.is_set():
            with self._equipment:
                ready = (self._absence is None and self.robot.connected) or self._bring_up()
            if not ready:
                self._closing.wait(RETRY_SECONDS)
            elif ticket := self._turnstile.take(POLL_SECONDS):
                self._run(ticket)

    def _bring_up(self) -> bool:
        trouble: StatusWord = "fault"
        try:
            if not self._prepared:
                self.robot.prepare()
                self._prepared = True
                if not gc.get_freeze_count():
                    gc.freeze()  # or each full collection would walk all of Numba, with every thread held up
            trouble = "disconnected"
            if not self.robot.connected and not self._closing.is_set():
                if self._absence is None:
                    self._set_absence((trouble, "Connecting to the board again."))
                self.robot.connect()
        except Exception as error:  # whatever it is, a robot with no screen must go on saying so, and go on trying
            self._at_rest = ("idle", None)  # a board that is back at once, after a brown-out, keeps its fault on show
            self._set_absence((trouble, str(error) if isinstance(error, RobotdError) else repr(error)))
            return False
        self._set_absence(None)
        return True

    def _set_absence(self, absence: tuple[StatusWord, str] | None) -> None:
        if absence == self._absence:
            return
        self._absence = absence
        if absence is None:
            log.info("ready: %s on %s", self.robot.machine.name, self.robot.port)
        else:
            log.warning("%s: %s", *absence)
            self._runner.drop(self._turnstile.clear(), "The robot was lost before this job began.")
        self._announce()

    def _run(self, ticket: Ticket) -> None:
        result = self._runner.run(ticket)
        if result.status == "failed" and not self._runner.doubt:
            self._at_rest = ("fault", f"Job {ticket.job} failed: {result.error}")
        elif result.status == "stopped" or ticket.cancel.is_set():
            self._at_rest = STOPPED
        else:
            self._at_rest = ("idle", None)
        dropped = self._turnstile.release(finished=result.status == "done")
        # Only now, because a client may answer the news with another job.
        self._runner.publish(ticket.job)
        self._runner.drop(dropped, f"Job {ticket.job} before it did not finish.")
        self._announce()
