"""The two-phase solver's tables, in a default size and a full one that is used whenever it has been built."""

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
from solver.twophase.tails import Tails, build_tails

VERSION = 1


class Size(NamedTuple):
    name: str
    tail_length: int
    group_bits: int
    radius: int


DEFAULT = Size("twophase", tail_length=8, group_bits=5, radius=9)
FULL = Size("twophase-full", tail_length=9, group_bits=3, radius=9)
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


def _build(size: Size, report: Report) -> Tables:
    coordinates = build_coordinates()
    tails = build_tails(coordinates, size.tail_length, size.group_bits, lambda done: report(0.8 * done))
    filters = build_filters(size.radius, lambda done: report(0.8 + 0.2 * done))
    parts = (_build_geometry(), coordinates, tails, filters)
    return {name: np.asarray(value) for part in parts for name, value in part._asdict().items()}


@cache
def load(size: Size) -> SearchTables:
    arrays = load_tables(size.name, VERSION, lambda report: _build(size, report))

    def part(kind: Any) -> Any:
        return kind(*(arrays[name] if arrays[name].ndim else int(arrays[name]) for name in kind._fields))

    return SearchTables(part(Geometry), part(Coordinates), part(Tails), part(Filters))


@cache
def search_tables() -> SearchTables:
    return load(FULL if table_path(FULL.name).exists() and _memory_bytes() >= FULL_MEMORY_BYTES else DEFAULT)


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
