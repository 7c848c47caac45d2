import random

import numpy as np
import pytest

from solver.cube import FACES, random_state, solved_state
from tests.vision.corners.rendering import corner_photograph, worst_miss_cells
from tests.vision.photos.rendering import PAINTS, Look, background, develop, photograph
from vision.corners import find_corner
from vision.photos.sampling import sticker_colours


def scrambled(size):
    return random_state(size, random.Random(size))


@pytest.mark.parametrize("body", ["black", "white", "stickerless"])
@pytest.mark.parametrize(("size", "roll"), [(2, 70), (3, 180), (4, 305), (5, 20)])
def test_a_cube_is_found_any_way_up_in_a_hand_and_in_clutter(size, roll, body):
    look = Look(body, logo=True, fingers=True, background="clutter", share=0.75)
    image, corners = corner_photograph(scrambled(size), look, size, yaw=38, roll=roll)
    view = find_corner(image)
    assert view.size == size and worst_miss_cells(view, corners) < 0.2


@pytest.mark.parametrize(
    ("state", "look", "pose"),
    [
        pytest.param(scrambled(3), Look("stickerless", share=0.9), {"distance": 2, "shafts": True}, id="in a robot"),
        pytest.param(scrambled(3), Look(share=0.16, width=960, height=720), {}, id="small"),
        pytest.param(scrambled(3), Look(background="tiles", exposure=0.35), {"pitch": 22}, id="dim and low"),
        pytest.param(solved_state(3), Look("stickerless", share=0.8), {}, id="solved"),
    ],
)
def test_hard_pictures(state, look, pose):
    image, corners = corner_photograph(state, look, **pose)
    assert worst_miss_cells(find_corner(image, 3), corners) < 0.2


def test_the_grids_are_u_r_and_f_upright_as_in_the_net():
    state = scrambled(3)
    image, corners = corner_photograph(state, Look(share=0.8))
    view = find_corner(image)
    rgb = np.concatenate([sticker_colours(image, grid) for grid in view.grids])
    nearest = (rgb @ (PAINTS / np.linalg.norm(PAINTS, axis=1, keepdims=True)).T).argmax(axis=1)
    assert "".join(FACES[paint] for paint in nearest) == state[:27]
    assert max(np.linalg.norm(view.corners[name] - corners[name]) for name in corners) < 8


def test_a_part_of_a_cube_is_not_a_smaller_cube():
    image, _ = corner_photograph(scrambled(4), Look(share=0.8))
    assert [size for size in (2, 3, 4) if find_corner(image, size)] == [4]


@pytest.mark.parametrize("slant_degrees", [3, 25])
def test_one_face_is_no_corner(slant_degrees):
    pictures = photograph(scrambled(3), Look(slant_degrees=slant_degrees, background="clutter"))
    assert [find_corner(pictures[face]) for face in "UR"] == [None, None]


@pytest.mark.parametrize("kind", ["clutter", "tiles"])
def test_no_cube_is_no_corner(kind):
    look, rng = Look(background=kind), np.random.default_rng(0)
    assert find_corner(develop(background(look, rng), look, rng)) is None


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 3), (40, 40)])
def test_a_scrap_of_a_picture_is_no_corner(shape):
    assert find_corner(np.random.default_rng(0).integers(0, 255, (*shape, 3), np.uint8)) is None
