"""How costs steer the search: which openings and endings come first, and how long a finish is still worth seeking.

An automaton's own costs order sequences badly, because it may charge late, and a cheap move may leave the machine
where all further moves are dear. So each state gets a potential, its cost of going on, and a move is charged its cost
plus the rise in potential. The potentials are those at which a move's charge is the logarithm of how rare it is among
long cheap sequences. Charges are never negative, and equally wide bands of them each hold a fixed factor more.

The guide only chooses what is tried. Solutions are priced by the automaton itself.
"""

from typing import NamedTuple

import numpy as np
import xxhash

from solver.search import CostAutomaton
from solver.twophase import cubies
from solver.twophase.cubies import MOVE_SLOTS, NO_MOVE, PHASE_2_MOVES, Array, may_follow
from solver.twophase.endings import list_endings
from solver.twophase.filters import DEEPEST
from solver.twophase.potential import FORBIDDEN, UNITS_PER_NAT, Charges, charges_for

STEP = np.dtype([("cost", "i4"), ("state", "i4")], align=True)
CHOICE = np.dtype([("cost", "i4"), ("cheapest_next", "i4"), ("state", "u4"), ("move", "u4")], align=True)
BAND_WIDTH = round(1.2 * UNITS_PER_NAT)
SLACK = round(1.0 * UNITS_PER_NAT)
"""For what the guide can only estimate: an ending's cost, and that of a solution found backwards."""
KEPT_GUIDES = 8


class Guide(NamedTuple):
    choices: Array
    """By state: the moves that may extend an opening, cheapest first."""
    steps: Array
    """By state and move: the charge and the next state."""
    endings: Array
    finish_length: Array
    """By frame and spare allowance: the most phase-2 moves that might fit."""
    exact_steps: Array
    """The automaton itself. Column `NO_MOVE` holds the final cost."""
    most_spare: int
    counts_moves: bool
    """Every move costs 1, so tails need no pricing."""
    band_width: int
    least_tail_cost: int
    scale: float
    start_state: Array
    """By the automaton's state: the guide's."""
    start_charge: Array
    """By the automaton's state: what a whole solution from there costs beyond its moves' charges."""


_known: dict[tuple[bytes, int], Guide] = {}


def guide_for(costs: CostAutomaton, tail_length: int) -> Guide:
    """The guide for an automaton, from any start. It is worked out once, and kept."""
    digest = xxhash.xxh3_128()
    for table in (costs.next_state, costs.cost, costs.final_cost):
        digest.update(np.ascontiguousarray(table).data)
    key = digest.digest(), tail_length
    guide = _known.get(key)
    if guide is None:
        if len(_known) >= KEPT_GUIDES:
            _known.clear()
        guide = _known[key] = _work_out(costs, tail_length)
    return guide


def _work_out(costs: CostAutomaton, tail_length: int) -> Guide:
    counts_moves = len(costs.cost) == 1 and bool(
        (costs.cost == 1).all() and (costs.next_state == 0).all() and costs.final_cost[0] == 0
    )
    charges = charges_for(costs, counts_moves)
    states = np.arange(len(charges.cost))
    steps = np.zeros((len(states), MOVE_SLOTS), STEP)
    steps["state"] = states[:, None]
    steps["cost"][:, :NO_MOVE], steps["state"][:, :NO_MOVE] = charges.cost, charges.next_state
    exact_steps = np.zeros((len(costs.cost), NO_MOVE + 1), STEP)
    exact_steps["cost"] = np.column_stack([costs.cost, costs.final_cost])
    exact_steps["state"][:, :NO_MOVE] = costs.next_state
    finish_length = _finish_lengths(charges)
    return Guide(
        _choices(charges),
        steps,
        list_endings(charges),
        finish_length,
        exact_steps,
        most_spare=finish_length.shape[1] - 1,
        counts_moves=counts_moves,
        band_width=1 if counts_moves else BAND_WIDTH,
        # Some frame counts a solution's last move as phase 2, so phase 1 need only be one move shorter than it.
        least_tail_cost=tail_length + 1 if counts_moves else tail_length * UNITS_PER_NAT,
        scale=charges.scale,
        start_state=charges.start_of,
        start_charge=charges.potential[charges.start_of] + charges.usual_closing - (0 if counts_moves else SLACK),
    )


def _choices(charges: Charges) -> Array:
    cost = np.where(may_follow(charges.last_move[:, None], np.arange(NO_MOVE)), charges.cost, FORBIDDEN)
    order = np.argsort(cost, kind="stable")
    choices = np.zeros(cost.shape, CHOICE)
    choices["move"] = order
    choices["cost"] = np.take_along_axis(cost, order, 1)
    choices["state"] = np.take_along_axis(charges.next_state, order, 1)
    choices["cheapest_next"] = cost.min(1)[choices["state"]]
    return choices


def _finish_lengths(charges: Charges) -> Array:
    least = np.zeros((3, DEEPEST + 1))
    for frame in range(3):
        moves = np.argsort(cubies.conjugate_moves()[16 * frame])[list(PHASE_2_MOVES)]
        cost = np.where(may_follow(charges.last_move[:, None], moves), charges.cost[:, moves], FORBIDDEN)
        next_state, to_go = charges.next_state[:, moves], np.zeros(len(cost))
        for length in range(1, DEEPEST + 1):
            to_go = (cost + to_go[next_state]).min(1)
            least[frame, length] = to_go.min()
    spare = np.arange(int(least[least < FORBIDDEN].max()) + 1)
    return np.array([np.searchsorted(row, spare, side="right") - 1 for row in least], np.uint8)
