"""One phase's beam search, from the paths that the last phase found to longer ones."""

import time
from dataclasses import dataclass

import numpy as np

from solver.professor.nodes import LONGEST_PHASE, make_children, paths_to
from solver.professor.pace import Pace
from solver.professor.phases import Phase
from solver.professor.starts import Starts
from solver.professor.tables import PhaseTables
from solver.reduction.beam import BARRED, Prices, descend, joined, select
from solver.reduction.turns import Array
from solver.reduction.workers import Workers

LEAST_GROWTH = 1.5
"""Once a length gives fewer than this many times the paths of all shorter ones, the beam has lost its way."""
FEWEST_WANTED = 20
"""A beam that is late ends with so many paths."""
FEWEST_SHARE = 0.05
"""Of the paths wanted. With fewer, a beam goes on although it has lost its way."""


@dataclass
class Walk:
    phase: Phase
    tables: PhaseTables
    paths_per_width: float
    prices: Prices
    workers: Workers

    def paths(self, earlier: Array, pace: Pace) -> Array:
        """The cheapest of the paths to the goal that the beam finds, perhaps none."""
        starts = Starts(earlier, self.phase, self.tables, self.prices, self.workers)
        seen = np.zeros(2 << pace.width.bit_length(), np.uint16)
        steps = make_children, self.workers, self.tables.codes, self.tables.guide.moves, self.prices, seen
        beam, limit, widest, found = starts.none, BARRED, 0, [starts.none]
        for length in range(starts.shortest, starts.shortest + LONGEST_PHASE):
            fresh, at_goal = starts.best(length, pace.width, limit)
            began, parents = time.perf_counter(), joined([beam, fresh]) if len(fresh) else beam
            ranks = select(parents, pace.width, self.tables.guide, self.prices, self.workers)
            before, arrived = sum(map(len, found)) + len(at_goal), descend(parents, ranks[ranks < 0], *steps)
            found += [at_goal, arrived]
            widest = max(widest, pace.width)
            count, wanted = before + len(arrived), FEWEST_WANTED + int(self.paths_per_width * widest)
            is_lost = len(arrived) < LEAST_GROWTH * before
            enough = FEWEST_WANTED if pace.is_late() else wanted
            if count >= (FEWEST_SHARE * enough if is_lost else enough):
                break
            ranks = ranks[ranks >= 0]
            beam = descend(parents, ranks, *steps)
            limit = int(ranks.max() >> 32) if 2 * len(ranks) > pace.width else BARRED
            pace.advance((len(parents) + len(beam)) / 2, time.perf_counter() - began)
        nodes = joined(found)
        return paths_to(nodes.take(np.argsort(nodes["price"], kind="stable")[:wanted]), starts.paths)
