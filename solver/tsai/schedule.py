"""How wide the 4x4x4's beams are for an amount of work. If the computer slows down, each stage is cut short."""

import math
import time
from typing import NamedTuple


class Effort(NamedTuple):
    gathering_width: int
    separation_width: int
    tail_blocks: int
    pairing_width: int
    reductions: int
    """How many are enough."""
    approach_until: float = math.inf
    """After each of these times a stage hands on what it has, if that is anything."""
    tails_until: float = math.inf
    pairing_until: float = math.inf


EFFORT_PER_WORK = (200_000, 90_000, 6_500_000, 600_000, 10_000)
"""The first five fields of an `Effort`."""
LEAST_EFFORT = Effort(200, 200, 10_000, 1500, 1)
MOST_WORK = 2.0
"""Bounds the memory that the beams take. A longer budget goes to the 3x3x3 search."""
MOST_REDUCTIONS = 8000
APPROACH_SHARE, TAILS_SHARE = 0.3, 0.3
OVERHEAD_WORK = 0.002
LENIENCY = 1.3
"""A stage is cut short when it has taken this many times its share."""


def effort_for(work: float) -> Effort:
    """With no time limits."""
    *sizes, reductions = (round(rate * min(work, MOST_WORK)) for rate in EFFORT_PER_WORK)
    gathering, separation, blocks, pairing = map(max, sizes, LEAST_EFFORT[:4])
    return Effort(gathering, separation, blocks, pairing, min(reductions, MOST_REDUCTIONS) + 1)


def approach_effort(seconds: float, work_per_second: float) -> Effort:
    """What fits the next so many seconds."""
    until = time.perf_counter() + seconds * APPROACH_SHARE * LENIENCY
    return effort_for(seconds * work_per_second)._replace(approach_until=until)


def remaining_effort(seconds: float, work_per_second: float) -> Effort:
    """What fits the next so many seconds once the approach is done."""
    whole, now = seconds / (1 - APPROACH_SHARE), time.perf_counter()
    effort = effort_for(whole * work_per_second)
    return effort._replace(tails_until=now + whole * TAILS_SHARE * LENIENCY, pairing_until=now + seconds)


def approach_work(effort: Effort) -> float:
    """Of the first two phases' beams, which varies least from cube to cube."""
    return OVERHEAD_WORK + APPROACH_SHARE * effort.gathering_width / EFFORT_PER_WORK[0]
