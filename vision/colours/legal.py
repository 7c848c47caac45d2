"""The most likely legal cube, given what each colour would cost at each facelet, and how near its rivals come."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.cube import FACES
from solver.cube.pieces import Orbit, orbits
from solver.cube.state import require_size
from vision.arrays import Floats, Indices
from vision.colours.orbits import TwistingPieces, assign_freely, extra_cost_of_each_placement

MARGIN_CAP = 20.0
"""Rivals less likely than this (in nats) are not looked for."""
_COST_CAP = 1e4


class PieceKind(NamedTuple):
    slots: Indices
    """Facelets, by slot and sticker."""
    letters: Indices
    """What those facelets show, by piece, turn and sticker."""

    def costs(self, cost: Floats) -> Floats:
        """By slot, piece and turn."""
        summed: Floats = cost[self.slots[:, None, None, :], self.letters].sum(axis=3)
        return summed


@dataclass(frozen=True, eq=False)
class LikelyCube:
    letters: Indices
    """For each facelet, an index into URFDLB."""
    cost: float
    margins: Floats
    """For each facelet, the extra cost of the best legal cube that colours it differently, up to the cap asked for."""
    strain: float
    """How much cheaper a cube would be that breaks the laws of twist, flip and parity."""

    @property
    def state(self) -> str:
        return "".join(FACES[letter] for letter in self.letters.tolist())

    @property
    def margin(self) -> float:
        """The extra cost of the runner-up."""
        return float(self.margins.min())


@cache
def piece_kinds(size: int) -> dict[str, PieceKind]:
    """The kinds of piece that move on a cube of this size."""

    def kind(orbit: Orbit) -> PieceKind:
        slots = np.array(orbit.slots, dtype=np.intp)
        letters = [np.roll(slots // size**2, turn, axis=1) for turn in range(orbit.turns)]
        return PieceKind(slots, np.stack(letters, axis=1))

    return {orbit.name: kind(orbit) for orbit in orbits(require_size(size))}


@cache
def _tie_breaker(size: int) -> Floats:
    """Costs too small to matter, which make one cube the best when unseen stickers leave several equal."""
    return np.random.default_rng(0).random((6 * size * size, 6)) * 1e-6


def most_likely_cube(size: int, cost: NDArray[np.floating], margin_cap: float = MARGIN_CAP) -> LikelyCube:
    """The legal cube with the least summed `cost[facelet, letter]`, exactly.

    Costs are negative natural logarithms of likelihoods; a facelet never seen has a row of zeros. An odd cube's fixed
    centres carry their own faces' letters. A `margin_cap` of 0 saves the time of looking for rivals.
    """
    kinds = piece_kinds(size)
    if cost.shape != (6 * size * size, 6) or np.isnan(cost).any():
        raise ValueError(f"A cube of size {size} needs {6 * size * size} rows of six costs, all numbers")
    distinct = np.clip(cost, -_COST_CAP, _COST_CAP) + _tie_breaker(size)
    costs = {name: kind.costs(distinct) for name, kind in kinds.items()}
    extras, strain = _place_twisting_pieces(costs, margin_cap)
    letters = np.arange(len(cost)) // size**2
    margins = np.full(len(cost), float(margin_cap))
    for name, kind in kinds.items():
        shown = kind.letters.reshape(-1, kind.slots.shape[1])
        if name in extras:
            extra = extras[name].reshape(len(kind.slots), -1)
            chosen = extra.argmin(axis=1)
        else:
            extra = costs[name][:, :, 0]
            chosen = assign_freely(extra)
            extra = extra_cost_of_each_placement(extra, chosen) if margin_cap else extra
        letters[kind.slots] = shown[chosen]
        if margin_cap:
            differs = shown != shown[chosen][:, None, :]
            margins[kind.slots] = np.where(differs, extra[:, :, None], margin_cap).min(axis=1).clip(0, margin_cap)
    return LikelyCube(letters, float(cost[np.arange(len(cost)), letters].sum()), margins, strain)


def _place_twisting_pieces(costs: dict[str, Floats], margin_cap: float) -> tuple[dict[str, Floats], float]:
    """For corners and edges, the extra cost of each placement over the best cube; and that cube's strain."""
    names: list[str] = [name for name in ("corners", "edges") if name in costs]
    # Most readings are clear, and then a low limit prunes nearly everything.
    limit = margin_cap + 4.0
    while True:
        placed = [TwistingPieces(costs[name], limit) for name in names]
        best = float(np.min(sum(orbit.by_parity for orbit in placed)))
        reach = best + margin_cap + 1e-8
        if reach <= limit:
            break
        limit = min(reach, limit * 3)
    # Corners and edges share one parity. Even cubes have no such law.
    prices = [placed[1].by_parity, placed[0].by_parity] if len(placed) == 2 else [np.zeros(2)]
    extras = {
        name: orbit.best_with_each_placement(price, reach) - best
        for name, orbit, price in zip(names, placed, prices, strict=True)
    }
    return extras, best - sum(orbit.lawless for orbit in placed)
