"""A solve in Tsai's six phases as they are taught, on fixed axes. Any two opposite colours may end on R and L.

Phases 2 and 3 are searched as one, and so are 4 and 5. A phase's moves keep the goals of the phases before it, so a
solution divides into phases after the last move that the next phase may not make.
"""

from typing import NamedTuple

import numpy as np

from core.errors import JobError
from solver.cube import Move, parse_moves
from solver.reduction.search import stream
from solver.reduction.turns import Array
from solver.search import SearchOptions, Solutions, Stage
from solver.tsai.model import MOVES, SIZE
from solver.tsai.reduction import TsaiReducer

RIGHT_AND_LEFT = 1
NEARLY_SOLVED_MOVES = 18
SHOWN_PHASE_3_MOVES = 3


class Phase(NamedTuple):
    goal: str
    moves: frozenset[Move]


def _phase(goal: str, any_turn: str, half_turn: str = "") -> Phase:
    free, halved = (parse_moves(text, SIZE).moves for text in (any_turn, half_turn))
    moves = {move._replace(turns=turns) for move in free for turns in (1, 2, 3)}
    return Phase(goal, frozenset(moves | {move._replace(turns=2) for move in halved}))


PHASES = (
    _phase("R and L centres lie on R and L", "U R F D L B Uw Rw Fw"),
    _phase("F and B centres lie on F and B; high and low wings apart; no OLL parity", "U R F D L B Rw", "Uw Fw"),
    _phase("side centres form columns; middle-layer edges paired", "U F D B", "R L Uw Rw Fw"),
    _phase("centres done; all edges paired; no PLL parity", "U D", "R F L B Rw Fw"),
    _phase("U and D stickers lie on U and D; edges oriented", "U R F D L B"),
    _phase("solved", "U D", "R F L B"),
)


class ClassicalReducer(TsaiReducer):
    """Searched as one with phase 2, phase 3 often comes out empty. This keeps reductions that show more of it."""

    axes = (RIGHT_AND_LEFT,)
    plain_finish = True

    def acceptable(self, reductions: Array) -> Array:
        lengths = reductions["length"].astype(int)
        endings = np.take_along_axis(reductions["moves"], lengths[:, None] - 1 - np.arange(SHOWN_PHASE_3_MOVES), axis=1)
        in_phase_3 = np.array([move in PHASES[3].moves for move in MOVES])
        return reductions.compress(in_phase_3[endings].all(axis=1) | (lengths < NEARLY_SOLVED_MOVES))


def classical_phases(moves: tuple[Move, ...]) -> list[Stage]:
    """A solution from `classical_stream` as six stages. Some may have no moves."""
    stages = []
    for number, phase in reversed(list(enumerate(PHASES))):
        first = max((index + 1 for index, move in enumerate(moves) if move not in phase.moves), default=0)
        stages.append(Stage(f"Phase {number}", moves[first:], phase.goal))
        moves = moves[:first]
    return stages[::-1]


def classical_stream(state: str, options: SearchOptions) -> Solutions:
    """One solution of a normalised state: the best that the budget finds."""
    solutions = list(stream(ClassicalReducer, state, options))
    if not solutions and not options.cancel.is_set():
        raise JobError(
            f"No solution of at most {options.max_length} moves was found in {options.seconds:g} s. "
            "Allow more time or more moves, or leave out --method tsai, whose solutions are longer."
        )
    yield from solutions[-1:]
    return False
