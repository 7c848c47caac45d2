"""A solve in Tsai's six phases as they are taught: fixed axes, and each colour on its own axis.

Phases 2 and 3 are searched as one, and 4 and 5 too. Each phase's moves are a subset of the one's before, and keep its
goal, so a solution divides into phases after the last move that the next phase may not make.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from solver import twophase
from solver.cube import Move
from solver.errors import JobError
from solver.search import SearchOptions, Stage
from solver.tsai.beam import OutOfTimeError, no_nodes
from solver.tsai.model import Array, as_moves
from solver.tsai.reduced import distinct_cubes
from solver.tsai.reduction import Reducer
from solver.tsai.schedule import FIRST_ROUND_SECONDS, effort_for
from solver.tsai.solve import prepare, reducer_for

RIGHT_AND_LEFT = 1
REDUCING_SHARE = 0.3
"""The effort doubles until this much of the budget has gone."""


def _is_wide(move: Move) -> bool:
    return move.last > 1


def _allowed_in_phase_1(move: Move) -> bool:
    return move.turns == 2 or not _is_wide(move) or move.face == "R"


def _allowed_in_phase_2(move: Move) -> bool:
    return move.turns == 2 or not (_is_wide(move) or move.face in "RL")


def _allowed_in_phase_3(move: Move) -> bool:
    return (move.face == "U" and not _is_wide(move)) or move.face == "D" or (move.face != "U" and move.turns == 2)


def _allowed_in_phase_5(move: Move) -> bool:
    return move.turns == 2 or move.face in "UD"


PHASES = (
    ("Phase 0", "R and L centres lie on R and L"),
    ("Phase 1", "F and B centres lie on F and B, high and low wings are separated, no flipped-edge parity"),
    ("Phase 2", "side centres form columns, the middle-layer edges are paired"),
    ("Phase 3", "centres are solved, all edges are paired, no swapped-edge parity"),
    ("Phase 4", "U and D stickers lie on U and D, edges are oriented"),
    ("Phase 5", "solved"),
)


class _ClassicalReducer(Reducer):
    """Keeps to the R and L colours, and drops whatever ends a phase on another axis."""

    def gathered(self, width: int, colours: tuple[int, ...] = (RIGHT_AND_LEFT,)) -> Iterator[Array]:
        return (nodes[nodes["frame"] == RIGHT_AND_LEFT] for nodes in super().gathered(width, colours))

    def separated(self, batches: list[Array]) -> Array:
        starts = super().separated(batches)
        kept: Array = starts[(starts["frame"] == RIGHT_AND_LEFT) & (starts["exchanged"] == 0)]
        return kept


def _split(moves: tuple[Move, ...], *rules: Callable[[Move], bool]) -> list[tuple[Move, ...]]:
    """One part more than there are rules. The last part keeps the last rule, and is as long as it can be."""
    if not rules:
        return [moves]
    cut = max((index + 1 for index, move in enumerate(moves) if not rules[-1](move)), default=0)
    return [*_split(moves[:cut], *rules[:-1]), moves[cut:]]


def _reductions(reducer: Reducer, options: SearchOptions) -> Array:
    started, seconds, found = time.perf_counter(), 4 * FIRST_ROUND_SECONDS, no_nodes()
    with suppress(OutOfTimeError):
        while not len(found) or time.perf_counter() < started + REDUCING_SHARE * options.seconds:
            if len(more := reducer.reduce(effort_for(seconds), started + options.seconds / 2)):
                found, reducer.workers.deadline = more, started + 0.8 * options.seconds
            seconds *= 2
    return found


def classical_phases(state: str, options: SearchOptions) -> list[Stage]:
    """The best solution of a normalised state that the budget finds, as six stages. Some may have no moves."""
    prepare(options.costs)
    deadline = time.perf_counter() + options.seconds
    with reducer_for(state, options) as reducer:
        found = _reductions(_ClassicalReducer(reducer.cube, reducer.pricing, reducer.workers), options)
    nodes, pieces = distinct_cubes(state, found)
    seconds = max(0.0, deadline - time.perf_counter())
    finishing = replace(options, seconds=seconds, max_length=None, costs=reducer.pricing.finish_costs)
    solutions = list(twophase.finish_many(pieces, nodes["price"], finishing, starts=nodes["state"], plain=True))
    if not solutions:
        raise JobError("The search was stopped before it had a solution.")
    index, finish = solutions[-1]
    reduction = as_moves(nodes["moves"][index, : nodes["length"][index]])
    if options.max_length is not None and len(reduction + finish) > options.max_length:
        raise JobError(
            f"No solution of at most {options.max_length} moves was found in {options.seconds:g} s. "
            "Allow more time or more moves, or leave out --method tsai, whose solutions are longer."
        )
    parts = _split(reduction, _allowed_in_phase_1, _allowed_in_phase_2, _allowed_in_phase_3)
    parts += _split(finish, _allowed_in_phase_5)
    return [Stage(name, moves, goal) for (name, goal), moves in zip(PHASES, parts, strict=True)]
