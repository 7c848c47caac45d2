"""The two-phase solver's table files.

The default file has all tails of up to 8 moves, and the full one, used whenever it has been built, those of 9. The
axial file has only tails, for machines that turn opposite faces together: longer ones, that are cheap there.
"""

import math
import os
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from solver.errors import JobError
from solver.tables import Report, Tables, load_tables, table_path
from solver.twophase import cubies
from solver.twophase.coordinates import Coordinates, build_coordinates
from solver.twophase.cubies import Array
from solver.twophase.filters import Filters, build_filters
from solver.twophase.tail_building import Recipe, build_tails
from solver.twophase.tails import Tails

VERSION = 1


DEFAULT, FULL, AXIAL = "twophase", "twophase-full", "twophase-axial"
RECIPES = {
    DEFAULT: Recipe(quarter_turn=1, half_turn=1, second_of_pair=1, limit=8, chunk_length=3, group_bits=5, millions=27),
    FULL: Recipe(quarter_turn=1, half_turn=1, second_of_pair=1, limit=9, chunk_length=3, group_bits=3, millions=344),
    AXIAL: Recipe(quarter_turn=10, half_turn=16, second_of_pair=3, limit=82, chunk_length=4, group_bits=5, millions=34),
}
FULL_MEMORY_BYTES = 3e9


class Geometry(NamedTuple):
    moves: Array
    symmetries: Array
    inverse_symmetries: Array
    move_seen: Array
    """By symmetry and move: the move as seen through it."""
    move_meant: Array
    """The other way: by symmetry and move as seen, the real move."""
    heads_after: Array
    """By symmetry and last real move: a bit for each move, as seen, with which a tail may follow it."""


class SearchTables(NamedTuple):
    geometry: Geometry
    coordinates: Coordinates
    tails: Tails
    filters: Filters


def _build_geometry() -> Geometry:
    stickers, seen = cubies.symmetry_stickers(), cubies.conjugate_moves()
    meant = np.argsort(seen).astype(np.uint8)
    follows = cubies.may_follow(np.arange(cubies.MOVE_SLOTS)[:, None], meant[:, None, : cubies.NO_MOVE])
    heads_after = (follows @ (1 << np.arange(cubies.NO_MOVE))).astype(np.int32)
    heads_after[:, cubies.NO_MOVE :] = -1  # a short tail after any move is a longer tail one move earlier
    symmetries, inverses = cubies.from_stickers(stickers), cubies.from_stickers(np.argsort(stickers))
    return Geometry(cubies.move_cubes(), symmetries, inverses, seen, meant, heads_after)


def _build(name: str, report: Report) -> Tables:
    coordinates = build_coordinates()
    parts: list[Any] = [build_tails(coordinates, RECIPES[name], lambda done: report(0.85 * done))]
    if name != AXIAL:
        parts += [_build_geometry(), coordinates, build_filters(lambda done: report(0.85 + 0.15 * done))]
    return {field: np.asarray(value) for part in parts for field, value in part._asdict().items()}


@cache
def load(name: str) -> SearchTables:
    arrays = load_tables(name, VERSION, lambda report: _build(name, report))

    def part(kind: Any) -> Any:
        return kind(*(arrays[field] if arrays[field].ndim else int(arrays[field]) for field in kind._fields))

    if name == AXIAL:
        return search_tables()._replace(tails=part(Tails))
    return SearchTables(part(Geometry), part(Coordinates), part(Tails), part(Filters))


@cache
def search_tables() -> SearchTables:
    return load(FULL if table_path(FULL).exists() and _memory_bytes() >= FULL_MEMORY_BYTES else DEFAULT)


def build_full() -> None:
    """Builds the full tables, unless they are there. Every later search uses them."""
    if _memory_bytes() < FULL_MEMORY_BYTES:
        raise JobError(
            f"The full tables need {FULL_MEMORY_BYTES / 1e9:g} GB of memory, and this computer has "
            f"{_memory_bytes() / 1e9:.1f} GB. The default tables work without them."
        )
    load(FULL)
    search_tables.cache_clear()


def _memory_bytes() -> float:
    try:
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    except (AttributeError, ValueError, OSError):
        return math.inf
