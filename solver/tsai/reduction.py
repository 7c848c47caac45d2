"""One pass through the three phases, which turns a 4x4x4 into many 3x3x3s."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from solver.tsai.beam import LONGEST_REDUCTION, SCORE_PER_NAT, Workers, joined
from solver.tsai.endings import complete
from solver.tsai.gathering import gather, roots
from solver.tsai.model import Array, Cube
from solver.tsai.nearby import RADIUS
from solver.tsai.pairing import PairingTables, pair
from solver.tsai.prices import Pricing
from solver.tsai.separation import approach, enter_separation
from solver.tsai.tables import reduction_tables

LONGEST_APPROACH = 16
BLOCKS_PER_NODE = 15
"""Replaying a node's moves takes as long as testing so many blocks of tails."""
BLOCKS_PER_CALL = 50_000
BLOCKS_PER_START = 8
"""A random cube gets a start from far more. A nearly solved one would get too many."""
USEFUL_SPREAD = 3
"""Reductions longer than the shortest by more than this take more time than they give."""


class Effort(NamedTuple):
    gathering_width: int
    separation_width: int
    tail_blocks: int
    pairing_width: int
    reductions: int
    """How many are enough."""


@dataclass
class Reducer:
    cube: Cube
    pricing: Pricing
    workers: Workers
    pace: float = 1.0

    def reduce(self, effort: Effort, until: float = math.inf) -> Array:
        """Reductions, perhaps none. After the time `until` it only completes the length that it is working on."""
        starts = self.separated(self._best_approaches(effort))
        if not len(starts):
            return starts
        lengths = starts["length"].copy()
        by_length = {int(length): starts.take(np.flatnonzero(lengths == length)) for length in np.unique(lengths)}
        tables = reduction_tables()
        pairing = PairingTables(tables.centres, tables.edges, tables.nearby)
        # Only a cube that was nearly solved gets through two phases so soon, and may get through the third as soon.
        longest = min(by_length) + (RADIUS if min(by_length) > RADIUS else 0)
        found, spread = joined([]), 0
        while longest <= LONGEST_REDUCTION and len(found) < effort.reductions and spread <= USEFUL_SPREAD:
            if len(found) and time.perf_counter() > until:
                break
            more = pair(by_length, longest, effort.pairing_width, pairing, self.pricing.prices, self.workers)
            found = joined([found, more])
            longest, spread = longest + 1, spread + (len(found) > 0)
        return found

    def gathered(self, width: int, colours: tuple[int, ...] = (0, 1, 2)) -> Iterator[Array]:
        """Starts of the second phase, length by length."""
        tables = reduction_tables()
        first = roots(self.cube, colours, self.pricing.start)
        for nodes in gather(first, width, tables.gathering, self.pricing.prices, self.workers):
            enter_separation(nodes, self.cube, tables.gathering.centre_images, tables.separation.ring_indices)
            yield nodes

    def separated(self, batches: list[Array]) -> Array:
        """Starts of the third phase."""
        tables = reduction_tables()
        rest = self.cube, tables.tails, tables.gathering.centre_images, tables.centres, self.pricing.prices

        def completed(nodes: Array) -> Array:
            return complete(nodes, int(_blocks(nodes).sum()) // BLOCKS_PER_START + 64, *rest).copy()

        return joined(self.workers.map(completed, batches))

    def _best_approaches(self, effort: Effort) -> list[Array]:
        """The nodes whose tails promise most for their time, in batches."""
        starts, separation = self.gathered(effort.gathering_width), reduction_tables().separation
        beams, blocks = [], 0
        for beam in approach(starts, effort.separation_width, separation, self.pricing.prices, self.workers):
            beams.append(beam)
            blocks += int(_blocks(beam).sum())
            if blocks >= effort.tail_blocks or len(beams) > LONGEST_APPROACH:
                break
        nodes = joined(beams)
        sizes = _blocks(nodes)
        dearness = nodes["price"] * (self.pricing.prices.score_per_price / SCORE_PER_NAT)
        order = np.argsort(dearness + np.log1p(BLOCKS_PER_NODE / (sizes + 1e-9)))
        order = order[: np.searchsorted(np.cumsum(sizes[order]), effort.tail_blocks) + 1]
        work = np.cumsum(sizes[order] + BLOCKS_PER_NODE) // BLOCKS_PER_CALL
        return np.split(nodes.take(order), np.flatnonzero(np.diff(work)) + 1)


def _blocks(nodes: Array) -> Array:
    first_block, rings = reduction_tables().tails.first_block, nodes["centres"].astype(np.intp)
    sizes: Array = first_block[rings + 1] - first_block[rings]
    return sizes
