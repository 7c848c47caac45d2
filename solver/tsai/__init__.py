"""The 4x4x4 by Tsai's reduction to a 3x3x3. See docs/tsai.md."""

from solver.tsai.classical import classical_phases
from solver.tsai.solve import prepare, stream

__all__ = ["classical_phases", "prepare", "stream"]
