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
    rates = np.array([0.1, 0.25, 0.5, 0.9, 2.0]) / UNITS_PER_NAT
    least = np.full((3, DEEPEST + 1), float(UNLIMITED_SPARE))
    least[:, 0] = 0
    for frame in range(3):
        moves = np.argsort(cubies.conjugate_moves()[16 * frame])[list(PHASE_2_MOVES)]
        cost = np.where(may_follow(charges.last_move[:, None], moves), charges.cost[:, moves], FORBIDDEN)
        weights, next_state = np.exp(-cost[..., None] * rates), charges.next_state[:, moves]
        totals = np.ones((len(cost), len(rates)))
        for length in range(1, radius + 1):
            totals = np.einsum("smr,smr->sr", weights, totals[next_state])
            enough = 2**length if length < 7 else FINISHES_WORTH_A_PROBE / 2 ** (radius - length)
            least[frame, length] = (np.log(enough / (totals[charges.usual_states].mean(0) + 1e-200)) / rates).max()
    least = np.minimum.accumulate(least.clip(0, UNLIMITED_SPARE)[:, ::-1], axis=1)[:, ::-1]
    return np.array([np.searchsorted(row, np.arange(UNLIMITED_SPARE + 1), side="right") - 1 for row in least], np.uint8)
