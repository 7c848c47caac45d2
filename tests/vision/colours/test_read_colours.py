"""Reading measured colours with no calibration."""

import random

import numpy as np
import pytest

from core.errors import InputError
from solver.cube import (
    FACES,
    apply_moves,
    corner_facelets,
    edge_facelets,
    parse_moves,
    random_state,
    solved_state,
    wing_facelets,
)
from solver.cube.state import COLOUR_NAMES
from tests.vision.photos.rendering import PAINTS
from vision.colours import read_colours
from vision.reading import Samples

PASTELS = ((240, 170, 190), (150, 90, 190), (140, 220, 200), (245, 235, 150), (30, 30, 32), (120, 170, 240))
NOT_CENTRES = np.flatnonzero(np.arange(54) % 9 != 4)


def measured(state, seed=0, paints=PAINTS, lamp=(1, 1, 1)):
    """Each face has its own exposure and cast, and each sticker its own shade."""
    rng, count = np.random.default_rng(seed), len(state)
    gains = np.exp(rng.normal(0, 0.15, (6, 1)) + rng.normal(0, 0.03, (6, 3))).repeat(count // 6, axis=0)
    rgb = np.array([paints[FACES.index(letter)] for letter in state]) * 0.85 * gains * lamp
    return (rgb * np.exp(rng.normal(0, 0.05, (count, 1))) + rng.normal(0, 2, (count, 3))).clip(0, 255)


def read(rgb, seen=None, **options):
    facelets = np.arange(len(rgb)) if seen is None else seen
    size = round((len(rgb) / 6) ** 0.5)
    return read_colours(size, Samples(facelets, rgb[facelets], facelets // size**2), **options)


def after(moves, size=3):
    return apply_moves(solved_state(size), parse_moves(moves, size).moves)


def scrambled(size=3, seed=0):
    return random_state(size, random.Random(seed))


@pytest.mark.parametrize("size", [2, 3, 4, 5])
@pytest.mark.parametrize("lamp", [(1, 1, 1), (1.1, 0.85, 0.5), (0.25, 0.28, 0.33)])
def test_scrambled_cubes_are_read_surely_under_any_lamp(size, lamp):
    for seed in range(5):
        state = scrambled(size, seed)
        reading = read(measured(state, seed, lamp=lamp))
        assert (reading.state, reading.sure, reading.colour_names) == (state, True, COLOUR_NAMES)


@pytest.mark.parametrize("size", [2, 3, 4, 5])
@pytest.mark.parametrize("moves", ["", "U", "R2 L2 U2 D2 F2 B2", "R U R' U'"])
def test_solved_cubes_and_patterns_are_as_sure(size, moves):
    for seed in range(5):
        reading = read(measured(after(moves, size), seed))
        assert (reading.state, reading.sure) == (after(moves, size), True)


@pytest.mark.parametrize("size", [2, 3, 4, 5])
@pytest.mark.parametrize(
    "paints", [PASTELS, [PAINTS[index] for index in (0, 1, 2, 5, 4, 3)]], ids=["pastel", "japanese"]
)
def test_any_colours_in_any_scheme(size, paints):
    state = scrambled(size)
    reading = read(measured(state, paints=paints))
    assert reading.sure
    assert len(set(zip(reading.state, state, strict=True))) == 6


def test_letters_follow_the_centres_and_report_their_colours():
    reading = read(measured(solved_state(3), paints=[PAINTS[index] for index in (1, 2, 0, 4, 5, 3)]))
    assert reading.state == solved_state(3)
    assert (reading.colour_names["U"], reading.colour_names["F"]) == ("red", "white")
    assert reading.colours["U"][0] > 3 * reading.colours["U"][1]


@pytest.mark.parametrize("state", [scrambled(), solved_state(3), after("R2 L2 U2 D2 F2 B2"), after("M E M' E'")])
def test_hidden_centres_come_from_their_names(state):
    state = "".join(FACES[state[4::9].index(letter)] for letter in state)
    reading = read(measured(state), NOT_CENTRES, centres=COLOUR_NAMES)
    assert (reading.state, reading.sure) == (state, True)
    assert not read(measured(state), NOT_CENTRES).sure


@pytest.mark.parametrize(
    "loading", [{"R": "orange", "L": "red"}, {"F": "red", "R": "blue", "B": "orange", "L": "green"}]
)
def test_a_cube_that_contradicts_the_named_centres_is_not_trusted(loading):
    for seed in range(5):
        assert not read(measured(scrambled(seed=seed), seed), NOT_CENTRES, centres=COLOUR_NAMES | loading).sure


def test_centres_need_the_six_names():
    with pytest.raises(InputError, match="one each of white"):
        read(measured(scrambled()), NOT_CENTRES, centres=COLOUR_NAMES | {"U": "red"})


def test_a_second_look_outvotes_a_bad_one():
    state = scrambled(4)
    first, second, third = (measured(state, seed) for seed in range(3))
    other = next(facelet for facelet in (6, 9, 10, 21, 22) if state[facelet] != state[5])
    first[[5, other]] = first[[other, 5]]
    facelets = np.tile(np.arange(96), 3)
    reading = read_colours(4, Samples(facelets, np.concatenate([first, second, third]), np.arange(288) // 16))
    assert (reading.state, reading.sure) == (state, True)


@pytest.mark.parametrize("false_colour", [(255, 255, 255), (0, 0, 0), (np.nan,) * 3])
def test_a_sticker_lost_to_glare_or_a_gripper_is_inferred(false_colour):
    state = scrambled()
    lost = next(facelet for slot in corner_facelets(3) for facelet in slot if state[facelet] == "F")
    rgb = measured(state)
    rgb[lost] = false_colour
    reading = read(rgb)
    assert (reading.state, reading.sure, reading.inferred) == (state, True, (lost,))


def test_stickers_between_red_and_orange_are_named_as_doubtful():
    state = scrambled(seed=3)
    unclear = [
        facelet
        for slot in edge_facelets(3)
        for facelet in slot
        if state[facelet] in "RL" and {state[each] for each in slot} & set("UD")
    ]
    rgb = measured(state)
    rgb[unclear] = (np.array(PAINTS[1]) + PAINTS[4]) * 0.85 / 2
    reading = read(rgb)
    assert not reading.sure
    assert set(reading.doubtful) == set(unclear)
    assert "could be other colours" in reading.problem


@pytest.mark.parametrize(
    ("size", "cycle"),
    [(2, corner_facelets(2)[0]), (3, corner_facelets(3)[0]), (3, edge_facelets(3)[0]), (4, wing_facelets(4)[0])],
)
def test_a_twisted_or_flipped_piece_is_never_read_as_legal(size, cycle):
    for seed in range(4):
        letters = np.array(list(scrambled(size, seed)))
        letters[list(cycle)] = letters[np.roll(cycle, 1)]
        reading = read(measured("".join(letters), seed))
        assert (reading.sure, reading.contradicted) == (False, True)


def test_one_colour_twice_is_not_a_solved_cube():
    rgb = measured(solved_state(2))
    rgb[4:8] = rgb[:4]
    assert not read(rgb).sure


@pytest.mark.parametrize(
    ("rows", "colour", "words"),
    [
        (slice(None), (2, 2, 3), "pictures are black"),
        (slice(None), (120, 110, 90), "No cube is in view"),
        (slice(18, 27), (3, 3, 3), "picture of F is black"),
        (slice(18, 21), (3, 3, 3), "F1 F2 F3 are black"),
    ],
)
def test_scans_without_a_cube_are_refused(rows, colour, words):
    rgb = measured(scrambled())
    rgb[rows] = colour
    reading = read(rgb + np.random.default_rng(0).random((54, 3)) * 2)
    assert (reading.state, reading.sure) == (None, False)
    assert words in reading.problem


@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_random_colours_and_scraps_of_a_scan_are_never_sure(size):
    rng, count = np.random.default_rng(size), 6 * size * size
    for seen in (count, count, count, count // 2, 5, 1, 0):
        assert not read(rng.uniform(0, 255, (count, 3)), rng.permutation(count)[:seen]).sure


def test_overexposure_is_warned_of():
    assert "exposure" in read(measured(scrambled(), lamp=(9, 9, 9))).warnings[0]
