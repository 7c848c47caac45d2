"""Coordinates against the sticker model, symmetries, and tables that never overestimate."""

import math
import random
import threading
from itertools import islice, pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from solver.cube import apply_moves, normalise, random_state, solved_state, to_pieces
from solver.reduction.chances import chances_of
from solver.reduction.prices import pricing_for
from solver.reduction.reduced import distinct_cubes, kept_facelets
from solver.reduction.workers import Workers
from solver.search import SearchOptions
from solver.tsai import model
from solver.tsai.centres import CENTRE_GOAL, SOLVED_SIGNS, symmetric_centres
from solver.tsai.edges import FAR, PAIRED
from solver.tsai.last_moves import new_buffers, walk_home
from solver.tsai.model import HIGH_WINGS, MOVES, TURNS, WING_DESTINATIONS, read_cube
from solver.tsai.nearby import CENTRE_SHIFT, RADIUS, keep_nearby
from solver.tsai.nodes import NODE
from solver.tsai.reduction import TsaiReducer
from solver.tsai.ring import RING_COUNT, RING_GOAL
from solver.tsai.schedule import effort_for
from solver.tsai.symmetry import centre_symmetries, wing_symmetries
from solver.tsai.tables import reduction_tables
from solver.tsai.tails import LENGTH_SHIFT, TURN_SHIFT

PAIRING = np.flatnonzero(model.PAIRING_MOVES).tolist()
SEPARATING = np.flatnonzero(model.SEPARATING_MOVES).tolist()


@pytest.fixture(scope="module")
def tables():
    return reduction_tables()


def cube_after(numbers, state=None):
    return read_cube(apply_moves(state or solved_state(4), TURNS.named(numbers)))


def edge_key(wing_places):
    twins = [sorted(twin, key=lambda place: HIGH_WINGS >> place & 1) for twin in wing_places.reshape(12, 2).tolist()]
    assert all(HIGH_WINGS >> high & ~(HIGH_WINGS >> low) & 1 for low, high in twins)
    return sum(low // 2 << 4 * (high // 2) for low, high in twins)


def image(images, keys, column):
    return np.bitwise_or.reduce([images[byte, keys >> 8 * byte & 255, column] for byte in range(len(images))])


def edge_distance(tables, key):
    order = [int(key) >> 4 * edge & 15 for edge in range(12)]
    index = sum(sum(later < order[i] for later in order[i:]) * math.factorial(11 - i) for i in range(10)) // 2
    return int(tables.edges.distances[index // 2]) >> 4 * (index % 2) & 15


def random_walks(tables, length, count=4000):
    """The edges and centres of third-phase states that are at most so many moves from the goal."""
    rng = np.random.default_rng(length)
    edges, centres = np.full(count, PAIRED), np.full(count, CENTRE_GOAL)
    for step in range(length):
        move = rng.choice([move for move in PAIRING if step or model.IS_WIDE[move]], count)
        edges, centres = image(tables.edges.images, edges, move), tables.centres.moves[centres, move]
    return edges, centres


def share_nearby(tables, edges, centres, radius):
    states = centres.astype(np.int64) << CENTRE_SHIFT | edges
    return keep_nearby(np.arange(len(states)), states, radius, tables.nearby) / len(states)


@given(st.lists(st.sampled_from(range(len(MOVES))), max_size=30))
def test_wings_and_centres_move_as_the_stickers_do(tables, numbers):
    places, signs = np.arange(24), SOLVED_SIGNS
    for move in numbers:
        places, signs = WING_DESTINATIONS[move, places], image(tables.gathering.centre_images, signs, move)
    cube = cube_after(numbers)
    assert (cube.wing_places.tolist(), cube.signs) == (places.tolist(), signs)


@pytest.mark.parametrize("destinations", [WING_DESTINATIONS, model.CENTRE_DESTINATIONS])
def test_the_next_frame_adds_nine_to_moves_and_eight_to_places(destinations):
    assert (np.roll(destinations, (-9, -8), axis=(0, 1)) == (destinations + 8) % 24).all()


@given(st.lists(st.sampled_from(SEPARATING), max_size=30))
def test_the_ring_coordinate_follows_the_stickers(tables, numbers):
    ring = RING_GOAL
    for move in numbers:
        ring = tables.separation.ring_moves[ring, move]
    cube = cube_after(numbers)
    assert ring == tables.separation.ring_indices[cube.colour_pairs[1] >> 8] + cube.wings_odd


@given(st.lists(st.sampled_from(PAIRING), max_size=30))
def test_third_phase_coordinates_follow_the_stickers(tables, numbers):
    edges, centres = PAIRED, CENTRE_GOAL
    for move in numbers:
        edges, centres = image(tables.edges.images, edges, move), tables.centres.moves[centres, move]
    cube = cube_after(numbers)
    patterns = [tables.centres.pattern_numbers[cube.signs >> 8 * axis & 255] for axis in range(3)]
    assert edges == edge_key(cube.wing_places)
    assert centres in tables.centres.coordinates[:, *patterns]
    assert edge_distance(tables, edges) <= len(numbers)


def test_there_are_29400_centre_states_and_twelve_patterns(tables):
    assert (len(tables.centres.moves), tables.centres.solvable_patterns.sum()) == (29_400, 12)


def test_each_tail_solves_its_ring_and_takes_its_places_to_the_high_set(tables):
    tails = tables.tails
    for slot in np.random.default_rng(0).choice(np.flatnonzero(tails.words), 500).tolist():
        word, ring = int(tails.words[slot]), np.searchsorted(tails.first_block, slot // 64, side="right") - 1
        places = np.flatnonzero(tails.blocks[slot // 64] >> slot % 64 & 1)
        for step in range(word >> LENGTH_SHIFT):
            move = word >> 5 * step & 31
            ring, places = tables.separation.ring_moves[ring, move], WING_DESTINATIONS[move, places]
        assert ring == RING_GOAL
        assert sum(1 << (place - 8 * (word >> TURN_SHIFT & 3)) % 24 for place in places.tolist()) == HIGH_WINGS


@pytest.mark.parametrize("symmetries", [wing_symmetries(), centre_symmetries()])
def test_the_symmetries_are_a_group_of_sixteen(symmetries):
    group = set(map(tuple, symmetries))
    assert len(group) == 16
    assert {tuple(a[b]) for a in symmetries for b in symmetries} == group


@pytest.mark.parametrize("symmetry", range(16))
def test_a_symmetry_keeps_distances(tables, symmetry):
    edges, centres = random_walks(tables, 7, 200)
    mirrored = image(tables.nearby.symmetry_images, edges, symmetry)
    assert [edge_distance(tables, key) for key in mirrored] == [edge_distance(tables, key) for key in edges]
    assert share_nearby(tables, mirrored, symmetric_centres(tables.centres)[centres, symmetry], 7) == 1


@pytest.mark.parametrize("length", range(1, 16))
def test_edge_distances_are_exact(tables, length):
    for key in random_walks(tables, length, 20)[0]:
        distance = edge_distance(tables, key)
        nearest = min(edge_distance(tables, image(tables.edges.images, key, move)) for move in PAIRING)
        assert distance <= length
        assert distance == (0 if key == PAIRED else min(nearest + 1, FAR))


@pytest.mark.parametrize("radius", range(RADIUS + 1))
def test_nearby_misses_no_near_state_and_passes_few_far_ones(tables, radius):
    for length in range(radius + 1):
        assert share_nearby(tables, *random_walks(tables, length), radius) == 1
    assert share_nearby(tables, *random_walks(tables, 100), radius) < 0.02


def test_chances_count_the_sequences_that_a_search_would_make(tables):
    moves = tables.separation.ring_moves
    chances = chances_of(
        TURNS, np.arange(RING_COUNT) == RING_GOAL, {move: moves[:, move] for move in SEPARATING}, [0, 0, 1]
    )
    counts = np.zeros_like(chances)
    for layer, first, second in product(range(len(counts)), SEPARATING, SEPARATING):
        if all(TURNS.may_follow[pair] for pair in pairwise((3 * layer, first, second))):
            counts[layer] += moves[moves[:, first], second] == RING_GOAL
    assert np.allclose(chances / chances.max(), counts / counts.max())


def ways_home(tables, edges, centres, longest):
    """By trying every sequence."""
    paths, edges, centres, ways = np.full((1, 1), model.NO_MOVE), np.array([edges]), np.array([centres]), []
    for _ in range(longest):
        parents, moves = np.nonzero(TURNS.may_follow[paths[:, -1]] & model.PAIRING_MOVES)
        paths = np.column_stack([paths[parents], moves])
        edges, centres = (
            image(tables.edges.images, edges[parents], moves),
            tables.centres.moves[centres[parents], moves],
        )
        away = (edges != PAIRED) | (centres != CENTRE_GOAL)
        ways += paths[~away, 1:].tolist()
        paths, edges, centres = paths[away], edges[away], centres[away]
    return ways


def test_the_walk_home_lists_every_way_that_fits(tables):
    nodes, found = np.zeros(6, NODE), np.zeros(1000, NODE)
    nodes["key"], nodes["rows"][:, 0] = random_walks(tables, 3, len(nodes))
    nodes = nodes[nodes["key"] != PAIRED]
    rest = tables.edges.images, tables.centres, tables.nearby, pricing_for(TURNS, SearchOptions()).prices, new_buffers()
    ways = [way for node in nodes for way in ways_home(tables, node["key"], node["rows"][0], 5)]
    listed = found[: walk_home(nodes, 5, *rest, found)]
    assert sorted(node["moves"][: node["length"]].tolist() for node in listed) == sorted(ways)
    assert (listed["price"] == listed["length"]).all()
    assert walk_home(nodes, 5, *rest, found[:3]) == 3 < len(ways)


@pytest.mark.parametrize("seed", range(4))
def test_every_phase_hands_on_what_the_stickers_show(tables, seed):
    state, effort = normalise(random_state(4, random.Random(seed))), effort_for(0.02)
    with Workers(1 + seed % 2, threading.Event()) as workers:
        reducer = TsaiReducer(state, pricing_for(TURNS, SearchOptions()), workers)
        gathered = [node for nodes in islice(reducer.gathered(500), 12) for node in nodes[:10]]
        starts = reducer.separated(reducer.approached(effort), effort)
        nodes, rows = distinct_cubes(state, reducer.paired(starts, effort))
    assert min(len(gathered), len(starts), len(nodes)) >= 10

    for node in gathered:
        cube = cube_after(node["moves"][: node["length"]], state)
        assert cube.colour_pairs[node["colour"]] == 0xFF << 8 * int(node["frame"])
    for node in starts[:: len(starts) // 10]:
        cube = cube_after(node["moves"][: node["length"]], state)
        assert sorted(cube.colour_pairs) == [0xFF, 0xFF00, 0xFF0000]
        assert not cube.wings_odd
        assert node["key"] == edge_key((cube.wing_places + 24 - 8 * node["frame"]) % 24)
    for node, row in zip(nodes[:50], rows, strict=False):
        reduced = apply_moves(state, TURNS.named(node["moves"][: node["length"]]))
        pieces = to_pieces(normalise("".join(reduced[facelet] for facelet in kept_facelets(4))))
        assert row.tolist() == [*pieces.corners, *pieces.twists, *pieces.edges, *pieces.flips]
