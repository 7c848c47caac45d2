"""The 4x4x4 as the reduction sees it: 27 moves, 24 centres and 24 wings, numbered axis by axis.

The axes are 0 (U and D), 1 (R and L) and 2 (F and B). Turning the cube about its URF corner takes each axis to the
next, so it adds 9 to a move's number and 8 to a place's. Tables are made for axis 0, and a search that singles out
another axis works in that axis's *frame* by subtracting.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from solver.cube import FACES, OPPOSITE, centre_facelets, permutation, sticker_positions, to_pieces
from solver.cube import wing_facelets as all_wing_facelets
from solver.cube.geometry import facelet_at
from solver.cube.validation import is_odd
from solver.jit import merged_kernel
from solver.reduction.place_sets import Indexes, Places
from solver.reduction.turns import Array, turns_of

SIZE = 4
TURNS = turns_of(SIZE)
MOVES, MOVE_COUNT, NO_MOVE = TURNS.moves, TURNS.count, TURNS.count
IS_WIDE, IS_QUARTER, AXIS = TURNS.is_wide, TURNS.is_quarter, TURNS.axis
INVERSE = np.array([MOVES.index(move.inverse()) for move in MOVES])

SEPARATING_MOVES = ~(IS_WIDE & IS_QUARTER & (AXIS != 0))
PAIRING_MOVES = ~(IS_QUARTER & (IS_WIDE | (AXIS == 0)))

ALL_PLACES = 0xFFFFFF
FIRST_AXIS = 0xFF


def _on_every_axis(facelets: Sequence[int]) -> list[int]:
    points = [sticker_positions(SIZE)[facelet] for facelet in facelets]
    for x, y, z in points[:8]:
        points.append((y, z, x))
    for x, y, z in points[8:]:
        points.append((y, z, x))
    return [facelet_at(SIZE)[point] for point in points]


CENTRE_FACELETS = _on_every_axis([facelet for facelet in centre_facelets(SIZE) if FACES[facelet // 16] in "UD"])
WING_FACELETS = _on_every_axis([first for first, _ in all_wing_facelets(SIZE)[16:]])
"""The first sticker of each wing. Wings 2k and 2k + 1 share edge k."""


def _destinations(facelets: list[int]) -> Array:
    undone = [permutation(SIZE, [move.inverse()]) for move in MOVES]
    return np.array([[facelets.index(sources[facelet]) for facelet in facelets] for sources in undone], np.uint8)


CENTRE_DESTINATIONS = _destinations(CENTRE_FACELETS)
WING_DESTINATIONS = _destinations(WING_FACELETS)
"""By move and place: where the piece in that place goes."""


def _orbit_of_first_wing() -> int:
    places = {0}
    while (reached := set(WING_DESTINATIONS[PAIRING_MOVES][:, sorted(places)].ravel().tolist())) != places:
        places |= reached
    return sum(1 << place for place in places)


HIGH_WINGS = _orbit_of_first_wing()
"""The pairing moves keep the wings in two sets, with one place of each edge in either. This is one set, as bits."""


class Cube(NamedTuple):
    """A state, in the terms that the phases start from."""

    wing_places: Array
    colour_pairs: Array
    """For each pair of opposite colours, the places of its eight centres, as bits."""
    signs: int
    """The places of the centres with the colours U, R and F, as bits."""
    wings_odd: int
    corners_odd: int


def read_cube(state: str) -> Cube:
    pieces = to_pieces(state)
    numbers = [WING_FACELETS.index(first) for first, _ in all_wing_facelets(SIZE)]
    wing_places = np.empty(24, np.uint8)
    for slot, wing in enumerate(pieces.wings):
        wing_places[numbers[wing]] = numbers[slot]

    def places_of(colours: str) -> int:
        return sum(1 << place for place, facelet in enumerate(CENTRE_FACELETS) if state[facelet] in colours)

    pairs = np.array([places_of(face + OPPOSITE[face]) for face in FACES[:3]], np.int64)
    return Cube(wing_places, pairs, places_of("URF"), int(is_odd(pieces.wings)), int(is_odd(pieces.corners)))


def sets_in_frame(places: Places, frame: Indexes) -> Places:
    return (places >> 8 * frame | places << 24 - 8 * frame) & ALL_PLACES


set_in_frame = merged_kernel(sets_in_frame)


@merged_kernel
def move_in_frame(move: int, frame: int) -> int:
    shifted = move - 9 * frame
    return shifted + MOVE_COUNT if shifted < 0 else shifted


@merged_kernel
def move_from_frame(move: int, frame: int) -> int:
    shifted = move + 9 * frame
    return shifted - MOVE_COUNT if shifted >= MOVE_COUNT else shifted
