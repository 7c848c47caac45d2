"""`robotd scramble`"""

import random
from typing import Annotated

import typer

from robotd import options
from robotd.output import emit, show_net, with_progress
from solver import methods
from solver.cube import apply_moves, format_moves, invert, random_state, solved_state
from solver.cube.listing import MAX_CUBES
from solver.search import SearchOptions, available_cores


def command(
    puzzle: options.Puzzle = None,
    count: Annotated[int, typer.Option(min=1, max=MAX_CUBES, help="How many to draw.")] = 1,
    seed: options.Seed = None,
    seconds: options.Seconds = None,
    threads: options.Threads = None,
    picture: options.Picture = None,
    as_json: options.Json = False,
) -> None:
    """Draw uniformly random states, each with moves that reach it."""
    if options.is_square1(puzzle):
        from robotd import square1_commands

        square1_commands.scramble(count=count, seed=seed, picture=picture, as_json=as_json)
        return
    options.refuse_square1_options(picture)
    size, rng = options.puzzle_size(puzzle) or 3, random.Random(seed)
    budget = methods.default_seconds(size, None) / 10 if seconds is None else seconds
    for _ in with_progress(range(count), "Scrambling"):
        drawn = random_state(size, rng)
        moves = invert(methods.solve(drawn, None, SearchOptions(budget, threads or available_cores())).moves)
        state = apply_moves(solved_state(size), moves)
        if as_json:
            emit({"state": state, "moves": format_moves(moves, size)})
            continue
        if count == 1:
            show_net(state)
        print(format_moves(moves, size), flush=True)
