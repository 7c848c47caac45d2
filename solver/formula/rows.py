"""A set of fixed-width rows in the order they were added. Whole rows are compared, so none is ever lost."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.formula.encoding import Cells
from solver.jit import inline_kernel, kernel

Words = NDArray[np.int64]


class Rows(NamedTuple):
    cells: Cells
    words: Words
    """The same memory as `cells`."""
    origin: NDArray[np.int32]
    """Two numbers for each row, which say how it was reached."""
    slots: NDArray[np.int32]
    """A hash table of row numbers plus one, at most half full."""


def empty_rows(capacity: int, width: int, like: Cells, slots: int) -> Rows:
    """The system lends the memory only as rows are written."""
    cells = np.zeros((capacity, width), like.dtype)
    return Rows(cells, cells.view(np.int64), np.zeros((capacity, 2), np.int32), np.zeros(slots, np.int32))


def power_of_two_from(count: int) -> int:
    return 1 << max(count - 1, 1).bit_length()


@inline_kernel
def mixed(hashed: int, value: int) -> int:
    hashed = (hashed ^ value) * 0x2545F4914F6CDD1D
    return hashed ^ hashed >> 32


@kernel
def hash_of(words: Words, row: int, count: int) -> int:
    hashed = 0
    for word in range(count):
        hashed = mixed(hashed, words[row, word])
    return mixed(hashed, count)


@kernel
def same_words(first: Words, first_row: int, second: Words, second_row: int, count: int) -> bool:
    difference = 0
    for word in range(count):
        difference |= first[first_row, word] ^ second[second_row, word]
    return difference == 0


@kernel
def add_row(words: Words, slots: NDArray[np.int32], size: int, row: int, hashed: int) -> bool:
    """Makes a row that is written at or beyond `size` the set's next, unless the set has it."""
    width, slot = words.shape[1], hashed & len(slots) - 1
    while slots[slot]:
        if same_words(words, slots[slot] - 1, words, row, width):
            return False
        slot = slot + 1 & len(slots) - 1
    slots[slot] = size + 1
    for word in range(width):
        words[size, word] = words[row, word]
    return True


@kernel
def index_rows(words: Words, slots: NDArray[np.int32], start: int, end: int) -> None:
    """Enters rows that are known to be distinct into a new hash table."""
    for row in range(start, end):
        slot = hash_of(words, row, words.shape[1]) & len(slots) - 1
        while slots[slot]:
            slot = slot + 1 & len(slots) - 1
        slots[slot] = row + 1
