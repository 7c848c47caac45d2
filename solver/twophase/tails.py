"""A tail table: for each phase-1 position, the cheapest ways to end phase 1 from there.

A tail ends with a clockwise quarter turn of R, F, L or B. The other direction also ends phase 1, and the search tries
both. An entry is five bytes: the low bits of the position's index, then the tail as three chunks of a few moves (head,
middle and closer). Positions are grouped, and a group's entries lie together, cheapest first. The group's word in the
directory holds the number of its first entry and, from bit 32, which of its positions have any.
"""

from typing import NamedTuple

from solver.jit import merged_kernel
from solver.twophase.cubies import NO_MOVE, Array

ENTRY_BYTES = 5
ENTRY_MASK = (1 << 8 * ENTRY_BYTES) - 1
KEY_MASK = 31
HEAD_SHIFT, MIDDLE_SHIFT, CLOSER_SHIFT = 5, 17, 29
CHUNK_MASK = 4095
SHORT_HEAD = 1 << NO_MOVE


class Tails(NamedTuple):
    directory: Array
    entries: Array
    chunk_cubes: Array
    chunk_moves: Array
    """By chunk: its moves, padded in front, and then its length."""
    head_bit: Array
    """By chunk: 1 << its first move, or `SHORT_HEAD` if any move put before its tails makes another tail."""
    group_bits: int
    length: int
    """How many moves a tail is worth."""


@merged_kernel
def chunks_of(entry: int) -> tuple[int, int, int]:
    return entry >> HEAD_SHIFT & CHUNK_MASK, entry >> MIDDLE_SHIFT & CHUNK_MASK, entry >> CLOSER_SHIFT
