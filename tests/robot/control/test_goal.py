import random

import pytest

from robot.control.goal import Goal
from solver.cube import apply_moves, random_state, rotations
from solver.cube.state import COLOUR_NAMES, SIZES

MIRRORED = COLOUR_NAMES | {"R": "orange", "L": "red"}  # any two opposite colours may stand in for each other


@pytest.mark.parametrize("size", SIZES)
def test_a_goal_in_colours_is_the_same_however_the_cube_lies(size):
    pattern = random_state(size, random.Random(size))
    goal, mirrored = Goal(pattern, COLOUR_NAMES), set()
    for rotation in rotations(size)[::5]:
        cube = apply_moves(pattern, rotation)
        assert goal.target_for(cube, COLOUR_NAMES) == cube and not goal.notices(cube, COLOUR_NAMES)
        recoloured = cube.translate(str.maketrans("FRBL", "RBLF"))
        assert Goal(pattern).is_shown(recoloured, COLOUR_NAMES) and not goal.is_shown(recoloured, COLOUR_NAMES)
        mirrored |= {*goal.notices(cube, MIRRORED)}
    assert len(mirrored) == 1 and "blue for green, green for blue" in mirrored.pop()
