"""How wide a beam is: fixed, or as wide at each length as the time that its phase has left allows."""

import time

NARROWEST, WIDEST = 2000, 1_000_000
"""The widest bounds the memory. A budget that it cannot use goes to the 3x3x3 search."""
FEWEST_BEAMS_LEFT = 2
LEAST_SHARE = 0.15
"""Of its greatest width: what a beam that is out of time keeps."""
MEMORY = 0.6
"""What a length counts for in the speed, against the next."""
TELLING_NODES = 10_000
"""Fewer say little of the speed."""


class Pace:
    def __init__(self, width: int) -> None:
        self.width = width

    def advance(self, nodes: float, seconds: float) -> None:
        """After each length, which ranked and made so many nodes."""

    def is_late(self) -> bool:
        return False


class TimedPace(Pace):
    def __init__(self, seconds: float, beams: float, nodes_per_second: float) -> None:
        """For a phase that usually makes so many full beams of nodes. The speed is a guess, until it is measured."""
        self.nodes_per_second, self._beams_left = nodes_per_second, beams
        self._until, self._least = time.perf_counter() + seconds, float(NARROWEST)
        self._nodes = self._seconds = 0.0
        super().__init__(self._affordable())

    def advance(self, nodes: float, seconds: float) -> None:
        self._nodes, self._seconds = MEMORY * self._nodes + nodes, MEMORY * self._seconds + seconds
        self._beams_left = max(self._beams_left - nodes / self.width, FEWEST_BEAMS_LEFT)
        self._least = max(self._least, LEAST_SHARE * min(nodes, self.width))
        if self._nodes > TELLING_NODES:
            self.nodes_per_second = self._nodes / self._seconds
        self.width = self._affordable()

    def is_late(self) -> bool:
        return time.perf_counter() > self._until

    def _affordable(self) -> int:
        width = (self._until - time.perf_counter()) * self.nodes_per_second / self._beams_left
        return round(min(max(width, self._least), WIDEST))
