"""Families of mechanisms. Each says whether a step is legal, what it does to the cube, and how long it takes."""

from robot.mechanisms.families import FAMILIES, mechanism_for
from robot.mechanisms.mechanism import Effect, IllegalStepError, Mechanism, Pose, Step
from robot.mechanisms.plan import Plan, check_steps

__all__ = [
    "FAMILIES",
    "Effect",
    "IllegalStepError",
    "Mechanism",
    "Plan",
    "Pose",
    "Step",
    "check_steps",
    "mechanism_for",
]
