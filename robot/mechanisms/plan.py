"""Steps that have passed a machine's rules."""

from collections.abc import Iterable
from dataclasses import dataclass

from robot.mechanisms.mechanism import Effect, IllegalStepError, Mechanism, Pose, Step
from solver.cube import Move


@dataclass(frozen=True)
class Plan:
    start: Pose
    steps: tuple[Step, ...] = ()
    effects: tuple[Effect, ...] = ()

    @property
    def end(self) -> Pose:
        pose = dict(self.start)
        for step in self.steps:
            pose |= step
        return pose

    @property
    def seconds(self) -> float:
        return round(sum(effect.seconds for effect in self.effects), 6)

    @property
    def moves(self) -> tuple[Move, ...]:
        """What the cube undergoes, in the machine's frame, rotations included."""
        return tuple(move for effect in self.effects for move in effect.moves)


def check_steps(mechanism: Mechanism, pose: Pose, steps: Iterable[Step]) -> Plan:
    """The plan that the steps make from a pose. Raises `IllegalStepError` at the first that breaks a rule."""
    start, checked, effects = dict(pose), [], []
    for number, step in enumerate(steps, 1):
        try:
            effects.append(mechanism.effect(pose, step))
        except IllegalStepError as error:
            raise IllegalStepError(f"Step {number} ({format_step(step)}) is illegal: {error}.") from None
        checked.append({name: position for name, position in step.items() if position != pose[name]})
        pose = pose | step
    return Plan(start, tuple(checked), tuple(effects))


def format_step(step: Step) -> str:
    text = ", ".join(f"{name} {position}" for name, position in step.items())
    return text if text.isprintable() and len(text) < 200 else ascii(text[:200])
