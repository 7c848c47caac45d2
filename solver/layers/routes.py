"""The fewest moves that bring a few stickers home, using only given tricks."""

from collections.abc import Callable, Sequence
from heapq import heappop, heappush
from itertools import count

from solver.layers.formulas import Trick

Places = tuple[int, ...]


def shortest_route(start: Places, arrived: Callable[[Places], bool], tricks: Sequence[Trick]) -> tuple[Trick, ...]:
    """Dijkstra's search over where the followed stickers are. No stage has more than a few hundred such states."""
    ticket = count()
    fewest = {start: 0}
    waiting: list[tuple[int, int, Places, tuple[Trick, ...]]] = [(0, next(ticket), start, ())]
    while True:
        length, _, places, route = heappop(waiting)
        if arrived(places):
            return route
        for trick in tricks:
            after = tuple([trick.destination[place] for place in places])
            longer = length + len(trick.moves)
            if longer < fewest.get(after, longer + 1):
                fewest[after] = longer
                heappush(waiting, (longer, next(ticket), after, (*route, trick)))
