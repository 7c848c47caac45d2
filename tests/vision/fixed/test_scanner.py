import random
from dataclasses import replace

import cv2
import numpy as np
import pytest

from sim.camera import Lighting, layout
from solver.cube import apply_moves, corner_facelets, normalise, random_state, rotations, solved_state
from solver.cube.pieces import fixed_centres
from solver.cube.state import COLOUR_NAMES
from tests.vision.rigs import CENTRES, LOWER_VIEW, RIGS, UPPER_VIEW, Rig, calibration_of, corner_rig, turned
from vision.cameras import Frame

SOLVED = solved_state(3)
DOTS = turned(SOLVED, "U D' R L' F B' U D'")
SCRAMBLED = random_state(3, random.Random(1))
both_ways = pytest.mark.parametrize("calibrated", [False, True], ids=["uncalibrated", "calibrated"])


def scanner_of(name, calibrated):
    rig = RIGS[name]()
    return rig, rig.scanner(calibration_of(name) if calibrated else None)


def altered(shots, change):
    return [
        replace(shot, frames={name: Frame(change(frame.image), 0.0) for name, frame in shot.frames.items()})
        for shot in shots
    ]


@both_ways
@pytest.mark.parametrize("name", RIGS)
def test_solved_patterned_and_scrambled_cubes_are_read_surely(name, calibrated):
    rig, scanner = scanner_of(name, calibrated)
    rng, solved = random.Random(2), solved_state(rig.size)
    patterns = [turned(solved, text) for text in ("", "R", "R2 L2 U2 D2 F2 B2", "U D' R L' F B' U D'")]
    for state in [*patterns, random_state(rig.size, rng)]:
        # A machine that sees the centres takes the cube any way round, however it was calibrated.
        loaded = state if rig.centres else apply_moves(state, rng.choice(rotations(rig.size)))
        reading = scanner.read(rig.shots(loaded))
        assert (reading.sure, reading.warnings) == (True, ())
        assert normalise(reading.state) == normalise(loaded)
        assert [reading.colour_names[letter] for letter in reading.state] == [COLOUR_NAMES[each] for each in loaded]


@both_ways
def test_no_wrong_mounting_is_read_surely(calibrated):
    rig, scanner = scanner_of("corners", calibrated)
    for rotation in rotations(3)[1:]:
        mounted = apply_moves(SOLVED, rotation)
        # What a robot that trusted the config would leave: all but the centres look solved.
        misled = "".join(mounted[index] if index in CENTRES else SOLVED[index] for index in range(54))
        for state in (mounted, misled, apply_moves(SCRAMBLED, rotation)):
            reading = scanner.read(rig.shots(state))
            assert not reading.sure
            assert "'centres'" in reading.problem.replace("`", "'")


@both_ways
def test_wholly_hidden_centres_leave_a_cube_with_dots_in_doubt(calibrated, monkeypatch):
    rig, scanner = scanner_of("corners", calibrated)
    monkeypatch.setattr(layout, "surface_map", layout.surface_map.__wrapped__)
    monkeypatch.setattr(layout, "_COUPLER_RADIUS", 0.58)
    assert [scanner.read(rig.shots(state)).sure for state in (SOLVED, SCRAMBLED, DOTS)] == [True, True, False]


@both_ways
def test_the_config_may_give_another_mounting_than_was_calibrated(calibrated):
    centres = dict(zip("URFDLB", ["orange", "yellow", "blue", "red", "white", "green"], strict=True))
    rig = corner_rig(covered=CENTRES - {4}, centres=centres)
    reading = rig.scanner(calibration_of("corners") if calibrated else None).read(rig.shots(SCRAMBLED, centres))
    assert (reading.state, reading.sure, reading.colour_names) == (SCRAMBLED, True, centres)


@both_ways
@pytest.mark.parametrize("name", ["corners", "flipper", "2x2x2"])
def test_a_twisted_corner_is_not_called_solved(name, calibrated):
    rig, scanner = scanner_of(name, calibrated)
    stickers = np.array(list(solved_state(rig.size)))
    corner = list(corner_facelets(rig.size)[0])
    stickers[corner] = np.roll(stickers[corner], 1)
    assert not scanner.read(rig.shots("".join(stickers))).sure


@both_ways
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda image: image // 60, "black"),
        (lambda image: np.full_like(image, 120), "No cube"),
        (lambda image: image[:360], "gives 640x360 pictures"),
    ],
)
def test_useless_frames_are_named(calibrated, change, message):
    rig, scanner = scanner_of("corners", calibrated)
    shots = altered(rig.shots(SOLVED), change)
    reading = scanner.read(shots)
    assert (reading.state, reading.sure) == (None, False)
    assert message in reading.problem
    assert scanner.annotate(shots, reading).shape[1] == 1280


@both_ways
def test_one_failed_camera_never_passes_for_a_solved_cube(calibrated):
    rig, scanner = scanner_of("corners", calibrated)
    (shot,) = rig.shots(SOLVED)
    upper = shot.frames["upper"]
    for blank in ((0, 0, 0), (140, 140, 140), (110, 140, 200)):
        lower = Frame(np.full_like(upper.image, blank), 0.0)
        reading = scanner.read([replace(shot, frames={"upper": upper, "lower": lower})])
        assert (reading.sure, reading.problem[:14]) == (False, "Camera 'lower'")
    assert not scanner.read([replace(shot, frames={"upper": upper, "lower": upper})]).sure


@both_ways
def test_two_blank_faces_never_pass_for_a_solved_cube(calibrated):
    rig, scanner = scanner_of("flipper", calibrated)
    shots = rig.shots(SOLVED)
    for first, second in ((0, 1), (1, 4), (2, 5), (3, 4)):
        blank = altered(shots, lambda image: np.full_like(image, 140))
        assert not scanner.read([(blank if index in (first, second) else shots)[index] for index in range(6)]).sure


def test_larger_frames_of_the_same_shape_are_scaled():
    rig, scanner = scanner_of("corners", True)
    assert scanner.read(altered(rig.shots(SCRAMBLED), lambda image: cv2.resize(image, (960, 720)))).state == SCRAMBLED


@pytest.mark.parametrize(
    ("lighting", "message"),
    [(Lighting(brightness=0.45), "of the brightness"), (Lighting(cast=(1.1, 0.95, 0.65)), "light of another colour")],
)
def test_changed_light_is_read_through_and_reported(lighting, message):
    rig, scanner = scanner_of("corners", True)
    rig.relight(lighting)
    for state in (SOLVED, SCRAMBLED):
        reading = scanner.read(rig.shots(state))
        assert (reading.state, reading.sure) == (state, True)
        assert "stale" in reading.warnings[0]
        assert message in reading.warnings[0]


@pytest.mark.parametrize(("other", "message"), [("2x2x2", "another size"), ("corners", "other cameras")])
def test_a_calibration_of_another_machine_is_set_aside(other, message):
    rig = RIGS["flipper"]()
    reading = rig.scanner(calibration_of(other)).read(rig.shots(SCRAMBLED))
    assert (reading.state, reading.sure) == (SCRAMBLED, True)
    assert message in reading.warnings[0]


def test_a_moved_view_is_reported():
    rig = RIGS["flipper"]()
    view = {name: (x + 12, y) for name, (x, y) in rig.settings["top"].view.items()}
    rig.settings["top"] = rig.settings["top"].model_copy(update={"view": view})
    assert "view of camera 'top'" in rig.scanner(calibration_of("flipper")).read(rig.shots(SOLVED)).warnings[0]


def test_the_annotation_marks_doubtful_stickers():
    rig, scanner = scanner_of("grippers", False)
    shots = rig.shots(SCRAMBLED)[:2]
    reading = scanner.read(rig.shots(SCRAMBLED))

    def marked(reading):
        return (scanner.annotate(shots, reading) == (255, 0, 255)).all(axis=2)

    assert not marked(reading).any()
    rows, columns = np.nonzero(marked(replace(reading, sure=False, doubtful=(0,), problem="Look again."))[:, :640])
    assert (columns.mean(), rows.mean()) == pytest.approx(np.mean(rig.settings["top"].patches(3)[0], axis=0)[:2], abs=8)


def test_a_5x5x5_whose_middles_are_hidden_takes_them_from_the_config():
    rig = Rig(5, {"upper": UPPER_VIEW, "lower": LOWER_VIEW}, [("", frozenset(fixed_centres(5)))], COLOUR_NAMES)
    state = random_state(5, random.Random(5))
    reading = rig.scanner().read(rig.shots(state))
    assert (reading.state, reading.sure) == (state, True)
    assert not rig.scanner().read(rig.shots(turned(state, "y"))).sure
