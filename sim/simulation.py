"""One job on a virtual robot, with the truth beside what the robot believes."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from core.errors import InputError
from robot.config import Machine
from robot.control.jobs import Event, Job, Outcome
from robot.control.robot import Robot, RunOptions
from robot.planner import Planner
from sim.video_recorder import VideoRecorder
from sim.virtual_robot import VirtualRobot
from solver.cube.state import for_size

FEWEST_SOLVING_STEPS = {2: 8, 3: 14, 4: 40, 5: 70}


@dataclass(frozen=True)
class Simulation:
    outcome: Outcome
    start: str
    final: str
    """The virtual cube's true facelets, never a scan's reading."""
    total_motion_seconds: float
    """Scans included."""
    collision: str | None
    fault_struck: bool


def simulate(
    machine: Machine,
    state: str,
    job: Job,
    *,
    firmware: str = "virtual",
    fault: str | None = None,
    seed: int = 0,
    options: RunOptions | None = None,
    video: Path | None = None,
) -> Simulation:
    """The robot gets a port and cameras, as with hardware. Only one without a camera is told the state."""
    if not machine.cameras:
        if video:
            raise InputError(f"A video shows what the cameras saw, and {machine.name} has none. Leave out --video.")
        job = replace(job, state=state)
    step_seconds: list[float] = []

    def count_motion(event: Event) -> None:
        if event["type"] == "step":
            step_seconds.append(event["seconds"])

    with VirtualRobot(machine, state, firmware, seed=seed) as virtual, TemporaryDirectory() as folder:
        # A calibration of the real cameras says nothing about the virtual ones.
        uncalibrated = Path(folder, "calibration.json")
        options = replace(options or RunOptions(), pose_file=Path(folder, "pose.json"))
        robot = Robot(
            virtual.wired, cameras=virtual.cameras, clock=virtual.clock, calibration_path=uncalibrated, options=options
        )
        virtual.mechanism.watchers.append(lambda _: robot.stop() if virtual.mechanism.failure else None)
        recorder = VideoRecorder(virtual) if video else None
        injected = None
        try:
            robot.check(job)
            robot.prepare()
            injected = virtual.inject(fault, seed, steps_ahead(machine), robot.states.clock) if fault else None
            outcome = robot.run(job, count_motion)
        finally:
            if injected:
                injected.remove()
            robot.close()
        if recorder and video:
            recorder.save(video)
    struck = injected is not None and injected.struck
    return Simulation(outcome, state, virtual.state, sum(step_seconds), virtual.mechanism.failure, struck)


def steps_ahead(machine: Machine) -> int:
    """A number of steps that the scan and the solve of a well scrambled cube surely reach."""
    planner = Planner(machine)
    scan = planner.scan(planner.mechanism.home) if machine.cameras else []
    return sum(len(plan.steps) for plan in scan) + for_size(FEWEST_SOLVING_STEPS, machine.size)
