"""The moves that a reduction makes, numbered axis by axis, and the order in which it tries them.

The axes are 0 (U and D), 1 (R and L) and 2 (F and B). An even cube leaves out Dw, Lw and Bw: each is Uw, Rw or Fw and a
rotation, and the cube may end in any orientation.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver.cube import FACES, OPPOSITE, Move

Array = NDArray[Any]


class Turns:
    """Three numbers in a row turn the same layers. The number after the last stands for no move."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.moves = tuple(
            Move(side, turns, 1, layers)
            for face in FACES[:3]
            for layers in range(size // 2, 0, -1)
            for side in ((face,) if 2 * layers == size else (face, OPPOSITE[face]))
            for turns in (1, 2, 3)
        )
        self.count = len(self.moves)
        self.is_wide = np.array([move.last > 1 for move in self.moves])
        self.is_quarter = np.array([move.turns != 2 for move in self.moves])
        last, move = np.arange(self.count + 1)[:, None], np.arange(self.count)
        self.axis = move // (self.count // 3)
        self.may_follow = (last // (self.count // 3) != self.axis) | (last // 3 < move // 3)
        """By last move and move. Turns about one axis commute, so they come in one order only, and each layer once."""

    def named(self, numbers: Iterable[int]) -> tuple[Move, ...]:
        return tuple(self.moves[number] for number in numbers)


turns_of = cache(Turns)
