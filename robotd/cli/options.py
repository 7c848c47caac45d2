"""Options that several commands share, and reading the cubes and the machine that they name."""

from __future__ import annotations

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from core.errors import InputError, quoted
from core.files import read_stream, read_text
from robotd.cli.output import notice
from robotd.terminal import has_terminal
from solver.cube import size_of
from solver.cube.listing import Cube, from_scramble, from_state, looks_like_state, read_listing
from solver.cube.notes import Notes, without_size_doubt
from solver.cube.patterns import read_pattern
from solver.cube.state import SIZES, cube_name, require_size, size_called
from solver.methods import MAX_SECONDS, MAX_THREADS

if TYPE_CHECKING:
    from robot.config import Machine

MAX_LISTING_BYTES = 20_000_000
_MOST_NUMBERS = 8
DEFAULT_MACHINES = {size: f"claws-{cube_name(size)}" for size in SIZES} | {3: "four-gripper"}
CUBE_NAMES = ", ".join(map(cube_name, SIZES))


def _check_seconds(seconds: float | None) -> float | None:
    if seconds is not None and not (math.isfinite(seconds) and 0 <= seconds <= MAX_SECONDS):
        raise InputError(f"--time is {seconds:g}. Give seconds from 0 to {MAX_SECONDS:,}.")
    return seconds


def check_speed(speed: float | None) -> float | None:
    from robot.control.drive import SLOWEST_SPEED

    if speed is not None and not SLOWEST_SPEED <= speed <= 1:
        raise InputError(f"--speed is {speed:g}. Give a share of the configured speed, from {SLOWEST_SPEED} to 1.")
    return speed


State = Annotated[
    list[str] | None,
    typer.Argument(metavar="[STATE]", help="Stickers as letters or colour words: faces U R F D L B, row by row."),
]
Scramble = Annotated[
    str | None, typer.Option("--scramble", metavar="TEXT", help="Moves from a solved cube, or a link.")
]
File = Annotated[Path | None, typer.Option("--file", help="One state or scramble a line; - for standard input.")]
Puzzle = Annotated[str | None, typer.Option("--puzzle", metavar="NAME", help=f"{CUBE_NAMES} or square1.")]
Seconds = Annotated[
    float | None,
    typer.Option("--time", metavar="SECONDS", callback=_check_seconds, help="Search budget for each cube."),
]
Threads = Annotated[
    int | None, typer.Option("--threads", min=1, max=MAX_THREADS, show_default="all cores", help="Search threads.")
]
Method = Annotated[
    str | None,
    typer.Option("--method", metavar="NAME", help="auto, optimal, kociemba, layers or tsai; steps for a Square-1."),
]
Target = Annotated[
    str | None, typer.Option("--to", metavar="PATTERN", help="Reach this in place of solved: a name, moves or a state.")
]
MachineName = Annotated[str | None, typer.Option("--machine", metavar="NAME", help="A preset's name or a file.")]
Config = Annotated[Path | None, typer.Option("--config", show_default="the user's config", help="The machine's file.")]
Port = Annotated[
    str | None, typer.Option("--port", metavar="PORT", show_default="from the config", help="Serial port, or auto.")
]
Firmware = Annotated[
    str, typer.Option("--firmware", metavar="KIND", help="virtual (Python) or avr (the compiled sketch, emulated).")
]
Seed = Annotated[int | None, typer.Option("--seed", min=0, help="Makes the random choices repeatable.")]
Top = Annotated[str | None, typer.Option("--top", metavar="PIECES", help="Square-1: the top layer's piece numbers.")]
Bottom = Annotated[str | None, typer.Option("--bottom", metavar="PIECES", help="Square-1: the bottom layer's.")]
Picture = Annotated[Path | None, typer.Option("--picture", help="Square-1: draw the position in this SVG file.")]
Speed = Annotated[float, typer.Option("--speed", callback=check_speed, help="A share of the configured speed.")]
Load = Annotated[bool, typer.Option("--load", help="First open to the load position, and wait for Enter.")]
Aligned = Annotated[bool, typer.Option("--aligned", help="Your word that the joints have been put in place by hand.")]
Record = Annotated[Path | None, typer.Option("--record", help="Save the serial traffic in this file.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def is_square1(puzzle: str | None, *piece_numbers: str | None) -> bool:
    """Without --puzzle, --top or --bottom says so."""
    return any(piece_numbers) if puzzle is None else puzzle.lower().replace("-", "") in ("square1", "sq1")


def require_terminal(feature: str) -> None:
    if not has_terminal():
        raise InputError(f"{feature} waits for keys, and there is no terminal. Run it from one.")


def puzzle_size(puzzle: str | None) -> int | None:
    """The size of the cube that --puzzle names. For commands that need a machine, so Square-1 is refused."""
    if puzzle is None:
        return None
    if is_square1(puzzle):
        raise InputError("No machine turns a Square-1 yet. `robotd solve` and `robotd simulate` handle it.")
    if size := size_called(puzzle):
        return require_size(size)
    raise InputError(f"{quoted(puzzle)} is not a puzzle. Choose from: {CUBE_NAMES}, square1.")


def read_cubes(
    state: list[str] | None, scramble: str | None, file: Path | None, puzzle: str | None, size: int | None = None
) -> list[Cube]:
    """The valid cubes that STATE, --scramble or --file give, of a machine's `size`, if any. Prints their notes."""
    size = size or puzzle_size(puzzle)
    if bool(state) + (scramble is not None) + (file is not None) != 1:
        raise InputError('Give the cube in one way: as STATE, as --scramble "R U R\'" or as --file PATH.')
    if file is not None:
        cubes = read_listing(*read_input(file), size)
    elif scramble is not None:
        cubes = [from_scramble(scramble, size)]
    else:
        cubes = [_read_state(" ".join(state or ()), size)]
    if puzzle is not None:
        cubes = [cube._replace(notes=without_size_doubt(cube.notes)) for cube in cubes]
    _print_notes(cubes)
    return cubes


def _print_notes(cubes: list[Cube]) -> None:
    """Each once, and of several cubes, with those that it is about."""
    about: dict[str, list[str]] = {}
    for number, cube in enumerate(cubes, 1):
        for note in cube.notes:
            about.setdefault(note, []).append(str(number))
    for note, numbers in about.items():
        more = f" and {len(numbers) - _MOST_NUMBERS:,} more" if len(numbers) > _MOST_NUMBERS else ""
        notice(note if len(cubes) == 1 else f"cube {', '.join(numbers[:_MOST_NUMBERS])}{more}: {note}")


def read_input(file: Path) -> tuple[str, str]:
    """The text of --file, and what to call it."""
    if str(file) == "-":
        return read_stream(sys.stdin.buffer, "Standard input", MAX_LISTING_BYTES), "standard input"
    return read_text(file, MAX_LISTING_BYTES), str(file)


def read_target(text: str | None, size: int) -> tuple[str | None, Notes]:
    """The state that --to gives, and its notes, which it prints."""
    if text is None:
        return None, ()
    state, notes = read_pattern(text, size)
    notes = tuple(f"In the pattern: {note}" for note in notes)
    for note in notes:
        notice(note)
    return state, notes


def machine_and_cubes(
    name: str | Path | None, puzzle: str | None, state: list[str] | None, scramble: str | None, file: Path | None
) -> tuple[Machine, list[Cube]]:
    """The machine that is named, or else the usual one for the cubes, and cubes that fit it."""
    if name is not None:
        machine = machine_for(name, puzzle_size(puzzle))
        return machine, read_cubes(state, scramble, file, puzzle, machine.size)
    cubes = read_cubes(state, scramble, file, puzzle)
    if len({len(cube.state) for cube in cubes}) > 1:
        raise InputError("The cubes differ in size, and a machine takes one size. Split the file.")
    return machine_for(None, size_of(cubes[0].state)), cubes


def machine_for(name: str | Path | None, size: int | None) -> Machine:
    from robot.control.assembly import load_machine

    machine = load_machine(DEFAULT_MACHINES[size or 3] if name is None else name)
    if size is not None and machine.size != size:
        raise InputError(
            f"{machine.name} takes a {machine.puzzle}, not a {cube_name(size)}. "
            f"Leave out --puzzle, or use --machine {DEFAULT_MACHINES[size]}."
        )
    return machine


def user_machine(config: Path | None) -> Machine:
    """The machine in --config, or in the user's own config."""
    from robot.config import user_config_path
    from robot.control.assembly import load_machine

    if config is None and not user_config_path().exists():
        raise InputError(
            f"There is no config at {user_config_path()}. Write one with `robotd init --machine NAME`, "
            "or name a file with --config."
        )
    return load_machine(config or user_config_path())


def _read_state(text: str, size: int | None) -> Cube:
    try:
        return from_state(text, size)
    except InputError as error:
        if looks_like_state(text):
            raise
        raise InputError(
            f"{error} To give moves, use --scramble. A file goes after --file, in the commands that have it."
        ) from None
