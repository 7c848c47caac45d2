"""The five phases. Each makes fewer kinds of move than the last, and its goal is all that the next one can solve."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from solver.professor.coordinates import (
    Coordinate,
    View,
    alone,
    as_flips,
    as_partners,
    as_sequence,
    as_set,
    as_set_of_one_kind,
    edge_of,
    in_any_order,
    product,
)
from solver.professor.model import CORNER_CENTRES, MIDDLES, PARITY, SIDE_CENTRES, TURNS, WINGS, touching
from solver.reduction.turns import Array

ANY_AXIS = ((0, 1, 2), (1, 2, 0), (2, 0, 1))
SAME_FRAME = ((0, 1, 2),)
CENTRES = (SIDE_CENTRES, CORNER_CENTRES)
EDGES = np.arange(12)
FIRST_WINGS, SECOND_WINGS, FIRST_STICKERS = (
    [first + 2 * edge for edge in range(12)] for first in (WINGS, WINGS + 1, MIDDLES)
)
SIDES = np.array([side for side in np.arange(4096)[:, None] >> EDGES & 1 if side.sum() % 2 == 0])
"""The third phase may send either wing of an edge to a first place, with its sticker, for an even count of seconds."""
QUARTETS = np.array(list(combinations(EDGES, 4)))
"""The fourth phase may pair any four edges."""
_CHOSEN_SIDES = np.stack([1 - SIDES.T, SIDES.T], axis=1).reshape(24, -1).astype(np.float32)
_QUARTET_DIGITS = ((EDGES[:, None, None] == QUARTETS) @ 16 ** np.arange(4)).astype(np.float32)


def _moves(wide_quarters: Sequence[int], outer_quarters: Sequence[int]) -> Array:
    """All half turns, and the quarter turns about these axes."""
    quarters = np.where(TURNS.is_wide, np.isin(TURNS.axis, wide_quarters), np.isin(TURNS.axis, outer_quarters))
    return np.flatnonzero(quarters | ~TURNS.is_quarter)


def _of_axis(kind: int, axis: int) -> list[int]:
    return list(range(kind + 8 * axis, kind + 8 * axis + 8))


def _of_faces(axes: Sequence[int], kinds: Sequence[int] = CENTRES) -> list[int]:
    """The centres of U, R or F. The others of their axes show the opposite colours."""
    return [place for axis in axes for kind in kinds for place in _of_axis(kind, axis)[:4]]


def _own_keys(phase: "Phase", cubes: Array) -> list[Array]:
    return [each.key(cubes[:, each.pieces])[:, None] for each in phase.coordinates]


def _sums(values: Array, weights: Array) -> Array:
    """A product of matrices, exact below 2**24. It is many times faster in floats."""
    sums: Array = (values.astype(np.float32) @ weights).astype(np.int32)
    return sums


def _keys_of_sides(phase: "Phase", cubes: Array) -> list[Array]:
    wings, stickers = cubes[:, WINGS:MIDDLES, None], cubes[:, MIDDLES:, None]
    return [_sums(as_set(wings), _CHOSEN_SIDES), _sums(as_flips(stickers), _CHOSEN_SIDES), *_own_keys(phase, cubes)[2:]]


def _firsts_first(cubes: Array) -> Array:
    """After the third phase, renames the two wings and stickers of each edge so that the first is in a first place."""
    pairs = cubes[:, WINGS:].reshape(len(cubes), -1, 2)
    return np.hstack([cubes[:, :WINGS], np.where(pairs[..., :1] & 1, pairs[..., ::-1], pairs).reshape(len(cubes), -1)])


def _keys_of_quartets(phase: "Phase", cubes: Array) -> list[Array]:
    edges = edge_of(_firsts_first(cubes))
    quartets = (_sums(edges[:, pieces], _QUARTET_DIGITS) for pieces in (FIRST_STICKERS, FIRST_WINGS, SECOND_WINGS))
    return [*quartets, *_own_keys(phase, cubes)[3:]]


class Phase(NamedTuple):
    moves: Array
    coordinates: tuple[Coordinate, ...]
    """The large ones first."""
    views: tuple[View, ...]
    longest_walk: int
    """By then random moves have taken each view anywhere."""
    power: float
    """Scores are raised to this, so that a node whose views are all near beats one that has solved half of them."""
    frames: tuple[tuple[int, ...], ...] = SAME_FRAME
    """Those that it may work in, as orders of the axes of the last phase's frame."""
    start_keys: Callable[["Phase", Array], list[Array]] = _own_keys
    """For each coordinate, by cube and by each choice that the phase has: the key."""
    bonds: Array = np.empty((2, 0), int)
    """Pairs of places that outer turns move together, in a row for each of the first two coordinates.

    A bond is broken if only one of its places has a followed piece. No view sees that, and only wide turns mend it.
    """
    nats_per_bond: float = 0.0


GATHER = Phase(
    _moves(wide_quarters=(0, 1, 2), outer_quarters=(0, 1, 2)),
    tuple(Coordinate(_of_axis(kind, 0), as_set_of_one_kind, is_large=True) for kind in CENTRES),
    (View(0, 0, alone), View(1, 1, alone)),
    longest_walk=10,
    power=1.5,
    frames=ANY_AXIS,
    bonds=touching(*CENTRES),
    nats_per_bond=0.5,
)
"""The U and D centres onto their axis."""

SORT = Phase(
    _moves(wide_quarters=(0,), outer_quarters=(0, 1, 2)),
    tuple(Coordinate([*_of_axis(kind, 1), PARITY]) for kind in CENTRES),
    (View(0, 0, alone), View(1, 1, alone)),
    longest_walk=14,
    power=2.0,
    bonds=touching(*CENTRES),
    nats_per_bond=0.25,
)
"""The other centres onto theirs, and the wings into an even permutation."""

ORIENT = Phase(
    _moves(wide_quarters=(), outer_quarters=(0, 1, 2)),
    (
        Coordinate(FIRST_WINGS, is_large=True),
        Coordinate(FIRST_STICKERS, as_flips),
        *(Coordinate(_of_faces([2], kinds)) for kinds in ([SIDE_CENTRES], [CORNER_CENTRES], CENTRES)),
    ),
    (View(0, 0, alone), View(1, 2, product, 0.6), View(1, 3, product, 0.6), View(4, 4, alone, 0.5)),
    longest_walk=12,
    power=1.5,
    frames=ANY_AXIS,
    start_keys=_keys_of_sides,
    bonds=np.arange(24) + np.array([[WINGS], [MIDDLES]]),
    nats_per_bond=0.75,
)
"""Each edge's wings to the sides that suit its middle, and the F and B centres into a pattern that can be solved."""

PAIR_FOUR = Phase(
    _moves(wide_quarters=(), outer_quarters=(0, 1)),
    (
        *(Coordinate(pieces[8:], as_sequence) for pieces in (FIRST_STICKERS, FIRST_WINGS, SECOND_WINGS)),
        *(Coordinate(_of_faces([axis])) for axis in (1, 2)),
    ),
    (*(View(*pair, in_any_order, 0.7) for pair in combinations(range(3), 2)), View(3, 4, product, 1.15)),
    longest_walk=13,
    power=2.0,
    frames=((0, 1, 2), (1, 0, 2)),
    start_keys=_keys_of_quartets,
)
"""Four edges paired in the layers between U and D, and the centres of the other four faces in columns."""

PAIR_EIGHT = Phase(
    np.setdiff1d(_moves(wide_quarters=(), outer_quarters=(0,)), np.flatnonzero(TURNS.is_wide & (TURNS.axis == 0))),
    (
        *(Coordinate(_of_faces([0], [kind])) for kind in CENTRES),
        *(Coordinate(a + b, as_partners) for a, b in combinations((FIRST_STICKERS, FIRST_WINGS, SECOND_WINGS), 2)),
        *(Coordinate(_of_faces(axes)) for axes in ([0], [1, 2])),
    ),
    (View(0, 2, product), View(0, 3, product), View(1, 4, product), View(5, 6, product)),
    longest_walk=14,
    power=2.5,
    start_keys=lambda phase, cubes: _own_keys(phase, _firsts_first(cubes)),
)
"""The other edges paired, and the centres solved."""

PHASES = (GATHER, SORT, ORIENT, PAIR_FOUR, PAIR_EIGHT)
