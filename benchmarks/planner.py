"""On every preset: the solution's motion beside that of one short solution, and the whole job.

    python -m benchmarks.planner [--cubes 40] [--jobs 20] [--wall-jobs 5] [--overlap] [--machine NAME]...

Both solutions get the same search time: 1 s a cube, or 2 s on the 4x4x4. Every plan is replayed on the cube model.
A whole job searches as it does on a robot.
"""

import argparse
import random
import time
from collections.abc import Sequence
from functools import cache
from statistics import mean, stdev

from benchmarks.whole_job import simulated_seconds, wall_seconds
from robot.config import reference_names
from robot.control.assembly import load_machine
from robot.planner import Planner
from solver import methods
from solver.cube import Move, apply_moves, is_solved, random_state
from solver.search import SearchOptions, available_cores

COLUMNS = (
    "Machine",
    "Search",
    "One short solution",
    "Solution",
    "Saved",
    "Moves",
    "Slowest answer",
    "Whole job",
    "Wall",
)
ASSUMED_OVERLAP_SECONDS = {
    "flipper": 0.1,
    "two-gripper": 0.05,
    "four-gripper": 0.05,
    "five-motor": 0.012,
    "six-motor": 0.012,
    "claws-2x2x2": 0.02,
    "claws-4x4x4": 0.02,
    "claws-5x5x5": 0.02,
}
"""Nobody has measured these."""


@cache
def short_solution(state: str, seconds: float, threads: int, faces: str) -> tuple[Move, ...]:
    return methods.solve(state, None, SearchOptions(seconds, threads, faces=faces)).moves


def summary(seconds: Sequence[float]) -> str:
    return f"{mean(seconds):.3f} ± {stdev(seconds) / len(seconds) ** 0.5:.3f}" if len(seconds) > 1 else "-"


def measure(name: str, arguments: argparse.Namespace) -> tuple[str, ...]:
    machine = load_machine(name)
    if arguments.overlap and name in ASSUMED_OVERLAP_SECONDS:
        machine = machine.model_copy(update={"overlap_seconds": ASSUMED_OVERLAP_SECONDS[name]})
    planner = Planner(machine)
    planner.prepare()
    size, home, rng = machine.size, planner.mechanism.home, random.Random(arguments.seed)
    states = [random_state(size, rng) for _ in range(max(arguments.cubes, arguments.jobs, arguments.wall_jobs))]
    budget = planner.default_seconds() if arguments.default_time else arguments.time or (2.0 if size >= 4 else 1.0)
    baselines, motions, lengths, answers = [], [], [], []
    for state in states[: arguments.cubes]:
        started = time.perf_counter()
        moves, plan = planner.solve(state, home, seconds=budget, threads=arguments.threads)
        answers.append(time.perf_counter() - started)
        if not is_solved(apply_moves(state, plan.moves)):
            raise SystemExit(f"{name}: the plan does not solve {state}")
        motions.append(plan.seconds)
        lengths.append(len(moves))
        if not arguments.no_baseline:
            short = short_solution(state, budget, arguments.threads, planner.faces)
            baselines.append(planner.carry_out(short, home).seconds)
    return (
        name,
        f"{budget:g}",
        f"{mean(baselines):.3f}" if baselines else "-",
        summary(motions),
        f"{1 - mean(motions) / mean(baselines):.0%}" if baselines else "-",
        f"{mean(lengths):.1f}",
        f"{max(answers):.3f}",
        summary([simulated_seconds(machine, state, arguments.threads) for state in states[: arguments.jobs]]),
        summary([wall_seconds(machine, state, arguments.threads) for state in states[: arguments.wall_jobs]]),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--machine", action="append", help="a preset or a file; the reference presets by default")
    parser.add_argument("--cubes", type=int, default=40, help="at least 2")
    parser.add_argument("--jobs", type=int, default=20, help="whole jobs in the simulator")
    parser.add_argument("--wall-jobs", type=int, default=5, help="whole jobs in real time")
    parser.add_argument("--overlap", action="store_true", help="give the reference presets assumed overlaps")
    parser.add_argument("--time", type=float)
    parser.add_argument("--default-time", action="store_true", help="each machine's own budget")
    parser.add_argument("--threads", type=int, default=available_cores())
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-baseline", action="store_true")
    arguments = parser.parse_args()
    print("|", " | ".join(COLUMNS), "|\n" + "|---" * len(COLUMNS) + "|")
    for name in arguments.machine or reference_names():
        print("|", " | ".join(measure(name, arguments)), "|", flush=True)


if __name__ == "__main__":
    main()
