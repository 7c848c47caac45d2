"""Pictures in any order and any way up, from corners, and mirrored."""

import json
import random

import numpy as np
import pytest

from solver.cube import FACES, apply_moves, corner_facelets, parse_moves, random_state, rotations, size_of, solved_state
from tests.vision.photos.rendering import PAINTS, Look, background, develop, photograph, save
from vision.colours.placings import AS_GIVEN, every_placing, stickers_of
from vision.colours.schemes import rotated_facelets
from vision.photos.arranging import read_six_faces
from vision.photos.locating import Photograph, likeliest_size
from vision.photos.mistakes import misfits
from vision.photos.scan import read_photographs, scan_path

HEADING_OF_UFR = 45
STATE = random_state(3, random.Random(5))


def after(moves, state):
    return apply_moves(state, parse_moves(moves, size_of(state)).moves)


LIGHT_SCRAMBLE = after("R U2 F", solved_state(3))


def same_cube(read, expected):
    ways = (apply_moves(expected, moves) for moves in rotations(size_of(expected)))
    return any(len(set(zip(read, way, strict=True))) == 6 for way in ways)


def colours(state, seed=0):
    rng = np.random.default_rng(seed)
    return np.array([PAINTS[FACES.index(letter)] for letter in state]) * 0.9 + rng.normal(0, 3, (len(state), 3))


def shuffled(rgb, seed):
    rng = np.random.default_rng(seed)
    return rgb[stickers_of(size_of(rgb), 4 * rng.permutation(6) + rng.integers(0, 4, 6))]


def read(rgb, labels="123456"):
    return read_six_faces(size_of(rgb), rgb, labels).reading


def jumbled(pictures, names):
    taken = zip(names, "FDRBUL", (1, 0, 2, 3, 1, 2), strict=True)
    return {name: np.rot90(pictures[face], turns).copy() for name, face, turns in taken}


def from_corner(state, turn="", seed=0):
    look = Look(share=0.42, slant_degrees=54, heading_degrees=HEADING_OF_UFR, tilt_degrees=20)
    return photograph(after(turn, state), look, seed)["F"]


def test_the_placings_are_all_the_cubes_that_six_pictures_make():
    placings = every_placing()
    assert len(np.unique(placings, axis=0)) * 24 == 720 * 4**6
    assert (placings == AS_GIVEN).all(axis=1).any()
    # No rotation but the identity keeps the first picture on top and the order of the four round it.
    known = {stickers_of(2, placing).tobytes() for placing in placings}
    for placing in placings[::9973]:
        assert sum(way.tobytes() in known for way in stickers_of(2, placing)[rotated_facelets(2)]) == 1


@pytest.mark.parametrize("size", [3, 4, 5])
@pytest.mark.parametrize("seed", range(3))
def test_a_scrambled_cube_is_found_over_all_placings(size, seed):
    state = random_state(size, random.Random(seed))
    reading = read(shuffled(colours(state), seed))
    assert reading.sure
    assert reading.state == state if size == 3 else same_cube(reading.state, state)


def test_a_2x2x2_or_a_light_scramble_is_never_sure_and_wrong():
    rng = random.Random(0)
    light = [" ".join(rng.choices(["R", "U'", "F2", "L", "D2"], k=length)) for length in (0, 1, 2, 3, 4, 5)]
    states = [random_state(2, rng) for _ in range(10)] + [after(moves, solved_state(3)) for moves in light]
    readings = [read(shuffled(colours(state), seed)) for seed, state in enumerate(states)]
    assert all(same_cube(each.state, state) for each, state in zip(readings, states, strict=True) if each.sure)
    assert {each.sure for each in readings[:10]} == {each.sure for each in readings[10:]} == {True, False}


@pytest.mark.parametrize("labels", [FACES, "123456"])
def test_the_documented_order_wins_where_it_gives_a_cube(labels):
    reading = read(colours(LIGHT_SCRAMBLE), labels)
    assert (reading.state, reading.sure) == (LIGHT_SCRAMBLE, True)


def test_a_4x4x4_with_three_pictures_upside_down_is_sound():
    state = random_state(4, random.Random(1))
    reading = read(colours(state)[stickers_of(4, AS_GIVEN + np.array([2, 0, 2, 0, 2, 0]))], FACES)
    assert (reading.state, reading.sure) == (state, True)


def test_a_twisted_corner_is_named_in_any_placing():
    rgb, corner = colours(STATE), list(corner_facelets(3)[0])
    rgb[corner] = rgb[np.roll(corner, 1)]
    assert "twisted corner" in read(shuffled(rgb, 0)).problem


def test_a_twisted_2x2x2_that_was_taken_as_documented_is_never_placed_otherwise():
    for seed in range(30):
        rgb, corner = colours(random_state(2, random.Random(seed)), seed), list(corner_facelets(2)[0])
        rgb[corner] = rgb[np.roll(corner, 1)]
        assert not read(rgb, FACES).sure


def test_a_white_sticker_that_was_read_as_blue_is_a_misfit_and_a_reddish_orange_is_not():
    rgb = np.repeat(PAINTS, 4, axis=0).astype(float)
    rgb[23], rgb[16] = PAINTS[0], (235, 85, 25)
    assert misfits(rgb, solved_state(2)) == [23]


def test_faces_of_two_cubes_fit_none():
    reading = read(np.concatenate([colours(STATE)[:27], colours(random_state(3, random.Random(6)))[27:]]))
    assert not reading.sure
    assert "in any order and any way up" in reading.problem


@pytest.mark.parametrize(
    "names",
    [
        [f"f{number}" for number in range(1, 7)],
        [f"Photo {number} (left camera)" for number in range(1, 7)],
        [f"face{colour}" for colour in "GYRBWO"],
        ["f", "d", "r", "b", "t", "l"],
        list(FACES),
    ],
    ids=lambda names: names[0],
)
def test_names_are_only_hints(names, tmp_path):
    scan = scan_path(save(jumbled(photograph(STATE), names), tmp_path))
    assert scan.reading.sure
    assert same_cube(scan.reading.state, STATE)
    assert "turned" in scan.reading.warnings[0]
    for face, grid in scan.grids.items():  # what the annotated picture shows
        x, y = grid.points(np.zeros((1, 2)))[0, 0].astype(int)
        assert scan.images[face][y, x, ::-1] == pytest.approx(scan.rgb[9 * FACES.index(face)], abs=30)


def test_the_picture_that_is_asked_for_settles_which_cube_it_is(tmp_path):
    pictures = photograph(LIGHT_SCRAMBLE)
    folder = save(jumbled(pictures, "123456"), tmp_path)
    reading = scan_path(folder).reading
    assert not reading.sure
    assert "One more picture would settle it" in reading.problem
    assert "top left in 1.jpg" in reading.problem  # that is F turned anticlockwise, so the corner is UFR
    assert not scan_path(save({"corner top left": from_corner(LIGHT_SCRAMBLE, "D")}, folder)).reading.sure
    reading = scan_path(save({"corner top left": from_corner(LIGHT_SCRAMBLE)}, folder)).reading
    assert reading.sure
    assert same_cube(reading.state, LIGHT_SCRAMBLE)


@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_two_opposite_corners(size, tmp_path):
    state = random_state(size, random.Random(size))
    reading = scan_path(save({"a": from_corner(state), "b": from_corner(state, "x2 y'")}, tmp_path)).reading
    assert reading.sure
    assert same_cube(reading.state, state)


@pytest.mark.parametrize("state", [STATE, after("B2 F2 L2", solved_state(2))])
def test_two_corners_that_share_a_face_are_refused(state):
    pictures = {"a": from_corner(state), "b": from_corner(state, "y")}
    reading = read_photographs({name: Photograph(image) for name, image in pictures.items()}).reading
    assert (reading.state, reading.sure) == (None, False)
    assert "same face is in a and b" in reading.problem


def test_seven_corners_are_counted():
    scan = read_photographs(dict.fromkeys("1234567", Photograph(from_corner(STATE))))
    assert "0 of the pictures show no corner, and 7 show one" in scan.reading.problem


def test_a_retake_that_was_left_in_the_folder_is_named(tmp_path):
    pictures = jumbled(photograph(STATE), "123456") | {"7": photograph(STATE, seed=1)["D"]}
    assert "same face is in 2.jpg and 7.jpg" in scan_path(save(pictures, tmp_path)).reading.problem


def test_mirrored_pictures(tmp_path):
    folder = save({face: image[:, ::-1] for face, image in photograph(STATE).items()}, tmp_path)
    untold, told = scan_path(folder).reading, scan_path(folder, mirrored=True).reading
    assert not untold.sure
    assert "--mirrored" in untold.problem
    assert (told.state, told.sure) == (STATE, True)
    assert scan_path(folder, mirrored=False).reading.sure


@pytest.mark.parametrize("size", [2, 3])
def test_the_next_face_adds_no_column_to_one_seen_at_45_degrees(size):
    look = Look(share=0.45, slant_degrees=45, heading_degrees=90, tilt_degrees=0)
    pictures = photograph(random_state(size, random.Random(0)), look)
    assert {likeliest_size([Photograph(image)]) for image in pictures.values()} == {size}


def test_patches_of_clutter_make_no_cube_in_any_placing():
    look, rng = Look(background="clutter"), np.random.default_rng(0)
    scan = read_photographs({name: Photograph(develop(background(look, rng), look, rng)) for name in "123456"})
    assert (scan.reading.sure, scan.ambiguous) == (False, False)


@pytest.mark.parametrize("top", [1, 100, 407, 65535])
def test_numbered_colours_on_any_scale_and_any_way_up(top, tmp_path):
    faces = colours(STATE).clip(0).reshape(6, 3, 3, 3) * top / 255
    listed = np.array([np.rot90(faces[FACES.index(face)], turns) for turns, face in enumerate("ULFRBD")]).reshape(-1, 3)
    (tmp_path / "scan.json").write_text(
        json.dumps(dict(sorted(zip(map(str, range(1, 55)), listed.tolist(), strict=True))))
    )
    reading = scan_path(tmp_path / "scan.json").reading
    assert (reading.state, reading.sure) == (STATE, True)
