"""How many cubes are read right, how many of those surely, and how fast.

    python benchmarks/scan.py DATA [--disturbed] [--every N]

DATA has `scans/*.json` (size, rgb, expected) and `photos/*/` (six pictures and expected.json). `--disturbed` reads the
photographs again after tilting, shrinking, cropping, dimming and so on.
"""

import argparse
import json
import os
import statistics
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import cv2
import numpy as np

from solver.cube import apply_moves, rotations, size_of
from solver.cube.state import SIZES
from vision.colours import prepare
from vision.photos.edges import Image
from vision.photos.locating import Photograph
from vision.photos.scan import Scan, read_photographs, scan_path

Disturbance = Callable[[Image, np.ndarray, np.random.Generator], Image]
"""From a picture, its stickers' centres and a source of chance."""


def tilted(image: Image, points: np.ndarray, rng: np.random.Generator) -> Image:
    turn = cv2.getRotationMatrix2D(points.mean(axis=0).tolist(), rng.choice([-1, 1]) * rng.uniform(15, 30), 0.8)
    return cv2.warpAffine(image, turn, image.shape[1::-1], borderValue=(90, 90, 90))


def aslant(image: Image, points: np.ndarray, rng: np.random.Generator) -> Image:
    heading = rng.uniform(0, 2 * np.pi)
    rotation = cv2.Rodrigues(np.radians(35) * np.array([np.cos(heading), np.sin(heading), 0]))[0]
    distance, (x, y) = 4 * np.ptp(points[:, 0]), points.mean(axis=0)
    camera = np.array([[0.85 * distance, 0, x], [0, 0.85 * distance, y], [0, 0, 1]])
    warp = camera @ np.column_stack([rotation[:, :2], [0, 0, distance]]) @ [[1, 0, -x], [0, 1, -y], [0, 0, 1]]
    return cv2.warpPerspective(image, warp, image.shape[1::-1], borderValue=(90, 90, 90))


def filling(image: Image, points: np.ndarray, rng: np.random.Generator) -> Image:
    reach = rng.uniform(0.3, 0.5) * np.linalg.norm(points[1] - points[0])
    left, top = (points.min(axis=0) - reach).clip(0).astype(int)
    right, bottom = (points.max(axis=0) + reach).astype(int)
    return image[top:bottom, left:right].copy()


def small_in_clutter(image: Image, points: np.ndarray, rng: np.random.Generator) -> Image:
    """The face about a fifth as wide as the picture."""
    scene = np.full((720, 960, 3), 110, np.uint8)
    for _ in range(200):
        box = cv2.boxPoints((tuple(rng.uniform(0, 960, 2)), tuple(rng.uniform(10, 130, 2)), rng.uniform(0, 90)))
        cv2.fillConvexPoly(scene, box.astype(np.int32), rng.uniform(0, 230, 3).tolist(), cv2.LINE_AA)
    scale = 180 / (np.ptp(points[:, 0]) + np.linalg.norm(points[1] - points[0]))
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)[:720, :960]
    top, left = (rng.integers(0, room + 1) for room in (720 - small.shape[0], 960 - small.shape[1]))
    scene[top : top + small.shape[0], left : left + small.shape[1]] = small
    return scene


def relit(image: Image, _: np.ndarray, rng: np.random.Generator, gains: tuple[float, ...], noise: float) -> Image:
    varied = np.array(gains) * np.exp(rng.normal(0, 0.1) + rng.normal(0, 0.03, 3))
    return (image * varied + noise * rng.standard_normal(image.shape, np.float32)).clip(0, 255).astype(np.uint8)


def blurred(image: Image, points: np.ndarray, _: np.random.Generator) -> Image:
    return cv2.GaussianBlur(image, (0, 0), 0.06 * float(np.linalg.norm(points[1] - points[0])))


DISTURBANCES: dict[str, Disturbance] = {
    "tilted 15 to 30 degrees": tilted,
    "seen 35 degrees aslant": aslant,
    "cropped into the stickers": filling,
    "small, in clutter": small_in_clutter,
    "dimmed to a quarter": partial(relit, gains=(0.25, 0.25, 0.25), noise=2),
    "under a warm lamp": partial(relit, gains=(0.55, 0.8, 1.0), noise=2),
    "noise of 15 levels": partial(relit, gains=(0.9, 0.9, 0.9), noise=15),
    "out of focus": blurred,
}


def same_cube(state: str | None, expected: str, *, held_any_way: bool = False) -> bool:
    """Whether the two differ only in the names of the colours."""
    if state is None or len(state) != len(expected):
        return False
    ways = rotations(size_of(state)) if held_any_way else [()]
    return any(len(set(zip(state, apply_moves(expected, way), strict=True))) == 6 for way in ways)


def measure(title: str, cases: Iterable[tuple[str, Callable[[], Scan], str]], *, held_any_way: bool = False) -> None:
    milliseconds, wrong, unsure, misled = [], [], [], []
    for name, read, expected in cases:
        started = time.perf_counter()
        reading = read().reading
        milliseconds.append(1000 * (time.perf_counter() - started))
        if not same_cube(reading.state, expected, held_any_way=held_any_way):
            (misled if reading.sure else wrong).append(name)
        elif not reading.sure:
            unsure.append(name)
    if not milliseconds:
        raise SystemExit(f"The data folder has no {title}.")
    right = len(milliseconds) - len(wrong) - len(misled)
    print(
        f"{title}: {right} of {len(milliseconds)} right, {right - len(unsure)} sure and right, {len(misled)} sure but "
        f"wrong; median {statistics.median(milliseconds):.0f} ms, slowest {max(milliseconds):.0f} ms"
    )
    for label, names in (("sure but wrong", misled), ("wrong or not read", wrong)):
        if names:
            print(f"  {label}: {' '.join(names)}", flush=True)


def scan_images(images: dict[str, Image]) -> Scan:
    return read_photographs({face: Photograph(image) for face, image in images.items()})


def disturbed_cases(labels: dict[Path, dict], disturb: Disturbance) -> Iterable[tuple[str, Callable[[], Scan], str]]:
    for folder, label in labels.items():
        rng, clean = np.random.default_rng(list(folder.name.encode())), scan_path(folder)
        if clean.reading.state:
            centres = {face: grid.points(np.zeros((1, 2)))[:, 0] for face, grid in clean.grids.items()}
            images = {face: disturb(image, centres[face], rng) for face, image in clean.images.items()}
            yield folder.name, partial(scan_images, images), label["expected"]


def shuffled_cases(labels: dict[Path, dict]) -> Iterable[tuple[str, Callable[[], Scan], str]]:
    rng = np.random.default_rng(0)
    for folder, label in labels.items():
        clean = list(scan_path(folder).images.values())
        turned = (np.rot90(clean[face], rng.integers(4)).copy() for face in rng.permutation(len(clean)))
        yield folder.name, partial(scan_images, dict(zip("123456", turned, strict=False))), label["expected"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--disturbed", action="store_true")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use only every Nth case")
    arguments = parser.parse_args()
    for size in SIZES:
        prepare(size)
    scans = {
        path: json.loads(path.read_text()) for path in sorted(arguments.data.glob("scans/*.json"))[:: arguments.every]
    }
    photos = {
        path.parent: json.loads(path.read_text())
        for path in sorted(arguments.data.glob("photos/*/expected.json"))[:: arguments.every]
    }
    for title, labels in (("scans", scans), ("photos", photos)):
        measure(title, ((path.stem, partial(scan_path, path), label["expected"]) for path, label in labels.items()))
    measure("photos in any order and any way up", shuffled_cases(photos), held_any_way=True)
    for title, disturb in DISTURBANCES.items() if arguments.disturbed else ():
        measure(title, disturbed_cases(photos, disturb))


if __name__ == "__main__":
    main()
