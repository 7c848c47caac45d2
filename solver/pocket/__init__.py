"""The 2x2x2, always by the shortest or cheapest way, from a table of all 3,674,160 positions."""

from solver.pocket.solve import prepare, stream

__all__ = ["prepare", "stream"]
