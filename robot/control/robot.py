"""A machine with its board, cameras and planner, running one job at a time."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from core.clock import Clock
from core.errors import InputError, RobotdError
from core.resources import config_dir
from robot.boards.errors import DriveError, StoppedError
from robot.config import Machine
from robot.control.drive import Drive
from robot.control.jobs import Job, OnEvent, Outcome
from robot.control.journal import Journal
from robot.control.measuring.routine import require_servos
from robot.control.mover import Confirm, Mover
from robot.control.routines import Routine, read_order, require_camera, require_cube
from robot.control.scanning import Scanning
from robot.control.state_machine import StateMachine, Trigger
from robot.control.stepping import StepGate
from robot.planner import Planner
from solver.search import available_cores
from vision import colours
from vision.cameras import Camera, open_cameras
from vision.fixed import Calibration, Scanner, load_calibration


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
    """A person's word, good for the first homing, that the joints have been put in place."""
    pose_file: Path | None = None
    """Where to keep the record of an interrupted motion, if not among the user's data."""
    at_home: bool = False
    """Like `aligned`, for a robot that is known to start with every joint at home, as a virtual one does."""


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
        clock: Clock | None = None,
    ) -> None:
        self.machine, self.options, self.states = machine, options or RunOptions(), StateMachine(clock)
        self.calibration_path = calibration_path or calibration_path_for(machine)
        self.cameras: dict[str, Camera] = dict(cameras or {})
        self.on_start_button: Callable[[], None] = lambda: None
        self._owns_cameras, self._asked_port = cameras is None, port
        self.planner, self.drive = Planner(machine), self._new_drive(first=True)
        self.step_gate = StepGate(self.states)
        self.calibrated_at: str | None = None
        """When the calibration that was loaded had been written."""
        self._scanner: Scanner | None = None
        self._standing_warnings: list[str] = []

    @property
    def port(self) -> str:
        return self.drive.board.address

    @property
    def prepared(self) -> bool:
        return self._scanner is not None

    @property
    def connected(self) -> bool:
        return self.drive.board.connected

    @property
    def calibration(self) -> Calibration | None:
        """The one that scans use."""
        return scanner.calibration if (scanner := self._scanner) else None

    @property
    def calibration_warnings(self) -> list[str]:
        scanner, calibration = self._scanner, self.calibration
        of_its_fit, of_its_colours = scanner.warnings if scanner else (), calibration.warnings if calibration else ()
        return [*self._standing_warnings, *of_its_fit, *of_its_colours]

    def prepare(self) -> Scanner:
        """Opens the cameras and loads every table, so that no job waits for them."""
        if self._scanner is not None:
            return self._scanner
        calibration, self.calibrated_at, self._standing_warnings = None, None, []
        try:
            if self.calibration_path.exists():
                calibration = load_calibration(self.calibration_path)
                written = datetime.fromtimestamp(self.calibration_path.stat().st_mtime, UTC)
                self.calibrated_at = written.isoformat(timespec="seconds")
        except InputError as error:
            self._standing_warnings = [f"Scanning without the calibration. {error}"]
        with self._cameras_opening():
            self.planner.begin_preparing(self.options.method)
            if self.cameras:
                colours.prepare(self.machine.size)
            self.planner.prepare(self.options.method)
        self._scanner = Scanner(self.machine.cameras, self.machine.size, self.machine.centres, calibration)
        return self._scanner

    def connect(self) -> None:
        """Opens the board, unless it is open. Nothing moves."""
        if self.connected:
            return
        self.drive.connect()
        self._cameras_adapting().shutdown()

    def check(self, job: Job, *, now: bool = True) -> None:
        """Raises `InputError` for a job that could not start. If not `now`, the cube may yet become known."""
        read_order(job, self.machine.size)
        require_camera(self.machine, job.kind)
        if job.kind == "measure":
            require_servos(self.machine, self.options.speed)
        require_cube(self.machine, job, known=not now or self.states.cube.state is not None)

    def run(self, job: Job, on_event: OnEvent | None = None) -> Outcome:
        """Carries out a job, homing first if the pose is unknown. A failure is in the outcome, not raised."""
        with self.states.busy():
            journal = Journal(job.kind, on_event, self.states)
            outcome = journal.outcome
            try:
                self._routine(job, journal).run()
            except RobotdError as error:
                if isinstance(error, StoppedError) and not self.states.stopping.is_set():
                    self.stop()  # the board's own button, held down since before the job
                outcome.status, outcome.error = "stopped" if self.states.stopping.is_set() else "failed", str(error)
            self.drive.rest_motors()
            journal.warn(*filter(None, [self.drive.record_trouble]))
            self.states.fault = outcome.error
            journal.finish()
            if outcome.calibration_path is not None:
                self._scanner = None
                self.prepare()
        return outcome

    @contextmanager
    def paced(self, speed: float | None, step_by_step: bool) -> Iterator[None]:
        """For the thread that has the robot. Meanwhile it goes no faster than `speed`, and may wait at `step_gate`."""
        usual, self.step_gate.asks = self.options, True
        self.drive.speed = min(usual.speed, speed or usual.speed)
        self.options = replace(usual, confirm=partial(self.step_gate.ask, self.machine)) if step_by_step else usual
        try:
            yield
        finally:
            self.options, self.drive.speed = usual, usual.speed

    def return_home(self) -> list[str]:
        """From a known pose only. Homing turns no face from there, and a cube is entered for it. Gives warnings."""
        trouble = self.states.pose is not None and self.run(Job("home")).error
        return [f"The machine did not return home: {trouble}"] if trouble else []

    def stand_by(self) -> None:
        """Between jobs. A lamp that is off in motion is needed again, for aiming the cameras."""
        if self.connected:
            self.drive.light(True)

    def stop(self) -> None:
        """Halts the machine at once, and ends the job. The cube stays held."""
        self.drive.stop()

    def reconfigure(self, machine: Machine) -> None:
        """Takes a changed config, between jobs. Then `prepare` and `connect` again."""
        before, self.machine = self.machine, machine
        self.planner, self._scanner = Planner(machine), None
        if self._owns_cameras and machine.cameras != before.cameras:
            self._close_cameras()
        if machine.model_copy(update={"cameras": before.cameras}) != before:
            self.drive.close()
            self.drive = self._new_drive(first=False)
            self.states.cube.assume(None)
            self.states.fire(Trigger.LOSE)

    def close(self) -> None:
        try:
            if self.connected and not self.states.is_busy:
                with suppress(DriveError):  # the board has just gone, and its lamp with it
                    self.drive.light(False)
        finally:
            self.drive.close()
            if self._owns_cameras:
                self._close_cameras()

    def _new_drive(self, first: bool) -> Drive:
        options = self.options
        drive = Drive(
            self.machine,
            self._asked_port,
            states=self.states,
            speed=options.speed,
            aligned=first and options.aligned,
            at_home=first and options.at_home,
            traffic=options.record,
            pose_file=options.pose_file,
        )
        drive.on_start_button = lambda: self.on_start_button()
        return drive

    def _routine(self, job: Job, journal: Journal) -> Routine:
        options = self.options
        seconds = options.seconds if job.seconds is None else job.seconds
        job = replace(job, method=job.method or options.method, seconds=seconds)
        self.check(job)
        if job.kind == "measure":
            with self._cameras_opening():
                pass
        unprepared = Scanner({}, self.machine.size, None, None)
        scanner = self.prepare() if job.needs_preparing else unprepared
        journal.warn(*self._standing_warnings)
        mover = Mover(self.drive, journal, self.connect, options.confirm)
        scanning = Scanning(mover, journal, self.planner, self.cameras, scanner)
        return Routine(job, scanning, options.threads or available_cores(), self.calibration_path)

    def _cameras_opening(self) -> AbstractContextManager[object]:
        """Unless they are open. They have adapted when it ends."""
        if self.cameras:
            return nullcontext()
        self.cameras = open_cameras(self.machine.cameras, self.machine.path and self.machine.path.parent)
        return self._cameras_adapting() if self.connected else nullcontext()

    def _cameras_adapting(self) -> ThreadPoolExecutor:
        """Lights the lamp for them. They compare pictures, so nothing may move until the pool has ended."""
        self.drive.light(True)
        pool = ThreadPoolExecutor(thread_name_prefix="adapt")
        for camera in self.cameras.values():
            pool.submit(camera.adapt)
        return pool

    def _close_cameras(self) -> None:
        for camera in self.cameras.values():
            camera.close()
        self.cameras = {}
