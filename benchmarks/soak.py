"""Solves many cubes on every preset, each with a random fault, and checks the robot against the virtual cube.

    python benchmarks/soak.py [--solves 1000] [--seed 0] [--firmware virtual]

One robot a preset lives through the whole run, as a daemon's does, and each solve starts where the last one ended.
"""

import argparse
import faulthandler
import gc
import os
import random
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, closing
from pathlib import Path

from robot.config import load_machine, preset_names
from robot.cycle import Job, Robot, RunOptions
from sim.bench import Bench
from sim.faults import FAULTS
from sim.simulation import steps_ahead
from solver.cube import is_solved, random_state

HANG_SECONDS = 120
COLUMNS = ("solves", "faults", "recoveries", "finished", "false solved", "illegal steps")


def anonymous_megabytes() -> float:
    """Resident memory without the mapped tables."""
    gc.collect()
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["RssAnon"].split()[0]) / 1024


def solve_with_fault(bench: Bench, robot: Robot, kind: str, rng: random.Random) -> Counter[str]:
    bench.mechanism.state, bench.mechanism.failure = random_state(bench.machine.size, rng), None
    fault = bench.inject(kind, rng.randrange(2**32), steps_ahead(bench.machine))
    outcome = robot.run(Job())
    fault.remove()
    if outcome.error or bench.mechanism.failure:
        print(f"{bench.machine.name}, {kind}: {outcome.error} {bench.mechanism.failure or ''}", file=sys.stderr)
    solved, jammed = is_solved(bench.state), bench.mechanism.failure is not None
    counts = (
        1,
        fault.struck,
        len(outcome.recoveries),
        outcome.solved and solved,
        outcome.solved and not solved,
        jammed,
    )
    return Counter(dict(zip(COLUMNS, map(int, counts), strict=True)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--solves", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--firmware", choices=("virtual", "avr"), default="virtual")
    arguments = parser.parse_args()
    rng, started = random.Random(arguments.seed), time.monotonic()
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    with ExitStack() as cleanup:
        os.environ["ROBOTD_CONFIG_DIR"] = cleanup.enter_context(tempfile.TemporaryDirectory())
        robots = []
        for machine in map(load_machine, preset_names()):
            bench = cleanup.enter_context(Bench(machine, random_state(machine.size, rng), arguments.firmware))
            robot = Robot(machine, bench.port, cameras=bench.cameras, options=RunOptions(seconds=0.01, threads=1))
            cleanup.enter_context(closing(robot)).prepare()
            robots.append((bench, robot))
        for number in range(arguments.solves):
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            bench, robot = robots[number % len(robots)]
            counts = solve_with_fault(bench, robot, rng.choice(FAULTS), rng)
            totals[bench.machine.name].update(counts)
            if (number + 1) % max(1, arguments.solves // 10) == 0:
                files, threads = len(os.listdir("/proc/self/fd")), threading.active_count()
                print(
                    f"{number + 1:6} solves: {anonymous_megabytes():.0f} MB, {files} files, {threads} threads",
                    flush=True,
                )
        faulthandler.cancel_dump_traceback_later()
    totals["all"] = sum(totals.values(), Counter())
    print(f"| preset | {' | '.join(COLUMNS)} |\n|{'---|' * (len(COLUMNS) + 1)}")
    for name, counts in totals.items():
        print(f"| {name} | {' | '.join(str(counts[column]) for column in COLUMNS)} |")
    print(f"No hang, in {time.monotonic() - started:.0f} s.")
    return int(totals["all"]["false solved"] + totals["all"]["illegal steps"] > 0)


if __name__ == "__main__":
    sys.exit(main())
