"""Every ending of the second phase, of up to five moves, listed by the ring coordinate that it solves.

The phase must also put the two wings of each edge in different sets, high and low. That holds by chance once in 660
times, and no small coordinate tells how near it is. So each tail is stored with the 12 places that it takes to the
high set, and 64 tails are tested at once: a *block* has one word for each place, with one bit for each tail.

The third phase may single out any axis, so each tail also names one, as a `turn` of the second phase's frame.
A tail ends with a clockwise quarter turn. It works as well anticlockwise, since the half turn is a third-phase move.
"""

from typing import NamedTuple

import numpy as np

from solver.reduction.place_sets import moved_sets, set_images
from solver.reduction.turns import Array
from solver.tsai.model import (
    HIGH_WINGS,
    INVERSE,
    MOVE_COUNT,
    MOVES,
    NO_MOVE,
    PAIRING_MOVES,
    SEPARATING_MOVES,
    TURNS,
    WING_DESTINATIONS,
    sets_in_frame,
)
from solver.tsai.ring import RING_COUNT, RING_GOAL

TAIL_MOVES = 5
TURN_SHIFT = 5 * TAIL_MOVES
LENGTH_SHIFT = TURN_SHIFT + 2


class Tails(NamedTuple):
    first_block: Array
    """By ring coordinate, with one more entry at the end."""
    blocks: Array
    words: Array
    """By 64 times the block plus the bit: the moves, five bits each with the first lowest, the turn and the length."""


def _one_move_longer(tails: Array, length: int, ring_moves: Array, images: Array) -> Array:
    """Puts every possible move in front. The rows of `tails` are ring coordinate, high places and word."""
    longer = []
    for move in np.flatnonzero(SEPARATING_MOVES):
        if length:
            wanted = TURNS.may_follow[move, tails[2] & 31]
        else:  # a tail ends with a move that the third phase could not make
            wanted = ~PAIRING_MOVES[(move - 9 * (tails[2] >> TURN_SHIFT)) % MOVE_COUNT] & (MOVES[move].turns == 1)
        rings, places, words = tails[:, wanted]
        moves = words & (1 << TURN_SHIFT) - 1
        words = words - moves + (moves << 5 & (1 << TURN_SHIFT) - 1 | move) + (1 << LENGTH_SHIFT)
        longer.append([ring_moves[rings, INVERSE[move]], moved_sets(images, places, INVERSE[move]), words])
    return np.concatenate(longer, axis=1)


def build_tails(ring_moves: Array) -> Tails:
    images = set_images(WING_DESTINATIONS)
    empty = [(RING_GOAL, sets_in_frame(HIGH_WINGS, -turn % 3), turn << TURN_SHIFT | NO_MOVE) for turn in range(3)]
    by_length = [np.array(empty).T]
    for length in range(TAIL_MOVES):
        by_length.append(_one_move_longer(by_length[-1], length, ring_moves, images))
    tails = np.concatenate(by_length, axis=1)
    rings, places, words = tails[:, np.argsort(tails[0].astype(np.int16), kind="stable")]

    counts = np.bincount(rings, minlength=RING_COUNT)
    first_block = np.concatenate([[0], np.cumsum((counts + 63) // 64)])
    slots = 64 * first_block[rings] + np.arange(len(rings)) - (np.cumsum(counts) - counts)[rings]
    padded = np.zeros((2, 64 * first_block[-1]), np.int32)  # padding has no high places, so it passes no test
    padded[:, slots] = places, words
    planes = [np.packbits(padded[0] >> place & 1, bitorder="little").view("<i8") for place in range(24)]
    return Tails(first_block, np.stack(planes, axis=1), padded[1])
