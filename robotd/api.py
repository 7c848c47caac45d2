"""The functions behind the public Python names.

Cubes, moves and machines are plain text, as on the command line. Where a text could mean something else,
a `UserWarning` says how it was read.
"""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from solver import methods
from solver.cube import apply_moves, format_moves, parse_moves, parse_state, size_of
from solver.cube.listing import from_scramble, from_state
from solver.cube.notes import Notes, without_size_doubt
from solver.search import SearchOptions, available_cores

if TYPE_CHECKING:
    from robot.mechanisms import Step


@dataclass(frozen=True)
class Motion:
    """A solution, as the steps that carry it out from the machine's home pose."""

    moves: str
    steps: tuple[Step, ...]
    motion_seconds: float


def apply(moves: str, state: str | None = None, *, size: int | None = None) -> str:
    """The state that the moves lead to, from `state` or from a solved cube of that size, by default a 3x3x3."""
    if state is None:
        reached, notes = from_scramble(moves, size)
    else:
        start, notes = from_state(state, size_of(parse_state(state)))  # moves apply to any size, solvable or not
        parsed = parse_moves(moves, size_of(start))
        reached, notes = apply_moves(start, parsed.moves), notes + parsed.notes
    is_size_given = state is not None or size is not None
    _warn(without_size_doubt(notes) if is_size_given else notes)
    return reached


def solve(state: str, *, method: str | None = None, seconds: float | None = None, threads: int | None = None) -> str:
    """Moves that solve a cube, from a 2x2x2 to a 5x5x5, in WCA notation."""
    cube, notes = from_state(state, None)
    _warn(notes)
    budget = methods.default_seconds(size_of(cube), method) if seconds is None else seconds
    return str(methods.solve(cube, method, SearchOptions(budget, available_cores() if threads is None else threads)))


def plan(state: str, machine: str | Path, *, seconds: float | None = None, threads: int | None = None) -> Motion:
    """The fastest solve found for a machine: a preset's name, or a file."""
    from robot.control.assembly import load_machine
    from robot.planner import Planner

    planner = Planner(load_machine(machine))
    cube, notes = from_state(state, planner.machine.size)
    _warn(notes)
    moves, found = planner.solve(cube, planner.mechanism.home, seconds=seconds, threads=threads)
    return Motion(format_moves(moves, size_of(cube)), found.steps, found.seconds)


def _warn(notes: Notes) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)
