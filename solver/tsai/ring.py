"""The coordinate that guides the second phase: the ring of 16 centres around the gathered axis, and wing parity.

The ring holds two pairs of colours, and it does not matter which pair ends on which axis, so a set of places and its
complement count as one. That leaves 6,435 sets, each with an even or an odd permutation of the wings. The goal is 0.
"""

import numpy as np

from solver.reduction.place_sets import moved_sets, set_images, subsets
from solver.reduction.turns import Array
from solver.tsai.model import CENTRE_DESTINATIONS, IS_QUARTER, IS_WIDE, MOVE_COUNT, SEPARATING_MOVES

RING_COUNT = 2 * 6435
RING_GOAL = 0
CHANGES_WING_PARITY = IS_WIDE & IS_QUARTER


def ring_indices() -> Array:
    """By the ring's places that hold one pair of colours: the coordinate for an even permutation. Odd is one more."""
    sets = subsets(15, 8)
    indices = np.zeros(1 << 16, np.int16)
    indices[sets] = indices[sets ^ 0xFFFF] = 2 * np.arange(len(sets))
    return indices


def ring_moves() -> Array:
    """By coordinate and separating move."""
    sets, indices, images = subsets(15, 8) << 8, ring_indices(), set_images(CENTRE_DESTINATIONS)
    table = np.zeros((len(sets), 2, MOVE_COUNT), np.int16)
    for move in np.flatnonzero(SEPARATING_MOVES):
        for odd in (0, 1):
            table[:, odd, move] = indices[moved_sets(images, sets, move) >> 8] + (odd ^ CHANGES_WING_PARITY[move])
    return table.reshape(RING_COUNT, MOVE_COUNT)
