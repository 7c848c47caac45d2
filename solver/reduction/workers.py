"""Runs a search's kernel calls on its threads, and stops it between two of them."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from solver.reduction.turns import Array
from solver.search import available_cores

Item = TypeVar("Item")
Result = TypeVar("Result")


class OutOfTimeError(Exception):
    """The search was cancelled, or met its deadline."""


class Workers:
    def __init__(self, threads: int, cancel: threading.Event) -> None:
        self.threads = min(threads, available_cores())
        self.deadline = math.inf
        self._cancel = cancel
        self._pool = ThreadPoolExecutor(self.threads)
        self._own = threading.local()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def spans(self, count: int, longest: int) -> list[range]:
        """Divides items into calls: at least one, and one a thread where they are long enough to be worth it."""
        calls = self.threads * math.ceil(count / longest / self.threads) if count > longest // 4 else 1
        return [range(count * call // calls, count * (call + 1) // calls) for call in range(calls)]

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """The calling thread works too, so a helper that a busy system wakes late holds nothing up."""
        waiting, results = deque(enumerate(items)), {}

        def work_through() -> None:
            while True:
                if self._cancel.is_set() or time.perf_counter() > self.deadline:
                    raise OutOfTimeError
                try:
                    number, item = waiting.popleft()
                except IndexError:
                    return
                results[number] = work(item)

        helpers = [self._pool.submit(work_through) for _ in range(min(self.threads, len(items)) - 1)]
        try:
            work_through()
        finally:
            waiting.clear()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        return [results[number] for number in range(len(items))]

    def scratch(self, dtype: DTypeLike, count: int) -> Array:
        """This thread's one buffer. Memory that is used again is already mapped, and often in the cache."""
        size = count * np.dtype(dtype).itemsize
        if len(getattr(self._own, "buffer", ())) <= size:
            self._own.buffer = np.empty(2 * size + 1, np.uint8)
        buffer: Array = self._own.buffer[:size].view(dtype)
        return buffer
