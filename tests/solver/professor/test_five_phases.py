"""The model and each phase's goal, checked on stickers alone."""

import random
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.memory import TooLittleMemoryError
from solver import methods
from solver.cube import FACES, apply_moves, edge_facelets, normalise, random_state, solved_state, to_pieces
from solver.cube.validation import is_odd
from solver.professor import model
from solver.professor.model import DESTINATIONS, FRAMES, MOVES_OF_FRAME, PLACES, TURNS, in_frame, read_cube
from solver.professor.nodes import PATH
from solver.professor.pace import NARROWEST, WIDEST, Pace, TimedPace
from solver.professor.phases import PHASES
from solver.professor.tables import phase_tables
from solver.professor.walk import Walk
from solver.reduction.prices import pricing_for
from solver.reduction.workers import Workers
from solver.search import SearchOptions

SEQUENCES = st.lists(st.sampled_from(range(TURNS.count)), max_size=30)


def moved(cube, numbers):
    for move in numbers:
        cube = DESTINATIONS[move, cube]
    return cube


@given(SEQUENCES)
def test_places_move_as_the_stickers_do(numbers):
    cube, read = moved(np.arange(PLACES), numbers), read_cube(apply_moves(solved_state(5), TURNS.named(numbers)))
    assert cube[model.PARITY :].tolist() == read[model.PARITY :].tolist()
    assert (np.sort(cube[: model.PARITY].reshape(12, 4)) == np.sort(read[: model.PARITY].reshape(12, 4))).all()


@given(SEQUENCES, st.sampled_from(range(len(FRAMES))))
def test_a_frame_sees_its_own_moves(numbers, frame):
    own = moved(np.arange(PLACES, dtype=np.uint8), MOVES_OF_FRAME[frame, numbers])
    assert in_frame(own[None], np.array([frame]))[0].tolist() == moved(np.arange(PLACES), numbers).tolist()


def centres(state, face):
    return np.array(list(state)).reshape(6, 5, 5)[face, 1:4, 1:4]


def gathered_axes(state):
    return [axis for axis in range(3) if set(centres(state, [axis, axis + 3]).ravel()) <= set(FACES[axis::3])]


def in_columns(state, face):
    stickers = centres(state, face)
    return (stickers == stickers[:1]).all() or (stickers == stickers[:, :1]).all()


def paired_edges(state):
    def is_even(facelet):
        step = 1 if facelet % 25 in (2, 22) else 5
        return state[facelet - step] == state[facelet] == state[facelet + step]

    return sum(all(map(is_even, edge)) for edge in edge_facelets(5))


GOALS = (
    lambda state: len(gathered_axes(state)) >= 1,
    lambda state: len(gathered_axes(state)) == 3 and not is_odd(to_pieces(state).wings),
    lambda state: len(gathered_axes(state)) == 3,
    lambda state: paired_edges(state) >= 4 and sum(in_columns(state, face) for face in range(6)) >= 4,
    lambda state: paired_edges(state) == 12 and all(len(set(centres(state, face).ravel())) == 1 for face in range(6)),
)


@pytest.mark.parametrize("seed", range(3))
def test_every_phase_hands_on_what_the_stickers_show(seed):
    state, paths = normalise(random_state(5, random.Random(seed))), np.zeros(1, PATH)
    paths["cube"], prices = read_cube(state), pricing_for(TURNS, SearchOptions()).prices
    with Workers(1 + seed % 2, threading.Event()) as workers:
        for phase, tables, is_reached in zip(PHASES, phase_tables(), GOALS, strict=True):
            paths = Walk(phase, tables, 0.01, prices, workers).paths(paths, Pace(30_000))
            assert len(paths)
            for path in paths[:: len(paths) // 20 + 1]:
                after = apply_moves(state, TURNS.named(path["moves"][: path["length"]]))
                assert is_reached(after)
                assert path["cube"][model.PARITY :].tolist() == read_cube(after)[model.PARITY :].tolist()
                assert path["price"] == path["length"]


def test_the_tables_fit_a_gigabyte():
    arrays = [array for tables in phase_tables() for array in (*tables.codes, *tables.guide, tables.own_scores)]
    assert sum(array.nbytes for array in arrays) < 1e9


def test_a_small_computer_is_told_before_anything_is_built(monkeypatch, tmp_path):
    monkeypatch.setenv("ROBOTD_MEMORY_MB", "1024")
    with pytest.raises(TooLittleMemoryError, match="5x5x5"):
        methods.solve(random_state(5, random.Random(0)))
    monkeypatch.setenv("ROBOTD_MEMORY_MB", "1850")
    monkeypatch.setenv("ROBOTD_CACHE_DIR", str(tmp_path))
    with pytest.raises(TooLittleMemoryError, match="on another computer"):
        phase_tables.__wrapped__()


def test_a_beam_is_as_wide_as_its_time_affords_within_bounds():
    assert TimedPace(seconds=100, beams=10, nodes_per_second=5000).width == 50_000
    assert TimedPace(seconds=1e6, beams=10, nodes_per_second=5000).width == WIDEST
    late = TimedPace(seconds=-1, beams=10, nodes_per_second=5000)
    late.advance(100_000, seconds=1)
    assert (late.width, late.is_late()) == (NARROWEST, True)
