"""Retraces a scramble of a dozen moves or so, which the reduction might answer with several times as many.

Two neighbouring pieces have a *bond* if they show the same colour on each face that they share. A short scramble
leaves many bonds, and undoing its last move mends more than most moves do. A beam follows that count until the cube is
solved or the count stops rising.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import cache

import numpy as np

from solver.cube import Move, permutation, size_of, sticker_positions
from solver.reduction.turns import Array, turns_of

FEWEST_BONDS = 0.18
"""Of all. A random cube has 0.11, give or take 0.03."""
LONGEST = 24
PATIENCE = 6


@cache
def _bonds(size: int) -> Array:
    """For each bond, two pairs of facelets that must match. They are the same pair if a centre is in it.

    Any other bond is listed once for each of its two faces.
    """
    pieces = [tuple(np.clip(position, 1 - size, size - 1)) for position in sticker_positions(size)]
    grid, shared = np.arange(len(pieces)).reshape(6, size, size), defaultdict(list)
    for rows in (grid, grid.transpose(0, 2, 1)):
        for one, other in zip(rows[:, 1:].ravel(), rows[:, :-1].ravel(), strict=True):
            shared[frozenset((pieces[one], pieces[other]))].append((one, other))
    return np.array([pairs[0] + pairs[-1] for pairs in shared.values() for _ in pairs])


@cache
def _tables(size: int) -> tuple[Array, Array, Array]:
    """The moves' permutations; all that any move makes a bond of; and by move, which of those its bonds are."""
    sources = np.array([permutation(size, [move]) for move in turns_of(size).moves])
    candidates, by_move = np.unique(sources[:, _bonds(size)].reshape(-1, 4), axis=0, return_inverse=True)
    return sources, candidates, by_move.reshape(len(sources), -1)


def _held(states: Array, bonds: Array) -> Array:
    held: Array = (states[bonds[:, 0]] == states[bonds[:, 1]]) & (states[bonds[:, 2]] == states[bonds[:, 3]])
    return held.view(np.uint8)


def retraced(state: str, width: int, is_late: Callable[[], bool]) -> tuple[Move, ...] | None:
    """A solution of an unsolved cube, or None."""
    states = np.frombuffer(state.encode(), np.uint8)[:, None]  # a column for each node
    turns = turns_of(size_of(state))
    if _held(states, _bonds(turns.size)).mean() < FEWEST_BONDS:
        return None
    sources, candidates, by_move = _tables(turns.size)
    paths, bests = np.full((1, 1), turns.count, np.uint8), [0] * PATIENCE
    for _ in range(LONGEST):
        held = _held(states, candidates)
        counts = np.array([held[own].sum(axis=0, dtype=np.min_scalar_type(len(own))) for own in by_move])
        counts *= turns.may_follow.T.take(paths[:, -1], axis=1)
        best_first = np.argsort(~counts.ravel(), kind="stable")[: min(width, int(np.count_nonzero(counts)))]
        moves, parents = np.divmod(best_first, len(paths))
        paths = np.column_stack([paths[parents], moves.astype(np.uint8)])
        bests.append(int(counts.max()))
        if bests[-1] == by_move.shape[1]:
            return turns.named(paths[0, 1:])
        if bests[-1] <= bests[-1 - PATIENCE] or is_late():
            break
        states = states.ravel().take((sources.T * states.shape[1])[:, moves] + parents)
    return None
