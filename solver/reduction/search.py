"""Shares a search's time between reducing the cube and finishing the reductions, and streams what improves."""

import random
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import ClassVar

import numpy as np

from solver import twophase
from solver.cube import Move, normalise, random_state
from solver.reduction.beam import joined
from solver.reduction.prices import Pricing, pricing_for
from solver.reduction.reduced import distinct_cubes
from solver.reduction.retrace import retraced
from solver.reduction.short import COMPLETE_LENGTH, meeting, short_solution
from solver.reduction.turns import Array, Turns
from solver.reduction.workers import OutOfTimeError, Workers
from solver.search import SearchOptions, Solutions

LEAST_FINISH = 1 / 3
"""Of its share of a round: what the finish keeps when the reduction overruns."""
RETRACING_SHARE = 0.3
RETRACING_WIDTHS = (100, 1000, 12_000)
"""The first takes about 10 ms, and retraces most of what the last does."""
INTERIM_ROUND = 3
"""A long search has a round this many times the shortest too, so that stopping it early still gives a good answer."""
LONG_SEARCH = 60
"""In shortest rounds."""


@dataclass
class Reducer(ABC):
    """Turns one cube of one size into many 3x3x3s. Its results are nodes."""

    turns: ClassVar[Turns]
    reducing_share: ClassVar[float]
    """Of a round's time. The 3x3x3 search has the rest."""
    shortest_round_seconds: ClassVar[float]
    plain_finish: ClassVar[bool] = False

    state: str
    pricing: Pricing
    workers: Workers

    @abstractmethod
    def attempts(self) -> Iterator[Array]:
        """The reductions of ever wider searches, from one that is quick and may find none."""

    @abstractmethod
    def reduce_for(self, seconds: float) -> Array:
        """The reductions that about so much time finds, perhaps none."""


@dataclass
class Search:
    """The reductions and the best solution so far."""

    options: SearchOptions
    reducer: Reducer
    has_solved: bool = False
    best: int | None = None
    """The price of the cheapest solution that was not too long."""
    reductions: list[Array] = field(default_factory=list)

    def run(self, deadline: float) -> Solutions:
        if (moves := short_solution(self.reducer.state)) is not None:
            yield from self._offer(moves)
            if not moves or (self.options.costs is None and len(moves) <= COMPLETE_LENGTH + 1):
                return True
        attempts, shortest = self.reducer.attempts(), self.reducer.shortest_round_seconds
        while not (self.has_solved or self.options.cancel.is_set()):
            with suppress(OutOfTimeError):
                self.reductions.append(next(attempts))
                yield from self._finish(0.0)
        yield from self._retrace(deadline - time.perf_counter())
        if deadline - time.perf_counter() > LONG_SEARCH * shortest:
            yield from self._round(time.perf_counter() + INTERIM_ROUND * shortest)
        yield from self._round(deadline)
        return False

    def _offer(self, moves: tuple[Move, ...]) -> Iterator[tuple[Move, ...]]:
        price = self.options.costs.price(moves) if self.options.costs else len(moves)
        self.has_solved |= price is not None
        too_long = self.options.max_length is not None and len(moves) > self.options.max_length
        if price is not None and not too_long and (self.best is None or price < self.best):
            self.best = price
            yield moves

    def _retrace(self, seconds_left: float) -> Iterator[tuple[Move, ...]]:
        until = time.perf_counter() + RETRACING_SHARE * seconds_left

        def is_late() -> bool:
            return time.perf_counter() > until or self.options.cancel.is_set()

        for width in RETRACING_WIDTHS:
            if not is_late() and (moves := retraced(self.reducer.state, width, is_late)):
                yield from self._offer(moves)

    def _round(self, deadline: float) -> Iterator[tuple[Move, ...]]:
        seconds = deadline - time.perf_counter()
        if seconds > self.reducer.shortest_round_seconds:
            self.reducer.workers.deadline = deadline - LEAST_FINISH * (1 - self.reducer.reducing_share) * seconds
            with suppress(OutOfTimeError):
                self.reductions.append(self.reducer.reduce_for(self.reducer.reducing_share * seconds))
        if self.reductions and deadline > time.perf_counter() and not self.options.cancel.is_set():
            yield from self._finish(deadline)

    def _finish(self, deadline: float) -> Iterator[tuple[Move, ...]]:
        """Solves all reductions so far as one 3x3x3 search, which runs past its time only for a first solution."""
        nodes, pieces = distinct_cubes(self.reducer.state, joined(self.reductions))
        seconds = max(0.0, deadline - time.perf_counter())
        options = replace(self.options, seconds=seconds, max_length=None, costs=self.reducer.pricing.finish_costs)
        for index, finish in twophase.finish_many(
            pieces, nodes["price"], options, starts=nodes["state"], bound=self.best, plain=self.reducer.plain_finish
        ):
            yield from self._offer(self.reducer.turns.named(nodes["moves"][index, : nodes["length"][index]]) + finish)


@cache
def _warm_up(kind: type[Reducer]) -> None:
    """Loads every kernel, and gives the speedometer its first readings."""
    # Freeing a block this large makes glibc keep smaller ones for reuse. Mapping each beam anew costs a seventh more.
    np.empty(30 << 20, np.uint8)
    meeting(kind.turns.size)
    state, options = normalise(random_state(kind.turns.size, random.Random(0))), SearchOptions(threads=1)
    with Workers(1, options.cancel) as workers:
        reducer = kind(state, pricing_for(kind.turns, options), workers)
        distinct_cubes(state, next(reducer.attempts()))
        for _ in range(3):
            reducer.reduce_for(kind.shortest_round_seconds)


def prepare(kind: type[Reducer], options: SearchOptions) -> None:
    """Loads or builds the tables and compiled code, here and for the 3x3x3, and works out how the costs will steer."""
    twophase.prepare(SearchOptions(costs=pricing_for(kind.turns, options).finish_costs))
    _warm_up(kind)


def stream(kind: type[Reducer], state: str, options: SearchOptions) -> Solutions:
    """Ever cheaper solutions of a normalised state."""
    prepare(kind, options)
    deadline = time.perf_counter() + options.seconds
    with Workers(options.threads, options.cancel) as workers:
        return (yield from Search(options, kind(state, pricing_for(kind.turns, options), workers)).run(deadline))
