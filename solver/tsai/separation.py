"""Second phase: all centres on their axes, high and low wings separated, and no flipped-edge parity.

A beam guided by the ring coordinate gets within five moves of the goal. `endings` does the rest.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from solver.jit import kernel
from solver.tsai.beam import (
    Prices,
    Workers,
    descend,
    joined,
    last_move,
    no_nodes,
    price_score,
    rank_of,
    scores_of,
    select,
)
from solver.tsai.model import (
    FIRST_AXIS,
    MOVE_COUNT,
    NO_MOVE,
    SEPARATING_MOVES,
    Array,
    Cube,
    moved_set,
    set_in_frame,
    successors,
)
from solver.tsai.ring import CHANGES_WING_PARITY, RING_COUNT, RING_GOAL, ring_indices, ring_moves
from solver.tsai.tails import TAIL_MOVES

DISCOUNT = 0.5


class SeparationTables(NamedTuple):
    ring_indices: Array
    ring_moves: Array
    successors: Array
    scores: Array
    """By ring coordinate: lower the more tails start there, or near there."""
    no_key_images: Array


def build_separation_tables() -> SeparationTables:
    moves = ring_moves()
    neighbours = moves[:, SEPARATING_MOVES]
    exactly, chances = (np.arange(RING_COUNT) == RING_GOAL).astype(float), np.zeros(RING_COUNT)
    for length in range(1, 2 * TAIL_MOVES + 2):
        exactly = exactly[neighbours].mean(axis=1)
        if length >= TAIL_MOVES:
            chances += exactly * DISCOUNT**length
    no_key_images = np.zeros((0, 256, MOVE_COUNT), np.int64)
    return SeparationTables(ring_indices(), moves, successors(SEPARATING_MOVES), scores_of(chances), no_key_images)


@kernel
def enter_separation(nodes: Array, cube: Cube, centre_images: Array, indices: Array) -> None:
    """Turns solutions of the first phase into starts of the second."""
    for node in nodes:
        node.frame = (node.key > FIRST_AXIS) + (node.key > FIRST_AXIS << 8)
        places, odd = cube.colour_pairs[(node.colour + 1) % 3], cube.wings_odd
        for step in range(node.length):
            places = moved_set(centre_images, places, node.moves[step])
            odd ^= CHANGES_WING_PARITY[node.moves[step]]
        node.centres = indices[set_in_frame(places, node.frame) >> 8] + odd
        node.fresh = True


@kernel
def _rank_children(
    tables: SeparationTables, prices: Prices, length: int, parents: Array, first: int, end: int
) -> Array:
    ranks = np.empty((end - first) * MOVE_COUNT, np.int64)
    count = 0
    for parent in range(first, end):
        node = parents[parent]
        if node.length == length:
            ranks[count] = rank_of(
                int(node.price * prices.score_per_price) + tables.scores[node.centres], parent, NO_MOVE
            )
            count += 1
            continue
        last = last_move(node)
        for choice in range(MOVE_COUNT):
            move = tables.successors[last, choice]
            if move == NO_MOVE:
                break
            paid = price_score(node, move, prices)
            ranks[count] = rank_of(paid + tables.scores[tables.ring_moves[node.centres, move]], parent, move)
            count += paid >= 0
    return ranks[:count]


def approach(
    starts: Iterator[Array], width: int, tables: SeparationTables, prices: Prices, workers: Workers
) -> Iterator[Array]:
    """The beam after 0 moves in all, after 1, and so on. `starts` has the new starts of each length."""
    beam = no_nodes()
    for length, fresh in enumerate(starts):
        parents = joined([beam, fresh])
        _, best = select(parents, partial(_rank_children, tables, prices, length), width, workers)
        beam = descend(parents, best, tables.no_key_images, tables.ring_moves, prices)
        yield beam
