"""First phase: gather the centres of any two opposite colours on any one axis.

Each pair of colours is tried in each axis's frame. A node's key is the set of places that hold those eight centres,
and its coordinate numbers that set.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from solver.reduction.beam import AT_GOAL, Guide, Prices, descend, select
from solver.reduction.chances import chances_of, scores_of
from solver.reduction.place_sets import moved_sets, set_images, set_numbers, subsets
from solver.reduction.turns import Array
from solver.reduction.workers import Workers
from solver.tsai.model import CENTRE_DESTINATIONS, FIRST_AXIS, MOVE_COUNT, TURNS, Cube, sets_in_frame
from solver.tsai.nodes import NO_CENTRE_MOVES, NODE, Steps, guide_of, make_children
from solver.tsai.twins import GATHERING_HANDICAP, SEPARATION_HANDICAP, twins_of

DEEPEST = 8
"""No set needs more moves."""
DISCOUNT = 0.5
"""What gathering one move later is worth."""
ENOUGH_SOLUTIONS_PER_WIDTH = 0.7
"""After so many of one length, longer ones would only be dropped by the second phase."""


class GatheringTables(NamedTuple):
    centre_images: Array
    number_by_high_bits: Array
    number_by_low_bits: Array
    guide: Guide
    """How unlikely random moves are to reach the goal soon."""


def build_gathering_tables() -> GatheringTables:
    sets = subsets(24, 8)
    high, low = set_numbers(8)
    images = set_images(CENTRE_DESTINATIONS)
    moved = (moved_sets(images, sets, move) for move in range(MOVE_COUNT))
    neighbours = {move: high[places >> 12] + low[places & 4095] for move, places in enumerate(moved)}
    at_goal = sets == FIRST_AXIS
    worth = [DISCOUNT**length for length in range(DEEPEST + 1)]
    chances = chances_of(TURNS, at_goal, neighbours, worth, ends_at_goal=True)
    return GatheringTables(images, high, low, guide_of(np.where(at_goal, AT_GOAL, scores_of(chances)), neighbours))


def roots(cube: Cube, axes: Sequence[int], start_state: int) -> Array:
    frames, colours = np.repeat(axes, 3), np.tile(range(3), len(axes))
    nodes = np.zeros(len(frames), NODE)
    nodes["frame"], nodes["colour"], nodes["key"] = frames, colours, sets_in_frame(cube.colour_pairs[colours], frames)
    nodes["state"], nodes["twins"] = start_state, twins_of(cube.wing_places)
    return nodes


def gather(beam: Array, width: int, tables: GatheringTables, prices: Prices, workers: Workers) -> Iterator[Array]:
    """Solutions of 0 moves, of 1 move, and so on until there are enough."""
    steps = Steps(tables.centre_images, NO_CENTRE_MOVES, GATHERING_HANDICAP)
    last_steps = steps._replace(handicap=SEPARATION_HANDICAP)
    at_goal = beam["key"] == FIRST_AXIS
    yield beam[at_goal]
    beam = beam[~at_goal]
    while True:
        places = beam["key"].copy()
        numbers = tables.number_by_high_bits.take(places >> 12) + tables.number_by_low_bits.take(places & 4095)
        beam["rows"][:, 0] = numbers
        ranks = select(beam, width, tables.guide, prices, workers)
        solutions = descend(beam, ranks[ranks < 0], make_children, workers, last_steps, prices)
        yield solutions
        if len(solutions) > ENOUGH_SOLUTIONS_PER_WIDTH * width:
            return
        beam = descend(beam, ranks[ranks >= 0], make_children, workers, steps, prices)
