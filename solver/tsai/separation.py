"""Second phase: all centres on their axes, high and low wings separated, and no flipped-edge parity.

A beam guided by the ring coordinate gets within five moves of the goal. `endings` does the rest.
"""

from collections.abc import Iterator
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from solver.jit import entry_kernel
from solver.reduction.beam import Guide, Prices, descend, joined, select
from solver.reduction.chances import chances_of, scores_of
from solver.reduction.place_sets import moved_set
from solver.reduction.turns import Array
from solver.reduction.workers import Workers
from solver.tsai.model import SEPARATING_MOVES, TURNS, Cube, set_in_frame
from solver.tsai.nodes import NO_KEY_IMAGES, Steps, guide_of, make_children, no_nodes
from solver.tsai.ring import CHANGES_WING_PARITY, RING_COUNT, RING_GOAL, ring_indices, ring_moves
from solver.tsai.tails import TAIL_MOVES
from solver.tsai.twins import SEPARATION_HANDICAP

DISCOUNT = 0.5
"""What a tail that starts one move later is worth."""
WEIGHT = 0.7
"""The tails of one node have much in common, so ten times as many are not worth ten times as much."""


class SeparationTables(NamedTuple):
    ring_indices: Array
    ring_moves: Array
    guide: Guide
    """Its scores are lower the more tails start at a ring coordinate, or near it."""


def build_separation_tables() -> SeparationTables:
    moves = ring_moves()
    worth = [DISCOUNT**length * (length >= TAIL_MOVES) for length in range(2 * TAIL_MOVES + 2)]
    neighbours = {int(move): moves[:, move] for move in np.flatnonzero(SEPARATING_MOVES)}
    chances = chances_of(TURNS, np.arange(RING_COUNT) == RING_GOAL, neighbours, worth)
    return SeparationTables(ring_indices(), moves, guide_of(scores_of(chances, WEIGHT), neighbours))


@entry_kernel
def enter_separation(nodes: Array, cube: Cube, centre_images: Array, indices: Array) -> None:
    """Turns solutions of the first phase into starts of the second."""
    for index in range(len(nodes)):
        node = nodes[index]
        places, odd = cube.colour_pairs[(node.colour + 1) % 3], cube.wings_odd
        for step in range(node.length):
            places = moved_set(centre_images, places, node.moves[step])
            odd ^= CHANGES_WING_PARITY[node.moves[step]]
        node.rows[0] = indices[set_in_frame(places, node.frame) >> 8] + odd
        node.fresh = True


def approach(
    starts: Iterator[Array], width: int, tables: SeparationTables, prices: Prices, workers: Workers
) -> Iterator[Array]:
    """The beam after 0 moves in all, after 1, and so on. `starts` has the new starts of each length."""
    beam = no_nodes()
    steps = Steps(NO_KEY_IMAGES, tables.ring_moves, SEPARATION_HANDICAP)
    for length, fresh in enumerate(chain(starts, repeat(no_nodes()))):
        if len(parents := joined([beam, fresh])):
            best = select(parents, width, tables.guide, prices, workers, length)
            beam = descend(parents, best, make_children, workers, steps, prices)
        yield beam
