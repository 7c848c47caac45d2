"""Calibrate on three frames of a real rig, read all the others, and time the scan.

    python benchmarks/rig.py FOLDER [--triples N | --triples 0 for all] [--seed N]

FOLDER holds `stickers.json` (`size`, `colours` by face, and `stickers`: for each facelet its `camera` and its `rects`
as x, y, width, height) and one folder a cube with `cam0.jpg`, `cam1.jpg`, ... and `expected.json` (`expected`: the
facelets). The centres count as hidden, as on a machine with a shaft on each.
"""

import argparse
import json
import random
import statistics
import time
from collections import Counter
from itertools import combinations
from pathlib import Path

from solver.cube import facelet_name
from vision.cameras import Frame
from vision.cameras.images import read_picture
from vision.cameras.settings import CameraSettings
from vision.fixed import CalibrationError, Scanner, Shot, learn
from vision.fixed.learning import Example


def load_rig(folder: Path) -> tuple[dict[str, CameraSettings], dict[str, str], list[Example]]:
    layout = json.loads((folder / "stickers.json").read_text())
    adjust: dict[str, dict[str, list[tuple[int, int]]]] = {}
    for facelet, sticker in enumerate(layout["stickers"]):
        middles = [(x + width // 2, y + height // 2) for x, y, width, height in sticker["rects"]]
        adjust.setdefault(f"cam{sticker['camera']}", {})[facelet_name(3, facelet)] = middles
    cubes: list[Example] = []
    for label in sorted(folder.glob("*/expected.json")):
        frames = {name: Frame(read_picture(label.with_name(f"{name}.jpg")), 0.0) for name in adjust}
        shot = Shot(frames, range(54), frozenset(range(4, 54, 9)))
        cubes.append(([shot], json.loads(label.read_text())["expected"]))
    cameras = {}
    for name, patches in adjust.items():
        height, width = frames[name].image.shape[:2]
        cameras[name] = CameraSettings.model_validate(
            {"source": 0, "width": width, "height": height, "adjust": patches}
        )
    return cameras, layout["colours"], cubes


def read_all(scanner: Scanner, cubes: list[Example], milliseconds: list[float]) -> Counter[str]:
    tally: Counter[str] = Counter()
    for shots, state in cubes:
        started = time.perf_counter()
        reading = scanner.read(shots)
        milliseconds.append(1000 * (time.perf_counter() - started))
        right = reading.state == state
        tally.update(read=1, right=int(right), sure=int(reading.sure and right), misled=int(reading.sure and not right))
    return tally


def describe(tally: Counter[str], milliseconds: list[float]) -> str:
    return (
        f"{tally['right']} of {tally['read']} right, {tally['sure'] / tally['read']:.2%} sure and right, "
        f"{tally['misled']} sure but wrong; a scan takes {statistics.median(milliseconds):.1f} ms "
        f"(median; 99 in 100 within {statistics.quantiles(milliseconds, n=100, method='inclusive')[-1]:.1f} ms)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--triples", type=int, default=100, help="how many random triples to calibrate on; 0 for all")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if not (arguments.folder / "stickers.json").is_file():
        parser.error(f"{arguments.folder} has no stickers.json")
    cameras, centres, cubes = load_rig(arguments.folder)

    plain = Scanner(cameras, 3, centres)
    plain.read(cubes[0][0])
    milliseconds: list[float] = []
    print("uncalibrated:", describe(read_all(plain, cubes, milliseconds), milliseconds))

    triples = list(combinations(range(len(cubes)), 3))
    random.Random(arguments.seed).shuffle(triples)
    triples = triples[: arguments.triples or None]
    tallies, milliseconds = [], []
    for triple in triples:
        try:
            calibration = learn(cameras, 3, [cubes[index] for index in triple], centres)
        except CalibrationError as error:
            print(f"frames {triple} refused: {error}")
            continue
        others = [cube for index, cube in enumerate(cubes) if index not in triple]
        tallies.append(read_all(Scanner(cameras, 3, centres, calibration), others, milliseconds))
    print("calibrated:  ", describe(sum(tallies, Counter()), milliseconds))
    flawless = sum(tally["right"] == tally["read"] for tally in tallies)
    print(
        f"{flawless} of {len(triples)} triples read every other frame right; the worst had "
        f"{min(tally['sure'] for tally in tallies)} of {len(cubes) - 3} sure and right, "
        f"and {max(tally['misled'] for tally in tallies)} sure but wrong"
    )


if __name__ == "__main__":
    main()
