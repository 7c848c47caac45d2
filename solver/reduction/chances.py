"""The tables that guide the beams: for each coordinate, the chance that random moves lead from it to a phase's goal.

The moves are drawn as a search makes them, so the chance depends on the layer turned last. A node that has just left a
good coordinate gets no credit for the way back.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from solver.jit import entry_kernel
from solver.reduction.beam import SCORE_PER_NAT
from solver.reduction.turns import Array, Turns

Neighbours = Mapping[int, Array]
"""By each move of a phase: where each coordinate goes."""
COORDINATES_AT_ONCE = 1 << 13


@entry_kernel
def _add_after_move(chances: Array, moved: Array, sums: Array) -> None:
    for index in range(len(moved)):
        sums[index] += chances[np.uint32(moved[index])]


def chances_of(
    turns: Turns, at_goal: Array, neighbours: Neighbours, worth: Sequence[float], *, ends_at_goal: bool = False
) -> Array:
    """By last layer, which is a third of the last move's number, and coordinate.

    `worth` weighs being at the goal after 0 moves, 1, and so on. With `ends_at_goal`, only a first arrival counts.
    """
    choices = turns.may_follow[:-1, list(neighbours)].sum(axis=1).mean()
    follows = (turns.may_follow[::3, ::3] / choices).astype(np.float32)
    chances, later = np.zeros((2, len(follows), len(at_goal)), np.float32)
    goals = np.flatnonzero(at_goal)
    chances[:, goals] = worth[-1]
    for weight in reversed(worth[:-1]):
        chances, later = later, chances
        for first in range(0, len(at_goal), COORDINATES_AT_ONCE):
            part = slice(first, first + COORDINATES_AT_ONCE)
            by_layer = np.zeros_like(chances[:-1, part])
            for move, moved in neighbours.items():
                _add_after_move(later[move // 3], moved[part], by_layer[move // 3])
            np.matmul(follows, by_layer, out=chances[:, part])
        chances[:, goals] = weight + (0 if ends_at_goal else chances[:, goals])
    return chances


def scores_of(chances: Array, weight: float = 1.0) -> Array:
    """Scores that fit a byte, with the lowest that is not AT_GOAL for the best chance."""
    best = chances.max()
    nats = (-weight * np.log(np.maximum(layer / best, 1e-30)) for layer in chances)
    return np.array([np.minimum(np.rint(layer * SCORE_PER_NAT) + 1, 255).astype(np.uint8) for layer in nats])
