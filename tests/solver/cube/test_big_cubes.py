"""What only cubes with several kinds of edge and centre have, and the sizes that are refused."""

import random
from collections import Counter

import pytest

import robotd
from core.errors import InputError
from solver import methods
from solver.cube import (
    ImpossibleStateError,
    Move,
    apply_moves,
    corner_facelets,
    edge_facelets,
    format_moves,
    is_solved,
    normalise,
    parse_moves,
    random_state,
    rotations,
    solved_state,
    to_pieces,
    wing_facelets,
)
from solver.cube.listing import from_state, read_listing
from solver.cube.named_patterns import known_moves_to, named_patterns
from solver.cube.patterns import has_mixed_centres, read_pattern, shows_pattern, towards
from solver.cube.pieces import orbits
from solver.cube.state import SIZES, size_called
from solver.cube.validation import is_odd
from tests.solver.cube.test_model import after, cycled

SOLVED = solved_state(5)
SCRAMBLED = after("Rw U2 Fw' L D Bw2 Uw R' Dw F Lw2 B", 5)
CORNERS, EDGES, WINGS = corner_facelets(5), edge_facelets(5), wing_facelets(5)


def swapped(state, one, other):
    for pair in zip(one, other, strict=True):
        state = cycled(state, *pair)
    return state


@pytest.mark.parametrize(
    ("typed", "meant", "is_noted"),
    [
        ("3Rw 3r' 4Uw2", "3Rw 3Rw' 4Uw2", False),
        ("2R 3R' 4R 5R", "2R 3R' 4R L'", False),
        ("M E' S2", "3L 3D' 3F2", False),
        ("m e' R", "2-4Lw 2-4Dw' R", True),
        ("r U 2-3r", "Rw U 2-3Rw", False),
        ("r m Uw", "2R 3L Uw", True),
        ("rw m u", "Rw 3L U", True),
        ("5Rw x'", "x x'", False),
    ],
)
def test_the_layers_of_a_5x5x5(typed, meant, is_noted):
    parsed = parse_moves(typed, 5)
    assert (format_moves(parsed.moves, 5), bool(parsed.notes)) == (meant, is_noted)


@pytest.mark.parametrize(
    ("state", "words", "facelets"),
    [
        (cycled(SOLVED, *CORNERS[2]), "corner at ULB .* twisted clockwise", CORNERS[2]),
        (cycled(SOLVED, *EDGES[9]), "middle edge at FL .* flipped", EDGES[9]),
        (cycled(SCRAMBLED, *EDGES[9]), "one middle edge is flipped", EDGES[0]),
        (swapped(SOLVED, EDGES[0], EDGES[1]), "middle edges at UR and UF are swapped", EDGES[0] + EDGES[1]),
        (swapped(SOLVED, CORNERS[0], CORNERS[1]), "corners at URF and UFL are swapped", CORNERS[0] + CORNERS[1]),
        (cycled(SOLVED, *WINGS[0]), "same edge wing .* flipped", WINGS[0] + WINGS[1]),
        (swapped(SOLVED, WINGS[0], EDGES[5]), "same middle edge", EDGES[0] + EDGES[5]),
        (cycled(SOLVED, 6, 32), "5 centres like U7 are R.* U7 R7 R9 R17 R19", (6, 31, 33, 41, 43)),
        (cycled(SOLVED, 12, 32), "centres of U and R share", (12, 37)),
        (cycled(SCRAMBLED, 12, 37), "centres of U and R have changed places", (12, 37)),
        (cycled(SOLVED, 12, 37, 62, 87), "centres of .* have changed places", None),
    ],
)
def test_an_impossible_5x5x5_names_its_cause_and_its_stickers(state, words, facelets):
    with pytest.raises(ImpossibleStateError, match=words) as error:
        normalise(state)
    assert facelets in (None, error.value.facelets)


def test_any_two_wings_or_centres_of_a_kind_may_change_places():
    for orbit in orbits(5)[2:]:
        for slot in orbit.slots[1:]:
            state = swapped(SCRAMBLED, orbit.slots[0], slot)
            assert normalise(state) == state


def test_random_5x5x5_states_are_spread_evenly():
    rng = random.Random(0)
    states = [random_state(5, rng) for _ in range(480)]
    pieces = [to_pieces(state) for state in states]
    *_, diagonal, straight = (orbit.slots for orbit in orbits(5))
    for drawn, kinds, most in (  # chi-squared, p = 0.001
        ([(each.corners[0], each.twists[7]) for each in pieces], 24, 49.7),
        ([(each.edges[1], each.flips[11]) for each in pieces], 24, 49.7),
        ([each.wings[23] for each in pieces], 24, 49.7),
        ([(is_odd(each.corners), is_odd(each.wings)) for each in pieces], 4, 16.3),
        ([(state[diagonal[0][0]], state[straight[0][0]]) for state in states], 36, 66.6),
    ):
        counts, expected = Counter(drawn), len(drawn) / kinds
        assert len(counts) == kinds and sum((count - expected) ** 2 / expected for count in counts.values()) < most


def test_a_centre_of_each_kind_is_inferred_but_two_of_a_kind_are_not():
    def hidden(*places):
        return "".join("?" if at in places else letter for at, letter in enumerate(SOLVED))

    assert from_state(hidden(6, 32, 62, *WINGS[3]), None).state == SOLVED
    with pytest.raises(InputError, match=r"More than one cube.*U7, R7"):
        from_state(hidden(6, 31), None)


@pytest.mark.parametrize("size", SIZES)
def test_every_named_pattern_is_another_cube_and_can_be_reached(size):
    rng = random.Random(size)
    targets = [normalise(read_pattern(name, size).state) for name in named_patterns(size)]
    assert len({solved_state(size), *targets}) == len(targets) + 1 > 1
    for target in (target for target in targets if not has_mixed_centres(target)):
        moves = [Move(rng.choice("URF"), rng.randint(1, 3), 1, rng.randint(1, size // 2)) for _ in range(20)]
        start = apply_moves(target, [move.inverse() for move in reversed(moves)])
        assert is_solved(apply_moves(towards(start, target), moves))
        assert shows_pattern(apply_moves(start, moves), target)


@pytest.mark.parametrize("size", [4, 5])
def test_the_moves_of_a_named_pattern_are_known_however_it_lies(size):
    for rotation in rotations(size):
        target = apply_moves(read_pattern("cube-in-cube-in-cube", size).state, rotation)
        assert normalise(apply_moves(solved_state(size), known_moves_to(target))) == normalise(target)
    assert known_moves_to(after("Rw U", size)) is None


def test_a_named_pattern_with_mixed_centres_takes_its_own_moves_and_no_search():
    target = apply_moves(read_pattern("cube-in-cube-in-cube", 4).state, rotations(4)[7])
    moves = methods.solve(solved_state(4), target=target).moves
    assert len(moves) == 30 and normalise(apply_moves(solved_state(4), moves)) == normalise(target)


def test_the_checkerboard_of_a_5x5x5_alternates_and_a_2x2x2_has_none():
    assert read_pattern("Checkerboard", 5).state[:25] == "UD" * 12 + "U"
    with pytest.raises(InputError, match=r"2x2x2 has no .checkerboard.*cube-in-cube"):
        read_pattern("checkerboard", 2)


def test_a_size_is_named_in_several_ways():
    assert {size_called(name) for name in ("5x5x5", "5×5", "5 X 5", "555", "5")} == {5}
    assert {size_called(name) for name in ("5x5x4", "1", "", "five", "5x5x5x5")} == {None}


def test_a_6x6x6_is_refused_whether_or_not_it_is_possible_but_moves_still_apply_to_it():
    state = solved_state(6)
    for text in (state, "R" + state[1:], "\n".join(state[at : at + 36] for at in range(0, 216, 36))):
        for read in (lambda text: from_state(text, None), lambda text: read_listing(text, "file", None)):
            with pytest.raises(InputError, match=r"216 stickers.*not take a 6x6x6.*5x5x5"):
                read(text)
    assert robotd.apply("3Rw", state) == after("3Rw", 6)
