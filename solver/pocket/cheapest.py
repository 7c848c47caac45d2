"""A* over pairs of a position and a state of the price graph, led by the complete table."""

from collections.abc import Callable
from heapq import heappop, heappush
from typing import NamedTuple

from solver.cube import Move
from solver.pocket.prices import NEVER, Choice, Prices
from solver.pocket.table import SOLVED, pocket_table

MOST_NODES = 1_500_000
"""About 500 MB."""
FINISHED = -1


class Route(NamedTuple):
    cost: int
    moves: tuple[Move, ...]


class GaveUpError(Exception):
    """The search was stopped, or reached its memory limit, before it had an answer."""


def cheapest_route(
    position: int,
    prices: Prices,
    *,
    stopped: Callable[[], bool],
    below: int = NEVER,
    max_length: int | None = None,
    greed: float = 1,
) -> Route | None:
    """The cheapest solution that costs less than `below`, or None if there is none.

    A greed above 1 finds some solution sooner, of at most that many times the least cost.
    """
    table = pocket_table()
    face_turns, quarter_turns = table.face_turns, table.quarter_turns
    states = len(prices.choices)
    history: list[tuple[int, Choice | None]] = [(0, None)]
    # A node is its position, state and, only where that is limited, length. Ties go to the node nearest the end.
    least_paid = {position * states + prices.start: 0}
    waiting: list[tuple[float, int, int, int, int, int, int]] = [(0, 0, 0, 0, position, prices.start, 0)]
    while waiting:
        _, _, node, paid, position, state, length = heappop(waiting)
        if state == FINISHED:
            return Route(paid, _moves_to(node, history))
        if least_paid[(length << 22 | position) * states + state] < paid:
            continue
        if stopped() or len(history) > MOST_NODES:
            raise GaveUpError
        if position == SOLVED and (total := paid + prices.final_cost[state]) < below:
            below = total
            heappush(waiting, (total, -1, node, total, position, FINISHED, length))
        neighbours = table.neighbours(position)
        turned = [(position, *neighbours[first : first + 3]) for first in (0, 3, 6)]
        distances = [[face_turns[each] for each in on_axis] for on_axis in turned]
        for choice in prices.choices[state]:
            moves, axis, turns, next_state, cost = choice
            reached, distance, spent = turned[axis][turns], distances[axis][turns], paid + cost
            ends, ahead = prices.bounds[next_state][axis], distances[axis]
            still = min(
                ends[0][distance], ends[1][ahead[turns - 3]], ends[2][ahead[turns - 2]], ends[3][ahead[turns - 1]]
            )
            still = max(still, prices.per_quarter * quarter_turns[reached])
            if spent + still >= below:
                continue
            next_length = 0
            if max_length is not None:
                next_length = length + len(moves)
                if next_length + distance > max_length:
                    continue
            key = (next_length << 22 | reached) * states + next_state
            if spent < least_paid.get(key, NEVER):
                least_paid[key] = spent
                entry = (spent + greed * still, still, len(history), spent, reached, next_state, next_length)
                heappush(waiting, entry)
                history.append((node, choice))
    return None


def _moves_to(node: int, history: list[tuple[int, Choice | None]]) -> tuple[Move, ...]:
    moves: tuple[Move, ...] = ()
    while True:
        node, choice = history[node]
        if choice is None:
            return moves
        moves = choice.moves + moves
