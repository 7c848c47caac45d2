"""A machine with its board, cameras and planner, running one job at a time."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from robot.config import Machine
from robot.cycle.jobs import Job, OnEvent, Outcome
from robot.cycle.journal import Journal
from robot.cycle.motion import Confirm, Motion
from robot.cycle.routines import Routine, read_order
from robot.cycle.sight import Sight
from robot.drive import AlignmentNeededError, Drive, DriveError, StoppedError
from robot.mechanisms import Pose
from robot.planner import Planner
from solver.errors import InputError, JobError, RobotdError
from solver.resources import config_dir
from solver.search import available_cores
from vision import colours
from vision.cameras import Camera, open_cameras
from vision.fixed import Scanner, load_calibration

STOP_REPEAT_SECONDS = 0.005
HOW_TO_CONFIRM = "To confirm, give --aligned; in the daemon, start a home job."


@dataclass(frozen=True)
class RunOptions:
    speed: float = 1.0
    """A share of the configured speed."""
    threads: int | None = None
    method: str | None = None
    """For jobs that name none; likewise `seconds`."""
    seconds: float | None = None
    confirm: Confirm | None = None
    record: Path | None = None
    """A file for the serial traffic."""
    aligned: bool = False
    """A person's word, good for the first job, that steppers without switches stand square."""


def calibration_path_for(machine: Machine) -> Path:
    """Beside the machine's file, so that each machine has its own."""
    if machine.path is None:
        return config_dir() / f"{machine.name}.calibration.json"
    return machine.path.with_suffix(".calibration.json")


class Robot:
    """`stop` may be called from any thread. Given `cameras` are used in place of the config's sources."""

    def __init__(
        self,
        machine: Machine,
        port: str | None = None,
        *,
        cameras: Mapping[str, Camera] | None = None,
        calibration_path: Path | None = None,
        options: RunOptions | None = None,
    ) -> None:
        self.options = options or RunOptions()
        self.calibration_path = calibration_path or calibration_path_for(machine)
        self.cameras: dict[str, Camera] = dict(cameras or {})
        self.on_start_button: Callable[[], None] | None = None
        self._owns_cameras = cameras is None
        self._asked_port = port or machine.port
        self._aligned = self.options.aligned
        self._free_to_square = True
        """Whether the motors were left to a person's hands. Only then does a home job say that they stand square."""
        self._busy = threading.Lock()
        self._cancel: threading.Event | None = None
        self._stopping: threading.Event | None = None
        self._sight: Sight | None = None
        self._standing_warnings: list[str] = []
        self._adopt(machine)

    @property
    def drive(self) -> Drive:
        return self._motion.drive

    @property
    def port(self) -> str:
        return self.drive.port

    @property
    def connected(self) -> bool:
        return self.drive.connected

    @property
    def pose(self) -> Pose | None:
        return self.drive.pose

    @property
    def state(self) -> str | None:
        """The cube as last seen and turned since, in the machine's frame."""
        return self._motion.state

    def prepare(self) -> None:
        """Opens the cameras and loads every table, so that no job waits for them."""
        if self._sight is not None:
            return
        calibration, self._standing_warnings = None, []
        try:
            if self.calibration_path.exists():
                calibration = load_calibration(self.calibration_path)
        except InputError as error:
            self._standing_warnings = [f"Scanning without the calibration. {error}"]
        if not self.cameras:
            self.cameras = open_cameras(self.machine.cameras, self.machine.path and self.machine.path.parent)
        self._planner.prepare(self.options.method)
        colours.prepare(self.machine.size)
        scanner = Scanner(self.machine.cameras, self.machine.size, self.machine.centres, calibration)
        self._sight = Sight(self._motion, self._planner, self.cameras, scanner)

    def connect(self) -> None:
        """Opens the port and configures the board. Nothing moves."""
        self._motion.connect()

    def check(self, job: Job) -> None:
        """Raises `InputError` for a job that could not start."""
        read_order(job, self.machine.size)

    def run(self, job: Job, on_event: OnEvent | None = None, cancel: threading.Event | None = None) -> Outcome:
        """Carries out a job, homing first if the pose is unknown. A failure is in the outcome, not raised."""
        journal = Journal(job.kind, on_event, cancel or threading.Event())
        if not self._busy.acquire(blocking=False):
            raise JobError("Another job is moving the machine. Wait for it, or stop it.")
        self._cancel = journal.cancel
        try:
            self._routine(job, journal).run()
        except RobotdError as error:
            stopped = isinstance(error, StoppedError) or journal.cancel.is_set()
            journal.outcome.status, journal.outcome.error = "stopped" if stopped else "failed", str(error)
            if isinstance(error, AlignmentNeededError):
                self._free_to_square, journal.outcome.error = True, f"{error} {HOW_TO_CONFIRM}"
        except BaseException:
            self.drive.stop()  # Ctrl-C, or a bug: the board must not work on through its queue
            raise
        finally:
            self._cancel = None
            self._busy.release()
        outcome = journal.finish()
        if outcome.calibration_path is not None:
            self._sight = None
            self.prepare()
        return outcome

    def stop(self) -> None:
        """Halts the machine at once, and ends the job. The cube stays held."""
        if (cancel := self._cancel) is not None and cancel is not self._stopping:
            self._stopping = cancel
            cancel.set()
            threading.Thread(target=self._keep_stopped, args=(cancel,), name="stop", daemon=True).start()
        self.drive.stop()

    def jog(self, joint: str, *, pulse_us: int | None = None, steps: int | None = None) -> None:
        """Moves one joint, unchecked. The next job homes first."""
        self.connect()
        self._motion.state = None
        if steps is not None:
            self._aligned = self._free_to_square = False
        self.drive.jog(joint, pulse_us=pulse_us, steps=steps)

    def reconfigure(self, machine: Machine) -> None:
        """Takes a changed config, between jobs. Then `prepare` and `connect` again."""
        before, motion = self.machine, self._motion
        if self._owns_cameras and machine.cameras != before.cameras:
            self._close_cameras()
        if (machine.board, machine.joints, machine.family) == (before.board, before.joints, before.family):
            self._adopt(machine, motion)
        else:
            self.drive.close()
            self._adopt(machine)

    def close(self) -> None:
        try:
            if self.connected and not self._busy.locked():
                self.drive.lamp(False)
        except DriveError:
            pass  # the board has just gone, and its lamp with it
        finally:
            self.drive.close()
            if self._owns_cameras:
                self._close_cameras()

    def _adopt(self, machine: Machine, motion: Motion | None = None) -> None:
        options = self.options
        self.machine, self._planner = machine, Planner(machine)
        self._motion = motion or Motion(machine, self._asked_port, options.speed, options.confirm, options.record)
        self._sight = None
        self.drive.on_start_button = lambda: self.on_start_button() if self.on_start_button else None
        self.drive.on_stop_button = self.stop

    def _routine(self, job: Job, journal: Journal) -> Routine:
        options = self.options
        seconds = options.seconds if job.seconds is None else job.seconds
        job = replace(job, method=job.method or options.method, seconds=seconds)
        self.check(job)
        self.prepare()
        assert self._sight is not None
        journal.warn(*self._standing_warnings)
        aligned = self._aligned or (job.kind == "home" and self._free_to_square)
        self._aligned = self._free_to_square = False
        threads = options.threads or available_cores()
        return Routine(
            job,
            journal,
            self.machine,
            self._motion,
            self._planner,
            self._sight,
            threads,
            self.calibration_path,
            aligned,
        )

    def _keep_stopped(self, cancel: threading.Event) -> None:
        """Homing lifts a stop, so one that lands just before it has to be said again."""
        while self._cancel is cancel:
            self.drive.stop()
            time.sleep(STOP_REPEAT_SECONDS)

    def _close_cameras(self) -> None:
        for camera in self.cameras.values():
            camera.close()
        self.cameras, self._sight = {}, None
