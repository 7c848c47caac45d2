"""What the solvers of the 4x4x4 and the 5x5x5 both promise."""

import random
import threading
from itertools import pairwise
from statistics import mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError, JobError
from solver import methods
from solver.cube import FACES, Move, apply_moves, is_solved, normalise, parse_moves, random_state, solved_state
from solver.professor import ProfessorReducer
from solver.reduction.prices import pricing_for
from solver.reduction.retrace import retraced
from solver.reduction.turns import turns_of
from solver.reduction.workers import Workers
from solver.search import CostAutomaton, SearchOptions, measure
from solver.tsai import TsaiReducer
from solver.tsai.schedule import effort_for
from solver.tsai.speed import Speedometer

ALPHABET = tuple(Move(face, turns, 1, layers) for layers in (1, 2) for face in FACES for turns in (1, 2, 3))
ANY_TURN = st.builds(
    lambda face, turns, layers: Move(face, turns, *layers),
    st.sampled_from(FACES),
    st.integers(1, 3),
    st.sampled_from([(1, 1), (1, 2), (1, 3), (2, 2), (3, 3), (2, 3)]),
)
FIXED_EFFORTS = {4: (TsaiReducer, effort_for(0.04)), 5: (ProfessorReducer, 20_000)}


@pytest.fixture(scope="module", params=[4, 5])
def size(request):
    methods.prepare(request.param)
    return request.param


def cube(size, seed):
    return normalise(random_state(size, random.Random(seed)))


def scrambled(size, text):
    return normalise(apply_moves(solved_state(size), parse_moves(text, size).moves))


def axis_costs(same, other):
    """The state is the last move's axis."""
    axes = np.array([FACES.index(move.face) % 3 for move in ALPHABET], np.int32)
    cost = np.where(np.arange(4)[:, None] == axes, same, other).astype(np.int32)
    return CostAutomaton(ALPHABET, np.tile(axes, (4, 1)), cost, np.zeros(4, np.int32), start=3)


def reductions(size, seed, costs=None, threads=1):
    kind, effort = FIXED_EFFORTS[size]
    with Workers(threads, threading.Event()) as workers:
        return kind(cube(size, seed), pricing_for(kind.turns, SearchOptions(costs=costs)), workers).reduce(effort)


@pytest.mark.parametrize("seed", range(6))
def test_every_solution_solves_and_is_shorter_than_the_last(size, seed):
    state = cube(size, seed)
    solutions = list(methods.stream(state, None, SearchOptions(0.05 * (seed % 3), threads=1 + seed % 2)))
    assert all(is_solved(apply_moves(state, moves)) for moves in solutions)
    assert all(len(later) < len(earlier) for earlier, later in pairwise(solutions))
    assert len(solutions[-1]) == measure(solutions[-1], size) <= {4: 52, 5: 90}[size]


def test_a_fixed_effort_gives_many_short_reductions(size):
    found = [reductions(size, seed, threads=1 + seed % 2) for seed in range(10)]
    assert mean(len(each) for each in found) > {4: 300, 5: 100}[size]
    assert mean(int(each["length"].min()) for each in found) < {4: 25, 5: 55}[size]


@given(st.lists(ANY_TURN, max_size=5))
def test_a_scramble_of_five_turns_gets_an_answer_no_longer_than_itself(size, scramble):
    state = apply_moves(solved_state(size), scramble)
    assert measure(methods.solve(state, options=SearchOptions(0, threads=1)).moves, size) <= measure(scramble, size)


def test_only_a_short_answer_is_called_optimal(size):
    assert methods.solve(scrambled(size, "Rw U' Fw2 L Dw"), options=SearchOptions(3600)).optimal
    assert not methods.solve(cube(size, 0), options=SearchOptions(0)).optimal


@pytest.mark.parametrize(
    "scramble",
    [
        "2R2 B2 U2 2L U2 2R' U2 2R U2 F2 2R F2 2L' B2 2R2",  # one edge flipped
        "2R2 U2 2R2 Uw2 2R2 Uw2",  # two edges swapped
        "R U F L D B R2 U' F2 L' D2 B' R U F",  # already reduced
        "2R U 2L' U' 2R' U 2L U'",  # three centres
        "Uw2 Rw2 U F Fw2 D' B Rw2",  # the third phase only
    ],
)
def test_nearly_solved_cubes_are_not_taken_apart(size, scramble):
    state = scrambled(size, scramble)
    moves = methods.solve(state, options=SearchOptions(0.1, threads=1)).moves
    assert len(moves) <= {4: 40, 5: 55}[size]


def test_any_colours_and_orientation(size):
    state = apply_moves(cube(size, 3), parse_moves("x y'", size).moves).translate(str.maketrans("URFDLB", "GWOBYR"))
    assert is_solved(apply_moves(state, methods.solve(state, options=SearchOptions(0)).moves))


def test_max_length_is_kept(size):
    most = {4: 45, 5: 74}[size]
    assert all(len(moves) <= most for moves in methods.stream(cube(size, 1), None, SearchOptions(0.2, max_length=most)))
    assert list(methods.stream(cube(size, 1), None, SearchOptions(0.05, max_length=30))) == []
    with pytest.raises(JobError, match="at most 2 moves"):
        methods.solve(scrambled(size, "Rw U Fw"), options=SearchOptions(0.05, max_length=2))


@pytest.mark.parametrize(("option", "named"), [({"metric": "qtm"}, "qtm"), ({"faces": "RFDLB"}, "RFDLB")])
@pytest.mark.parametrize(("size", "method"), [(4, "auto"), (4, "tsai"), (5, "auto")])
def test_options_that_cannot_be_kept_are_refused(size, option, named, method):
    with pytest.raises(InputError, match=named):
        methods.solve(cube(size, 0), method, SearchOptions(**option))


def test_cancelling_ends_a_long_search_and_its_threads(size):
    threads, options = threading.active_count(), SearchOptions(3600, threads=2)
    assert len([options.cancel.set() for _ in methods.stream(cube(size, 2), None, options)]) >= 1
    assert list(methods.stream(cube(size, 2), None, options)) == []
    solutions = methods.stream(cube(size, 2), None, SearchOptions(3600, threads=2))
    next(solutions)
    solutions.close()
    assert threading.active_count() <= threads


def test_costs_order_the_stream(size):
    costs, state = axis_costs(19, 30), cube(size, 4)
    solutions = list(methods.stream(state, None, SearchOptions(0.2, costs=costs)))
    assert all(is_solved(apply_moves(state, moves)) for moves in solutions)
    assert all(costs.price(later) < costs.price(earlier) for earlier, later in pairwise(solutions))


def test_costs_steer_the_reduction_and_not_only_the_choice_among_its_results(size):
    costs, steered, chosen = axis_costs(10, 30), [], []
    for seed in range(6):
        for prices, found in (steered, reductions(size, seed, costs)), (chosen, reductions(size, seed)):
            prices.append(min(costs.price(turns_of(size).named(node["moves"][: node["length"]])) for node in found))
    assert mean(steered) < 0.97 * mean(chosen)


def test_a_move_scores_better_if_cheap_moves_may_follow_it(size):
    wide, outer, opposite = (turns_of(size).moves.index(move) for move in parse_moves("Rw R L", size).moves)
    scores = pricing_for(turns_of(size), SearchOptions(costs=axis_costs(10, 30))).prices.move_scores[3]
    assert scores[wide] < scores[outer] < scores[opposite]
    assert len(set(pricing_for(turns_of(size), SearchOptions()).prices.move_scores[0])) == 1


def test_a_move_that_the_costs_forbid_is_never_made(size):
    costs = axis_costs(1, 1)
    costs.next_state[:, ALPHABET.index(Move("D", 2))] = -1
    solutions = list(methods.stream(cube(size, 5), None, SearchOptions(0.1, costs=costs)))
    assert solutions
    assert all(Move("D", 2) not in moves for moves in solutions)


def test_a_slow_computer_is_given_narrower_beams():
    speedometer = Speedometer()
    before = speedometer.work_per_second(threads=1)
    speedometer.record(0.03, threads=1, seconds=0.3)
    assert speedometer.work_per_second(threads=1) < 0.6 * before


@pytest.mark.parametrize("seed", range(10))
def test_a_scramble_of_eight_moves_is_retraced(size, seed):
    scramble = random.Random(seed).choices(ALPHABET, k=8)
    state = apply_moves(solved_state(size), scramble)
    moves = retraced(state, 1000, lambda: False)
    assert is_solved(apply_moves(state, moves))
    assert len(moves) <= 8
    assert retraced(cube(size, seed), 1000, lambda: False) is None
