"""Replays steps against the virtual cube, and finds the first that goes wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

from robot.config import Machine
from robot.mechanisms import IllegalStepError, Pose, Step, mechanism_for
from robot.mechanisms.plan import format_step
from solver.cube import Move, apply_moves, format_moves, rotations, size_of


@dataclass(frozen=True)
class Replayed:
    final: str
    seconds: float
    wrong_step: int | None = None
    """Counted from 1."""
    problem: str | None = None


def replay(
    machine: Machine, state: str, steps: Sequence[Step], pose: Pose | None = None, moves: Sequence[Move] | None = None
) -> Replayed:
    """A step is wrong if it is illegal, or if it takes the cube off the path of `moves` for good."""
    mechanism = mechanism_for(machine)
    pose, seconds = mechanism.home | (pose or {}), 0.0
    path, on_path = [_shape(state)], state
    for move in moves or ():
        on_path = apply_moves(on_path, [move])
        path.append(_shape(on_path))
    reached, strayed_at = 0, None
    for number, step in enumerate(steps, 1):
        try:
            effect = mechanism.effect(pose, step)
        except IllegalStepError as error:
            return Replayed(state, seconds, number, f"Step {number} ({format_step(step)}) is illegal: {error}.")
        pose, state, seconds = pose | step, apply_moves(state, effect.moves), seconds + effect.seconds
        if moves is None or not effect.moves:
            continue
        # Half a half turn, or the second of two turns made first, leaves the path only for a moment.
        if (shape := _shape(state)) in path[reached:]:
            reached, strayed_at = path.index(shape, reached), None
        elif strayed_at is None:
            strayed_at = number
    if moves is None or _shape(state) == path[-1]:
        return Replayed(state, seconds)
    due = format_moves(moves[reached : reached + 1], machine.size) or "nothing more"
    if strayed_at is None:
        return Replayed(
            state, seconds, len(steps) + 1, f"The steps end too soon: move {reached + 1} ({due}) is not made."
        )
    step_text = format_step(steps[strayed_at - 1])
    return Replayed(state, seconds, strayed_at, f"Step {strayed_at} ({step_text}) goes wrong: {due} was due next.")


def _shape(state: str) -> str:
    """The same for a cube in any orientation."""
    return min(apply_moves(state, rotation) for rotation in rotations(size_of(state)))
