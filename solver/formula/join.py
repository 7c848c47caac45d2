"""Finds the formulas whose two halves are in two layers.

Let `a` lead from solved to one state, and the inverse of `b` to another. Then `a b` changes as many pieces as the two
states differ in. So the halves of a formula agree in all other groups, and a hash of those brings them together.

Where that leaves too many pairs, the searched group is dealt into one more block than pieces may move. The halves
then agree in at least one whole block, and the join is made once for each.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.formula.encoding import Cells, Goal
from solver.formula.rows import Rows, Words, add_row, hash_of, mixed, power_of_two_from, same_words
from solver.jit import kernel, prefetch

WORK_BETWEEN_CLOCK_READINGS = 200_000
SAMPLE_ROWS = 20_000
PAIRS_AS_COSTLY_AS_A_LOOK_UP = 4
LOOK_AHEAD = 8


class Side(NamedTuple):
    rows: Rows
    layer: range


class Join:
    def __init__(self, first: Side, second: Side, goal: Goal) -> None:
        self.first, self.second, self.goal = first, second, goal
        positions = np.arange(goal.pieces)
        plans = [[positions < 0]]
        if goal.most_moved < goal.pieces:
            plans.append([positions % (goal.most_moved + 1) == block for block in range(goal.most_moved + 1)])
        costs = [sum(map(self._estimate_cost, plan)) for plan in plans]
        self.cost = min(costs)
        """In hash look-ups."""
        self.blocks = plans[costs.index(self.cost)]

    def run(self, effects: Rows, size: int, check_clock: Callable[[], None]) -> Iterator[int]:
        """Adds new effects, with the rows of their halves as origin, until the set is full. Yields its size."""
        first, second = self.first, self.second
        for block in self.blocks:
            newest = np.full(power_of_two_from(len(second.layer)), -1, np.int32)
            older = np.empty(len(second.layer), np.int32)
            for part in _parts(second.layer):
                check_clock()
                _chain(self._keys(second, part, block), part.start - second.layer.start, newest, older)
            index = _Index(second.rows.cells, second.rows.words, second.layer.start, newest, older)
            for part in _parts(first.layer):
                keys, done = self._keys(first, part, block), 0
                while done < len(keys):
                    check_clock()
                    done, size = _match(first.rows, part.start, keys, done, index, self.goal, effects, size)
                    yield size
                    if size == len(effects.cells):
                        return
            del index, newest, older

    def _keys(self, side: Side, part: range, block: NDArray[np.bool_]) -> Words:
        keys = np.empty(len(part), np.int64)
        _hash_agreeing_parts(side.rows, part.start, part.step, block, self.goal, keys)
        return keys

    def _estimate_cost(self, block: NDArray[np.bool_]) -> float:
        sizes = len(self.first.layer), len(self.second.layer)
        # Unequal steps, so that a layer joined with itself does not seem to match more than it does.
        ours = np.sort(self._keys(self.first, self.first.layer[:: sizes[0] // SAMPLE_ROWS + 1], block))
        theirs = self._keys(self.second, self.second.layer[:: sizes[1] // SAMPLE_ROWS * 2 + 1], block)
        theirs.sort()
        matches = int((ours.searchsorted(theirs, "right") - ours.searchsorted(theirs)).sum())
        pairs = matches * sizes[0] * sizes[1] / (len(ours) * len(theirs))
        return sum(sizes) + pairs / PAIRS_AS_COSTLY_AS_A_LOOK_UP


class _Index(NamedTuple):
    """The second layer's rows, chained by key."""

    cells: Cells
    words: Words
    start: int
    newest: NDArray[np.int32]
    older: NDArray[np.int32]


def _parts(layer: range) -> Iterator[range]:
    step = WORK_BETWEEN_CLOCK_READINGS
    return (layer[start : start + step] for start in range(0, len(layer), step))


@kernel
def _hash_agreeing_parts(rows: Rows, start: int, step: int, block: NDArray[np.bool_], goal: Goal, keys: Words) -> None:
    cells, look, must_stay = rows.cells, goal.look, goal.must_stay
    reads_searched_group = block.any() or must_stay.any()
    for index in range(len(keys)):
        row = start + index * step
        hashed = hash_of(rows.words, row, goal.other_words)
        for position in range(goal.pieces if reads_searched_group else 0):
            value = cells[row, goal.first_cell + position]
            if block[position] or must_stay[value]:
                hashed = mixed(hashed, position << 16 | look[value])
        keys[index] = hashed


@kernel
def _chain(keys: Words, start: int, newest: NDArray[np.int32], older: NDArray[np.int32]) -> None:
    for index in range(len(keys)):
        bucket = keys[index] & len(newest) - 1
        older[start + index], newest[bucket] = newest[bucket], start + index


@kernel
def _match(
    first: Rows, start: int, keys: Words, done: int, second: _Index, goal: Goal, effects: Rows, size: int
) -> tuple[int, int]:
    """Pairs rows from `start + done` on with their chains, for a while. Returns `done` and `size` as they end."""
    newest, older, work = second.newest, second.older, 0
    while done < len(keys) and work < 10 * WORK_BETWEEN_CLOCK_READINGS:
        prefetch(newest, keys[min(done + LOOK_AHEAD, len(keys) - 1)] & len(newest) - 1)
        row, link = start + done, newest[keys[done] & len(newest) - 1]
        while link >= 0:
            other, link, work = second.start + link, older[link], work + 1
            if not same_words(first.words, row, second.words, other, goal.other_words):
                continue
            moved = 0
            for cell in range(goal.first_cell, goal.first_cell + goal.pieces):
                ours, theirs = first.cells[row, cell], second.cells[other, cell]
                moved += (goal.look[ours] != goal.look[theirs]) * (1 + goal.must_stay[ours] * goal.pieces)
            if goal.fewest_moved <= moved <= goal.most_moved:
                for cell in range(goal.first_cell, goal.first_cell + goal.pieces):
                    # The second half carries this position to the home of the piece that its inverse brought here.
                    home, undone = divmod(second.cells[other, cell], goal.orientations)
                    piece, twist = divmod(first.cells[row, cell], goal.orientations)
                    effects.cells[size, home] = goal.look[
                        piece * goal.orientations + (twist - undone) % goal.orientations
                    ]
                if add_row(
                    effects.words, effects.slots, size, size, hash_of(effects.words, size, effects.words.shape[1])
                ):
                    effects.origin[size, 0], effects.origin[size, 1] = row, other
                    size += 1
                    if size == len(effects.cells):
                        return done, size
        done += 1
    return done, size
