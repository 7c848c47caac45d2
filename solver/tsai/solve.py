"""Shares a search's time between reducing the cube and finishing the reductions, and streams what improves."""

import time
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache

from solver import twophase
from solver.cube import Move, apply_moves, normalise, parse_moves, solved_state
from solver.search import CostAutomaton, SearchOptions
from solver.tsai.beam import OutOfTimeError, Workers, joined, no_nodes
from solver.tsai.model import SIZE, Array, as_moves, read_cube
from solver.tsai.prices import pricing_for
from solver.tsai.reduced import distinct_cubes
from solver.tsai.reduction import Reducer
from solver.tsai.schedule import Schedule, effort_for
from solver.tsai.short import COMPLETE_LENGTH, meeting, short_solution

WARM_UP_SCRAMBLE = "Rw U Fw' L Uw B2 Rw' D Fw R Uw' F Rw2 U' Fw L2 Uw B Rw D'"


@cache
def _load_kernels() -> None:
    state = normalise(apply_moves(solved_state(SIZE), parse_moves(WARM_UP_SCRAMBLE, SIZE).moves))
    with reducer_for(state, SearchOptions(threads=1)) as reducer:
        distinct_cubes(state, reducer.reduce(effort_for(0.02)))
    meeting()


def prepare(costs: CostAutomaton | None = None) -> None:
    """Loads or builds the tables and compiled code, here and for the 3x3x3, and works out how `costs` will steer."""
    _load_kernels()
    twophase.prepare(pricing_for(SearchOptions(costs=costs)).finish_costs)


@contextmanager
def reducer_for(state: str, options: SearchOptions) -> Iterator[Reducer]:
    pool = ThreadPoolExecutor(options.threads) if options.threads > 1 else None
    try:
        yield Reducer(read_cube(state), pricing_for(options), Workers(pool, options.cancel))
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


@dataclass
class _Search:
    state: str
    options: SearchOptions
    reducer: Reducer
    best: int | None = None
    reductions: Array = field(default_factory=no_nodes)

    def offer(self, moves: tuple[Move, ...], price: int | None) -> Iterator[tuple[Move, ...]]:
        if price is not None and (self.best is None or price < self.best):
            self.best = price
            if self.options.max_length is None or len(moves) <= self.options.max_length:
                yield moves

    def price(self, moves: tuple[Move, ...]) -> int | None:
        return self.options.costs.price(moves) if self.options.costs else len(moves)

    def finish(self, until: float) -> Iterator[tuple[Move, ...]]:
        """Solves all reductions so far as one 3x3x3 search, which runs past its time only for a first solution."""
        nodes, pieces = distinct_cubes(self.state, self.reductions)
        seconds = max(0.0, until - time.perf_counter())
        options = replace(self.options, seconds=seconds, max_length=None, costs=self.reducer.pricing.finish_costs)
        for index, finish in twophase.finish_many(
            pieces, nodes["price"], options, starts=nodes["state"], bound=self.best
        ):
            moves = as_moves(nodes["moves"][index, : nodes["length"][index]]) + finish
            yield from self.offer(moves, self.price(moves))

    def run(self, schedule: Schedule) -> Iterator[tuple[Move, ...]]:
        for step in schedule.rounds(lambda: self.best is not None):
            self.reducer.workers.deadline = step.give_up_at
            with suppress(OutOfTimeError):
                self.reductions = joined([self.reductions, self.reducer.reduce(step.effort, step.reduce_until)])
                schedule.record(self.reducer.pace)
            if self.options.cancel.is_set():
                return
            yield from self.finish(step.finish_until)


def stream(state: str, options: SearchOptions) -> Generator[tuple[Move, ...], None, bool]:
    """Ever cheaper solutions of a normalised state. Returns whether the last is proven shortest."""
    prepare(options.costs)
    schedule = Schedule(options.seconds, options.threads)
    with reducer_for(state, options) as reducer:
        search = _Search(state, options, reducer)
        if (moves := short_solution(state)) is not None:
            yield from search.offer(moves, search.price(moves))
            if not moves or (options.costs is None and len(moves) <= COMPLETE_LENGTH + 1):
                return True
        yield from search.run(schedule)
    return False
