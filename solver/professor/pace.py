"""How wide a beam is: fixed, or as wide at each length as the time that its phase has left allows."""

import time
from dataclasses import dataclass

NARROWEST, WIDEST = 2000, 1_000_000
"""The widest bounds the memory. A budget that it cannot use goes to the 3x3x3 search."""
FEWEST_LENGTHS_LEFT = 2
LEAST_SHARE = 0.1
"""Of its greatest width: what a beam that is out of time keeps."""


@dataclass
class Pace:
    width: int

    def advance(self, nodes: int, seconds: float) -> None:
        """After each length, which made and ranked so many nodes."""

    def is_late(self) -> bool:
        return False


@dataclass
class TimedPace(Pace):
    until: float
    lengths_left: float
    """As the phase usually goes."""
    nodes: int = 0
    seconds: float = 0.0
    greatest: int = 0

    def advance(self, nodes: int, seconds: float) -> None:
        self.nodes, self.seconds, self.greatest = self.nodes + nodes, self.seconds + seconds, max(self.greatest, nodes)
        self.lengths_left = max(self.lengths_left - 1, FEWEST_LENGTHS_LEFT)
        if self.nodes > NARROWEST:  # fewer say nothing of the speed
            affordable = (self.until - time.perf_counter()) / self.lengths_left * self.nodes / self.seconds
            self.width = int(min(max(affordable, LEAST_SHARE * self.greatest, NARROWEST), WIDEST))

    def is_late(self) -> bool:
        return time.perf_counter() > self.until
