import time
from contextlib import closing

import cv2
import numpy as np
import pytest

from core.errors import InputError
from robot.control.assembly import load_machine
from robot.mechanisms import mechanism_for
from sim.camera import Scene, VirtualCamera, layout, serve_cameras, write_video
from solver.cube import facelet_name, solved_state
from tests.vision.rigs import LOWER_VIEW, UPPER_VIEW, camera_settings, corner_rig, turned
from vision.cameras import CameraError, open_cameras

SOLVED = solved_state(3)


def camera(settings=None, seed=0):
    return VirtualCamera(settings or camera_settings(), 3, lambda: Scene(SOLVED), seed)


def levels(image, settings):
    return {
        facelet: np.mean([image[y, x] for x, y, _ in each], axis=0) for facelet, each in settings.patches(3).items()
    }


def test_frames_are_noisy_unevenly_lit_and_seeded():
    one = camera()
    first, second = one.latest().image, one.latest().image
    assert 4 < (first.astype(int) - second).std() < 7
    assert np.ptp([level.mean() for level in levels(first, one.settings).values()]) > 15
    assert np.array_equal(first, camera().latest().image)
    assert not np.array_equal(first, camera(seed=1).latest().image)


@pytest.mark.parametrize("facelet", [3, 4, 0], ids=["edge", "centre", "corner"])
def test_a_covered_sticker_does_not_show_where_it_is_sampled(facelet):
    one = camera()
    seen = levels(one.render(Scene(SOLVED, frozenset({facelet}))), one.settings)
    assert [each for each, level in seen.items() if level.mean() < 120] == [facelet]


@pytest.mark.parametrize(
    "preset", ["claws-5x5x5", "claws-4x4x4", "claws-2x2x2", "four-gripper", "two-gripper", "six-motor"]
)
@pytest.mark.parametrize("view", [UPPER_VIEW, LOWER_VIEW], ids=["upper", "lower"])
def test_nothing_is_drawn_over_a_sticker_that_is_not_covered(preset, view):
    machine = load_machine(preset)
    mechanism, size = mechanism_for(machine), machine.size
    outlines = tuple((face, tuple(outline)) for face, outline in camera_settings(view).faces().items())
    bare = layout.surface_map(outlines, (), size, (480, 640), frozenset())
    for pose in (mechanism.home, {name: 1 if name.endswith(".slide") else at for name, at in mechanism.home.items()}):
        covered = mechanism.covered(pose)
        drawn = layout.surface_map(outlines, (), size, (480, 640), covered)
        assert set(bare[drawn != bare].tolist()) - {layout.BENCH, layout.BODY} == covered & set(bare.ravel().tolist())


@pytest.mark.parametrize("outlined", ["", "upper"])
def test_stickers_given_by_points_alone_are_drawn(outlined):
    rig = corner_rig()
    for name, settings in rig.settings.items():
        if name != outlined:
            points = {facelet_name(3, facelet): [each[0][:2]] for facelet, each in settings.patches(3).items()}
            rig.settings[name] = camera_settings({}, adjust=points)
            rig.cameras[name] = VirtualCamera(rig.settings[name], 3, lambda: rig.scene)
    state = turned(SOLVED, "R U F L' D2 B")
    reading = rig.scanner().read(rig.shots(state))
    assert (reading.state, reading.sure) == (state, True)


def test_each_face_has_the_colour_given():
    settings = camera_settings(UPPER_VIEW)
    colours = dict(zip("URFDLB", ["blue", "green", "red", "white", "yellow", "orange"], strict=True))
    seen = levels(camera(settings).render(Scene(SOLVED, colours=colours)), settings)
    assert [int(level.argmax()) for level in seen.values()] == [0] * 9 + [1] * 9 + [2] * 9


def test_streams_show_the_cube_as_it_is_now_and_come_back_after_a_restart():
    rig = corner_rig()
    scanner, virtual = rig.scanner(), rig.cameras
    with closing(serve_cameras(virtual)) as server:
        remote = {name: each.model_copy(update={"source": server.urls[name]}) for name, each in rig.settings.items()}
        rig.cameras = open_cameras(remote)
        state = SOLVED
        for move in "RUFLDB":
            state = turned(state, move)
            assert scanner.read(rig.shots(state)).state == state
        player = cv2.VideoCapture(server.urls["upper"])
        assert player.read()[1].shape == (480, 640, 3)
        player.release()
    impatient = open_cameras({"upper": remote["upper"].model_copy(update={"timeout_seconds": 0.2})})["upper"]
    with pytest.raises(CameraError, match="refused"):
        impatient.frame_after(time.monotonic())
    assert impatient.latest() is None
    with closing(serve_cameras(virtual, server.server_port)):
        assert scanner.read(rig.shots(SOLVED)).state == SOLVED


@pytest.mark.parametrize("name", ["solve.mp4", "solve.AVI"])
def test_a_video_plays_back(tmp_path, name):
    image = camera().latest().image
    assert write_video(tmp_path / name, ({"a": image, "b": image} for _ in range(3))) == 3
    assert [path.name for path in tmp_path.iterdir()] == [name]
    player = cv2.VideoCapture(str(tmp_path / name))
    assert player.get(cv2.CAP_PROP_FRAME_COUNT) == 3
    assert np.abs(player.read()[1][:, 640:].astype(int) - image).mean() < 8


@pytest.mark.parametrize(("name", "message"), [("solve.gif", r"\.mp4"), ("missing/solve.mp4", "folder that exists")])
def test_a_bad_video_name_is_refused(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        write_video(tmp_path / name, [camera().latest().image])
