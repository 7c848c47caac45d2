"""From rendered photographs to the cube, with its size not given."""

import random
from dataclasses import replace

import cv2
import numpy as np
import pytest

from solver.cube import FACES, random_state, solved_state
from tests.vision.photos.rendering import Look, background, develop, photograph
from vision.photos.locating import Photograph, locate
from vision.photos.scan import read_photographs

SCENES = {
    "logo": {"logo": True},
    "clutter and fingers": {"background": "clutter", "share": 0.45, "fingers": True},
    "cutting mat": {"background": "tiles", "share": 0.5},
    "tilt and perspective": {"tilt_degrees": 28, "slant_degrees": 25, "share": 0.5},
    "filling the picture": {"share": 1.04, "width": 360, "tilt_degrees": 2, "slant_degrees": 2},
    "dim and warm": {"exposure": 0.35, "cast": (1.0, 0.85, 0.6)},
    "glare": {"glare": 0.5},
}
BODIES = ("black", "white", "stickerless")


def scan_images(images):
    return read_photographs({face: Photograph(image) for face, image in images.items()})


def scrambled(size=3, seed=0):
    return random_state(size, random.Random(seed))


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("scene", SCENES)
def test_scenes(scene, body):
    seed = list(SCENES).index(scene) + BODIES.index(body)
    state = scrambled(2 + seed % 3, seed)
    reading = scan_images(photograph(state, Look(body=body, **SCENES[scene]), seed)).reading
    assert (reading.state, reading.sure) == (state, True)


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_a_solved_cube_shows_its_size_by_its_seams_alone(size, body):
    reading = scan_images(photograph(solved_state(size), Look(body=body, logo=True), size)).reading
    assert (reading.state, reading.sure) == (solved_state(size), True)


def test_a_small_cube_in_a_large_picture():
    look = Look(share=0.16, width=1000, height=750, background="clutter")
    assert scan_images(photograph(scrambled(), look)).reading.state == scrambled()


def test_a_poor_picture_borrows_the_grid_of_the_others():
    look = Look(body="stickerless", tilt_degrees=3, slant_degrees=0)
    pictures = photograph(solved_state(3), look)
    pictures["F"] = photograph(solved_state(3), replace(look, noise=24))["F"]
    assert not locate({"F": Photograph(pictures["F"])}, 3)
    reading = scan_images(pictures).reading
    assert (reading.state, reading.sure) == (solved_state(3), True)


@pytest.mark.parametrize("state", [scrambled(6), solved_state(6)], ids=["scrambled", "solved"])
def test_a_larger_cube_is_refused(state):
    reading = scan_images(photograph(state, Look(share=0.75))).reading
    assert reading.state is None
    assert "more than 5 stickers" in reading.problem


@pytest.mark.parametrize("scene", ["plain", "clutter", "tiles"])
def test_an_empty_scene_is_reported(scene):
    look, rng = Look(background=scene), np.random.default_rng(0)
    reading = scan_images({face: develop(background(look, rng), look, rng) for face in FACES}).reading
    assert (reading.state, reading.sure) == (None, False)
    assert "No cube" in reading.problem


@pytest.mark.parametrize(
    ("level", "words"), [(2, "only black in the picture of L"), (70, "No cube was found in the picture of L.")]
)
def test_a_covered_lens_is_named(level, words):
    pictures = photograph(scrambled())
    pictures["L"] = np.random.default_rng(0).normal(level, 1.5, (360, 480, 3)).clip(0).astype(np.uint8)
    reading = scan_images(pictures).reading
    assert reading.state is None
    assert words in reading.problem


@pytest.mark.parametrize("size", [3, 4])
def test_a_face_photographed_twice_is_named(size):
    pictures = photograph(scrambled(size))
    pictures["B"] = cv2.rotate(photograph(scrambled(size), seed=1)["R"], cv2.ROTATE_180)
    reading = scan_images(pictures).reading
    assert reading.state is None
    assert "same face is in the pictures of R and B" in reading.problem


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 3), (20, 20)])
def test_slivers_of_pictures_hold_no_cube(shape):
    rng = np.random.default_rng(0)
    assert not scan_images({face: rng.integers(0, 255, (*shape, 3), np.uint8) for face in FACES}).reading.sure
