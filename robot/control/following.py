"""Follows the cube through a homing. Its moves are commands to go somewhere, so what they turn depends on the start.

Each start that is possible is played through the family's rules. The cube is known if they all leave it the same.
"""

from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from robot.mechanisms import Plan, Pose
from robot.mechanisms.homing import Span, Way
from robot.mechanisms.mechanism import IllegalStepError, Mechanism
from solver.cube import apply_moves, solved_state


class Homing(NamedTuple):
    """One that has been made."""

    mechanism: Mechanism
    spans: list[Span]
    """Where the joints may have been before it."""
    steps_done: int
    """If a plan was cut short, the spans are its steps from this one on."""
    way: Way
    likely_pose: Pose
    """Where it was last known to rest, or else home."""

    def follow(self, state: str) -> str | None:
        """What became of a cube that lay so just before. If the pose was unknown, the state is for the likely one."""
        if len(self.spans) > 1 and not any(span.moving for span in self.spans):
            return self._agreed([(self.likely_pose, state)])
        return self._agreed((pose, state) for span in self.spans for pose in span.poses)

    def may_turn_cube(self, size: int) -> bool:
        return self.follow(solved := solved_state(size)) != solved

    def follow_interrupted(self, state: str, plan: Plan) -> str | None:
        """What became of a cube that lay so before the plan that was cut short."""
        states = accumulate((effect.moves for effect in plan.effects), apply_moves, initial=state)
        last = self.steps_done + sum(bool(span.moving and not span.tails) for span in self.spans)
        return self._agreed(list(zip(plan.poses, states, strict=True))[self.steps_done : last + 1])

    def _agreed(self, starts: Iterable[tuple[Pose, str]]) -> str | None:
        ends = {self._played(pose, state) for pose, state in starts}
        return ends.pop() if len(ends) == 1 else None

    def _played(self, pose: Pose, state: str) -> str | None:
        for move, _ in self.way.legs:
            if move.kind == "align":  # no switch tells one quarter turn from the next
                return None
            if pose | move.targets != pose:
                try:
                    state = apply_moves(state, self.mechanism.effect(pose, move.targets).moves)
                except IllegalStepError:
                    return None
                pose = pose | move.targets
        return state if self.mechanism.reduced(pose) == self.mechanism.reduced(self.way.end) else None
