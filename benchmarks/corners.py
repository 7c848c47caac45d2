"""Find cubes in pictures from a corner, and notice nudged cameras: how often, and how fast.

    python benchmarks/corners.py [FOLDER ...] [--rendered N]

Each FOLDER is searched for cubes. A cube is a folder with `expected.json` (`size`, and `expected`: the facelets) and
either two JPEG pictures from opposite corners, or `U.jpg` to `B.jpg`, in which no corner must be found. For those,
`points` in `expected.json` (by face, each sticker's pixel) stands for a camera's patches. So does a rig's
`stickers.json`, which benchmarks/rig.py describes.
"""

import argparse
import json
import random
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.rig import load_rig
from solver.cube import FACES, random_state
from solver.cube.state import SIZES
from tests.vision.corners.rendering import any_corner_photograph, worst_miss_cells
from vision.cameras.images import Image, read_picture
from vision.cameras.settings import CameraSettings
from vision.colours.schemes import rotated_facelets
from vision.corners import CornerView, find_corner
from vision.fixed.aiming import find_view
from vision.photos.corner_views import read_corners

NUDGES_CELLS = (0.0, 0.1, 0.5, 1.0)
WELL_PLACED_CELLS = 0.25


def timed(image: Image, milliseconds: list[float]) -> CornerView | None:
    started = time.process_time()
    view = find_corner(image)
    milliseconds.append(1000 * (time.process_time() - started))
    return view


def report(title: str, tally: Counter[str], milliseconds: list[float]) -> None:
    speed = f"; {statistics.median(milliseconds):.0f} ms, at most {max(milliseconds):.0f}" if milliseconds else ""
    if tally:
        print(f"{title}: " + ", ".join(f"{count} {what}" for what, count in tally.items()) + speed)


def is_same_cube(state: str | None, expected: str) -> bool:
    """Held any way, and with any letters."""
    ways = rotated_facelets(round((len(expected) / 6) ** 0.5))
    return bool(state) and any(
        len({*zip(np.array(list(state or ""))[way], expected, strict=True)}) == 6 for way in ways
    )


def photographs(folder: Path) -> None:
    pairs, faces, pair_times, face_times = Counter[str](), Counter[str](), list[float](), list[float]()
    nudges = {cells: Counter[str]() for cells in NUDGES_CELLS}
    for label in sorted(folder.rglob("expected.json")):
        truth = json.loads(label.read_text())
        images = {path.stem: read_picture(path) for path in sorted(label.parent.glob("*.jpg"))}
        if len(images) == 2:
            sizes = [view.size for image in images.values() if (view := timed(image, pair_times))]
            reading = read_corners(images).reading
            right = is_same_cube(reading.state, truth["expected"])
            pairs.update({"pictures": 2, "found": sizes.count(truth["size"]), "pairs read right": int(right)})
            pairs.update({"sure and right": int(reading.sure and right), "sure but wrong": int(reading.sure > right)})
            continue
        for face, image in images.items():
            faces.update({"pictures": 1, "taken for a corner": int(timed(image, face_times) is not None)})
            if face in FACES and "points" in truth:
                adjust = {f"U{cell}": [pixel] for cell, pixel in enumerate(truth["points"][face], 1)}
                settings = CameraSettings(source=0, width=image.shape[1], height=len(image), adjust=adjust)
                nudge(image, settings, truth["size"], nudges)
    for layout in folder.rglob("stickers.json"):
        cameras, _, cubes = load_rig(layout.parent)
        for shots, _ in cubes:
            for name, frame in shots[0].frames.items():
                nudge(frame.image, cameras[name], 3, nudges)
    report(f"{folder.name}, corners", pairs, pair_times)
    report(f"{folder.name}, faces", faces, face_times)
    for cells, tally in nudges.items():
        report(f"{folder.name}, moved by {cells:g} stickers", tally, [])


def nudge(image: Image, settings: CameraSettings, size: int, tallies: dict[float, Counter[str]]) -> None:
    """Shifts the picture, each time in another direction."""
    middles = np.array([np.mean(patches, axis=0)[:2] for patches in settings.patches(size).values()])
    pitch = np.median(np.sort(np.linalg.norm(middles[:, None] - middles, axis=2), axis=1)[:, 1])
    for cells, tally in tallies.items():
        step = cells * pitch * np.exp(1j * tally["frames"])
        shift = np.array([[1, 0, step.real], [0, 1, step.imag]])
        found = find_view(
            cv2.warpAffine(image, shift, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE), settings, size
        )
        tally.update(frames=1, found=int(found is not None), alarms=int(bool(found and found.is_nudged)))


def rendered(count: int) -> None:
    for size in SIZES:
        tally, milliseconds = Counter[str](), list[float]()
        for seed in range(1000 * size, 1000 * size + count):
            body = ("black", "white", "stickerless")[seed % 3]
            image, corners = any_corner_photograph(random_state(size, random.Random(seed)), body, seed)
            view = timed(image, milliseconds)
            right = bool(view and view.size == size and worst_miss_cells(view, corners) < WELL_PLACED_CELLS)
            tally.update(pictures=1, found=int(right), misplaced=int(bool(view) and not right))
        report(f"rendered {size}x{size}x{size}", tally, milliseconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--rendered", type=int, default=100, help="how many pictures to render of each size")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    for folder in arguments.folders:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
        photographs(folder)
    rendered(arguments.rendered)


if __name__ == "__main__":
    main()
