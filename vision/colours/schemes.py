"""Which paint belongs to which face: any of 720 letterings, which are 30 colour schemes in 24 orientations each."""

from dataclasses import replace
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from solver.cube import permutation, rotations
from solver.jit import kernel
from vision.colours.legal import Indices, LikelyCube, most_likely_cube, piece_kinds
from vision.colours.orbits import Floats

_LETTERS = np.arange(6)


class LetteredCube(NamedTuple):
    cube: LikelyCube
    lettering: Indices
    """The paint of each face letter."""

    @property
    def paints(self) -> Indices:
        """The paint of each facelet."""
        return self.lettering[self.cube.letters]


@cache
def _rotations_of_letters() -> Indices:
    return np.array([np.asarray(permutation(2, moves))[::4] // 4 for moves in rotations(2)])


@cache
def letterings() -> Indices:
    """By scheme, orientation and letter, the paint."""
    # Every scheme can be held with paint 0 on U and the lowest of the four side paints on R.
    upright = [(0, *rest) for rest in permutations(range(1, 6)) if rest[0] < min(rest[1], rest[3], rest[4])]
    return np.array(upright)[:, _rotations_of_letters()]


@cache
def _looks(size: int, name: str) -> Indices:
    """By scheme, piece, turn and sticker, the paint."""
    return np.ascontiguousarray(letterings()[:, 0][:, piece_kinds(size)[name].letters])


@kernel
def _add_bounds(cost: Floats, looks: Indices, least_by_piece: Floats, row: Floats, bounds: Floats) -> None:
    """Add, for each scheme, a cost that no placing of these pieces goes below, given `cost[slot, sticker, paint]`."""
    schemes, pieces, turns, stickers = looks.shape
    for scheme in range(schemes):
        for slot in range(pieces):
            least = np.inf
            for piece in range(pieces):
                row[piece] = np.inf
                for turn in range(turns):
                    total = 0.0
                    for sticker in range(stickers):
                        total += cost[slot, sticker, looks[scheme, piece, turn, sticker]]
                    row[piece] = total if total < row[piece] else row[piece]
                least = row[piece] if row[piece] < least else least
            bounds[scheme] += least
            # Each slot has taken its favourite, but each piece must also go somewhere.
            for piece in range(pieces):
                if slot == 0 or row[piece] - least < least_by_piece[piece]:
                    least_by_piece[piece] = row[piece] - least
        for piece in range(pieces):
            bounds[scheme] += least_by_piece[piece]


def _bounds_by_scheme(size: int, cost: Floats) -> Floats:
    bounds = np.zeros(len(letterings()))
    for name, kind in piece_kinds(size).items():
        pieces = len(kind.slots)
        _add_bounds(
            np.ascontiguousarray(cost[kind.slots]), _looks(size, name), np.empty(pieces), np.empty(pieces), bounds
        )
    return bounds


def best_lettered_cube(size: int, cost: Floats, margin_cap: float, tries: int) -> LetteredCube:
    """The most likely legal cube in any colour scheme, for `cost[facelet, paint]`. Other schemes count as rivals."""
    by_scheme = _bounds_by_scheme(size, cost)
    # The orientation of a scheme matters only where there are fixed centres to match.
    centres = cost[4::9][_LETTERS, letterings()].sum(axis=2) if size == 3 else np.zeros((len(by_scheme), 1))
    untried = centres.copy()
    found: list[LetteredCube] = []
    least = np.inf
    for _ in range(tries):
        bounds = by_scheme[:, None] + untried
        scheme, orientation = divmod(int(bounds.argmin()), bounds.shape[1])
        if bounds[scheme, orientation] >= least + margin_cap:
            break
        lettering = letterings()[scheme, orientation]
        cube = most_likely_cube(size, cost[:, lettering], 0 if found else margin_cap)
        found.append(LetteredCube(cube, lettering))
        least = min(least, cube.cost)
        untried[scheme, orientation] = np.inf
        by_scheme[scheme] = cube.cost - cube.strain - centres[scheme, orientation]
    best = min(found, key=lambda each: each.cube.cost)
    if not margin_cap:
        return best
    cube = best.cube if best is found[0] else most_likely_cube(size, cost[:, best.lettering], margin_cap)
    best = LetteredCube(cube, best.lettering)
    for rival in found:
        if rival.lettering is not best.lettering:
            best = with_rival(best, rival, rival.cube.cost - least)
    return best


def with_rival(best: LetteredCube, rival: LetteredCube, extra_cost: float) -> LetteredCube:
    """`best`, with its margins lowered to `extra_cost` wherever the rival disagrees by more than the paints' names."""
    ours, theirs = best.cube.letters, rival.cube.letters
    renaming = np.bincount(6 * theirs + ours, minlength=36).reshape(6, 6).argmax(axis=1)
    margins = np.where(renaming[theirs] != ours, np.minimum(best.cube.margins, extra_cost), best.cube.margins)
    return LetteredCube(replace(best.cube, margins=margins), best.lettering)


def upright(best: LetteredCube, cost_by_letter: Floats) -> LetteredCube:
    """An even cube has no centres to name its faces: letter it as `cost_by_letter[letter, paint]` prefers."""
    turnings = _rotations_of_letters()
    turning = turnings[cost_by_letter[_LETTERS, best.lettering[turnings]].sum(axis=1).argmin()]
    return LetteredCube(replace(best.cube, letters=np.argsort(turning)[best.cube.letters]), best.lettering[turning])
