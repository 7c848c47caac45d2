"""The presets on which any test may solve a cube."""

from robot.config import reference_names

QUICKLY_SOLVED = [name for name in reference_names() if name != "claws-5x5x5"]
"""The 5x5x5 solver's tables take minutes to build, so only its own tests use them."""
