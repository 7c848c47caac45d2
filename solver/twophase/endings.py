"""The far end of a solution: the cheapest endings, and how long a finish before them is worth seeking.

An ending follows phase 2, and starts with a quarter turn that phase 2 lacks. It is listed with that turn clockwise,
and the search tries both directions. The machine's state there is not known yet, so costs are means over usual states.
"""

import numpy as np

from solver.twophase import cubies
from solver.twophase.cubies import NO_MOVE, PHASE_2_MOVES, Array, may_follow
from solver.twophase.filters import DEEPEST
from solver.twophase.potential import FORBIDDEN, UNITS_PER_NAT, Charges
from solver.twophase.workspace import LONGEST_ENDING

ENDING = np.dtype(
    [("cube", "32u1"), ("cost", "i4"), ("length", "u1"), ("frames", "u1"), ("moves", f"{LONGEST_ENDING}u1")], align=True
)
KEPT = 16000
EXTENDED = 1200
"""Of each length, so many are extended by another move."""
FINISHES_WORTH_A_PROBE = 200_000
"""In the largest filter. The smaller ones stay in the CPU's cache, and each needs half as many."""
UNLIMITED_SPARE = 2000


def list_endings(charges: Charges) -> Array:
    """Cheapest first, after the empty ending."""
    usual, every_move = charges.usual_states, np.arange(NO_MOVE)
    sequences = np.arange(0, NO_MOVE, 3)[:, None]
    firsts = sequences[:, :, None] + np.array([0, 2])[:, None]  # by ending, direction and usual state
    states, spent = charges.next_state[usual, firsts.reshape(6, 2, 1)], charges.cost[usual, firsts.reshape(6, 2, 1)]
    found, costs = [], []
    for length in range(1, LONGEST_ENDING + 1):
        cost = _mean_allowed(spent + charges.closing[states] - charges.usual_closing).min(1)
        order = np.argsort(cost, kind="stable")
        order = order[cost[order] < FORBIDDEN / 2][:KEPT]
        found.append(np.pad(sequences[order], ((0, 0), (0, LONGEST_ENDING - length)), constant_values=NO_MOVE))
        costs.append(cost[order])
        so_far = np.sort(np.concatenate(costs))
        order = order[cost[order] < (so_far[KEPT] if len(so_far) > KEPT else FORBIDDEN)][:EXTENDED]
        follows = may_follow(sequences[order, -1:], every_move)
        if length == 1:  # a half turn opposite the first turn belongs to phase 2
            follows &= every_move != sequences[order] + 10
        rows, moves = np.nonzero(follows)
        parents, step = order[rows], (states[order[rows]], moves[:, None, None])
        sequences = np.column_stack([sequences[parents], moves])
        states, spent = charges.next_state[step], spent[parents] + charges.cost[step]
    order = np.argsort(np.concatenate(costs), kind="stable")[:KEPT]
    return _records(np.concatenate(found)[order], np.concatenate(costs)[order])


def _mean_allowed(costs: Array) -> Array:
    allowed = costs < FORBIDDEN / 2
    count = allowed.sum(-1)
    return np.where(count > 0, (costs * allowed).sum(-1) / np.maximum(count, 1), FORBIDDEN)


def _records(sequences: Array, costs: Array) -> Array:
    sequences = np.vstack([np.full(LONGEST_ENDING, NO_MOVE), sequences])
    endings = np.zeros(len(sequences), ENDING)
    endings["moves"], endings["length"] = sequences, (sequences < NO_MOVE).sum(1)
    endings["cube"] = cubies.sequence_cubes(sequences[:, : endings["length"].max()])
    endings["cost"][1:] = np.rint(costs).clip(0)
    leaves_subgroup = ~np.isin(cubies.conjugate_moves()[::16, sequences[:, 0]], PHASE_2_MOVES)
    endings["frames"] = (1 << np.arange(3)) @ leaves_subgroup
    return endings


def finish_lengths(charges: Charges, radius: int) -> Array:
    """By frame and spare allowance, the greatest length of which enough finishes fit.

    How many fit is bounded by Chernoff's inequality, from the total weight of all finishes at several rates. Searching
    past the filters' radius pays only while there is no solution at all.
    """
    rates = np.array([0.1, 0.3, 0.6, 1.5], np.float32) / UNITS_PER_NAT
    lengths = np.arange(1, radius + 1)
    enough = np.where(lengths < 7, 2.0**lengths, FINISHES_WORTH_A_PROBE / 2.0 ** (radius - lengths))
    least = np.full((3, DEEPEST + 1), float(UNLIMITED_SPARE))
    least[:, 0] = 0
    for frame in range(3):
        moves = np.argsort(cubies.conjugate_moves()[16 * frame])[list(PHASE_2_MOVES)]
        needed = [np.log(enough / _finish_weights(charges, moves, rate, radius)) / rate for rate in rates]
        least[frame, lengths] = np.max(needed, axis=0)
    least = np.minimum.accumulate(least.clip(0, UNLIMITED_SPARE)[:, ::-1], axis=1)[:, ::-1]
    return np.array([np.searchsorted(row, np.arange(UNLIMITED_SPARE + 1), side="right") - 1 for row in least], np.uint8)


def _finish_weights(charges: Charges, moves: Array, rate: float, longest: int) -> Array:
    """For each length from 1, the sum of exp(-rate * charge) over all finishes from a usual state."""
    states, weights, totals = (
        charges.usual_states,
        np.full(len(charges.usual_states), 1 / len(charges.usual_states)),
        [],
    )
    for _ in range(longest):
        step = states[:, None], moves
        onward = (
            weights[:, None] * np.exp(-rate * charges.cost[step]) * may_follow(charges.last_move[states, None], moves)
        )
        by_state = np.bincount(charges.next_state[step].ravel(), onward.ravel(), minlength=1)
        states = np.flatnonzero(by_state > 1e-3 * by_state.max())
        weights = by_state[states]
        totals.append(by_state.sum() + 1e-200)
    return np.array(totals)
