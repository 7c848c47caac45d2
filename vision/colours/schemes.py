"""The most likely legal cube when nobody has said which colour belongs to which face.

- A *paint* is one of the six colours that were measured, numbered 0 to 5 in no particular order.
- A *letter* is a face of the solved cube, U R F D L B as 0 to 5. `legal.py` finds the best cube in letters.
- A *lettering* gives each letter its paint: (2, 0, 1, ...) says that U's stickers have paint 2. There are 720.
- A *scheme* is a way to paint a cube, however it is then held: the 24 letterings, or *orientations*, that differ only
  by turning the whole cube. There are 30. The scheme decides which pieces exist: where white lies opposite yellow, no
  edge has both.
- A *cost* is a negative log likelihood. A sticker's *margin* is the extra cost of the best cube, or *rival*, that
  colours it differently; see `LikelyCube`.

Finding the best cube for every lettering would be too slow, so this is a branch and bound. Each scheme gets a cheap
*bound*, a cost that none of its cubes goes below. Letterings are solved in the order of their bounds, until no bound is
low enough for a winner or a near rival. On a clear scan that is after the first.
"""

from dataclasses import replace
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from solver.cube import permutation, rotations
from solver.cube.pieces import fixed_centres
from solver.jit import kernel
from vision.arrays import Floats, Indices
from vision.colours.legal import LikelyCube, most_likely_cube, piece_kinds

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
def rotated_facelets(size: int) -> Indices:
    """By way of holding the cube and by facelet, the facelet that comes to lie there."""
    return np.array([permutation(size, moves) for moves in rotations(size)])


@cache
def _rotations_of_letters() -> Indices:
    """By rotation and face, the letter that the rotation brings there. A 2x2x2 has four facelets a face."""
    return rotated_facelets(2)[:, ::4] // 4


@cache
def letterings() -> Indices:
    """By scheme, orientation and letter, the paint."""
    # Every scheme can be held with paint 0 on U and the lowest of the four side paints on R.
    one_of_each = [(0, *rest) for rest in permutations(range(1, 6)) if rest[0] < min(rest[1], rest[3], rest[4])]
    return np.array(one_of_each)[:, _rotations_of_letters()]


def scheme_of(lettering: Indices) -> int:
    return int((letterings() == lettering).all(axis=2).any(axis=1).argmax())


def numbered_as_met(paints: Indices) -> Indices:
    """Each paint renamed to the place where it first appears."""
    first_of_paint: Indices = (paints == _LETTERS[:, None]).argmax(axis=1)
    return first_of_paint[paints]


def pattern_of(paints: Indices) -> bytes:
    """The same for two cubes that differ only in how their paints are numbered."""
    return numbered_as_met(paints).tobytes()


@cache
def painted_pieces(size: int, name: str) -> Indices:
    """Each scheme's pieces of one kind, such as "corners": by scheme, piece, turn and sticker, the paint."""
    return np.ascontiguousarray(letterings()[:, 0][:, piece_kinds(size)[name].letters])


@kernel
def _add_bounds(cost: Floats, painted: Indices, in_slot: Floats, least_regret: Floats, bounds: Floats) -> None:
    """Add to each scheme's bound what one kind of piece must cost, given `cost[slot, sticker, paint]`.

    Every slot pays for the piece that suits it best, though two may want the same. Every piece must go somewhere too,
    so it pays its least regret: how much dearer it is in a slot than that slot's favourite.
    `in_slot` and `least_regret` are scratch space, with one number a piece.
    """
    schemes, pieces, turns, stickers = painted.shape
    for scheme in range(schemes):
        for slot in range(pieces):
            favourite = np.inf
            for piece in range(pieces):
                in_slot[piece] = np.inf
                for turn in range(turns):
                    total = 0.0
                    for sticker in range(stickers):
                        total += cost[slot, sticker, painted[scheme, piece, turn, sticker]]
                    in_slot[piece] = total if total < in_slot[piece] else in_slot[piece]
                favourite = in_slot[piece] if in_slot[piece] < favourite else favourite
            bounds[scheme] += favourite
            for piece in range(pieces):
                if slot == 0 or in_slot[piece] - favourite < least_regret[piece]:
                    least_regret[piece] = in_slot[piece] - favourite
        for piece in range(pieces):
            bounds[scheme] += least_regret[piece]


def _bounds_by_scheme(size: int, cost: Floats) -> Floats:
    """For the pieces that move. A scheme has the same pieces in every orientation."""
    bounds = np.zeros(len(letterings()))
    for name, kind in piece_kinds(size).items():
        in_slot, least_regret = np.empty((2, len(kind.slots)))
        _add_bounds(np.ascontiguousarray(cost[kind.slots]), painted_pieces(size, name), in_slot, least_regret, bounds)
    return bounds


def centre_costs(size: int, cost: Floats) -> Floats:
    """By scheme and orientation. Only an odd cube has fixed centres to tell orientations apart; the others try one."""
    centres = list(fixed_centres(size))
    return cost[centres][_LETTERS, letterings()].sum(axis=2) if centres else np.zeros((len(letterings()), 1))


def promising_cubes(
    size: int, cost: Floats, margin_cap: float, tries: int, least: float = np.inf
) -> list[LetteredCube]:
    """The best cube of each lettering whose bound is within `margin_cap` of the best. Only the first has margins.

    `least` is the cost of the best that is known from elsewhere.
    """
    pieces_bound, centres = _bounds_by_scheme(size, cost), centre_costs(size, cost)
    found: list[LetteredCube] = []
    for _ in range(tries):
        bounds = pieces_bound[:, None] + centres
        scheme, orientation = divmod(int(bounds.argmin()), bounds.shape[1])
        if bounds[scheme, orientation] >= least + margin_cap:
            break
        lettering = letterings()[scheme, orientation]
        cube = most_likely_cube(size, cost[:, lettering], 0 if found else margin_cap)
        found.append(LetteredCube(cube, lettering))
        least = min(least, cube.cost)
        # What the pieces cost when free of the cube's laws is a tighter bound for the scheme's other orientations.
        pieces_bound[scheme] = cube.cost - cube.strain - centres[scheme, orientation]
        centres[scheme, orientation] = np.inf  # so that it is not tried again
    return found


def best_lettered_cube(size: int, cost: Floats, margin_cap: float, tries: int) -> LetteredCube:
    """The most likely legal cube for `cost[facelet, paint]`, among at most `tries` letterings.

    Other letterings count as rivals. Margins are counted up to `margin_cap`, and 0 saves the time of finding them.
    """
    found = promising_cubes(size, cost, margin_cap, tries)
    winner = best = min(found, key=lambda each: each.cube.cost)
    if not margin_cap:
        return best
    if winner is not found[0]:
        best = LetteredCube(most_likely_cube(size, cost[:, best.lettering], margin_cap), best.lettering)
    for rival in found:
        if rival is not winner:
            best = with_rival(best, rival, rival.cube.cost - winner.cube.cost)
    return best


def with_rival(best: LetteredCube, rival: LetteredCube, extra_cost: float) -> LetteredCube:
    """`best`, with its margins lowered to `extra_cost` wherever the rival disagrees by more than the paints' names."""
    ours, theirs = best.cube.letters, rival.cube.letters
    # For each of their letters, the one of ours that lies on most of the same facelets.
    renaming = np.bincount(6 * theirs + ours, minlength=36).reshape(6, 6).argmax(axis=1)
    margins = np.where(renaming[theirs] != ours, np.minimum(best.cube.margins, extra_cost), best.cube.margins)
    return LetteredCube(replace(best.cube, margins=margins), best.lettering)


def upright(best: LetteredCube, cost_by_letter: Floats) -> LetteredCube:
    """An even cube has no centres to name its faces: letter it as `cost_by_letter[letter, paint]` prefers."""
    turnings = _rotations_of_letters()
    turning = turnings[cost_by_letter[_LETTERS, best.lettering[turnings]].sum(axis=1).argmin()]
    return LetteredCube(replace(best.cube, letters=np.argsort(turning)[best.cube.letters]), best.lettering[turning])
