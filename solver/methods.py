"""Chooses a solving method for a cube, and checks whatever it answers on the model."""

import importlib
import math
import time
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from types import ModuleType

from solver.cube import FACES, Move, apply_moves, format_moves, invert, is_solved, normalise, simplify, size_of
from solver.cube.patterns import has_mixed_centres, shows_pattern, towards
from solver.errors import InputError, JobError, quoted
from solver.search import METRICS, SearchOptions, Stage, measure

MAX_SECONDS = 86_400
MAX_THREADS = 256

_PACKAGES = {
    2: {"auto": "pocket", "optimal": "pocket"},
    3: {"auto": "twophase", "kociemba": "twophase", "optimal": "twophase", "layers": "layers"},
    4: {"auto": "tsai", "tsai": "tsai"},
}
_SYNONYMS = {"two-phase": "kociemba", "twophase": "kociemba"}


@dataclass(frozen=True)
class Solution:
    state: str
    """The normalised cube that the moves start from."""
    moves: tuple[Move, ...]
    seconds: float
    stages: tuple[Stage, ...] = ()
    optimal: bool = False
    """Whether no shorter solution exists, as far as the method proves that."""

    def __str__(self) -> str:
        return format_moves(self.moves, size_of(self.state))


def method_name(size: int, method: str | None) -> str:
    if size not in _PACKAGES:
        raise InputError(f"robotd cannot solve a {size}x{size}x{size}. It solves the 2x2x2, 3x3x3 and 4x4x4.")
    name = (method or "auto").lower()
    name = _SYNONYMS.get(name, name)
    if name not in _PACKAGES[size]:
        raise InputError(
            f"{quoted(name)} is not a method for the {size}x{size}x{size}. Choose from: {', '.join(_PACKAGES[size])}."
        )
    return name


def default_seconds(size: int, method: str | None) -> float:
    return 30.0 if method_name(size, method) == "optimal" else 1.0 if size == 4 else 0.2


def prepare(size: int, method: str | None = None) -> None:
    """Builds or loads the method's tables and compiled code."""
    _package(size, method).prepare()


def stream(
    state: str, method: str | None = None, options: SearchOptions | None = None, target: str | None = None
) -> Generator[tuple[Move, ...], None, bool]:
    """Ever cheaper solutions, each checked on the model. Returns whether the last is proven shortest."""
    options = check_options(options or SearchOptions())
    if target is not None and _goes_by_solved(state, target):
        yield _solve_by_solved(state, method, options, target).moves
        return False
    cube = _problem(state, target)
    size = size_of(cube)
    name = method_name(size, method)
    if is_solved(cube):
        yield ()
        return True
    package = _package(size, name)
    package.prepare()
    if name == "tsai":
        yield _checked(cube, _joined(package.classical_phases(cube, options)))
        return False
    search = package.optimal_stream if (size, name) == (3, "optimal") else package.stream
    with closing(search(cube, options)) as solutions:
        while True:
            try:
                moves = next(solutions)
            except StopIteration as end:
                return bool(end.value) or size == 2
            yield _checked(cube, tuple(moves))


def solve(
    state: str, method: str | None = None, options: SearchOptions | None = None, target: str | None = None
) -> Solution:
    """The best solution found within the budget."""
    options = check_options(options or SearchOptions())
    if target is not None and _goes_by_solved(state, target):
        return _solve_by_solved(state, method, options, target)
    cube = _problem(state, target)
    size = size_of(cube)
    name = method_name(size, method)
    if not is_solved(cube):
        package = _package(size, name)
        # A metric or a set of faces has set-up of its own, which is no part of the search's time.
        package.prepare_for(options) if hasattr(package, "prepare_for") else package.prepare()
    started = time.perf_counter()
    stages: tuple[Stage, ...] = ()
    if name == "tsai" and not is_solved(cube):
        stages = tuple(_package(size, name).classical_phases(cube, options))
        moves, optimal = _checked(cube, _joined(stages)), False
    else:
        moves, optimal = _last(stream(cube, name, options), options)
    if name == "layers" and moves:
        stages = tuple(_package(size, name).stages(cube))  # formulas in full, where `moves` has turns cancelled
    return Solution(normalise(state), moves, time.perf_counter() - started, stages, optimal)


def check_options(options: SearchOptions) -> SearchOptions:
    if not (math.isfinite(options.seconds) and 0 <= options.seconds <= MAX_SECONDS):
        raise InputError(f"The search time is {options.seconds}. Give seconds from 0 to {MAX_SECONDS:,}.")
    if not 1 <= options.threads <= MAX_THREADS:
        raise InputError(f"The number of threads is {options.threads}. Give 1 to {MAX_THREADS}.")
    if options.metric not in METRICS:
        raise InputError(f"{quoted(options.metric)} is not a metric. Choose from: {', '.join(METRICS)}.")
    if not options.faces or not set(options.faces) <= set(FACES):
        raise InputError(f"{quoted(options.faces)} is not a list of faces. Use letters from {FACES}, such as RFDLB.")
    if options.max_length is not None and options.max_length < 0:
        raise InputError(f"The maximum length is {options.max_length}. Give 0 or more.")
    return options


def _package(size: int, method: str | None) -> ModuleType:
    # Imported on demand: Numba alone takes longer to load than a layer-by-layer solve.
    name = method_name(size, method)
    return importlib.import_module(f"solver.{_PACKAGES[size][name]}")


def _problem(state: str, target: str | None) -> str:
    return normalise(state) if target is None else towards(state, target)


def _goes_by_solved(state: str, target: str) -> bool:
    return len(state) == len(target) and has_mixed_centres(target) and normalise(state) != normalise(target)


def _solve_by_solved(state: str, method: str | None, options: SearchOptions, target: str) -> Solution:
    """For a pattern that `towards` cannot express: solves the cube, and then plays the pattern's solution backwards."""
    each = replace(options, seconds=options.seconds / (1 if is_solved(state) else 2), max_length=None)
    there, back = solve(state, method, each), solve(target, method, each)
    moves = simplify(there.moves + invert(back.moves))
    if not shows_pattern(apply_moves(state, moves), target):
        raise JobError(f"The solver's answer does not take {state} to the pattern, so it was not used. Report this.")
    if options.max_length is not None and measure(moves, size_of(state), options.metric) > options.max_length:
        raise JobError(f"No way to the pattern of at most {options.max_length} moves was found. Allow more moves.")
    stages = (*there.stages, Stage("pattern", invert(back.moves))) if there.stages else ()
    return Solution(there.state, moves, there.seconds + back.seconds, stages)


def _joined(stages: Iterable[Stage]) -> tuple[Move, ...]:
    return tuple(move for stage in stages for move in stage.moves)


def _last(solutions: Generator[tuple[Move, ...], None, bool], options: SearchOptions) -> tuple[tuple[Move, ...], bool]:
    best = None
    with closing(solutions):
        while True:
            try:
                best = next(solutions)
            except StopIteration as end:
                if best is not None:
                    return best, end.value
                break
    if options.cancel.is_set():
        raise JobError("The search was stopped before it had a solution.")
    limit = "" if options.max_length is None else f" of at most {options.max_length} moves"
    raise JobError(f"No solution{limit} was found in {options.seconds:g} s. Allow more time or more moves.")


def _checked(cube: str, moves: tuple[Move, ...]) -> tuple[Move, ...]:
    if not is_solved(apply_moves(cube, moves)):
        raise JobError(
            f"The solver's answer does not solve {cube}, so it was not used. "
            "Run `robotd tables --clear`, and report this state if it happens again."
        )
    return moves
