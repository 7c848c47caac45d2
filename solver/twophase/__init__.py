"""Kociemba's two-phase algorithm for the 3x3x3, as a meeting in the middle. See docs/two-phase.md."""

from solver.twophase.optimal import optimal_stream
from solver.twophase.solve import finish_many, prepare, prepare_for, stream

__all__ = ["finish_many", "optimal_stream", "prepare", "prepare_for", "stream"]
