"""The third phase's centre coordinate: 29,400 states, which include the parity that no 3x3x3 can have.

Each axis holds its own two colours by now, so a state is the set of places that show U, R or F (the *signs*), and
whether corners and high wings differ in parity. Exchanging the two colours of two axes at once is a half turn of the
whole cube, so such states count as one. The goal is 0.
"""

from typing import NamedTuple

import numpy as np

from solver.cube.validation import is_odd
from solver.jit import merged_kernel
from solver.reduction.beam import Guide
from solver.reduction.chances import chances_of, scores_of
from solver.reduction.place_sets import moved_sets, set_images, subsets
from solver.reduction.turns import Array
from solver.tsai.model import (
    CENTRE_DESTINATIONS,
    FIRST_AXIS,
    HIGH_WINGS,
    IS_QUARTER,
    MOVE_COUNT,
    PAIRING_MOVES,
    TURNS,
    WING_DESTINATIONS,
)
from solver.tsai.nodes import guide_of
from solver.tsai.symmetry import centre_symmetries

CENTRE_GOAL = 0
SOLVED_SIGNS = 0x0F0F0F
HALF_TURNS_OF_CUBE = (0, 0x00FFFF, 0xFF00FF, 0xFFFF00)
PARITY_BIT = 24
USUAL_MOVES_LEFT = 11
PREMIUM = 2.0
"""What solving the centres one move later is worth. The edges take long, and leave no use for an early end."""
WEIGHT = 0.5
"""Few wide turns to go helps edges and centres alike, so the edges' score already tells half of what this one would."""


class CentreTables(NamedTuple):
    pattern_numbers: Array
    """By the signs of one axis: a number below 70."""
    solvable_patterns: Array
    """By the signs of axis 0: whether the pairing moves can solve them, as they can twelve."""
    coordinates: Array
    """By parity and the pattern numbers of the three axes."""
    keys: Array
    """By coordinate: signs, and the parity bit above them."""
    moves: Array
    guide: Guide
    """How unlikely random moves are to solve the centres soon."""


@merged_kernel
def centre_coordinate(signs: int, odd: int, tables: CentreTables) -> int:
    numbers = tables.pattern_numbers
    coordinate: int = tables.coordinates[odd, numbers[signs & 255], numbers[signs >> 8 & 255], numbers[signs >> 16]]
    return coordinate


def _cells(keys: Array, numbers: Array) -> tuple[Array, ...]:
    return keys >> PARITY_BIT, numbers[keys & 255], numbers[keys >> 8 & 255], numbers[keys >> 16 & 255]


def _children(keys: Array) -> Array:
    """By key and pairing move. A key is the signs and the parity bit; the least of four equal ones stands for them."""
    images, high = set_images(CENTRE_DESTINATIONS), [place for place in range(24) if HIGH_WINGS >> place & 1]
    children = []
    for move in np.flatnonzero(PAIRING_MOVES):
        changes_parity = int(IS_QUARTER[move] != is_odd(WING_DESTINATIONS[move, high].tolist()))
        moved = moved_sets(images, keys, move) | (keys >> PARITY_BIT ^ changes_parity) << PARITY_BIT
        children.append(np.min([moved ^ exchange for exchange in HALF_TURNS_OF_CUBE], axis=0))
    return np.stack(children, axis=1)


def _guide(moves: Array) -> Guide:
    worth = [PREMIUM**length for length in range(USUAL_MOVES_LEFT + 1)]
    neighbours = {int(move): moves[:, move] for move in np.flatnonzero(PAIRING_MOVES)}
    chances = chances_of(TURNS, np.arange(len(moves)) == CENTRE_GOAL, neighbours, worth)
    return guide_of(scores_of(chances, WEIGHT), neighbours)


def build_centre_tables() -> CentreTables:
    keys = frontier = np.array([SOLVED_SIGNS])
    while len(frontier):
        frontier = np.setdiff1d(_children(frontier), keys)
        keys = np.concatenate([keys, frontier])
    numbers = np.zeros(256, np.uint8)
    numbers[subsets(8, 4)] = np.arange(70)
    coordinates, solvable = np.full((2, 70, 70, 70), -1, np.int16), np.zeros(256, bool)
    for exchange in HALF_TURNS_OF_CUBE:
        coordinates[_cells(keys ^ exchange, numbers)] = np.arange(len(keys))
        solvable[(keys ^ exchange) & 255] = True
    moves = np.zeros((len(keys), MOVE_COUNT), np.int16)
    moves[:, PAIRING_MOVES] = coordinates[_cells(_children(keys), numbers)]
    return CentreTables(numbers, solvable, coordinates, keys, moves, _guide(moves))


def symmetric_centres(tables: CentreTables) -> Array:
    """By coordinate and symmetry. Colours are renamed as needed for the goal to stay the goal."""
    images, symmetries = set_images(centre_symmetries()), np.arange(16)
    keeps_goal = np.isin(moved_sets(images, SOLVED_SIGNS, symmetries) ^ SOLVED_SIGNS, HALF_TURNS_OF_CUBE)
    keys = tables.keys[:, None]
    moved = moved_sets(images, keys, symmetries) ^ np.where(keeps_goal, 0, FIRST_AXIS) | keys & 1 << PARITY_BIT
    forms: Array = tables.coordinates[_cells(moved, tables.pattern_numbers)]
    return forms
