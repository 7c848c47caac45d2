"""One pass through the three phases, which turns a 4x4x4 into many 3x3x3s."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import count

import numpy as np

from solver.reduction.beam import SCORE_PER_NAT, joined
from solver.reduction.search import Reducer
from solver.reduction.turns import Array
from solver.reduction.workers import OutOfTimeError
from solver.tsai.endings import complete, new_workspace
from solver.tsai.gathering import gather, roots
from solver.tsai.model import TURNS, Cube, read_cube
from solver.tsai.nodes import NODE, no_nodes
from solver.tsai.pairing import Pairing
from solver.tsai.schedule import LEAST_EFFORT, Effort, approach_effort, approach_work, effort_for, remaining_effort
from solver.tsai.separation import approach, enter_separation
from solver.tsai.speed import Speedometer
from solver.tsai.tables import reduction_tables
from solver.tsai.twins import SEPARATION_HANDICAP, TAIL_HANDICAP

LONGEST_APPROACH = 16
SPARE_TAILS = 3
"""The second phase's beam goes on until it has this many times the tails that will be tested."""
BLOCKS_PER_NODE = 8
"""Replaying a node's moves takes as long as testing so many blocks of tails."""
BLOCKS_PER_CALL = 60_000
BLOCKS_PER_START = 10
"""A random cube gets one start from about 70. A nearly solved one would get too many."""
FEWEST_NEARBY = 250
USEFUL_SPREAD = 4
"""Reductions longer than the shortest by more than this take more time than they give."""
NEARLY_GATHERED_MOVES = 3
"""A cube whose first phase is this short has too few beams to measure speed by."""

_speedometer = Speedometer()


class TsaiReducer(Reducer):
    turns = TURNS
    reducing_share = 0.55  # three times the time saves about half a move in the reduction, and a third in the finish
    shortest_round_seconds = 0.02
    axes: tuple[int, ...] = (0, 1, 2)
    """Those that a phase may single out: all, or one."""

    @cached_property
    def cube(self) -> Cube:
        return read_cube(self.state)

    def attempts(self) -> Iterator[Array]:
        yield self.reduce(LEAST_EFFORT)
        for doublings in count():
            yield self.reduce(effort_for(self.shortest_round_seconds / 2 * 2**doublings)._replace(reductions=1))

    def reduce_for(self, seconds: float) -> Array:
        started, threads = time.perf_counter(), self.workers.threads
        effort = approach_effort(seconds, _speedometer.work_per_second(threads))
        with _speedometer.learning_from_overrun(approach_work(effort), self.workers):
            nodes = self.approached(effort)
            taken = time.perf_counter() - started
            if nodes["length"].min(initial=0xFF) > NEARLY_GATHERED_MOVES:
                _speedometer.record(approach_work(effort), threads, taken)
            effort = remaining_effort(max(seconds - taken, seconds / 2), _speedometer.work_per_second(threads))
            return self.paired(self.separated(nodes, effort), effort)

    def reduce(self, effort: Effort) -> Array:
        """Reductions, perhaps none."""
        return self.paired(self.separated(self.approached(effort), effort), effort)

    def gathered(self, width: int) -> Iterator[Array]:
        """Starts of the second phase, length by length."""
        tables = reduction_tables()
        first = roots(self.cube, self.axes, self.pricing.start)
        for nodes in gather(first, width, tables.gathering, self.pricing.prices, self.workers):
            enter_separation(nodes, self.cube, tables.gathering.centre_images, tables.separation.ring_indices)
            yield nodes

    def approached(self, effort: Effort) -> Array:
        """The second phase's beams of every length."""
        starts, separation = self.gathered(effort.gathering_width), reduction_tables().separation
        beams, blocks = [], 0
        for beam in approach(starts, effort.separation_width, separation, self.pricing.prices, self.workers):
            beams.append(beam)
            blocks += int(_blocks(beam).sum())
            wanted = 0.2 if time.perf_counter() > effort.approach_until else SPARE_TAILS
            if blocks >= wanted * effort.tail_blocks or len(beams) > LONGEST_APPROACH:
                break
        return joined(beams)

    def separated(self, nodes: Array, effort: Effort) -> Array:
        """Starts of the third phase, from the nodes whose tails promise most for the time that they take."""
        tables, prices, blocks = reduction_tables(), self.pricing.prices, _blocks(nodes)
        scores = nodes["price"] * prices.score_per_price + nodes["handicap"] * (TAIL_HANDICAP / SEPARATION_HANDICAP)
        scores += SCORE_PER_NAT * np.log1p(BLOCKS_PER_NODE / (blocks + 1e-9))
        order = np.argsort(scores.astype(np.int16), kind="stable")  # a radix sort
        order = order[: np.searchsorted(np.cumsum(blocks[order]), effort.tail_blocks) + 1]
        calls = np.cumsum(blocks[order] + BLOCKS_PER_NODE) // BLOCKS_PER_CALL
        batches = np.split(order, np.flatnonzero(np.diff(calls)) + 1)
        rest = len(self.axes), self.cube, tables.tails, tables.gathering.centre_images, tables.centres, prices

        def completed(batch: Array) -> Array:
            if batch is not batches[0] and time.perf_counter() > effort.tails_until:
                return no_nodes()
            starts = self.workers.scratch(NODE, int(blocks[batch].sum()) // BLOCKS_PER_START + 64)
            return joined([starts[: complete(nodes.take(batch), *rest, new_workspace(), starts)]])

        return joined(self.workers.map(completed, batches))

    def paired(self, starts: Array, effort: Effort) -> Array:
        """Reductions. Running out of time loses only the length in hand."""
        found, shortest = no_nodes(), math.inf
        if not len(starts):
            return found
        most_nearby = FEWEST_NEARBY + 2 * effort.reductions
        pairing = Pairing(effort.pairing_width, most_nearby, reduction_tables(), self.pricing.prices, self.workers)
        with suppress(OutOfTimeError):
            for limit, more in pairing.reductions(starts):
                if len(more := self.acceptable(more)):
                    found, shortest = joined([found, more]), min(shortest, int(more["length"].min()))
                wanted = 1 if time.perf_counter() > effort.pairing_until else effort.reductions
                if len(found) >= wanted or limit >= shortest + USEFUL_SPREAD:
                    break
        return found

    def acceptable(self, reductions: Array) -> Array:
        return reductions


def _blocks(nodes: Array) -> Array:
    first_block, rings = reduction_tables().tails.first_block, nodes["rows"][:, 0].astype(np.intp)
    sizes: Array = first_block.take(rings + 1) - first_block.take(rings)
    return sizes
