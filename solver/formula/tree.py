"""Breadth-first search from the solved state, one whole layer at a time."""

from collections.abc import Callable

import numpy as np

from solver.formula.encoding import Action, Cells
from solver.formula.rows import Rows, add_row, empty_rows, hash_of, index_rows, power_of_two_from
from solver.jit import kernel, prefetch

STATES_BETWEEN_CLOCK_READINGS = 200_000
BATCH_STATES = 32
# Beside its cells a state has an origin (8 bytes), up to four hash slots (16), and its share of a join's index (12).
OVERHEAD_BYTES = 36


class Tree:
    def __init__(self, solved: Cells, action: Action, budget_bytes: float, check_clock: Callable[[], None]) -> None:
        self.action, self.check_clock = action, check_clock
        self.turns = len(action.sources)
        self.spare = BATCH_STATES + self.turns
        self.capacity = min(int(budget_bytes) // (solved.nbytes + OVERHEAD_BYTES), 1 << 30) + 1
        self.rows = empty_rows(self.capacity + self.spare, len(solved), solved, power_of_two_from(8 * self.spare))
        self.rows.cells[0], self.rows.origin[0] = solved, (0, self.turns)
        index_rows(self.rows.words, self.rows.slots, 0, 1)
        self.layers = [range(1)]
        """The rows of the states at each distance. Only complete layers are here."""
        self.size = 1
        self.is_full = False

    @property
    def depth(self) -> int:
        return len(self.layers) - 1

    @property
    def is_exhausted(self) -> bool:
        return not self.layers[-1]

    def grow_to(self, depth: int) -> bool:
        """Whether that layer is complete; if not, the memory has run out or there are no states so far away."""
        while self.depth < depth and not (self.is_full or self.is_exhausted):
            self._add_layer()
        return self.depth >= depth and bool(self.layers[depth])

    def turns_to(self, row: int) -> list[int]:
        turns = []
        while row:
            row, turn = self.rows.origin[row].tolist()
            turns.append(turn)
        return turns[::-1]

    def _add_layer(self) -> None:
        parent, end = self.layers[-1].start, self.layers[-1].stop
        while parent < end:
            self.check_clock()
            if self.size > self.capacity:
                self.is_full = True
                return
            if self.size + self.spare > len(self.rows.slots) // 2:
                self._enlarge_index()
            room = min(self.capacity, len(self.rows.slots) // 2 - self.spare)
            last = min(end, parent + STATES_BETWEEN_CLOCK_READINGS // self.turns)
            parent, self.size = _expand(self.rows, self.action, parent, last, self.size, room)
        self.layers.append(range(end, self.size))

    def _enlarge_index(self) -> None:
        self.rows = self.rows._replace(slots=np.zeros(2 * len(self.rows.slots), np.int32))
        for start in range(0, self.size, STATES_BETWEEN_CLOCK_READINGS):
            self.check_clock()
            index_rows(self.rows.words, self.rows.slots, start, min(self.size, start + STATES_BETWEEN_CLOCK_READINGS))


@kernel
def _expand(rows: Rows, action: Action, parent: int, last: int, size: int, room: int) -> tuple[int, int]:
    """Adds the children of rows `parent` to `last`, while the size is within `room`. Returns both as they end."""
    cells, words, origin, slots = rows
    sources, twist_start, twisted, may_follow = action
    turns, width, mask = len(sources), words.shape[1], len(slots) - 1
    hashes = np.empty(BATCH_STATES + turns, np.int64)
    flat_words = words.reshape(-1)
    while parent < last and size <= room:
        # A batch goes through each stage together, so that its waits for memory overlap.
        first, count = size, 0
        while parent < last and count < BATCH_STATES:
            for turn in range(turns):
                if may_follow[origin[parent, 1], turn]:
                    before, after = np.uint64(parent), np.uint64(first + count)
                    for cell in range(cells.shape[1]):
                        cells[after, cell] = twisted[twist_start[turn, cell] + cells[before, sources[turn, cell]]]
                    origin[after, 0], origin[after, 1] = parent, turn
                    count += 1
            parent += 1
        for child in range(count):
            hashes[child] = hash_of(words, first + child, width)
            prefetch(slots, hashes[child] & mask)
        for child in range(count):
            prefetch(flat_words, (slots[hashes[child] & mask] - 1) * width)
        for child in range(count):
            if add_row(words, slots, size, first + child, hashes[child]):
                origin[size, 0], origin[size, 1] = origin[first + child, 0], origin[first + child, 1]
                size += 1
    return parent, size
