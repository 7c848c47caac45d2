"""Proven shortest solutions: the two-phase search for a good bound, then the same search with nothing left out."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace

from solver.cube import FACES, Move, simplify
from solver.errors import InputError
from solver.search import SearchOptions
from solver.twophase import cubies
from solver.twophase.guide import steering_for
from solver.twophase.metrics import metric_automaton
from solver.twophase.solve import deadline_after, exhaustive, new_job, prepare, run, stream

SHARE_FOR_BOUND, MOST_SECONDS_FOR_BOUND = 0.2, 1.0
GODS_NUMBER = 20


def optimal_stream(state: str, options: SearchOptions) -> Generator[tuple[Move, ...], None, bool]:
    """Ever shorter solutions. Returns whether the last is proven to be a shortest."""
    if options.metric != "htm" or options.costs is not None or set(options.faces) != set(FACES):
        raise InputError("The optimal method counts half turns on all six faces. Leave out --metric and --faces.")
    prepare()
    deadline = deadline_after(options.seconds)
    below = min(GODS_NUMBER if options.max_length is None else options.max_length, GODS_NUMBER) + 1
    for moves in stream(
        state, replace(options, seconds=min(SHARE_FOR_BOUND * options.seconds, MOST_SECONDS_FOR_BOUND))
    ):
        below = min(below, len(moves))
        yield moves
    steering = steering_for(metric_automaton("htm"))
    job = exhaustive(new_job(steering.guide, cubies.from_state(state)[None], below=below))
    with closing(run(steering, job, options, deadline, needs_one=False)) as shorter:
        while True:
            try:
                moves = simplify(next(shorter).moves)
            except StopIteration as end:
                return bool(end.value)
            if len(moves) < below:
                below = len(moves)
                yield moves
