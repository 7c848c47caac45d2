"""One pass through the five phases, which turns a 5x5x5 into many 3x3x3s, with beams as wide as the time allows."""

import time
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from solver.professor.model import TURNS, read_cube
from solver.professor.nodes import PATH
from solver.professor.pace import NARROWEST, WIDEST, Pace, TimedPace
from solver.professor.phases import PHASES
from solver.professor.tables import phase_tables
from solver.professor.walk import Walk
from solver.reduction.search import Reducer
from solver.reduction.turns import Array


class Share(NamedTuple):
    """A phase's part in a pass."""

    of_time: float
    beams: float
    """Its usual work, with that of its starts, in beams of full width."""
    paths_per_width: float
    """How many it hands on. Few, where the next phase has thousands of ways to start from each."""


SHARES = (
    Share(0.13, 8.0, 0.035),
    Share(0.05, 6.0, 0.003),
    Share(0.30, 16.0, 0.002),
    Share(0.36, 13.0, 0.025),
    Share(0.16, 11.5, 0.025),
)
USUAL_NODES_PER_SECOND = 8e6
SURE_WIDTH = 50_000
"""A narrower beam may miss the goal."""


class ProfessorReducer(Reducer):
    turns = TURNS
    reducing_share = 0.74
    shortest_round_seconds = 0.05

    def attempts(self) -> Iterator[Array]:
        return (self.reduce(min(NARROWEST << doublings, WIDEST)) for doublings in count())

    def reduce(self, width: int) -> Array:
        """Reductions, perhaps none."""
        paths = self._root()
        for number in range(len(PHASES)):
            paths = self._extended(paths, number, Pace(width))
        return paths

    def reduce_for(self, seconds: float) -> Array:
        paths, deadline, speed = self._root(), time.perf_counter() + seconds, USUAL_NODES_PER_SECOND
        for number, share in enumerate(SHARES):
            own = (deadline - time.perf_counter()) * share.of_time / sum(later.of_time for later in SHARES[number:])
            pace = TimedPace(own, share.beams, speed)
            paths, speed = self._extended(paths, number, pace), pace.nodes_per_second
        return paths

    def _root(self) -> Array:
        root = np.zeros(1, PATH)
        root["cube"], root["state"] = read_cube(self.state), self.pricing.start
        return root

    def _extended(self, paths: Array, number: int, pace: Pace) -> Array:
        """Through one more phase. A beam that misses the goal is tried again wider."""
        tables, share = phase_tables()[number], SHARES[number]
        walk, found = Walk(PHASES[number], tables, share.paths_per_width, self.pricing.prices, self.workers), paths
        while len(paths) and not len(found := walk.paths(paths, pace)) and pace.width < SURE_WIDTH:
            pace = Pace(3 * pace.width)
        return found
