"""The nodes of the 4x4x4's beams, and what a move does to one. A node's one row is its centre coordinate."""

from typing import NamedTuple

import numpy as np

from solver.jit import entry_kernel
from solver.reduction.beam import Guide, Prices, append_move, column_of, copy_of_parent, guide_for, node_type
from solver.reduction.chances import Neighbours
from solver.reduction.turns import Array
from solver.tsai.model import MOVE_COUNT, NO_MOVE, TURNS, move_from_frame
from solver.tsai.twins import move_twins, unpaired_edges

LONGEST_REDUCTION = 32
NODE = node_type(
    LONGEST_REDUCTION,
    1,
    ("twins", np.uint16, 12),
    ("key", np.int64),  # the part of a phase's state that moves byte by byte
    ("colour", np.uint8),  # the pair of colours that the first phase gathers
    ("fresh", np.uint8),  # it has made no move in its phase yet
)
ROW = 32


class Steps(NamedTuple):
    """What a move does to a node in one phase."""

    key_images: Array
    centre_moves: Array
    handicap: int
    """For each unpaired edge. With 0 the twins are not followed."""


# Read-only like the cached tables, so that one compiled kernel serves all phases.
NO_KEY_IMAGES = np.frombuffer(b"", np.int64).reshape(0, 256, MOVE_COUNT)
NO_CENTRE_MOVES = np.frombuffer(b"", np.int16).reshape(0, MOVE_COUNT)


def no_nodes() -> Array:
    return np.empty(0, NODE)


def guide_of(scores: Array, neighbours: Neighbours) -> Guide:
    """From the scores by last layer and coordinate. The columns are the moves in a frame."""
    rows = np.zeros((scores.shape[1], ROW), np.uint8)
    for move, moved in neighbours.items():
        rows[:, move] = scores[move // 3].take(moved)
    rows[:, NO_MOVE] = scores[NO_MOVE // 3]
    columns = np.arange(MOVE_COUNT)
    return guide_for(TURNS, (columns + 9 * np.arange(3)[:, None]) % MOVE_COUNT, np.isin(columns, [*neighbours]), rows)


@entry_kernel
def make_children(parents: Array, ranks: Array, children: Array, steps: Steps, prices: Prices) -> None:
    for index in range(len(ranks)):
        child, move = copy_of_parent(parents, ranks, children, index), column_of(ranks[index])
        if move != NO_MOVE:
            key = 0
            for byte in range(len(steps.key_images)):
                key |= steps.key_images[byte, child.key >> 8 * byte & 255, move]
            child.key = key
            if len(steps.centre_moves):
                child.rows[0] = steps.centre_moves[child.rows[0], move]
            child.fresh = False
            append_move(child, move_from_frame(move, child.frame), prices)
            if steps.handicap:
                move_twins(child.twins, child.moves[child.length - 1], child.twins)
        if steps.handicap:
            child.handicap = steps.handicap * unpaired_edges(child.twins)
