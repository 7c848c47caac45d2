"""How hard to search in the time there is.

A quick first round gives a solution and shows how fast this computer is. The last round is sized to take the rest.
"""

import math
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from solver.tsai.reduction import Effort

FIRST_ROUND_SECONDS = 0.008
REDUCING_SHARE = 0.7
LARGEST_EFFORT_SECONDS = 10.0
"""Bounds the memory that beams take. A longer budget goes to the 3x3x3 search."""
ROUND_GROWTH = 10
LONGEST_SILENCE_SECONDS = 2.5
"""A round longer than this comes after a shorter one, so that stopping early still gives a good answer."""


class Round(NamedTuple):
    effort: Effort
    reduce_until: float
    give_up_at: float
    finish_until: float


def effort_for(seconds: float) -> Effort:
    """What takes about this long at pace 1."""
    seconds = min(seconds, LARGEST_EFFORT_SECONDS)
    return Effort(*(math.ceil(rate * seconds) for rate in (50_000, 75_000, 3_000_000, 100_000, 1_500)))


class Schedule:
    def __init__(self, seconds: float, threads: int) -> None:
        self.deadline = time.perf_counter() + seconds
        self.threads = threads
        self.pace = 1.0

    def record(self, pace: float) -> None:
        self.pace = pace

    def rounds(self, has_solution: Callable[[], bool]) -> Iterator[Round]:
        seconds = FIRST_ROUND_SECONDS
        while not has_solution():
            yield Round(effort_for(seconds)._replace(reductions=1), 0.0, math.inf, 0.0)
            seconds *= 2
        while (left := self.deadline - time.perf_counter()) > 0:
            now = time.perf_counter()
            effort = effort_for(left * REDUCING_SHARE * self.pace * (1 + 0.6 * (self.threads - 1)))
            yield Round(effort, now + left * 0.5, now + left * 0.9, self.deadline)
            return
