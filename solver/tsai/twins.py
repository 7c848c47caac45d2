"""Follows the wings through the first two phases. A *twin* is the places of one edge's two wings, five bits each.

Neither phase aims to pair edges, but a node that happens to have some paired is far likelier to lead to a short
reduction: outer turns keep them paired, a paired edge is always separated, and the third phase has less to do.
"""

import numpy as np

from solver.jit import merged_kernel
from solver.reduction.turns import Array
from solver.tsai.model import WING_DESTINATIONS


def _twin_moves() -> Array:
    """By row and twin. The rows are the moves, and then the changes into frames 0, 1 and 2."""
    destinations = np.vstack([WING_DESTINATIONS, (np.arange(24) - 8 * np.arange(3)[:, None]) % 24])
    twins = np.arange(24 << 5)
    return np.ascontiguousarray(destinations[:, twins >> 5] << 5 | destinations[:, twins % 32 % 24], np.uint16)


TWIN_MOVES = _twin_moves()
GATHERING_HANDICAP, SEPARATION_HANDICAP, TAIL_HANDICAP = 4, 7, 9
"""The score of each unpaired edge. It counts for more as fewer wide turns remain to break pairs."""


def twins_of(wing_places: Array) -> Array:
    twins: Array = wing_places[::2].astype(np.uint16) << 5 | wing_places[1::2]
    return twins


@merged_kernel
def move_twins(before: Array, row: int, after: Array) -> None:
    destinations = TWIN_MOVES[row]
    for edge in range(12):
        after[edge] = destinations[before[edge]]


@merged_kernel
def unpaired_edges(twins: Array) -> int:
    count = 0
    for edge in range(12):
        count += (twins[edge] >> 5 ^ twins[edge]) & 31 != 1
    return count
