"""The two tables that cut the searches short.

`shape_distance` gives the slices to a cube shape with even parity, for the first phase.

`near` is a Bloom filter of the pairs (position, n) for every position that is n slices from solved, up to 7. It may
claim a position that is not there, which costs a few wasted nodes, but never denies one, so proofs stand.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.jit import inline_kernel, kernel
from solver.square1.packed import CUTTABLE, MOST_SLICES, Integers, canonical, expand, pack, parity, turned
from solver.square1.position import SOLVED
from solver.tables import Report, Tables, load_tables

NEAR_SLICES = 7
NEAR_WORDS = 1 << 21
UNREACHED = 255

# Six slots can be filled with corners and edges in 13 ways.
_HALVES = [outline for outline in range(1, 64, 2) if "00" not in f"{outline:06b}"]
LAYER_NUMBER = np.zeros(4096, np.int64)
LAYER_NUMBER[[first | second << 6 for first, second in product(_HALVES, repeat=2)]] = range(169)


class Pruning(NamedTuple):
    shape_distance: NDArray[np.uint8]
    near: Integers


@cache
def pruning_tables() -> Pruning:
    return Pruning(**load_tables("square1", 1, _build))


@kernel
def shape_number(top: int, bottom: int) -> int:
    return int(2 * (169 * LAYER_NUMBER[top >> 48] + LAYER_NUMBER[bottom >> 48]) + parity(top, bottom))


@kernel
def near_hash(top: int, bottom: int, slices: int) -> int:
    top, bottom = canonical(top, bottom)
    return _mixed(_mixed(top + (slices << 60)) + bottom)


@inline_kernel
def _mixed(value: int) -> int:
    for multiplier in (0x2545F4914F6CDD1D, 0x5851F42D4C957F2D):
        value = (value ^ value >> 32 & 0xFFFFFFFF) * multiplier
    return value ^ value >> 32 & 0xFFFFFFFF


@inline_kernel
def near_word(hashed: int) -> int:
    return hashed >> 32 & NEAR_WORDS - 1


@inline_kernel
def near_bits(hashed: int) -> int:
    return 1 << (hashed & 63) | 1 << (hashed >> 6 & 63) | 1 << (hashed >> 12 & 63) | 1 << (hashed >> 18 & 63)


def _build(report: Report) -> Tables:
    near = np.zeros(NEAR_WORDS, np.int64)
    frontier = np.array([pack(SOLVED)])
    solved = near_hash(*pack(SOLVED), 0)
    near[near_word(solved)] = near_bits(solved)
    for slices in range(1, NEAR_SLICES + 1):
        kept = np.empty((len(frontier) * MOST_SLICES if slices < NEAR_SLICES else 0, 2), np.int64)
        frontier = _distinct(kept[: _mark_neighbours(frontier, slices, near, kept)])
        report(slices / (NEAR_SLICES + 1))
    return {"shape_distance": _shape_distances(), "near": near}


def _distinct(positions: Integers) -> Integers:
    positions = positions[np.lexsort(positions.T)]
    return positions[np.diff(positions, axis=0, prepend=-1).any(axis=1)]


@kernel
def _mark_neighbours(frontier: Integers, slices: int, near: Integers, kept: Integers) -> int:
    """Adds the frontier's neighbours to the filter, and lists them in `kept` unless that has no rows."""
    found, size = np.empty((MOST_SLICES, 3), np.int64), 0
    for index in range(len(frontier)):
        for row in range(expand(frontier[index, 0], frontier[index, 1], False, found, 0)):
            hashed = near_hash(found[row, 0], found[row, 1], slices)
            near[near_word(hashed)] |= near_bits(hashed)
            if len(kept):
                kept[size, 0], kept[size, 1] = canonical(found[row, 0], found[row, 1])
                size += 1
    return size


def _shape_distances() -> NDArray[np.uint8]:
    distances = np.full(2 * 169 * 169, UNREACHED, np.uint8)
    found = np.empty((MOST_SLICES, 3), np.int64)
    queue = [(*pack(SOLVED), 0)]
    for top, bottom, slices in queue:
        if distances[shape_number(top, bottom)] != UNREACHED:
            continue
        for upper, lower in product(_alignments(top), _alignments(bottom)):
            distances[[shape_number(upper, lower), shape_number(lower, upper)]] = slices
        queue += [(a, b, slices + 1) for a, b, _ in found[: expand(top, bottom, False, found, 0)].tolist()]
    return distances


def _alignments(layer: int) -> list[int]:
    return [turned(layer, amount) for amount in range(12) if CUTTABLE[layer >> 48] >> amount & 1]
