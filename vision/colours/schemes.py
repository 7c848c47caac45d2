"""Which paint belongs to which face: any of 720 letterings, which are 30 colour schemes in 24 orientations each."""

from dataclasses import replace
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from solver.cube import permutation, rotations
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
def _colourings(size: int, name: str) -> Indices:
    """By scheme, every way that a piece of this kind can look, as a number in base 6."""
    letters = piece_kinds(size)[name].letters
    stickers = letters.shape[2]
    return letterings()[:, 0][:, letters.reshape(-1, stickers)] @ 6 ** np.arange(stickers)


def _least_costs(size: int, cost: Floats) -> Floats:
    """By scheme, the cost if every slot could have the piece that suits it best."""
    least = np.zeros(len(letterings()))
    for name, kind in piece_kinds(size).items():
        looks = cost[kind.slots[:, 0]]
        for facelets in kind.slots.T[1:]:
            looks = (cost[facelets][:, :, None] + looks[:, None, :]).reshape(len(facelets), -1)
        least += looks[:, _colourings(size, name)].min(axis=2).sum(axis=0)
    return least


def best_lettered_cube(size: int, cost: Floats, margin_cap: float, tries: int) -> LetteredCube:
    """The most likely legal cube in any colour scheme, for `cost[facelet, paint]`. Other schemes count as rivals."""
    bounds = _least_costs(size, cost)
    if size == 3:
        candidates = letterings().reshape(-1, 6)
        bounds = bounds.repeat(24) + cost[4::9][_LETTERS, candidates].sum(axis=1)
    else:
        candidates = letterings()[:, 0]
    found: list[LetteredCube] = []
    least = np.inf
    for index in np.argsort(bounds)[:tries]:
        if bounds[index] >= least + margin_cap:
            break
        lettering = candidates[index]
        found.append(LetteredCube(most_likely_cube(size, cost[:, lettering], 0 if found else margin_cap), lettering))
        least = min(least, found[-1].cube.cost)
    best = min(found, key=lambda each: each.cube.cost)
    if not margin_cap:
        return best
    cube = best.cube if best is found[0] else most_likely_cube(size, cost[:, best.lettering], margin_cap)
    best = LetteredCube(cube, best.lettering)
    for rival in found:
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
