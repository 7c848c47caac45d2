"""What is known of the cube in the machine, and whether a reading can be an old picture of it."""

from collections import deque
from collections.abc import Mapping, Sequence

from solver.cube import Move, apply_moves, normalise
from solver.cube.patterns import shows_pattern
from solver.cube.state import COLOUR_NAMES

REMEMBERED_STATES = 200


class KnownCube:
    def __init__(self) -> None:
        self.state: str | None = None
        """As last seen or given, and turned since, in the machine's frame."""
        self.colours = dict(COLOUR_NAMES)
        """The colour of each letter."""
        self.changed_at = -float("inf")
        """When it last may have changed, by the robot's clock."""
        self.changes = 0
        """How often motion has turned it, or may have. What a person entered before the latest is out of date."""
        self.was_seen_fresh = False
        """Until then a picture may be older than all that is remembered here."""
        self._last_seen: str | None = None
        self._earlier: deque[str] = deque(maxlen=REMEMBERED_STATES)

    def see(self, state: str, colours: Mapping[str, str], *, fresh: bool) -> None:
        # A late camera that shows an earlier solve under way will go on to show it finished, whatever is turned now.
        self._last_seen = state if fresh or not self._has_left(state) else None
        self.state, self.was_seen_fresh = state, self.was_seen_fresh or fresh
        self._earlier.append(state)
        self.colours = COLOUR_NAMES | dict(colours)

    def begin_trial(self) -> None:
        """A turn chosen by chance proves a picture fresh, whatever the one before it showed."""
        self._last_seen = self.state

    def assume(self, state: str | None, colours: Mapping[str, str] | None = None) -> None:
        """Takes a person's word for the cube, or forgets it."""
        self.state, self._last_seen = state, None
        self.colours = dict(colours or self.colours)

    def lose(self) -> None:
        """Forgets the cube, because a motion or a hand may have changed it."""
        self.assume(None)
        self.changes += 1

    def follow(self, moves: Sequence[Move]) -> None:
        self.changes += bool(moves)
        self.state = self.state and apply_moves(self.state, moves)
        if self.state and moves:
            self._earlier.append(self.state)

    def _has_left(self, state: str) -> bool:
        """Whether the cube was like this, and is known to have changed since."""
        seen, newest_first = normalise(state), map(normalise, reversed(self._earlier))
        return next(newest_first, seen) != seen and seen in newest_first

    def foretold(self, reading: str) -> bool:
        """Whether the reading shows turns made since the last one. No older picture could have."""
        if self.state is None or self._last_seen is None or shows_pattern(self.state, self._last_seen):
            return False
        return normalise(reading) == normalise(self.state)
