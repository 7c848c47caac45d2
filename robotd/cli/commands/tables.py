"""`robotd tables`"""

from pathlib import Path
from typing import Annotated

import typer

from core.errors import InputError, quoted
from core.memory import LEAST_MEGABYTES, TooLittleMemoryError, memory_megabytes, require_memory
from robotd.cli import options
from robotd.cli.output import emit, notice
from solver import methods
from solver.cube.state import SIZES


def command(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="With --clear: remove only these tables.")
    ] = None,
    build: Annotated[bool, typer.Option("--build", help="Build now the fastest tables that fit the memory.")] = False,
    full: Annotated[bool, typer.Option("--full", help="Build the larger 3x3x3 tables, used from then on.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Remove tables. They are built again when needed.")] = False,
    puzzle: options.Puzzle = None,
    machine: options.MachineName = None,
    config: Annotated[Path | None, typer.Option("--config", help="A machine's file.")] = None,
    as_json: options.Json = False,
) -> None:
    """Show, build or clear the solvers' tables."""
    if names and not clear:
        raise InputError(f"{quoted(names[0])} is not expected here. Use --build, --full, or --clear with table names.")
    choices = {"--puzzle": puzzle, "--machine": machine, "--config": config}
    chosen = [flag for flag, value in choices.items() if value is not None]
    if chosen and not build:
        raise InputError(f"{chosen[0]} chooses what --build builds. Add --build, or name tables after --clear.")
    if len(chosen) > 1:
        raise InputError(f"Give {chosen[0]} or {chosen[1]}: each chooses what --build builds.")
    if clear and full:
        raise InputError("Give --clear or --full. To remove the full tables: robotd tables --clear twophase-full")
    size = None if options.is_square1(puzzle) else options.puzzle_size(puzzle)
    robot = options.machine_for(config or machine, None) if config or machine else None
    if clear:
        _clear(names or [])
    if build:
        _choose_sizes()
    if full:
        from solver.twophase.steering import build_full_tables

        build_full_tables()
        methods.prepare(3)
    if robot is not None:
        from robot.planner import Planner

        Planner(robot).prepare()
    elif puzzle is not None:
        _build(size)
    elif build:
        for each in (None, *(size for size in SIZES if not methods.method_for(size, None).has_large_tables)):
            try:
                _build(each)
            except TooLittleMemoryError as error:
                notice(f"Left out: {error}")
    _show(as_json)


def _choose_sizes() -> None:
    from solver.twophase.sizes import FAST_MEGABYTES, insist_on_fast

    require_memory(LEAST_MEGABYTES, "Building tables")
    insist_on_fast()
    if (memory := memory_megabytes()) < FAST_MEGABYTES:
        notice(f"With {memory:,.0f} MB of memory the 3x3x3 keeps to small tables. Fast ones need {FAST_MEGABYTES} MB.")


def _build(size: int | None) -> None:
    """A cube's tables, or with no size the Square-1's."""
    if size is None:
        from solver import square1
        from solver.square1.methods import AUTO

        AUTO.code_for("Square-1")(square1.SOLVED, None, 0)
        return
    methods.prepare(size)
    if size == 3:
        methods.prepare(size, metric="axial-qtm")


def _clear(names: list[str]) -> None:
    from solver.tables import cached_names, remove_drafts, remove_tables

    cached = cached_names()
    for name in names:
        if name not in cached:
            raise InputError(f"{quoted(name)} is not built. Tables that are: {', '.join(cached) or 'none'}.")
    for name in names or cached:
        remove_tables(name)
    remove_drafts()


def _show(as_json: bool) -> None:
    from solver.tables import list_tables, purpose_of, table_folder

    files = list_tables()
    width = max((len(file.name) for file in files), default=0)
    for file in files:
        if as_json:
            emit({"name": file.name, "path": str(file.path), "bytes": file.size_bytes, "sound": file.sound})
        else:
            damage = "" if file.sound else "  (damaged: rebuilt at its next use)"
            print(f"{file.name:<{width}}  {file.size_bytes / 1e6:8.1f} MB  {purpose_of(file.name)}{damage}")
    if as_json:
        return
    if files:
        print(f"{sum(file.size_bytes for file in files) / 1e6:,.1f} MB in {table_folder()}")
    else:
        print(f"No tables in {table_folder()}. Each is built at its first use, or now by `robotd tables --build`.")
