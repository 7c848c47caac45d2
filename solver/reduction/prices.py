"""What a search minimises, as the reduction and the 3x3x3 finish each need it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.errors import InputError
from solver.cube import FACES, Move
from solver.cube.state import cube_name
from solver.reduction.beam import BARRED, SCORE_PER_NAT, Prices
from solver.reduction.turns import Array, Turns
from solver.search import CostAutomaton, SearchOptions

FACE_TURNS = tuple(Move(face, turns) for face in FACES for turns in (1, 2, 3))
NATS_PER_MOVE = 3.0
"""One more move multiplies a phase's solutions by up to 20, so saving a move's price is worth that much chance."""


class Pricing(NamedTuple):
    prices: Prices
    start: int
    finish_costs: CostAutomaton | None
    """Over the face turns only, with the same states."""


def _columns(costs: CostAutomaton, moves: tuple[Move, ...]) -> CostAutomaton:
    columns = [costs.moves.index(move) for move in moves]
    next_state, cost = (np.ascontiguousarray(table[:, columns], np.int32) for table in (costs.next_state, costs.cost))
    return CostAutomaton(moves, next_state, cost, costs.final_cost, costs.start)


def _move_counter(turns: Turns) -> CostAutomaton:
    one_state = np.zeros((1, turns.count), np.int32)
    return CostAutomaton(turns.moves, one_state, one_state + 1, np.zeros(1, np.int32))


def _usual_price(turns: Turns, costs: CostAutomaton) -> float:
    """The mean price of a move in random sequences that change axis at every move."""
    rng, per_axis = np.random.default_rng(0), turns.count // 3
    states, moves, paid = np.full(256, costs.start), rng.integers(turns.count, size=256), []
    for _ in range(24):
        moves = (per_axis * turns.axis[moves] + rng.integers(per_axis, turns.count, size=256)) % turns.count
        reached = costs.next_state[states, moves]
        paid.append(costs.cost[states, moves][reached >= 0])
        states = np.where(reached >= 0, reached, states)
    return max(float(np.concatenate(paid).mean()), 1.0)


def _outlook(turns: Turns, costs: CostAutomaton, nats_per_price: float) -> Array:
    """By state and move: how many nats dearer than usual the moves are that may come after it.

    Where turns about one axis are cheap together, Rw has R and L still to come, and L has used the bargain up.
    """
    weights = np.exp(NATS_PER_MOVE - nats_per_price * costs.cost) * (costs.next_state >= 0)
    by_layer = weights @ turns.may_follow[::3].T / turns.may_follow[::3].sum(axis=1)
    nats: Array = -np.log(by_layer + 1e-9)[costs.next_state, np.arange(turns.count) // 3]
    return nats


@lru_cache(maxsize=8)
def _pricing(turns: Turns, costs: CostAutomaton | None) -> Pricing:
    own = _columns(costs or _move_counter(turns), turns.moves)
    score_per_price = NATS_PER_MOVE * SCORE_PER_NAT / _usual_price(turns, own)
    scores = own.cost * score_per_price + SCORE_PER_NAT * _outlook(turns, own, score_per_price / SCORE_PER_NAT)
    move_scores = np.where(own.next_state < 0, BARRED, np.rint(scores).clip(0)).astype(np.int32)
    prices = Prices(own.next_state, own.cost, move_scores, move_scores.min(axis=1), score_per_price)
    return Pricing(prices, own.start, costs and _columns(costs, FACE_TURNS))


def pricing_for(turns: Turns, options: SearchOptions) -> Pricing:
    solver = f"The {cube_name(turns.size)} solver"
    if options.metric != "htm":
        raise InputError(f"{solver} cannot minimise {options.metric}. Use the metric htm, which is the default.")
    if set(options.faces) != set(FACES):
        raise InputError(f"{solver} turns all six faces, and cannot keep to {options.faces}. Leave out --faces.")
    return _pricing(turns, options.costs)
