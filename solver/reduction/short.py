"""Undoes any scramble of up to five turns, inner slices included, by meeting in the middle: two turns and three."""

from functools import cache
from typing import NamedTuple

import numpy as np

from solver.cube import Move, apply_moves, invert, is_solved, permutation, simplify, size_of, solved_state
from solver.reduction.turns import Array, turns_of

COMPLETE_LENGTH = 5
"""No solution this short is missed."""


@cache
def _turns(size: int) -> tuple[tuple[Move, ...], ...]:
    """Nothing, the moves, and the turns of inner layers, each of which is two moves and a rotation."""
    moves, axis = turns_of(size).moves, turns_of(size).axis
    pairs = ((a, moves[j]) for i, a in enumerate(moves) for j in range(i + 3, len(moves), 3) if axis[i] == axis[j])
    return (), *((move,) for move in moves), *((a, b.inverse()) for a, b in pairs)


class _Meeting(NamedTuple):
    weights: Array
    """By facelet and pair of turns: a random number for the place that they take it to."""
    fingerprints: Array
    """Of the states within three turns of solved, sorted."""
    scrambles: Array
    """For each of those, its shortest three turns as one number."""


def _fingerprints(state: str, weights: Array) -> Array:
    """After every pair of turns. Only which stickers share a colour counts, so the cube's orientation does not."""
    sums = weights[np.argsort(list(state))].reshape(6, len(state) // 6, -1).sum(axis=1)
    mixed: Array = (sums * (sums >> 32)).sum(axis=0)
    return mixed


def _lengths(size: int, numbers: Array, turns: int) -> Array:
    each = np.array([len(turn) for turn in _turns(size)], np.uint8)
    lengths: Array = each[np.array(np.unravel_index(numbers, (len(each),) * turns))].sum(axis=0, dtype=np.uint8)
    return lengths


@cache
def meeting(size: int) -> _Meeting:
    destinations = np.array([permutation(size, invert(turn)) for turn in _turns(size)])
    by_place: Array = np.random.default_rng(0).integers(1 << 60, size=6 * size**2, dtype=np.uint64)
    weights = by_place[destinations][:, destinations].transpose(2, 1, 0).reshape(len(by_place), -1).copy()
    prints = np.concatenate([_fingerprints(apply_moves(solved_state(size), turn), weights) for turn in _turns(size)])
    shortest_first = np.argsort(_lengths(size, np.arange(len(prints)), 3), kind="stable")
    fingerprints, firsts = np.unique(prints[shortest_first], return_index=True)
    return _Meeting(weights, fingerprints, shortest_first[firsts])


def _moves(size: int, number: int, turns: int) -> tuple[Move, ...]:
    return tuple(move for turn in np.unravel_index(number, (len(_turns(size)),) * turns) for move in _turns(size)[turn])


def short_solution(state: str) -> tuple[Move, ...] | None:
    """The shortest solution that is five turns or fewer, counting a slice as two moves."""
    size = size_of(state)
    tables = meeting(size)
    prints = _fingerprints(state, tables.weights)
    places = np.searchsorted(tables.fingerprints, prints) % len(tables.fingerprints)
    met = np.flatnonzero(tables.fingerprints[places] == prints)
    scrambles = tables.scrambles[places[met]]
    for best in np.argsort(_lengths(size, met, 2) + _lengths(size, scrambles, 3), kind="stable"):
        moves = simplify(_moves(size, met[best], 2) + invert(_moves(size, scrambles[best], 3)))
        if is_solved(apply_moves(state, moves)):  # two states may share a fingerprint
            return moves
    return None
