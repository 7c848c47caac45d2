"""Camera views, and shots of a virtual cube through them, for the tests of cameras and of fixed-camera reading."""

from functools import cache

from sim.camera import Scene, VirtualCamera
from solver.cube import apply_moves, parse_moves, permutation, solved_state
from solver.cube.state import COLOUR_NAMES
from vision.cameras import frames_after
from vision.cameras.settings import CameraSettings
from vision.fixed import Scanner, Shot, learn

FACE_VIEW = {"UBL": [160, 72], "UBR": [484, 78], "UFR": [500, 410], "UFL": [142, 404]}
_HEXAGON = [[320, 240], [134, 132], [320, 63], [506, 132], [473, 328], [320, 455], [167, 328]]
UPPER_VIEW = dict(zip(["UFR", "UFL", "UBL", "UBR", "DBR", "DFR", "DFL"], _HEXAGON, strict=True))
LOWER_VIEW = dict(zip(["DBL", "DFL", "DFR", "DBR", "UBR", "UBL", "UFL"], _HEXAGON, strict=True))
CENTRES = frozenset(range(4, 54, 9))
KNOWN_TURNS = ("", "R U F", "R U F L' D2 B R2 U'")


def camera_settings(view=FACE_VIEW, **more):
    return CameraSettings.model_validate({"source": 0, "view": view, **more})


def turned(state, text):
    return apply_moves(state, parse_moves(text, round((len(state) / 6) ** 0.5)).moves)


class Rig:
    """`poses` are (rotation from the loaded cube, covered facelets)."""

    def __init__(self, size, views, poses, centres=None, seed=0):
        self.size, self.poses, self.centres = size, poses, centres
        self.settings = {name: camera_settings(view) for name, view in views.items()}
        self.scene = Scene(solved_state(size))
        self.cameras = {
            name: VirtualCamera(settings, size, lambda: self.scene, seed + number)
            for number, (name, settings) in enumerate(self.settings.items())
        }

    def relight(self, lighting):
        for camera in self.cameras.values():
            camera.relight(lighting)

    def shots(self, state, colours=COLOUR_NAMES):
        shots = []
        for rotation, covered in self.poses:
            self.scene = Scene(turned(state, rotation), covered, colours)
            origin = permutation(self.size, parse_moves(rotation, self.size).moves)
            shots.append(Shot(frames_after(self.cameras, 0.0), origin, covered))
        return shots

    def examples(self, loaded=None, colours=COLOUR_NAMES):
        """Known turns of a cube that is claimed to be solved, and is really `loaded`."""
        solved = solved_state(self.size)
        return [(self.shots(turned(loaded or solved, text), colours), turned(solved, text)) for text in KNOWN_TURNS]

    def calibrate(self, loaded=None, colours=COLOUR_NAMES):
        return learn(self.settings, self.size, self.examples(loaded, colours), self.centres)

    def scanner(self, calibration=None):
        return Scanner(self.settings, self.size, self.centres, calibration)


def corner_rig(seed=0, covered=CENTRES, centres=COLOUR_NAMES):
    return Rig(3, {"upper": UPPER_VIEW, "lower": LOWER_VIEW}, [("", covered)], centres, seed)


def face_rig(size, seed=0, grippers=False):
    """With grippers, the middle of two sides is covered, so each face is shown twice, a quarter turn apart."""
    faces = ("", "x", "x2", "x'", "z", "z'")
    if not grippers:
        return Rig(size, {"top": FACE_VIEW}, [(face, frozenset()) for face in faces], seed=seed)
    covered = frozenset(row * size + column for row in range(1, size - 1) for column in (0, size - 1))
    return Rig(size, {"top": FACE_VIEW}, [(f"{face} {y}", covered) for face in faces for y in ("", "y")], seed=seed)


RIGS = {
    "corners": corner_rig,
    "flipper": lambda seed=0: face_rig(3, seed),
    "grippers": lambda seed=0: face_rig(3, seed, grippers=True),
    "2x2x2": lambda seed=0: face_rig(2, seed),
    "4x4x4": lambda seed=0: face_rig(4, seed, grippers=True),
    "5x5x5": lambda seed=0: face_rig(5, seed),
}


@cache
def calibration_of(name):
    return RIGS[name]().calibrate()
