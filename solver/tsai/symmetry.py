"""The 16 rotations and reflections that keep axis 0, none of which changes how far the third phase has to go."""

from itertools import product

import numpy as np

from solver.cube import sticker_positions, wing_facelets
from solver.cube.geometry import facelet_at
from solver.reduction.turns import Array
from solver.tsai.model import CENTRE_FACELETS, SIZE, WING_FACELETS


def _facelet_destinations() -> list[list[int]]:
    return [
        [facelet_at(SIZE)[a * (z if swap else x), b * y, c * (x if swap else z)] for x, y, z in sticker_positions(SIZE)]
        for swap, a, b, c in product((False, True), (1, -1), (1, -1), (1, -1))
    ]


def centre_symmetries() -> Array:
    """By symmetry and place: where the centre in that place goes."""
    return np.array([[CENTRE_FACELETS.index(to[each]) for each in CENTRE_FACELETS] for to in _facelet_destinations()])


def wing_symmetries() -> Array:
    """By symmetry and place: where the wing in that place goes. A mirror exchanges its first and second stickers."""
    places = {facelet: WING_FACELETS.index(wing[0]) for wing in wing_facelets(SIZE) for facelet in wing}
    return np.array([[places[to[each]] for each in WING_FACELETS] for to in _facelet_destinations()])
