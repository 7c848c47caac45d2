"""One job on a virtual robot, with the truth beside what the robot believes."""

from dataclasses import dataclass
from pathlib import Path

from robot.config import Machine
from robot.cycle import Event, Job, Outcome, Robot, RunOptions
from robot.planner import Planner
from sim.bench import Bench
from sim.film import Film
from solver.resources import cache_dir

FEWEST_SOLVING_STEPS = {2: 8, 3: 14, 4: 40}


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
    """The robot gets a port and cameras, as with hardware. It never learns the state in any other way."""
    step_seconds: list[float] = []

    def count_motion(event: Event) -> None:
        if event["type"] == "step":
            step_seconds.append(event["seconds"])

    with Bench(machine, state, firmware, seed=seed) as bench:
        # A calibration of the real cameras says nothing about the virtual ones.
        uncalibrated = cache_dir() / "no-calibration"
        robot = Robot(machine, bench.port, cameras=bench.cameras, calibration_path=uncalibrated, options=options)
        bench.mechanism.watchers.append(lambda _: robot.stop() if bench.mechanism.failure else None)
        film = Film(bench) if video else None
        injected = None
        try:
            robot.check(job)
            robot.prepare()
            injected = bench.inject(fault, seed, steps_ahead(machine)) if fault else None
            outcome = robot.run(job, count_motion)
        finally:
            if injected:
                injected.remove()
            robot.close()
        if film and video:
            film.save(video)
    struck = injected is not None and injected.struck
    return Simulation(outcome, state, bench.state, sum(step_seconds), bench.mechanism.failure, struck)


def steps_ahead(machine: Machine) -> int:
    """A number of steps that the scan and the solve of a well scrambled cube surely reach."""
    planner = Planner(machine)
    return sum(len(plan.steps) for plan in planner.scan(planner.mechanism.home)) + FEWEST_SOLVING_STEPS[machine.size]
