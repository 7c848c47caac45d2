"""The 3x3x3 layer by layer, in six stages that a person can follow."""

from solver.layers.formulas import FORMULAS, Formula
from solver.layers.solve import Lesson, Part, lessons, prepare, stages, stream

__all__ = ["FORMULAS", "Formula", "Lesson", "Part", "lessons", "prepare", "stages", "stream"]
