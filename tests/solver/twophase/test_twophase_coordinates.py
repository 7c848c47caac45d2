import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from solver.cube import apply_moves, invert, solved_state
from solver.twophase import cubies
from solver.twophase.coordinates import FLIPS, SLICES, TWIST_CLASSES, TWISTS, build_coordinates, coordinates_of
from solver.twophase.cubies import MOVES, PHASE_2_MOVES, SOLVED

sequences = st.lists(st.integers(0, 17), max_size=30)
phase_2_sequences = st.lists(st.sampled_from(PHASE_2_MOVES), max_size=20)


def cube_after(sequence):
    return cubies.sequence_cubes(np.array([sequence], int))[0]


@pytest.fixture(scope="module")
def coordinates():
    return build_coordinates()


@given(sequences)
def test_multiplying_moves_agrees_with_the_facelet_model(sequence):
    state = apply_moves(solved_state(3), [MOVES[move] for move in sequence])
    assert (cube_after(sequence) == cubies.from_state(state)).all()


@given(sequences)
def test_the_inverse_is_the_sequence_undone(sequence):
    undone = [MOVES.index(move) for move in invert([MOVES[move] for move in sequence])]
    assert (cubies.inverse(cube_after(sequence)) == cube_after(undone)).all()


@given(sequences)
def test_move_tables_follow_the_cube(coordinates, sequence):
    twist = flip = slice_ = 0
    for move in sequence:
        twist, flip = coordinates.twist_move[twist, move], coordinates.flip_move[flip, move]
        slice_ = coordinates.slice_move[slice_, move]
    assert (twist, flip, slice_) == coordinates_of(cube_after(sequence))


@given(phase_2_sequences, sequences)
def test_coordinates_ignore_phase_2_moves_made_first(first, sequence):
    assert coordinates_of(cube_after(first)) == (0, 0, 0)
    assert coordinates_of(cube_after(first + sequence)) == coordinates_of(cube_after(sequence))


def test_every_move_permutes_every_coordinate(coordinates):
    for table, count in zip(coordinates[:3], (TWISTS, FLIPS, SLICES), strict=True):
        assert (np.sort(table, axis=0) == np.arange(count)[:, None]).all()


def test_the_symmetries_are_a_group_of_48_of_which_16_keep_phase_2():
    stickers = cubies.symmetry_stickers()
    known = {tuple(each) for each in stickers}
    assert len(known) == 48
    assert {tuple(first[second]) for first in stickers for second in stickers} == known
    keeps = [set(row[list(PHASE_2_MOVES)]) == set(PHASE_2_MOVES) for row in cubies.conjugate_moves()]
    assert keeps == [True] * 16 + [False] * 32


@given(sequences, st.integers(0, 47))
def test_a_cube_seen_through_a_symmetry_is_its_moves_seen_through_it(sequence, symmetry):
    seen = cubies.conjugate_moves()[symmetry, sequence]
    assert (cubies.conjugate(cube_after(sequence), symmetry) == cube_after(seen)).all()


@given(sequences, st.integers(0, 15))
def test_symmetry_tables_agree_with_the_cube(coordinates, sequence, symmetry):
    cube = cube_after(sequence)
    twist, flip, slice_ = coordinates_of(cube)
    twist_seen, flip_seen, slice_seen = coordinates_of(cubies.conjugate(cube, symmetry))
    tabled = coordinates.slice_seen[symmetry, slice_] ^ coordinates.flip_seen[symmetry, flip]
    assert tabled == slice_seen * FLIPS + flip_seen
    assert coordinates.twist_class[twist_seen] >> 4 == coordinates.twist_class[twist] >> 4


def test_each_twist_class_has_one_indexed_twist(coordinates):
    indexed = coordinates.twist_class[coordinates.twist_class & 15 == 0] >> 4
    assert indexed.tolist() == list(range(TWIST_CLASSES))
    assert coordinates_of(SOLVED)[0] == coordinates.twist_class[0] == 0
