import json
import subprocess
import sys

import cv2
import numpy as np
import pytest
from pydantic import ValidationError

from solver.cube import sticker_positions
from tests.vision.rigs import FACE_VIEW, LOWER_VIEW, UPPER_VIEW, camera_settings
from vision.cameras.geometry import CORNER_NAMES
from vision.cameras.settings import CameraSettings, Patch


@pytest.mark.parametrize("size", [2, 3, 4, 5])
@pytest.mark.parametrize("hidden_corner", CORNER_NAMES)
def test_patches_are_where_a_pinhole_camera_sees_the_models_stickers(size, hidden_corner):
    stickers = np.array(sticker_positions(size), float)
    stickers /= np.abs(stickers).max()
    normals = dict(zip("URFDLB", stickers.reshape(6, -1, 3).mean(axis=1), strict=True))
    corners = {name: sum(normals[face] for face in name) for name in CORNER_NAMES}
    forward = corners.pop(hidden_corner) / 3**0.5
    right = np.cross(forward, (0.2, 1, 0.1))
    right /= np.linalg.norm(right)

    def pixel(point):
        return (np.array([right, np.cross(forward, right)]) @ point * 700 / (6 + forward @ point) + (320, 240)).tolist()

    patches = camera_settings({name: pixel(point) for name, point in corners.items()}).patches(size)
    assert len(patches) == 3 * size * size
    for facelet, each in patches.items():
        assert np.mean(each, axis=0)[:2] == pytest.approx(pixel(stickers[facelet]), abs=3.5)


def test_opposite_corner_views_see_every_sticker_once():
    upper, lower = (camera_settings(view).facelets(3) for view in (UPPER_VIEW, LOWER_VIEW))
    assert (upper, lower) == (frozenset(range(27)), frozenset(range(27, 54)))


def test_patches_of_the_far_corner_keep_off_the_shaft():
    shaft = np.array([[308, 132], [332, 132], [332, 0], [308, 0]])
    for x, y, _ in camera_settings(UPPER_VIEW).patches(3)[0]:
        assert cv2.pointPolygonTest(shaft, (x, y), True) < -3


def test_single_stickers_can_be_moved_dropped_and_added():
    patches = camera_settings(adjust={"u1": [[10, 20]], "U5": [], "F2": [[300, 450]]}, patch_radius_pixels=4).patches(3)
    assert (patches[0], patches[19]) == ((Patch(10, 20, 4),), (Patch(300, 450, 4),))
    assert 4 not in patches


def test_settings_survive_json_and_any_spelling_of_corners():
    settings = camera_settings(
        {name[::-1].lower(): pixel for name, pixel in FACE_VIEW.items()}, source=" 2", exposure=90
    )
    assert settings == camera_settings(source=2, exposure=90.0)
    assert CameraSettings.model_validate(json.loads(settings.model_dump_json())) == settings


MIRRORED = {name: [640 - x, y] for name, (x, y) in FACE_VIEW.items()}


def test_a_mirror_image_must_be_declared():
    with pytest.raises(ValidationError, match="mirrored: true"):
        camera_settings(MIRRORED)
    assert camera_settings(MIRRORED, mirrored=True).patches(3)[0][0].x > 320


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"view": {}}, "needs a 'view'"),
        ({"view": {**FACE_VIEW, "DFL": [1, 1]}}, "four corners of one face"),
        ({"view": {**FACE_VIEW, "UDL": [1, 1]}}, "'UDL' is not a corner"),
        ({"view": {**FACE_VIEW, "LBU": [1, 1]}}, "given twice"),
        ({"view": {**FACE_VIEW, "UBL": FACE_VIEW["UBR"], "UBR": FACE_VIEW["UBL"]}}, "may be swapped"),
        ({"view": {**FACE_VIEW, "UBL": [-9000, 0]}}, "far outside"),
        ({"view": {**FACE_VIEW, "UBL": [float("nan"), 0]}}, "finite"),
        ({"adjust": {"X1": []}}, "not a sticker"),
        ({"source": "ftp://camera/1"}, "must start with http"),
        ({"source": "http://192.168..4/stream"}, "not a host"),
        ({"source": True}, "camera's number"),
        ({"exposure": "manual"}, "'hold'"),
    ],
)
def test_mistakes_are_named(changes, message):
    with pytest.raises(ValidationError, match=message):
        camera_settings(**changes)


def test_settings_that_do_not_suit_the_cube_are_named():
    with pytest.raises(ValueError, match="stickers 1 to 4"):
        camera_settings(adjust={"U9": []}).patches(2)
    with pytest.raises(ValueError, match="sticker U3 lies outside the 380x480 picture"):
        camera_settings(width=380).patches(3)


def test_a_password_is_not_shown():
    assert camera_settings(source="http://me:secret@pi:8080/a b?token=x").shown_source == "http://pi:8080/a%20b"


def test_settings_load_without_opencv():
    code = "import sys, vision.cameras.settings; sys.exit(bool({'cv2', 'scipy', 'numpy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
