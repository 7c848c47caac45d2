"""The solving methods for each size of cube. Whatever one answers is checked on the model."""

import math
import random
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from core.errors import InputError, JobError, quoted
from core.memory import LEAST_MEGABYTES, require_memory
from solver.cube import (
    FACES,
    Move,
    apply_moves,
    format_moves,
    invert,
    is_solved,
    normalise,
    random_state,
    simplify,
    size_of,
    solved_state,
)
from solver.cube.named_patterns import known_moves_to
from solver.cube.patterns import has_mixed_centres, shows_pattern, towards
from solver.cube.state import cube_name, require_size
from solver.search import METRICS, SearchOptions, Solutions, Stage, measure

if TYPE_CHECKING:
    from solver.reduction.search import Reducer

MAX_SECONDS = 86_400
MAX_THREADS = 256

Code = TypeVar("Code")


@dataclass(frozen=True)
class Method(Generic[Code]):
    """One choice of `--method`, for one puzzle."""

    name: str
    code: Code
    """It imports its solver when it is called: Numba alone takes longer to load than a layer-by-layer solve."""
    default_seconds: float
    takes_prices: bool = False
    """Whether a machine's prices steer it. The others define their own solution, such as the stages that they teach."""
    seeks_proof: bool = False
    """Whether choosing it asks for a solution that is proven shortest."""
    least_megabytes: int = 0
    """The memory of the smallest computer that can run it."""
    has_large_tables: bool = False
    """Those are built only when the method itself is asked for."""

    def code_for(self, puzzle: str) -> Code:
        """The code, if this computer can run it."""
        require_memory(self.least_megabytes, f"The {puzzle}'s {self.name} method")
        return self.code


class Engine(NamedTuple):
    """A cube method's code. Its states are normalised."""

    prepare: Callable[[SearchOptions], object]
    """Builds or loads all that a search with these options needs."""
    search: Callable[[str, SearchOptions], Solutions]
    stages: Callable[[str, tuple[Move, ...]], Sequence[Stage]] = lambda state, solution: ()
    begin_preparing: Callable[[], None] = lambda: None
    """Starts what can go on beside other work."""


def _pocket() -> Engine:
    from solver import pocket

    return Engine(lambda _: pocket.prepare(), pocket.stream)


def _two_phase() -> Engine:
    from solver import twophase

    return Engine(twophase.prepare, twophase.stream, begin_preparing=twophase.begin_compiling)


def _optimal() -> Engine:
    from solver import twophase

    return Engine(twophase.prepare, twophase.optimal_stream, begin_preparing=twophase.begin_compiling)


def _layers() -> Engine:
    from solver import layers

    return Engine(lambda _: layers.prepare(), layers.stream, lambda state, _: layers.stages(state))


def _reduction(kind: "type[Reducer]") -> Engine:
    from solver.reduction import search

    return Engine(partial(search.prepare, kind), partial(search.stream, kind))


def _tsai() -> Engine:
    from solver import tsai

    return _reduction(tsai.TsaiReducer)


def _classical() -> Engine:
    from solver import tsai

    engine = _reduction(tsai.ClassicalReducer)
    return engine._replace(search=tsai.classical_stream, stages=lambda _, solution: tsai.classical_phases(solution))


def _professor() -> Engine:
    from solver import professor

    return _reduction(professor.ProfessorReducer)


METHODS: dict[int, tuple[Method[Callable[[], Engine]], ...]] = {
    2: (
        Method("auto", _pocket, 0.2, takes_prices=True, least_megabytes=LEAST_MEGABYTES),
        Method("optimal", _pocket, 30.0, takes_prices=True, seeks_proof=True, least_megabytes=LEAST_MEGABYTES),
    ),
    3: (
        Method("auto", _two_phase, 0.2, takes_prices=True, least_megabytes=LEAST_MEGABYTES),
        Method("kociemba", _two_phase, 0.2, takes_prices=True, least_megabytes=LEAST_MEGABYTES),
        Method("optimal", _optimal, 30.0, seeks_proof=True, least_megabytes=LEAST_MEGABYTES),
        Method("layers", _layers, 0.2),
    ),
    4: (
        Method("auto", _tsai, 1.0, takes_prices=True, least_megabytes=800),
        Method("tsai", _classical, 1.0, least_megabytes=800),
    ),
    5: (Method("auto", _professor, 2.0, takes_prices=True, least_megabytes=1500, has_large_tables=True),),
}
"""By cube size."""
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


def choose(methods: Sequence[Method[Code]], name: str | None, puzzle: str, synonyms: Mapping[str, str]) -> Method[Code]:
    """The method of a puzzle that a user named."""
    name, by_name = (name or "auto").lower(), {method.name: method for method in methods}
    name = synonyms.get(name, name)
    if name not in by_name:
        raise InputError(f"{quoted(name)} is not a method for the {puzzle}. Choose from: {', '.join(by_name)}.")
    return by_name[name]


def method_for(size: int, method: str | None) -> Method[Callable[[], Engine]]:
    require_size(size)
    return choose(METHODS[size], method, cube_name(size), _SYNONYMS)


def engine_for(size: int, method: str | None) -> Engine:
    return method_for(size, method).code_for(cube_name(size))()


def method_name(size: int, method: str | None) -> str:
    return method_for(size, method).name


def default_seconds(size: int, method: str | None) -> float:
    return method_for(size, method).default_seconds


def prepare(size: int, method: str | None = None, metric: str = "htm") -> None:
    """Builds or loads the method's tables and compiled code."""
    engine_for(size, method).prepare(SearchOptions(metric=metric))


def stream(
    state: str, method: str | None = None, options: SearchOptions | None = None, target: str | None = None
) -> Generator[tuple[Move, ...], None, None]:
    """Ever cheaper solutions."""
    options = check_options(options or SearchOptions())
    cube = _problem(state, target)
    if cube is None or is_solved(cube):
        yield solve(state, method, options, target).moves
        return
    with closing(engine_for(size_of(cube), method).search(cube, options)) as solutions:
        for moves in solutions:
            yield _checked(cube, moves)


def solve(
    state: str, method: str | None = None, options: SearchOptions | None = None, target: str | None = None
) -> Solution:
    """The best solution found within the budget."""
    options = check_options(options or SearchOptions())
    cube = _problem(state, target)
    if cube is None:
        assert target is not None
        return _solve_by_solved(state, method, options, target)
    chosen = method_for(size_of(cube), method)
    if is_solved(cube):
        return Solution(normalise(state), (), 0.0, optimal=True)
    engine = engine_for(size_of(cube), chosen.name)
    engine.prepare(options)  # no part of the search's time
    started = time.perf_counter()
    moves, optimal = _last(engine.search(cube, options), options)
    stages = tuple(engine.stages(cube, _checked(cube, moves)))
    return Solution(normalise(state), moves, time.perf_counter() - started, stages, optimal)


def scramble(size: int, rng: random.Random, seconds: float | None = None, threads: int = 1) -> tuple[str, str]:
    """A uniformly random state, and moves that reach it."""
    options = SearchOptions(default_seconds(size, None) / 10 if seconds is None else seconds, threads)
    moves = invert(solve(random_state(size, rng), None, options).moves)
    return apply_moves(solved_state(size), moves), format_moves(moves, size)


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


def _problem(state: str, target: str | None) -> str | None:
    """The cube whose solutions take `state` to `target`. A pattern with mixed centres has none."""
    if target is None:
        return normalise(state)
    if len(state) == len(target) and has_mixed_centres(target) and normalise(state) != normalise(target):
        return None
    return towards(state, target)


def _solve_by_solved(state: str, method: str | None, options: SearchOptions, target: str) -> Solution:
    """Solves the cube, and then plays the pattern's solution backwards."""
    known = known_moves_to(target)
    each = replace(options, seconds=options.seconds / (1 if known or is_solved(state) else 2), max_length=None)
    there = solve(state, method, each)
    back = Solution(normalise(target), invert(known), 0.0) if known else solve(target, method, each)
    # The two solutions may leave the cube lying differently, and each colour of the pattern must keep its place.
    here, beyond = (apply_moves(part.state, part.moves)[:: len(state) // 6] for part in (there, back))
    onward = tuple(move._replace(face=FACES[here.index(beyond[FACES.index(move.face)])]) for move in invert(back.moves))
    moves = _checked(state, simplify(there.moves + onward), target)
    if options.max_length is not None and measure(moves, size_of(state), options.metric) > options.max_length:
        raise JobError(f"No way to the pattern of at most {options.max_length} moves was found. Allow more moves.")
    stages = (*there.stages, Stage("pattern", onward)) if there.stages else ()
    return Solution(there.state, moves, there.seconds + back.seconds, stages)


def _last(solutions: Solutions, options: SearchOptions) -> tuple[tuple[Move, ...], bool]:
    best = None
    with closing(solutions):
        try:
            while True:
                best = next(solutions)
        except StopIteration as end:
            if best is not None:
                return best, end.value
    if options.cancel.is_set():
        raise JobError("The search was stopped before it had a solution.")
    limit = "" if options.max_length is None else f" of at most {options.max_length} moves"
    raise JobError(f"No solution{limit} was found in {options.seconds:g} s. Allow more time or more moves.")


def _checked(state: str, moves: tuple[Move, ...], target: str | None = None) -> tuple[Move, ...]:
    if not shows_pattern(apply_moves(state, moves), target):
        raise JobError(
            f"The solver's answer does not take {state} to {target or 'solved'}, so it was not used. "
            "Run `robotd tables --clear`, and report this state if it happens again."
        )
    return moves
