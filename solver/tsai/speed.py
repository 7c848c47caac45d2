"""A beam's width must be chosen before it starts. So beams are timed, and the next are sized by that speed."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from solver.reduction.workers import OutOfTimeError, Workers
from solver.search import available_cores

PARALLEL_SHARE = 0.7
"""Sorting and copying between kernel calls run on one thread."""


class Speedometer:
    """How fast this computer has been reducing lately. *Work* is in seconds of about one Zen 2 core."""

    def __init__(self) -> None:
        self._speed = 1.0

    def work_per_second(self, threads: int) -> float:
        return self._speed * _parallel_gain(threads)

    def record(self, work: float, threads: int, seconds: float) -> None:
        reading = work / _parallel_gain(threads) / seconds
        self._speed *= min(max(math.sqrt(reading / self._speed), 0.5), 2)  # one hiccup must not decide it

    @contextmanager
    def learning_from_overrun(self, work: float, workers: Workers) -> Iterator[None]:
        """Work that meets the deadline was far too slow, so the next search must attempt less."""
        started = time.perf_counter()
        try:
            yield
        except OutOfTimeError:
            if time.perf_counter() > workers.deadline:
                self.record(work, workers.threads, time.perf_counter() - started)
            raise


def _parallel_gain(threads: int) -> float:
    return 1 / (1 - PARALLEL_SHARE + PARALLEL_SHARE / min(threads, available_cores()))
