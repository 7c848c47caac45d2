"""How a job spreads its search over the time in which the machine stands, and the time in which it moves."""

from collections.abc import Iterator

from robot.mechanisms import Plan, Pose
from robot.planner.planner import LONGEST_SEARCH_SECONDS, SHORTEST_SEARCH_SECONDS, Planner
from solver import methods
from solver.cube.state import for_size

WAIT_PER_TURN_SECOND = 0.25
"""A search that is e times as long saves about this share of a turn. So a machine gains by waiting for so long."""
BLIND_TURNS = {2: (), 4: (1, 2), 5: (1, 2, 4)}
"""By cube size, the stretches of a plan beside each of which the search starts afresh.

A large cube has so many good beginnings that a longer search makes up for a few turns made after a glance.
"""


class SearchTime:
    """`seconds`, if a builder has set a budget, is spent whole on one search."""

    def __init__(self, planner: Planner, method: str | None, seconds: float | None, speed: float) -> None:
        self._planner, self._speed, size = planner, speed, planner.machine.size
        self._given = planner.machine.search_seconds if seconds is None else seconds
        chosen = methods.method_for(size, method)
        self._has_clock = chosen.takes_prices and not chosen.seeks_proof
        """The other methods end by themselves, or know nothing of poses."""
        self._stretches: Iterator[int] = iter(())
        if not self._has_clock:
            self._wait_seconds = planner.default_seconds(method) if seconds is None else seconds
        elif self._given is not None:
            self._wait_seconds = self._given
        elif blind_turns := for_size(BLIND_TURNS, size):
            self._wait_seconds, self._stretches = SHORTEST_SEARCH_SECONDS, iter(blind_turns)
        else:
            self._wait_seconds = min(WAIT_PER_TURN_SECOND * planner.turn_seconds, LONGEST_SEARCH_SECONDS)

    def first_search(self, pose: Pose, *, may_move: bool) -> tuple[Plan, float]:
        """The motion to make meanwhile, and for how long to search from its end.

        A scan leaves wrists at their stops, and a solution starts best from the home pose. Following the first steps
        of a quick solution instead prepares for that one alone, and loses more than it gains.
        """
        lead = self._planner.go_to(pose, self._planner.mechanism.home) if may_move and self._has_clock else Plan(pose)
        if lead.seconds > 2 * self._wait_seconds:
            lead = Plan(pose)
        return lead, max(self._wait_seconds, self._lasts(lead)) if self._given is None else self._wait_seconds

    def next_search(self, rest: Plan) -> tuple[int, float] | None:
        """How many steps of the plan to make meanwhile, and for how long to search from their end."""
        turning = [index + 1 for index, effect in enumerate(rest.effects) if effect.turns_layer]
        turns = next(self._stretches, len(turning))
        if turns >= len(turning):
            return None
        return turning[turns - 1], self._lasts(rest.between(0, turning[turns - 1]))

    def _lasts(self, plan: Plan) -> float:
        return min(plan.seconds / self._speed, LONGEST_SEARCH_SECONDS)
