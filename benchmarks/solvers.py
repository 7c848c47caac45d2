"""Solution length against search time, for robotd and any other solvers, on the same seeded states.

    python benchmarks/solvers.py --size 3 --cubes 200 --times 0.001,0.01,0.1 --threads 1 --plot length.svg \\
        --peer 'rob-twophase=/opt/rob/twophase -m {milliseconds} -t {threads}' --ask 'rob-twophase=solve {state}'

Every solver, robotd too, is a process that is sent one cube a line and timed until it prints a line of moves that
solves it. Other lines are ignored. A peer runs in its program's folder; one whose command takes no time runs once.
"""

import argparse
import json
import os
import queue
import random
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import mean, stdev

from core.errors import InputError
from solver import methods
from solver.cube import FACES, Move, apply_moves, is_solved, normalise, parse_moves, random_state, size_of, solved_state
from solver.cube.state import SIZES
from solver.search import METRICS, SearchOptions, measure

START_UP_LIMIT_SECONDS = 1800
ANSWER_LIMIT_SECONDS = 120
TRIES = 10


@dataclass(frozen=True)
class Result:
    solver: str
    budget_seconds: float | None
    threads: int
    mean_length: float
    standard_error: float
    mean_seconds: float
    start_up_seconds: float
    """Until the first answer, so with tables to build it is their build time."""
    peak_megabytes: float


class Contender:
    """A running solver."""

    def __init__(self, command: list[str], request: str, environment: dict[str, str]) -> None:
        program = Path(command[0])
        folder = program.absolute().parent if program.exists() else None
        self._request = request
        self._process = subprocess.Popen(
            [str(program.absolute()) if folder else command[0], *command[1:]],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=folder,
            env=os.environ | environment,
        )
        self._lines: queue.SimpleQueue[tuple[float, str | None]] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self._process.stdout is not None
        for line in self._process.stdout:
            self._lines.put((time.perf_counter(), line))
        self._lines.put((0.0, None))

    def solve(self, state: str, patience_seconds: float) -> tuple[tuple[Move, ...], float]:
        """Some solvers print nothing when their time runs out. They are asked again, and only that try is timed."""
        for _ in range(TRIES):
            started = time.perf_counter()
            print(self._request.replace("{state}", state), file=self._process.stdin, flush=True)
            with suppress(queue.Empty):
                moves, arrived = self._answer(state, patience_seconds)
                return moves, arrived - started
            print(f"Asking again for {state}", file=sys.stderr)
        sys.exit(f"{self._process.args!r} printed no solution of {state}")

    def _answer(self, state: str, patience_seconds: float) -> tuple[tuple[Move, ...], float]:
        while True:
            arrived, line = self._lines.get(timeout=patience_seconds)
            if line is None:
                sys.exit(f"{self._process.args!r} ended without a solution of {state}")
            with suppress(InputError):
                moves = tuple(parse_moves(line, size_of(state)).moves)
                if is_solved(apply_moves(state, moves)):
                    return moves, arrived

    def end(self) -> float:
        """Returns the most memory it held, in megabytes, mapped tables included."""
        self._process.kill()
        usage = os.wait4(self._process.pid, 0)[2]
        self._process.returncode = 0
        return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def trial(name: str, command: str, budget: float | None, states: list[str], args: argparse.Namespace) -> Result:
    values = {"seconds": budget, "milliseconds": max(1, round(1000 * (budget or 0))), "threads": args.threads}
    for key, value in values.items():
        command = command.replace(f"{{{key}}}", str(value))
    contender = Contender(shlex.split(command), dict(args.ask).get(name, "{state}"), args.environment)
    try:
        start_up = contender.solve(states[0], START_UP_LIMIT_SECONDS)[1]
        patience = ANSWER_LIMIT_SECONDS if budget is None or name == args.name else 0.5 + 2 * budget
        answers = [contender.solve(state, patience) for state in states[1:]]
    finally:
        peak = contender.end()
    lengths = [measure(moves, args.size, args.metric) for moves, _ in answers]
    error = stdev(lengths) / len(lengths) ** 0.5 if len(lengths) > 1 else 0.0
    return Result(name, budget, args.threads, mean(lengths), error, mean(s for _, s in answers), start_up, peak)


def serve(args: argparse.Namespace) -> None:
    options = SearchOptions(args.serve, args.threads, args.metric, args.faces)
    for line in sys.stdin:
        print(methods.solve(line.strip(), args.method, options), flush=True)


def plot(results: list[Result], title: str, path: Path) -> None:
    import matplotlib

    matplotlib.use("Agg")
    from matplotlib import pyplot

    matplotlib.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(figsize=(7, 4), layout="constrained")
    for name in dict.fromkeys(result.solver for result in results):
        own = sorted((result for result in results if result.solver == name), key=lambda result: result.mean_seconds)
        times, lengths = [1000 * result.mean_seconds for result in own], [result.mean_length for result in own]
        axes.errorbar(times, lengths, [result.standard_error for result in own], marker="o", capsize=2, label=name)
    axes.set(xscale="log", xlabel="Time a cube (ms)", ylabel="Mean length", title=title)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def _named(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=TEXT")
    return name, value


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, default=3, choices=SIZES)
    parser.add_argument("--cubes", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--times", default="0.001,0.01,0.1", help="budgets in seconds; empty to run no solver")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--method", default="auto")
    parser.add_argument("--metric", default="htm", choices=METRICS)
    parser.add_argument("--faces", default=FACES)
    parser.add_argument("--name", default="robotd", help="what to call robotd's results; empty to run only the peers")
    parser.add_argument("--peer", type=_named, action="append", default=[], metavar="NAME=COMMAND")
    parser.add_argument("--ask", type=_named, action="append", default=[], metavar="NAME=LINE", help="default {state}")
    parser.add_argument("--cold", action="store_true", help="start robotd with no tables and nothing compiled")
    parser.add_argument("--results", type=Path, help="a JSON-lines file to add to; the plot shows all of it")
    parser.add_argument("--plot", type=Path, help="an SVG or PNG file")
    parser.add_argument("--serve", type=float, help=argparse.SUPPRESS)
    return parser.parse_args()


def main() -> None:
    args = _arguments()
    if args.serve is not None:
        serve(args)
        return
    rng = random.Random(args.seed)
    warm_up = apply_moves(solved_state(args.size), [Move(face, 1) for face in "RUF"])
    states = [normalise(state) for state in (warm_up, *(random_state(args.size, rng) for _ in range(args.cubes)))]
    own = [sys.executable, str(Path(__file__).resolve()), "--method", args.method, "--metric", args.metric]
    own_command = shlex.join([*own, "--faces", args.faces]) + " --threads {threads} --serve {seconds}"
    contenders = ([(args.name, own_command)] if args.name else []) + args.peer
    results = []
    if args.results and args.results.exists():
        results = [Result(**json.loads(line)) for line in args.results.read_text().splitlines()]
    print(f"| Solver | Budget | Threads | Mean {args.metric} | Time a cube | Start-up | Peak memory |\n{'|---' * 7}|")
    with tempfile.TemporaryDirectory() as empty:
        args.environment = {"OPENBLAS_NUM_THREADS": "1"}
        if args.cold:
            args.environment |= {"ROBOTD_CACHE_DIR": empty, "NUMBA_CACHE_DIR": empty}
        for number, budget in enumerate(float(text) for text in args.times.split(",") if text):
            for name, command in contenders:
                if "seconds}" not in command and number > 0:
                    continue
                result = trial(name, command, budget if "seconds}" in command else None, states, args)
                results.append(result)
                _record(result, args.results)
    if args.plot:
        threads = "/".join(map(str, sorted({result.threads for result in results})))
        plot(results, f"{args.size}x{args.size}x{args.size}, {args.metric}, threads: {threads}", args.plot)


def _record(result: Result, path: Path | None) -> None:
    budget = "" if result.budget_seconds is None else f"{1000 * result.budget_seconds:g} ms"
    print(
        f"| {result.solver} | {budget} | {result.threads} | {result.mean_length:.2f} ± {result.standard_error:.2f} "
        f"| {1000 * result.mean_seconds:.1f} ms | {result.start_up_seconds:.1f} s | {result.peak_megabytes:.0f} MB |",
        flush=True,
    )
    if path is not None:
        with path.open("a") as stream:
            print(json.dumps(asdict(result)), file=stream)


if __name__ == "__main__":
    main()
