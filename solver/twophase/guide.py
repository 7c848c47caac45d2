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
from solver.twophase.cubies import MOVE_SLOTS, NO_MOVE, Array, may_follow
from solver.twophase.endings import finish_lengths, list_endings
from solver.twophase.filters import DEEPEST
from solver.twophase.potential import FORBIDDEN, UNITS_PER_NAT, Charges, charges_for, paired_share
from solver.twophase.tables import AXIAL, SearchTables, load, search_tables

STEP = np.dtype([("cost", "i4"), ("state", "i4")], align=True)
CHOICE = np.dtype([("state", "u4"), ("cost", "u2"), ("cheapest_next", "u1"), ("move", "u1")], align=True)
CHARGE_BITS = 11
DEAREST = (1 << CHARGE_BITS) - 1
"""The charge for a move that is not allowed."""
BAND_WIDTH = round(1.5 * UNITS_PER_NAT)
SLACK = round(4.0 * UNITS_PER_NAT)
"""For what the guide can only estimate: an ending's cost, and that of a solution found backwards."""
KEPT_GUIDES = 8
AXIAL_PAIRED_SHARE = 0.2
"""The axial tails win if more moves than this are best made with the one before. Counting moves, 0.09 are."""


class Guide(NamedTuple):
    choices: Array
    """By state: the moves that may extend an opening, cheapest first."""
    steps: Array
    """By state and move: the charge and, above `CHARGE_BITS`, the next state."""
    endings: Array
    finish_length: Array
    """By frame and spare allowance: the most phase-2 moves that might fit."""
    exact_steps: Array
    """The automaton itself. Column `NO_MOVE` holds the final cost."""
    counts_moves: bool
    """Every move costs 1, so tails need no pricing."""
    band_width: int
    least_tail_cost: int
    scale: float
    start_state: Array
    """By the automaton's state: the guide's."""
    start_charge: Array
    """By the automaton's state: what a whole solution from there costs beyond its moves' charges."""


class Steering(NamedTuple):
    tables: SearchTables
    guide: Guide


_known: dict[bytes, Steering] = {}


def steering_for(costs: CostAutomaton) -> Steering:
    """The tables that suit an automaton, and its guide from any start. They are worked out once, and kept."""
    digest = xxhash.xxh3_128()
    for table in (costs.next_state, costs.cost, costs.final_cost):
        digest.update(np.ascontiguousarray(table).data)
    steering = _known.get(digest.digest())
    if steering is None:
        if len(_known) >= KEPT_GUIDES:
            _known.clear()
        counts_moves = len(costs.cost) == 1 and bool(
            (costs.cost == 1).all() and (costs.next_state == 0).all() and costs.final_cost[0] == 0
        )
        charges = charges_for(costs, counts_moves)
        tables = load(AXIAL) if not counts_moves and paired_share(charges) > AXIAL_PAIRED_SHARE else search_tables()
        steering = _known[digest.digest()] = Steering(tables, _work_out(costs, charges, tables, counts_moves))
    return steering


def _work_out(costs: CostAutomaton, charges: Charges, tables: SearchTables, counts_moves: bool) -> Guide:
    states = np.arange(len(charges.cost))
    steps = np.repeat(states[:, None] << CHARGE_BITS, MOVE_SLOTS, axis=1).astype(np.uint32)
    steps[:, :NO_MOVE] = charges.next_state << CHARGE_BITS | np.minimum(charges.cost, DEAREST)
    exact_steps = np.zeros((len(costs.cost), NO_MOVE + 1), STEP)
    exact_steps["cost"] = np.column_stack([costs.cost, costs.final_cost])
    exact_steps["state"][:, :NO_MOVE] = costs.next_state
    finish_length = np.tile(np.arange(DEEPEST + 1, dtype=np.uint8), (3, 1))
    if not counts_moves:
        finish_length = finish_lengths(charges, tables.filters.radius)
    return Guide(
        _choices(charges),
        steps,
        list_endings(charges),
        finish_length,
        exact_steps,
        counts_moves=counts_moves,
        band_width=1 if counts_moves else BAND_WIDTH,
        # Some frame counts a solution's last move as phase 2, so phase 1 need only be one move shorter than it.
        least_tail_cost=tables.tails.length + 1 if counts_moves else tables.tails.length * UNITS_PER_NAT,
        scale=charges.scale,
        start_state=charges.start_of,
        start_charge=charges.potential[charges.start_of] + charges.usual_closing - (0 if counts_moves else SLACK),
    )


def _choices(charges: Charges) -> Array:
    cost = np.where(may_follow(charges.last_move[:, None], np.arange(NO_MOVE)), charges.cost, FORBIDDEN)
    order = np.argsort(cost, kind="stable")
    choices = np.zeros(cost.shape, CHOICE)
    choices["move"] = order
    choices["cost"] = np.take_along_axis(cost, order, 1).clip(0, 0xFFFF)
    choices["state"] = np.take_along_axis(charges.next_state, order, 1)
    choices["cheapest_next"] = cost.min(1).clip(0, 0xFF)[choices["state"]]
    return choices
