"""The 5x5x5 as the reduction sees it: 36 moves, and 98 places that they permute.

A *cube* lists, for the piece that belongs in each place, the place where it is. The places are:

- 24 side centres, which touch a face's middle, then 24 corner centres. Each kind has eight an axis, U, R or F first.
- Two that exchange whenever the wings' permutation changes its parity.
- 24 wings, then the 24 stickers of the middle edges. Numbers 2k and 2k + 1 of either are on edge k, and outer turns
  move a wing with the sticker of its number.

Corners are left to the 3x3x3 search. A *frame* is one of the six orders of the axes; three of them are mirror images.
"""

from functools import cache
from itertools import permutations

import numpy as np

from solver.cube import edge_facelets, permutation, sticker_positions, wing_facelets
from solver.cube.geometry import face_of, facelet_at
from solver.cube.pieces import centre_orbits
from solver.cube.validation import is_odd
from solver.reduction.turns import Array, turns_of

SIZE = 5
TURNS = turns_of(SIZE)
SIDE_CENTRES, CORNER_CENTRES, PARITY, WINGS, MIDDLES, PLACES = 0, 24, 48, 50, 74, 98
"""Where each kind of place begins."""
FRAMES = tuple(permutations(range(3)))
"""For each axis of a frame, the cube's own."""
SPACE_AXES = (1, 0, 2)
"""For each axis, its coordinate in a sticker's position, and the reverse."""


@cache
def _places() -> list[tuple[int, ...]]:
    """The facelets of each place, the leading one first."""
    corners, sides = (orbit for orbit in centre_orbits(SIZE) if len(orbit) == 24)
    centres = [sorted(orbit, key=lambda facelet: "UDRLFB".index(face_of(SIZE, facelet))) for orbit in (sides, corners)]
    middles = [each for edge in edge_facelets(SIZE) for each in (edge, edge[::-1])]
    return [*((facelet,) for orbit in centres for facelet in orbit), (), (), *wing_facelets(SIZE), *middles]


def _destinations(facelets: list[int] | tuple[int, ...]) -> list[int]:
    """Where each place goes, given where each facelet does."""
    places = _places()
    numbers = {place[::-1]: number for number, place in enumerate(places)}  # a mirror reverses a wing
    numbers |= {place: number for number, place in enumerate(places)}
    moved = [numbers[tuple(facelets[facelet] for facelet in place)] for place in places]
    odd = is_odd([wing - WINGS for wing in moved[WINGS:MIDDLES]])
    moved[PARITY:WINGS] = PARITY + odd, PARITY + (not odd)
    return moved


def _into_frame(axes: tuple[int, ...]) -> list[int]:
    order = [SPACE_AXES[axes[axis]] for axis in SPACE_AXES]
    positions = [(each[order[0]], each[order[1]], each[order[2]]) for each in sticker_positions(SIZE)]
    return _destinations([facelet_at(SIZE)[position] for position in positions])


DESTINATIONS = np.array([_destinations(permutation(SIZE, [move.inverse()])) for move in TURNS.moves], np.uint8)
"""By move and place."""
INTO_FRAME = np.array([_into_frame(axes) for axes in FRAMES], np.uint8)
"""By frame and place: that place's number in the frame."""
OUT_OF_FRAME = np.argsort(INTO_FRAME).astype(np.uint8)
MOVES_OF_FRAME = np.array(
    [
        [DESTINATIONS.tolist().index(out[moved[into]].tolist()) for moved in DESTINATIONS]
        for into, out in zip(INTO_FRAME, OUT_OF_FRAME, strict=True)
    ]
)
"""By frame and move in it: the cube's own move."""


def touching(first: int, second: int) -> Array:
    """Two rows of places, of the kinds that begin at these, whose leading stickers are side by side."""
    places, positions = _places(), np.array(sticker_positions(SIZE))
    ones, others = (positions[[place[0] for place in places[kind : kind + 24]]] for kind in (first, second))
    pairs: Array = np.add(np.nonzero(np.square(ones[:, None] - others).sum(axis=-1) == 4), [[first], [second]])
    return pairs


def in_frame(cubes: Array, frames: Array) -> Array:
    seen = np.empty(cubes.shape, np.uint8)
    for frame in np.unique(frames):
        seen[frames == frame] = INTO_FRAME[frame].take(cubes[frames == frame].take(OUT_OF_FRAME[frame], axis=1))
    return seen


def read_cube(state: str) -> Array:
    """Of a normalised state. Centres of one colour and kind are taken in any order."""
    places, cube = _places(), np.empty(PLACES, np.uint8)
    for first, end in ((SIDE_CENTRES, CORNER_CENTRES), (CORNER_CENTRES, PARITY), (WINGS, MIDDLES), (MIDDLES, PLACES)):
        homes = ["".join(face_of(SIZE, facelet) for facelet in place) for place in places[first:end]]
        shown = ["".join(state[facelet] for facelet in place) for place in places[first:end]]
        cube[first + np.argsort(homes)] = first + np.argsort(shown)
    odd = is_odd((cube[WINGS:MIDDLES] - WINGS).tolist())
    cube[PARITY:WINGS] = PARITY + odd, PARITY + (not odd)
    return cube
