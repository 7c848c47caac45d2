"""What a phase follows of a cube, and how that is numbered.

A *coordinate* follows a few pieces, and its *code* says where they are. A *view* joins one or two coordinates into the
number of a row in a table of scores. No view sees all that a phase must do, so a node's score is the sum of several.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from solver.professor.model import DESTINATIONS, WINGS
from solver.reduction.place_sets import moved_sets, set_images, set_numbers, subsets
from solver.reduction.turns import Array

Key = Callable[[Array], Array]
"""From the places of a coordinate's pieces, along the last axis, to one integer."""


def edge_of(places: Array) -> Array:
    edges: Array = (places.astype(np.int64) - WINGS) % 24 >> 1
    return edges


def as_set(places: Array) -> Array:
    """Which places the pieces are in, whichever is in which."""
    key: Array = (1 << places.astype(np.int64) % WINGS).sum(axis=-1)
    return key


def as_set_of_one_kind(places: Array) -> Array:
    return as_set(places % WINGS % 24)


def as_flips(places: Array) -> Array:
    """Which edges have their piece in the second of their two places."""
    key: Array = ((places & 1) << edge_of(places)).sum(axis=-1)
    return key


def as_sequence(places: Array) -> Array:
    """The edge that each piece is on."""
    key: Array = (edge_of(places) << 4 * np.arange(places.shape[-1])).sum(axis=-1)
    return key


def as_partners(places: Array) -> Array:
    """For the edge that each of the first twelve pieces is on, the edge that its partner among the others is on."""
    key: Array = (edge_of(places[..., 12:]) << 4 * edge_of(places[..., :12])).sum(axis=-1)
    return key


class Coordinate(NamedTuple):
    pieces: Sequence[int]
    key: Key = as_set
    is_large: bool = False
    """A set among 24 places that has too many states for a table of moves. Its key is its code.

    Its first piece belongs in the first of those places.
    """


def _marks(taken: Array, places: Array) -> Array:
    """For each list of taken places: a bit for each of `places`."""
    marks: Array = (taken[:, :, None] == places).any(axis=1) @ (1 << np.arange(len(places)))
    return marks


class Listed:
    """A coordinate whose codes number all the keys that a phase's moves reach."""

    def __init__(self, coordinate: Coordinate, moves: Array) -> None:
        frontier = states = np.array([coordinate.pieces], np.uint8)
        while len(frontier):
            children = np.concatenate(DESTINATIONS[moves].take(frontier, axis=1))
            keys, firsts = np.unique(coordinate.key(children), return_index=True)
            frontier = children[firsts[~np.isin(keys, coordinate.key(states))]]
            states = np.concatenate([states, frontier])
        self.keys, order = np.unique(coordinate.key(states), return_index=True)
        self.solved, self.places = int(order.argmin()), states[order]
        moved = (coordinate.key(DESTINATIONS[move].take(states[order])) for move in moves)
        self.moves = np.stack([np.searchsorted(self.keys, keys) for keys in moved], axis=1).astype(np.uint16)

    def moved(self, codes: Array, column: int) -> Array:
        after: Array = self.moves[codes, column]
        return after

    def marks(self, places: Array) -> Array:
        """By code."""
        return _marks(self.places, places)


class Large:
    """A coordinate whose code is a set of places."""

    def __init__(self, coordinate: Coordinate, moves: Array) -> None:
        self.first = first = coordinate.pieces[0]
        self.chosen = len(coordinate.pieces)
        self.solved = sum(1 << piece - first for piece in coordinate.pieces)
        self.images = set_images(DESTINATIONS[moves, first : first + 24] - first).astype(np.int32)

    def moved(self, codes: Array, column: int) -> Array:
        after: Array = moved_sets(self.images, codes, column)
        return after

    def marks(self, places: Array) -> Array:
        """By the low 12 bits of a code, and then by the high 12."""
        sets = np.append(np.arange(4096), np.arange(4096) << 12)[:, None]
        return _marks(np.where(sets >> np.arange(24) & 1, self.first + np.arange(24), -1), places)


class Numbering(NamedTuple):
    """With `a = first code >> shift` and `b = second code & mask`, the row is `firsts[a] + offsets[lists[a] + b]`."""

    shift: int
    mask: int
    firsts: Array
    lists: Array
    offsets: Array
    members: tuple[Array, Array]
    """Two arrays that broadcast to the first and the second code of each row, in order."""

    def row(self, first: Array, second: Array) -> Array:
        first = first >> self.shift
        rows: Array = self.firsts[first] + self.offsets.take(self.lists[first] + (second & self.mask))
        return rows.ravel()


def alone(only: Listed | Large, _: object) -> Numbering:
    if isinstance(only, Large):
        high, low = set_numbers(only.chosen)
        sets = subsets(24, only.chosen).astype(np.int32)
        return Numbering(12, 4095, high, 0 * high, low, (sets, sets))
    codes = np.arange(len(only.keys), dtype=np.int32)
    return Numbering(0, 0, codes, 0 * codes, codes[:1], (codes, codes))


def product(first: Listed, second: Listed) -> Numbering:
    outer, inner = (np.arange(len(each.keys), dtype=np.int32) for each in (first, second))
    return Numbering(0, 0xFFFF, outer * len(inner), 0 * outer, inner, (outer[:, None], inner))


def in_any_order(first: Listed, second: Listed) -> Numbering:
    """Two sequences of four edges. Putting both in another order changes nothing, so the first is sorted."""
    edges, count = first.keys[:, None] >> 4 * np.arange(4) & 15, len(first.keys)
    firsts = np.unique((1 << edges).sum(axis=1), return_inverse=True)[1]
    orders, lists = np.unique(np.argsort(edges), axis=0, return_inverse=True)
    offsets = np.searchsorted(second.keys, (edges[:, orders] << 4 * np.arange(4)).sum(axis=-1).T.ravel())
    in_order = np.flatnonzero(lists == 0)
    members = in_order[np.argsort(firsts[in_order])][:, None], np.arange(count)
    return Numbering(0, 0xFFFF, count * firsts.astype(np.int32), count * lists, offsets.astype(np.int32), members)


class View(NamedTuple):
    first: int
    second: int
    """Positions among the phase's coordinates."""
    numbering: Callable[..., Numbering]
    weight: float = 1.0
    """Less than 1 where other views tell much the same."""
