import random

import pytest

from sim.square1 import JammedError, VirtualSquare1
from solver.square1 import SLICE, Turn, random_position


def test_wedges_in_space_agree_with_the_solvers_slots_and_jam_where_they_do():
    rng = random.Random(1)
    position = random_position(rng)
    puzzle = VirtualSquare1(position)
    for _ in range(400):
        turn = Turn(rng.randint(-6, 6), rng.randint(-6, 6))
        puzzle.play([turn])
        position = position.after([turn])
        if position.blocked_layers():
            with pytest.raises(JammedError):
                puzzle.play([SLICE])
        else:
            puzzle.play([SLICE])
            position = position.after([SLICE])
        assert puzzle.position() == position
    assert puzzle.slices > 30
