"""The exact search for the cheapest legal cube."""

import random
from itertools import permutations, product

import numpy as np
import pytest

from core.errors import InputError
from solver.cube import FACES, corner_facelets, edge_facelets, normalise, random_state, solved_state, wing_facelets
from vision.colours.doubt import judge
from vision.colours.legal import most_likely_cube
from vision.colours.orbits import TwistingPieces, assign_freely, extra_cost_of_each_placement


def letters_of(state):
    return np.array([FACES.index(letter) for letter in state])


def costs_for(state, wrong=10.0):
    return wrong * (letters_of(state)[:, None] != np.arange(6))


@pytest.mark.parametrize("turns", [2, 3])
def test_twisting_pieces_agree_with_trying_every_filling(turns):
    count, price = 5, np.array([0.3, 0.0])
    cost = np.random.default_rng(turns).random((count, count, turns)) * 5
    expected = np.full(cost.shape, np.inf)
    for pieces in permutations(range(count)):
        parity = sum(a > b for index, a in enumerate(pieces) for b in pieces[index + 1 :]) % 2
        for twists in product(range(turns), repeat=count):
            if sum(twists) % turns == 0:
                placed = range(count), pieces, twists
                expected[placed] = np.minimum(expected[placed], cost[placed].sum() + price[parity])
    found = TwistingPieces(cost, 1e9).best_with_each_placement(price, 1e9)
    assert found - found.min() == pytest.approx(expected - expected.min())


def test_free_pieces_agree_with_trying_every_filling():
    cost = np.random.default_rng(0).random((6, 6))
    expected = np.full((6, 6), np.inf)
    for pieces in permutations(range(6)):
        expected[range(6), pieces] = np.minimum(expected[range(6), pieces], cost[range(6), pieces].sum())
    assert extra_cost_of_each_placement(cost, assign_freely(cost)) == pytest.approx(expected - expected.min())


@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_any_costs_give_a_legal_cube_that_no_other_beats(size):
    rng, chance = np.random.default_rng(size), random.Random(size)
    for _ in range(8):
        state = random_state(size, chance)
        cost = costs_for(state, 3.0) + rng.random((len(state), 6)) * 8
        cube = most_likely_cube(size, cost)
        normalise(cube.state)
        assert cube.cost <= cost[np.arange(len(state)), letters_of(state)].sum() + 1e-4


@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_a_margin_is_the_price_of_forbidding_that_colour(size):
    cost = np.random.default_rng(size).random((6 * size * size, 6)) * 6
    cube = most_likely_cube(size, cost)
    for facelet in (0, 1, 5, 10, 23):
        forbidden = cost.copy()
        forbidden[facelet, cube.letters[facelet]] += 500
        assert cube.margins[facelet] == pytest.approx(most_likely_cube(size, forbidden).cost - cube.cost, abs=1e-3)


def test_unseen_pieces_are_inferred_until_two_could_flip_together():
    state = random_state(3, random.Random(1))
    cost = costs_for(state)
    first, second = edge_facelets(3)[:2]
    cost[[*first, *corner_facelets(3)[5]]] = 0
    reading = judge(3, most_likely_cube(3, cost), cost)
    assert (reading.state, reading.sure) == (state, True)
    assert set(reading.inferred) == {*first, *corner_facelets(3)[5]}
    cost[list(second)] = 0
    reading = judge(3, most_likely_cube(3, cost), cost)
    assert not reading.sure  # the two can flip together
    assert set(reading.doubtful) == {*first, *second}
    assert "not seen" in reading.problem


def test_handedness_tells_a_wing_from_its_twin():
    state = random_state(4, random.Random(2))
    cost = costs_for(state)
    cost[list(wing_facelets(4)[3])] = 0
    assert judge(4, most_likely_cube(4, cost), cost).state == state


def test_bad_arguments_are_refused():
    with pytest.raises(InputError, match="not take a 6x6x6"):
        most_likely_cube(6, np.zeros((216, 6)))
    with pytest.raises(ValueError, match="54 rows"):
        most_likely_cube(3, np.full((54, 6), np.nan))


def test_infinite_costs_forbid_a_colour():
    cost = np.where(costs_for(solved_state(3)) > 0, np.inf, 0.0)
    assert most_likely_cube(3, cost).state == solved_state(3)
