"""First phase: gather the centres of any two opposite colours on any one axis.

A node's key is the set of places that hold those eight centres.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from solver.jit import inline_kernel, kernel
from solver.tsai.beam import (
    GOAL_SCORE,
    NODE,
    Prices,
    Workers,
    descend,
    last_move,
    price_score,
    rank_of,
    scores_of,
    select,
)
from solver.tsai.model import (
    CENTRE_DESTINATIONS,
    FIRST_AXIS,
    GATHERING_MOVES,
    MOVE_COUNT,
    NO_MOVE,
    Array,
    Cube,
    moved_set,
    moved_sets,
    set_images,
    subsets,
    successors,
)

GOALS = (FIRST_AXIS, FIRST_AXIS << 8, FIRST_AXIS << 16)
DEEPEST = 8
DISCOUNT = 0.5
"""What reaching the goal one move later is worth."""


class GatheringTables(NamedTuple):
    centre_images: Array
    successors: Array
    index_by_high_bits: Array
    index_by_low_bits: Array
    scores: Array
    """By index of a set: 0 at the goal, and more the less likely that random moves reach it soon."""
    no_centre_moves: Array


def build_gathering_tables() -> GatheringTables:
    sets = subsets(24, 8)
    high = np.searchsorted(sets, np.arange(4096) << 12).astype(np.int32)
    low = np.zeros(4096, np.int32)
    for chosen in range(9):
        low[subsets(12, chosen)] = np.arange(len(subsets(12, chosen)))
    images = set_images(CENTRE_DESTINATIONS)
    neighbours = []
    for move in range(MOVE_COUNT):
        moved = moved_sets(images, sets, move)
        neighbours.append(high[moved >> 12] + low[moved & 4095])
    at_goal = np.isin(sets, GOALS)
    chances = at_goal.astype(np.float32)
    for _ in range(DEEPEST + 1):
        chances = np.where(at_goal, 1, sum(chances.take(each) for each in neighbours) * (DISCOUNT / MOVE_COUNT))
    no_centre_moves = np.zeros((1, MOVE_COUNT), np.int16)
    return GatheringTables(images, successors(GATHERING_MOVES), high, low, scores_of(chances), no_centre_moves)


@inline_kernel
def _score(places: int, tables: GatheringTables) -> int:
    score: int = tables.scores[tables.index_by_high_bits[places >> 12] + tables.index_by_low_bits[places & 4095]]
    return score


@kernel
def _rank_children(tables: GatheringTables, prices: Prices, parents: Array, first: int, end: int) -> Array:
    ranks = np.empty((end - first) * MOVE_COUNT, np.int64)
    count = 0
    for parent in range(first, end):
        node = parents[parent]
        last = last_move(node)
        for choice in range(MOVE_COUNT):
            move = tables.successors[last, choice]
            if move == NO_MOVE:
                break
            paid = price_score(node, move, prices)
            score = _score(moved_set(tables.centre_images, node.key, move), tables)
            ranks[count] = rank_of(paid + score if score else GOAL_SCORE, parent, move)
            count += paid >= 0
    return ranks[:count]


def roots(cube: Cube, colours: Sequence[int], start_state: int) -> Array:
    nodes = np.zeros(len(colours), NODE)
    nodes["colour"], nodes["key"], nodes["state"] = colours, cube.colour_pairs[list(colours)], start_state
    return nodes


def gather(beam: Array, width: int, tables: GatheringTables, prices: Prices, workers: Workers) -> Iterator[Array]:
    """Solutions of 0 moves, of 1 move, and so on."""
    at_goal = np.array([key in GOALS for key in beam["key"].tolist()])
    yield beam[at_goal]
    beam = beam[~at_goal]
    while True:
        goals, others = select(beam, partial(_rank_children, tables, prices), width, workers)
        yield descend(beam, goals, tables.centre_images, tables.no_centre_moves, prices)
        beam = descend(beam, others, tables.centre_images, tables.no_centre_moves, prices)
