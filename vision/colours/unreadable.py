"""Scans that hold no cube to read: black frames, covered lenses, an empty machine."""

import numpy as np
from numpy.typing import NDArray

from solver.cube import FACES
from vision.colours.doubt import name_stickers
from vision.colours.model import to_points
from vision.reading import Reading, Samples

_BLACK_LEVEL = 8.0
"""Of 255. Below this a camera gives only noise."""
_BLACK_SHARE = 0.05
"""Of the scan's bright stickers. Dark blue in shadow reflects twice as much."""
_LEAST_CHROMA_RANGE = 0.05
_LEAST_CHROMA_RANGE_IF_SOLVED = 0.15
NO_CUBE = "No cube is in view: there are hardly any colours. Load a cube, uncover the lens or shorten the exposure."


def _chroma_range(rgb: NDArray[np.floating]) -> float:
    """The range of chroma, strays aside: 0 for one colour, about 0.6 for a cube in good light."""
    chroma = np.sort(to_points(rgb.astype(np.float64))[:, :2], axis=0)
    trimmed = len(chroma) // 12
    return float((chroma[-1 - trimmed] - chroma[trimmed]).max())


def too_dull_to_be_solved(samples: Samples) -> bool:
    """Any six even surfaces make a solved cube, so a real one must at least be colourful."""
    return _chroma_range(samples.rgb) < _LEAST_CHROMA_RANGE_IF_SOLVED


def refusal(size: int, samples: Samples) -> Reading | None:
    """The failed reading, if these samples cannot be of a cube."""
    if not len(samples.facelet):
        return Reading.failed(size, "No sticker was seen. Check the cameras' views.")
    level = samples.rgb.max(axis=1)
    bright = float(np.sort(level)[len(level) * 9 // 10])
    if bright < 2 * _BLACK_LEVEL:
        return Reading.failed(size, "The pictures are black. Uncover the lens and turn the light on.")
    if _chroma_range(samples.rgb[level >= bright / 4]) < _LEAST_CHROMA_RANGE:
        return Reading.failed(size, NO_CUBE)
    black = level < max(_BLACK_LEVEL, _BLACK_SHARE * bright)
    return _black_rows(size, samples.facelet[black], samples.facelet[~black]) if black.any() else None


def _black_rows(size: int, black_facelets: NDArray[np.integer], lit_facelets: NDArray[np.integer]) -> Reading | None:
    """A black sticker can be inferred. A black row means that the picture missed the face, so none of it counts."""
    black = np.zeros(6 * size * size, dtype=bool)
    black[black_facelets] = True
    black[lit_facelets] = False
    grids = black.reshape(6, size, size)
    missed = (np.maximum(grids.sum(axis=1), grids.sum(axis=2)) == size).sum(axis=1) > 0
    if not missed.any():
        return None
    facelets = tuple(np.flatnonzero(grids & missed[:, None, None]).tolist())
    faces = ", ".join(FACES[face] for face in np.flatnonzero(missed))
    if len(facelets) == missed.sum() * size * size:
        problem = f"The picture of {faces} is black. Uncover the lens and check the light."
    else:
        problem = (
            f"Stickers {name_stickers(size, facelets)} are black: the picture of {faces} missed part of the face. "
            "Clear the view and look again."
        )
    return Reading.failed(size, problem, facelets)
