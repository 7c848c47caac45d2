"""The calibration file: JSON, holding every labelled sample at every site."""

import json
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from core.errors import InputError
from core.files import read_text, write_atomically
from solver.cube import FACES, facelet_name
from solver.cube.state import SIZES
from vision.fixed.appearance import LabelledSamples
from vision.fixed.calibration import Calibration
from vision.fixed.learning import MOST_EXAMPLES, unseen_letters
from vision.fixed.sampling import Site

FORMAT_VERSION = 1
_LARGEST_FILE_BYTES = 16 * 2**20
_MOST_SITES = 32 * max(SIZES) ** 2
_MOST_CAMERAS = 16

_Level = Annotated[float, Field(ge=0, le=255)]
_Coordinate = Annotated[int, Field(ge=0, le=8192)]
_Sample = tuple[
    Annotated[int, Field(ge=0, lt=MOST_EXAMPLES)], Literal["U", "R", "F", "D", "L", "B"], _Level, _Level, _Level
]


class _StoredSite(BaseModel):
    camera: str
    sticker: str
    pixel: tuple[_Coordinate, _Coordinate]
    samples: list[_Sample]


class _StoredCalibration(BaseModel):
    format: Literal[1]
    size: int = Field(ge=min(SIZES), le=max(SIZES), strict=True)
    positions: list[_StoredSite] = Field(max_length=_MOST_SITES)


def save_calibration(path: Path, calibration: Calibration) -> None:
    """Replaces the file whole. One written by a newer robotd is refused, and left as it is."""
    try:
        stored = json.loads(read_text(path, _LARGEST_FILE_BYTES))
    except (InputError, ValueError, RecursionError):
        stored = None  # Missing or damaged: nothing to lose.
    _refuse_newer(path, stored)
    samples: list[list[object]] = [[] for _ in calibration.sites]
    for example, site, paint, rgb in zip(*(column.tolist() for column in calibration.samples), strict=True):
        samples[site].append([example, FACES[paint], *rgb])
    lines = [
        json.dumps(
            {"camera": camera, "sticker": facelet_name(calibration.size, facelet), "pixel": pixel, "samples": each}
        )
        for (camera, facelet, *pixel), each in zip(calibration.sites, samples, strict=True)
    ]
    head = f'{{"format": {FORMAT_VERSION}, "size": {calibration.size}, "positions": [\n'
    write_atomically(path, head + ",\n".join(lines) + "\n]}\n")


def load_calibration(path: Path) -> Calibration:
    text = read_text(path, _LARGEST_FILE_BYTES)
    try:
        content = json.loads(text)
        _refuse_newer(path, content)
        return _from_stored(_StoredCalibration.model_validate(content))
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}" if first["loc"] else "it is not a JSON object"
    except RecursionError:
        cause = "it is nested too deeply"
    except ValueError as error:
        cause = str(error)
    raise InputError(f"{path} is not a colour calibration ({cause}). Delete it, or run `robotd calibrate-colors`.")


def _refuse_newer(path: Path, content: object) -> None:
    version = content.get("format") if isinstance(content, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this robotd reads up to {FORMAT_VERSION}. "
            "Upgrade robotd, or move the file away and calibrate again."
        )


def _from_stored(stored: _StoredCalibration) -> Calibration:
    facelets = {facelet_name(stored.size, facelet): facelet for facelet in range(6 * stored.size**2)}
    if any(each.sticker not in facelets for each in stored.positions):
        raise ValueError("it names a sticker that the cube does not have")
    if len({each.camera for each in stored.positions}) > _MOST_CAMERAS:
        raise ValueError(f"it has more than {_MOST_CAMERAS} cameras")
    sites = tuple(Site(each.camera, facelets[each.sticker], *each.pixel) for each in stored.positions)
    rows = [
        (example, number, FACES.index(letter), *rgb)
        for number, each in enumerate(stored.positions)
        for example, letter, *rgb in each.samples
    ]
    table = np.array(rows, np.float64).reshape(-1, 6)
    example, site, paint = table[:, :3].astype(np.intp).T
    samples = LabelledSamples(example, site, paint, table[:, 3:])
    if unseen := unseen_letters(samples):
        raise ValueError(f"it has too few samples of {unseen}")
    return Calibration(stored.size, sites, samples)
