"""The 4x4x4 by Tsai's reduction to a 3x3x3. See docs/internals/tsai.md."""

from solver.tsai.classical import ClassicalReducer, classical_phases, classical_stream
from solver.tsai.reduction import TsaiReducer

__all__ = ["ClassicalReducer", "TsaiReducer", "classical_phases", "classical_stream"]
