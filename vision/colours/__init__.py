"""From measured colours to the most likely legal cube, with a verdict on whether to trust it."""

from vision.colours.doubt import SURE_MARGIN, read_costs
from vision.colours.legal import LikelyCube, most_likely_cube
from vision.colours.search import prepare, read_colours

__all__ = ["SURE_MARGIN", "LikelyCube", "most_likely_cube", "prepare", "read_colours", "read_costs"]
