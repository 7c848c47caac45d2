import random
from collections import Counter

import pytest

from solver.cube import (
    FACES,
    ImpossibleStateError,
    Move,
    apply_moves,
    centre_facelets,
    corner_facelets,
    edge_facelets,
    format_moves,
    invert,
    is_solved,
    normalise,
    parse_moves,
    random_state,
    rotations,
    simplify,
    solved_state,
    to_pieces,
    wing_facelets,
)
from solver.cube.patterns import read_pattern, towards


def after(text, size=3, state=None):
    return apply_moves(state or solved_state(size), parse_moves(text, size).moves)


def random_moves(size, rng, count=40):
    return [Move(rng.choice(FACES), rng.randint(1, 3), 1, rng.randint(1, size // 2)) for _ in range(count)]


def cycled(state, *facelets):
    stickers = list(state)
    for source, destination in zip(facelets, facelets[1:] + facelets[:1], strict=True):
        stickers[destination] = state[source]
    return "".join(stickers)


def test_a_turn_moves_the_stickers_of_kociembas_net():
    assert after("R") == "UUFUUFUUFRRRRRRRRRFFDFFDFFDDDBDDBDDBLLLLLLLLLUBBUBBUBB"
    assert after("U") == "UUUUUUUUUBBBRRRRRRRRRFFFFFFDDDDDDDDDFFFLLLLLLLLLBBBBBB"


def test_known_identities_hold():
    assert after("(R U)105") == solved_state(3) != after("(R U)35")
    assert after("x") == after("R M' L'")
    assert after("Rw", 5) == after("R 2R", 5)


def test_superflip_flips_every_edge_in_place():
    pieces = to_pieces(read_pattern("Superflip", 3).state)
    assert (pieces.edges, pieces.flips, pieces.twists) == (tuple(range(12)), (1,) * 12, (0,) * 8)


@pytest.mark.parametrize("size", range(2, 8))
def test_pieces_share_out_every_facelet(size):
    slots = [*corner_facelets(size), *edge_facelets(size), centre_facelets(size)]
    slots += [slot for layer in range(2, size) for slot in wing_facelets(size, layer)]
    assert sorted(facelet for slot in slots for facelet in slot) == list(range(6 * size * size))


@pytest.mark.parametrize("size", range(2, 7))
def test_scrambled_cubes_are_valid_in_any_orientation_and_colours(size):
    rng = random.Random(size)
    moves = random_moves(size, rng)
    state = apply_moves(solved_state(size), moves)
    assert is_solved(apply_moves(state, invert(moves)))
    for rotation in rotations(size):
        turned = apply_moves(state, rotation)
        recoloured = turned.translate(str.maketrans(FACES, "".join(rng.sample("WRGYOB", 6))))
        assert normalise(recoloured) == normalise(turned)
    assert len(rotations(size)) == 24


def test_simplify_cancels_across_an_axis():
    assert format_moves(simplify(parse_moves("R L R' U U' L F2 F", 3).moves), 3) == "L2 F'"


@pytest.mark.parametrize(
    ("state", "words"),
    [
        (cycled(solved_state(3), *corner_facelets(3)[2]), "corner at ULB .* twisted clockwise"),
        (cycled(after("R U F"), *corner_facelets(3)[2]), "one corner is twisted"),
        (cycled(solved_state(2), *corner_facelets(2)[0]), "corner at URF .* twisted"),
        (cycled(solved_state(3), *edge_facelets(3)[9]), "edge at FL .* flipped"),
        (cycled(solved_state(3), 10, 19), "edges at UR and UF are swapped"),
        (cycled(solved_state(3), 9, 20), "corner at URF .* no corner has"),
        (cycled(solved_state(3), 4, 10), "centres of U and R"),
        ("R" + solved_state(3)[1:], "10 of R, 8 of U"),
        (cycled(solved_state(4), *wing_facelets(4)[0]), "same edge wing .* flipped"),
    ],
)
def test_an_impossible_state_names_the_piece_and_the_cause(state, words):
    with pytest.raises(ImpossibleStateError, match=words):
        normalise(state)


def test_random_states_are_spread_evenly():
    rng = random.Random(0)
    drawn = [to_pieces(random_state(3, rng)) for _ in range(1200)]
    corners = Counter((pieces.corners[7], pieces.twists[7]) for pieces in drawn)
    edges = Counter((pieces.edges[0], pieces.flips[11]) for pieces in drawn)
    for counts in (corners, edges):
        assert len(counts) == 24
        assert sum((count - 50) ** 2 / 50 for count in counts.values()) < 50  # chi-squared, 23 degrees, p = 0.001


@pytest.mark.parametrize("size", [2, 3])
def test_moves_that_reach_a_pattern_solve_the_cube_towards_it(size):
    rng = random.Random(size)
    start, moves = random_state(size, rng), [Move(rng.choice("URF"), rng.randint(1, 3)) for _ in range(30)]
    assert is_solved(apply_moves(towards(start, apply_moves(start, moves)), moves))
