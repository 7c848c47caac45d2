"""The beginner's lesson: it solves the cube, and what it says is so when it says it."""

import random
import re
from itertools import pairwise, product

from solver.cube import apply_moves, corner_facelets, edge_facelets, invert, is_solved, normalise, random_state
from solver.cube.listing import from_scramble
from solver.cube.state import COLOUR_NAMES
from solver.layers import FORMULAS
from solver.layers.tutor import teach
from tests.solver.layers.test_layers import NEWLY_RIGHT, SOLVED

ENDINGS = [invert(formula.moves) for formula in FORMULAS.values()]
STATES = [
    *(random_state(3, random.Random(seed)) for seed in range(25)),
    *(apply_moves(SOLVED, one + other) for one, other in product(ENDINGS, repeat=2)),  # no choice of pieces is left
    *(from_scramble(moves, 3).state for moves in ("", "F", "x y R U", "M2 E", "R U R' U R U' R' U' F' U F")),
]
FACE_OF = {"left": "L", "right": "R", "you": "F", "up": "U"}


def moments(state):
    """Each step, with the cube before it."""
    for step in teach(state, COLOUR_NAMES)[1]:
        yield step, state
        state = apply_moves(state, step.moves)
    assert is_solved(state)


MOMENTS = [list(moments(state)) for state in STATES]
EVERY_MOMENT = [moment for lesson in MOMENTS for moment in lesson]


def test_no_move_undoes_the_one_before():
    for lesson in MOMENTS:
        moves = [move for step, _ in lesson for move in step.moves]
        assert not any(one == other.inverse() for one, other in pairwise(moves))


def test_every_earlier_stage_is_done_at_each_step_and_this_one_is_not():
    for step, state in EVERY_MOMENT:
        right = [all(normalise(state)[at] == SOLVED[at] for at in facelets) for facelets in NEWLY_RIGHT]
        assert right.index(False) == step.stage


def test_one_piece_is_lit_with_its_place_until_it_is_home():
    for step, state in EVERY_MOMENT:
        if step.stage < 3:
            assert {step.lit, step.target} <= {*corner_facelets(3), *edge_facelets(3)}
            assert {state[at] for at in step.lit} == {state[at // 9 * 9 + 4] for at in step.target}
            assert {COLOUR_NAMES[state[at]] for at in step.lit} == set(step.title.split()[1].split("-"))
            assert any(state[at] != state[at // 9 * 9 + 4] for at in step.target)


def test_what_is_said_of_the_stickers_is_so():
    checked = set()
    for step, state in EVERY_MOMENT:
        if said := re.search(r"(?:its|edge's) (\w+) sticker faces (right|you|up)", step.why):
            assert (said[1], FACE_OF[said[2]]) in {(COLOUR_NAMES[state[at]], SOLVED[at]) for at in step.lit}
            checked.add(step.stage)
        if said := re.search(r"and the (\w+) sticker of the front left corner faces (\w+)", step.why):
            corner = corner_facelets(3)[1]
            assert (said[1], FACE_OF[said[2]]) in {(COLOUR_NAMES[state[at]], SOLVED[at]) for at in corner}
            checked.add(step.stage)
        if "which makes the cross" in step.why and "straight on" not in step.why:
            assert set(apply_moves(state, step.moves)[1:9:2]) == {state[4]}
            checked.add(step.stage)
    assert checked == {0, 1, 3, 4}


def test_it_speaks_of_the_cube_as_it_is_held():
    chapters, steps = teach(from_scramble("z2 F", 3).state, COLOUR_NAMES)
    assert chapters[0].done == "The white cross is made." and steps[0].title == "The white-green edge"
