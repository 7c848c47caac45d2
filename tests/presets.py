"""The presets on which any test may solve a cube."""

from robot.config import reference_names

QUICKLY_SOLVED = [name for name in reference_names() if name != "claws-5x5x5"]
"""A 5x5x5 is slow to solve and simulate, so only its own tests do that."""
