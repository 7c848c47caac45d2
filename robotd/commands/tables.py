"""`robotd tables`"""

from typing import Annotated

import typer

from robotd import options
from robotd.output import emit
from solver import methods
from solver.errors import InputError, quoted
from solver.search import SearchOptions

PURPOSES = {
    "twophase-full": "3x3x3, in place of twophase",
    "twophase-axial": "3x3x3, where opposite faces turn together",
    "twophase": "3x3x3, and the end of the 4x4x4",
    "pocket": "2x2x2",
    "tsai": "4x4x4",
    "square1": "Square-1",
    "motion": "a machine's motions",
    "prices": "a machine's move prices",
}
"""By how a file's name starts."""


def command(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="With --clear: remove only these tables.")
    ] = None,
    build: Annotated[bool, typer.Option("--build", help="Build now what a first solve would build.")] = False,
    full: Annotated[bool, typer.Option("--full", help="Build the larger 3x3x3 tables, used from then on.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Remove tables. They are built again when needed.")] = False,
    puzzle: options.Puzzle = None,
    as_json: options.Json = False,
) -> None:
    """Show, build or clear the solvers' tables."""
    if names and not clear:
        raise InputError(f"{quoted(names[0])} is not expected here. Use --build, --full, or --clear with table names.")
    if puzzle is not None and not build:
        raise InputError("--puzzle chooses what --build builds. Add --build, or name tables after --clear.")
    if clear and full:
        raise InputError("Give --clear or --full. To remove the full tables: robotd tables --clear twophase-full")
    size = None if options.is_square1(puzzle) else options.puzzle_size(puzzle)
    if clear:
        _clear(names or [])
    if full:
        from solver.twophase.tables import build_full

        build_full()
        methods.prepare(3)
    if build:
        for each in (2, 3, 4, None) if puzzle is None else [size]:
            _build(each)
    _show(as_json)


def _build(size: int | None) -> None:
    """A cube's tables, or with no size the Square-1's."""
    if size is None:
        from solver.square1.solve import prepare

        prepare()
        return
    methods.prepare(size)
    if size == 3:
        from solver.twophase import prepare_for

        prepare_for(SearchOptions(metric="axial-qtm"))


def _clear(names: list[str]) -> None:
    from solver.tables import cached_names, remove_drafts, remove_tables

    cached = cached_names()
    for name in names:
        if name not in cached:
            raise InputError(f"There are no tables named {quoted(name)}. Cached now: {', '.join(cached) or 'none'}.")
    for name in names or cached:
        remove_tables(name)
    remove_drafts()


def _show(as_json: bool) -> None:
    from solver.tables import list_tables, table_folder

    files = list_tables()
    width = max((len(file.name) for file in files), default=0)
    for file in files:
        purpose = next((purpose for start, purpose in PURPOSES.items() if file.name.startswith(start)), "")
        if as_json:
            emit({"name": file.name, "path": str(file.path), "bytes": file.size_bytes, "sound": file.sound})
        else:
            damage = "" if file.sound else "  (damaged: rebuilt at its next use)"
            print(f"{file.name:<{width}}  {file.size_bytes / 1e6:8.1f} MB  {purpose}{damage}")
    if as_json:
        return
    if files:
        print(f"{sum(file.size_bytes for file in files) / 1e6:,.1f} MB in {table_folder()}")
    else:
        print(f"No tables in {table_folder()}. Each is built at its first use, or now by `robotd tables --build`.")
