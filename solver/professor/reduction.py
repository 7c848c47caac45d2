"""One pass through the five phases, which turns a 5x5x5 into many 3x3x3s, with beams as wide as the time allows."""

import time
from collections.abc import Callable, Iterator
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
    usual_lengths: float
    """From its shortest start to its longest path."""
    paths_per_width: float
    """How many it hands on."""


SHARES = (
    Share(0.10, 12, 0.03),
    Share(0.03, 10, 0.01),
    Share(0.12, 8, 0.02),
    Share(0.56, 14.5, 0.03),
    Share(0.19, 17, 0.02),
)
FIRST_WIDTH_PER_SECOND = 500_000
"""Of a phase's time, until it has measured its speed."""
SURE_WIDTH = 50_000
"""A narrower beam may miss the goal."""


class ProfessorReducer(Reducer):
    turns = TURNS
    reducing_share = 0.72
    shortest_round_seconds = 0.05

    def attempts(self) -> Iterator[Array]:
        return (self.reduce(min(NARROWEST << doublings, WIDEST)) for doublings in count())

    def reduce(self, width: int) -> Array:
        """Reductions, perhaps none."""
        return self._passed(lambda _: Pace(width))

    def reduce_for(self, seconds: float) -> Array:
        deadline = time.perf_counter() + seconds

        def pace_of(number: int) -> Pace:
            share, now = SHARES[number], time.perf_counter()
            own = max(deadline - now, 0) * share.of_time / sum(later.of_time for later in SHARES[number:])
            width = int(min(NARROWEST + FIRST_WIDTH_PER_SECOND * own, WIDEST))
            return TimedPace(width, now + own, share.usual_lengths)

        return self._passed(pace_of)

    def _passed(self, pace_of: Callable[[int], Pace]) -> Array:
        paths = np.zeros(1, PATH)
        paths["cube"], paths["state"] = read_cube(self.state), self.pricing.start
        for number, (phase, tables, share) in enumerate(zip(PHASES, phase_tables(), SHARES, strict=True)):
            walk = Walk(phase, tables, share.paths_per_width, self.pricing.prices, self.workers)
            pace, width = pace_of(number), NARROWEST
            while not len(found := walk.paths(paths, pace)):
                if width > SURE_WIDTH:
                    return found
                pace = Pace(width := 3 * width)
            paths = found
        return paths
