"""What `solve`, `scramble` and `simulate` do for `--puzzle square1`."""

import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from robotd.options import read_input
from robotd.output import emit, notice, with_progress
from sim.square1 import VirtualSquare1
from solver.errors import InputError, JobError, quoted
from solver.files import write_atomically
from solver.square1 import (
    SLICE,
    SOLVED,
    Move,
    Numbers,
    Position,
    format_moves,
    invert,
    parse_numbers,
    random_position,
    scrambled,
)
from solver.square1.listing import read_listing, read_position
from solver.square1.numbers import step_moves
from solver.square1.picture import draw

DEFAULT_SECONDS = {"auto": 1.0, "optimal": 30.0, "twophase": 0.1, "steps": 0.0}


class Answer(NamedTuple):
    position: Position
    moves: tuple[Move, ...]
    row: dict[str, Any]
    """What --json prints."""


class Request(NamedTuple):
    """The options of `solve` and `simulate`. A search takes milliseconds, so it uses one thread."""

    state: list[str] | None
    scramble: str | None
    file: Path | None
    top: str | None
    bottom: str | None
    method: str | None
    seconds: float | None
    picture: Path | None


def solve(request: Request, as_json: bool) -> None:
    for answer in _answers(request):
        if as_json:
            emit(answer.row)
        else:
            _show(answer.row)


def simulate(request: Request, seed: int | None, as_json: bool) -> None:
    """Replays each answer on a virtual puzzle. Given no position, it draws a random one."""
    if not request.state and (request.scramble, request.file, request.top, request.bottom) == (None,) * 4:
        request = request._replace(state=[str(random_position(random.Random(seed)))])
    failures = 0
    for position, moves, row in _answers(request):
        puzzle = VirtualSquare1(position)
        lines = [f"{'start':>10}  {puzzle.position()}"]
        for move in moves:
            puzzle.play([move])
            if word := format_moves([move]):
                lines.append(f"{word:>10}  {puzzle.position()}")
        final = puzzle.position()
        solved = final[:2] == SOLVED[:2] and (not final.kinked or "steps" in row)
        failures += not solved
        if as_json:
            emit(row | {"solved": solved, "start": str(position), "final": str(final), "motion_seconds": None})
        else:
            middle = " The numbered steps ignore the middle layer, which is left kinked." if final.kinked else ""
            verdict = f"Solved in {_counted(puzzle.slices, 'slice')}.{middle}" if solved else "Not solved."
            print(*lines, verdict, sep="\n", flush=True)
    if failures:
        raise JobError(f"{_counted(failures, 'answer')} left the virtual Square-1 unsolved. Please report this.")


def scramble(*, count: int, seed: int | None, picture: Path | None, as_json: bool) -> None:
    from solver.square1.solve import solve as solve_position

    _check_one_picture(picture, count)
    rng = random.Random(seed)
    for _ in with_progress(range(count), "Scrambling"):
        position = random_position(rng)
        moves = format_moves(invert(solve_position(position, DEFAULT_SECONDS["optimal"]).moves))
        if picture is not None:
            write_atomically(picture, draw(position))
        if as_json:
            emit({"state": str(position), "moves": moves})
        else:
            print(moves, flush=True)


def _answers(request: Request) -> Iterator[Answer]:
    words, scramble, file, top, bottom, method, seconds, picture = request
    state = " ".join(words) if words else None
    numbers = None if top is None and bottom is None else parse_numbers(top, bottom)
    if sum(each is not None for each in (scramble, file, state, numbers)) != 1:
        raise InputError(
            'Give the Square-1 in one way: as --scramble "(1,0) / (3,3) /", as STATE, as --file PATH, '
            "or by piece numbers with --top and --bottom."
        )
    method = _method_name(method, numbered=numbers is not None)
    if numbers is not None:
        positions = [numbers.position()]
    elif file is not None:
        positions = read_listing(read_input(file), "standard input" if str(file) == "-" else str(file))
    else:
        positions = [scrambled(scramble) if scramble is not None else read_position(state or "")]
    _check_one_picture(picture, len(positions))
    if picture is not None:
        write_atomically(picture, draw(positions[0], numbered=numbers is not None))
    if numbers is not None and method == "steps":
        yield _by_steps(numbers)
        return
    for position in with_progress(positions, "Solving"):
        yield _by_search(position, method, DEFAULT_SECONDS[method] if seconds is None else seconds)


def _method_name(method: str | None, numbered: bool) -> str:
    name = (method or "auto").lower().replace("two-phase", "twophase")
    if name not in DEFAULT_SECONDS:
        raise InputError(f"{quoted(name)} is not a method for the Square-1. Choose from: {', '.join(DEFAULT_SECONDS)}.")
    if name == "steps" and not numbered:
        raise InputError("The numbered steps need a cube-shaped position given by --top and --bottom.")
    return "steps" if numbered and name == "auto" else name


def _check_one_picture(picture: Path | None, positions: int) -> None:
    if picture is not None and positions > 1:
        raise InputError(f"--picture draws one position, and there are {positions}. Give one at a time.")
    if picture is not None and picture.suffix.lower() != ".svg":
        raise InputError(f"--picture writes SVG. Give a name that ends in .svg, not {quoted(picture.name)}.")


def _by_search(position: Position, method: str, seconds: float) -> Answer:
    from solver.square1 import solve as general

    general.prepare()
    started = time.monotonic()
    solution = general.solve(position, seconds, two_phase_only=method == "twophase")
    if method == "optimal" and not solution.optimal:
        notice(f"The search did not finish in {seconds:g} s, so a shorter solution may exist. Raise --time.")
    return _answer(position, solution.moves, solution.optimal, started)


def _by_steps(numbers: Numbers) -> Answer:
    from solver.square1.cube_shape import cube_shape_table
    from solver.square1.steps import check_reachable, fewest_steps

    check_reachable(numbers)
    cube_shape_table()
    started, position = time.monotonic(), numbers.position()
    steps, rows = fewest_steps(numbers), []
    for step in steps:
        numbers = numbers.after(step)
        rows.append({"step": step, "top": numbers.top, "bottom": numbers.bottom})
    answer = _answer(position, step_moves(steps, last_quarters=numbers.top.index(1) // -2), True, started)
    answer.row["steps"] = rows
    return answer


def _answer(position: Position, moves: tuple[Move, ...], optimal: bool, started: float) -> Answer:
    row = {"state": str(position), "moves": format_moves(moves), "seconds": round(time.monotonic() - started, 6)}
    return Answer(position, moves, row | {"slices": moves.count(SLICE), "optimal": optimal})


def _show(row: dict[str, Any]) -> None:
    for each in row.get("steps", ()):
        top, bottom = (" ".join(f"{piece:2}" for piece in each[layer]) for layer in ("top", "bottom"))
        print(f"step {each['step']:2}   top {top}   bottom {bottom}")
    length = _counted(row["slices"], "step" if "steps" in row else "slice")
    proven = ", fewest possible" if row["optimal"] else ""
    summary = f"{row['moves']}   # {length}{proven}, {row['seconds']:.3f} s"
    print(summary if row["moves"] else "No moves are needed.", flush=True)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
