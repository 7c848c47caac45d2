"""The 5x5x5, or Professor's cube, by reduction to a 3x3x3 in five phases. See docs/internals/professor.md."""

from solver.professor.reduction import ProfessorReducer

__all__ = ["ProfessorReducer"]
