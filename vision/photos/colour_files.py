"""Scans that are already measured: a JSON file of `size` and `rgb`, or of numbered stickers."""

import json
from pathlib import Path

import numpy as np

from core.errors import InputError, quoted
from core.files import read_text
from solver.cube import FACES, facelet_name
from solver.cube.state import SIZES, sticker_counts
from vision.arrays import Floats

MAX_FILE_BYTES = 1_000_000
_NUMBERED_FACES = "ULFRBD"
"""The order in which rubiks-cube-tracker numbers them."""
_LARGEST_NUMBER = 2**32
_DARKEST_LEVEL = 16
_BRIGHTEST_LEVEL = 235
"""Of a scan on another scale. At 255 a white sticker would pass for glare."""
_SHAPE = 'A scan looks like {"size": 3, "rgb": [[250, 250, 245], [190, 20, 30], ...]}, with faces in the order URFDLB.'


def load_colours(path: Path) -> tuple[int, Floats]:
    """The cube's size, and red, green and blue by facelet. A sticker given as null was not seen, and has NaN."""
    text = read_text(path, MAX_FILE_BYTES)
    try:
        content = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not JSON: {error.msg} at line {error.lineno}. {_SHAPE}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path} is nested too deeply or has a huge number. {_SHAPE}") from None
    numbered = isinstance(content, dict) and "1" in content and "rgb" not in content
    if numbered:
        content = {"rgb": _numbered_colours(path, content)}
    if not isinstance(content, dict) or not isinstance(colours := content.get("rgb"), list):
        raise InputError(f'{path} has no list named "rgb". {_SHAPE}')
    size = next((size for size in SIZES if 6 * size * size == len(colours)), None)
    if size is None:
        raise InputError(f"{path} has {len(colours)} colours. {sticker_counts()}")
    if content.get("size") not in (None, size, str(size)):
        given = quoted(json.dumps(content["size"]))
        raise InputError(
            f"{path} gives the size as {given}, but has the {len(colours)} colours of size {size}. Correct one."
        )
    for facelet, colour in enumerate(colours):
        if colour is not None and not _is_colour(colour):
            raise InputError(
                f"{path} gives sticker {facelet + 1 if numbered else facelet_name(size, facelet)} as "
                f"{quoted(json.dumps(colour))}. Give red, green and blue from 0 up, or null if it is hidden."
            )
    rgb = np.array([colour or [np.nan] * 3 for colour in colours], dtype=np.float64)
    if numbered:
        rgb = rgb.reshape(6, -1, 3)[[_NUMBERED_FACES.index(face) for face in FACES]].reshape(-1, 3)
    top = float(np.nan_to_num(rgb).max())
    # Small whole numbers are a camera's, in the dark. Small fractions are a scale of their own.
    if top > 255 or (top < _DARKEST_LEVEL and (rgb % 1 > 0).any()):
        rgb *= _BRIGHTEST_LEVEL / top
    return size, rgb


def _numbered_colours(path: Path, content: dict[str, object]) -> list[object]:
    numbers = [str(number) for number in range(1, sum(key.isdecimal() for key in content) + 1)]
    if missing := [number for number in numbers if number not in content]:
        raise InputError(f"{path} has no sticker {missing[0]}. Number them from 1, and give a hidden one as null.")
    return [content[number] for number in numbers]


def _is_colour(value: object) -> bool:
    return (
        isinstance(value, list)
        and len(value) == 3
        and all(type(channel) in (int, float) and 0 <= channel <= _LARGEST_NUMBER for channel in value)
    )
