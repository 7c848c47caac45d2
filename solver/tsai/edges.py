"""The third phase's edge coordinate: for each high wing, the edge where its low partner is.

That is an even permutation of 12, held in a key with four bits an edge. All edges are paired at the identity.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from solver.jit import kernel, merged_kernel, prefetch
from solver.reduction.beam import LOOK_AHEAD
from solver.reduction.place_sets import byte_images
from solver.reduction.turns import Array
from solver.tsai.model import HIGH_WINGS, PAIRING_MOVES, WING_DESTINATIONS

PAIRED = 0xBA9876543210
EDGE_COUNT = 239_500_800
FAR = 10
"""Stored for every state that needs this many moves or more: nine in ten. Telling them apart prunes little."""


class EdgeTables(NamedTuple):
    images: Array
    distances: Array
    """By edge index, four bits each: the fewest pairing moves that pair all edges, up to FAR."""


def edge_images(destinations: Array) -> Array:
    """`byte_images` for the edge key, under moves or symmetries that keep the two sets of wings or exchange them."""
    is_high = (HIGH_WINGS >> np.arange(24) & 1).astype(bool)
    from_high, from_low = (destinations[:, places].T.astype(np.int64) for places in (is_high, ~is_high))

    def entry(edge: int, partners: Array) -> Array:
        one, other = np.broadcast_arrays(from_high[edge], from_low[partners % 12])
        high, low = np.where(is_high[one], [one, other], [other, one]) // 2
        bits: Array = low << 4 * high
        return bits

    return byte_images(6, lambda byte, values: entry(2 * byte, values % 16) | entry(2 * byte + 1, values // 16))


@merged_kernel
def moved_edges(images: Array, key: int, move: int) -> int:
    moved = 0
    for byte in range(6):
        moved |= images[byte, key >> 8 * byte & 255, move]
    return moved


@merged_kernel
def edge_index(key: int) -> int:
    """The Lehmer code of the first ten entries; parity settles the last two."""
    smaller_unused = PAIRED  # four bits for each value
    index = 0
    for edge in range(10):
        shift = 4 * (key >> 4 * edge & 15)
        index = index * (12 - edge) + (smaller_unused >> shift & 15)
        smaller_unused -= 0x111111111110 << shift
    return index


@merged_kernel
def stored_distance(distances: Array, index: int) -> int:
    distance: int = distances[index >> 1] >> 4 * (index & 1) & 15
    return distance


@kernel
def _mark_children(keys: Array, depth: int, moves: Array, images: Array, distances: Array) -> Array:
    """Stores the depth of the children that have none yet, and returns them."""
    children = np.empty(len(keys) * len(moves), np.int64)
    indices = np.zeros(len(children) + LOOK_AHEAD, np.int64)
    for child in range(len(children)):
        children[child] = moved_edges(images, keys[child // len(moves)], moves[child % len(moves)])
    for child in range(len(children)):
        indices[child] = edge_index(children[child])
    count = 0
    for child in range(len(children)):
        prefetch(distances, indices[child + LOOK_AHEAD] >> 1)
        index = indices[child]
        if stored_distance(distances, index) == FAR:
            distances[index >> 1] ^= (FAR ^ depth) << 4 * (index & 1)
            children[count] = children[child]
            count += 1
    return children[:count]


def build_edge_tables(report: Callable[[float], None]) -> EdgeTables:
    images = edge_images(WING_DESTINATIONS)
    distances = np.full(EDGE_COUNT // 2, FAR * 0x11, np.uint8)
    distances[0] = FAR << 4
    moves, frontier = np.flatnonzero(PAIRING_MOVES), np.array([PAIRED])
    for depth in range(1, FAR):
        found = []
        for first in range(0, len(frontier), 4096):
            children = _mark_children(frontier[first : first + 4096], depth, moves, images, distances)
            if depth < FAR - 1:
                found.append(children.copy())
            else:
                report(first / len(frontier))
        frontier = np.concatenate(found) if found else frontier
    return EdgeTables(images, distances)
