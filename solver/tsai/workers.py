"""Runs a search's kernel calls on its threads, and stops it between two of them."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from solver.tsai.model import Array

Job = TypeVar("Job")
Result = TypeVar("Result")


class OutOfTimeError(Exception):
    """The search was cancelled, or met its deadline."""


class Workers:
    def __init__(self, threads: int, cancel: threading.Event) -> None:
        self.threads = threads
        self.deadline = math.inf
        self._cancel = cancel
        self._pool = ThreadPoolExecutor(threads)
        self._own = threading.local()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def spans(self, count: int, longest: int) -> list[range]:
        """Divides items into calls: at least one, and one a thread where they are long enough to be worth it."""
        calls = self.threads * math.ceil(count / longest / self.threads) if count > longest // 4 else 1
        return [range(count * call // calls, count * (call + 1) // calls) for call in range(calls)]

    def map(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        def unless_late(job: Job) -> Result:
            if self._cancel.is_set() or time.perf_counter() > self.deadline:
                raise OutOfTimeError
            return work(job)

        return list((self._pool.map if min(self.threads, len(jobs)) > 1 else map)(unless_late, jobs))

    def scratch(self, dtype: DTypeLike, count: int) -> Array:
        """This thread's one buffer. Memory that is used again is already mapped, and often in the cache."""
        size = count * np.dtype(dtype).itemsize
        if len(getattr(self._own, "buffer", ())) <= size:
            self._own.buffer = np.empty(2 * size + 1, np.uint8)
        buffer: Array = self._own.buffer[:size].view(dtype)
        return buffer
