"""The distance of every 2x2x2 position from solved.

Turns of U, R and F leave the DBL corner alone, so a position is the order of the other seven corners and the twist
of six: the seventh twist follows from them.
"""

from functools import cache
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.cube import Move, apply_moves, solved_state, to_pieces
from solver.tables import Report, Tables, load_tables

TURNS = tuple(Move(face, turns) for face in "URF" for turns in (1, 2, 3))
QUARTERS = tuple(2 if move.turns == 2 else 1 for move in TURNS)
MOVING_CORNERS = (0, 1, 2, 3, 4, 5, 7)
TWISTS = 3**6
SOLVED = 0
UNREACHED = 255


class PocketTable(NamedTuple):
    """Plain lists and memory views, which Python indexes several times faster than arrays."""

    order_after: list[list[int]]
    twist_after: list[list[int]]
    face_turns: memoryview
    quarter_turns: memoryview

    def neighbours(self, position: int) -> list[int]:
        """The position after each of `TURNS`."""
        order, twist = divmod(position, TWISTS)
        return [a * TWISTS + b for a, b in zip(self.order_after[order], self.twist_after[twist], strict=True)]


@cache
def pocket_table() -> PocketTable:
    tables = load_tables("pocket", 1, _build)
    return PocketTable(
        tables["order_after"].tolist(), tables["twist_after"].tolist(), tables["htm"].data, tables["qtm"].data
    )


def position_of(state: str) -> int:
    """The number of a state whose DBL corner is solved."""
    corners, twists = _moving_corners(state)
    return _order_number(corners) * TWISTS + _twist_number(twists)


def _moving_corners(state: str) -> tuple[list[int], list[int]]:
    pieces = to_pieces(state)
    corners = [MOVING_CORNERS.index(pieces.corners[slot]) for slot in MOVING_CORNERS]
    return corners, [pieces.twists[slot] for slot in MOVING_CORNERS]


def _order_number(corners: list[int]) -> int:
    number = 0
    for slot, corner in enumerate(corners):
        number = number * (7 - slot) + sum(later < corner for later in corners[slot + 1 :])
    return number


def _twist_number(twists: list[int]) -> int:
    return sum(twist * 3 ** (5 - slot) for slot, twist in enumerate(twists[:6]))


def _build(report: Report) -> Tables:
    orders = np.array(list(permutations(range(7))))
    twists = np.array([(*six, -sum(six) % 3) for six in product(range(3), repeat=6)])
    order_digits, twist_digits = 7 ** np.arange(6, -1, -1), 3 ** np.arange(5, -1, -1)
    order_after = np.empty((len(orders), len(TURNS)), np.int16)
    twist_after = np.empty((TWISTS, len(TURNS)), np.int16)
    for column, move in enumerate(TURNS):
        sources, added = _moving_corners(apply_moves(solved_state(2), [move]))
        order_after[:, column] = np.searchsorted(orders @ order_digits, orders[:, sources] @ order_digits)
        twist_after[:, column] = ((twists[:, sources] + added) % 3)[:, :6] @ twist_digits
    face_turns = _distances(order_after, twist_after)
    report(0.5)
    single = np.array(QUARTERS) == 1
    quarter_turns = _distances(order_after[:, single], twist_after[:, single])
    return {"order_after": order_after, "twist_after": twist_after, "htm": face_turns, "qtm": quarter_turns}


def _distances(order_after: NDArray[np.int16], twist_after: NDArray[np.int16]) -> NDArray[np.uint8]:
    distances = np.full((len(order_after), TWISTS), UNREACHED, np.uint8)
    distances.flat[SOLVED] = depth = 0
    while (unreached := distances == UNREACHED).any():
        near = np.zeros_like(unreached)
        for orders, twists in zip(order_after.T, twist_after.T, strict=True):
            near |= ~unreached[orders].take(twists, axis=1)
        depth += 1
        distances[near & unreached] = depth
    return distances.reshape(-1)
