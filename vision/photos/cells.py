"""Smooth, compact patches of a picture, any of which may be a sticker."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from solver.cube.state import SIZES
from vision.arrays import Floats
from vision.photos.edges import EdgeMap, Image

_EDGE_LEVELS = ((8, 21), (3, 5, 13, 35, 58))
"""No one level suits both a faint seam and a noisy sticker, so patches are sought below each."""
_LEAST_AREA_PIXELS = 36
_LEAST_COMPACTNESS = 0.93
"""Area over that of a parallelogram with the same second moments: 1.05 for a disc, 0.87 for a triangle."""
_MOST_ELONGATION = 2.0
_MOST_CELLS = 300
_MOST_ALIKE = max(SIZES) ** 2 + 3
_TOO_LARGE_FACE = (max(SIZES) + 1) ** 2
"""If the patches of a cube that is one too large were dropped, a part of it would pass for a cube."""
_SAME_COLOUR_LEVELS = 20
_SQUARE = np.ones((3, 3), np.uint8)


class Cells(NamedTuple):
    centres: Floats
    sides: Floats
    """The square root of the area."""
    shapes: Floats
    """Second moments, as matrices of determinant 1: how a square was stretched to give this patch."""


def find_cells(picture: EdgeMap) -> Iterator[Cells]:
    """The patches at the levels that usually suffice; then, if asked again, at all levels."""
    found = []
    for levels in _EDGE_LEVELS:
        found += [cell for level in levels for cell in _cells_below(picture.edges, level)]
        table = _without_repeats(np.array(found).reshape(-1, 6))
        table = table[~_is_pattern(table, picture)]
        yield Cells(table[:, :2], table[:, 2], table[:, [3, 4, 4, 5]].reshape(-1, 2, 2))


def _cells_below(edges: Image, level: int) -> Iterator[tuple[float, ...]]:
    smooth = cv2.threshold(edges, level, 255, cv2.THRESH_BINARY_INV)[1]
    # Opening cuts the narrow leaks through which a sticker joins its neighbour.
    opened = cv2.morphologyEx(smooth, cv2.MORPH_OPEN, _SQUARE)
    for outline in cv2.findContours(opened, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        # Holes run the other way round. Leaving them out keeps a sticker whole around its logo.
        area = -cv2.contourArea(outline, oriented=True)
        if _LEAST_AREA_PIXELS <= area <= edges.size / 3.5 and (cell := _measure(cv2.moments(outline))):
            yield cell


def _measure(moments: dict[str, float]) -> tuple[float, ...] | None:
    area, xx, xy, yy = moments["m00"], moments["mu20"], moments["mu11"], moments["mu02"]
    norm = math.sqrt(max(xx * yy - xy * xy, 1e-9))
    if area * area < _LEAST_COMPACTNESS * 12 * norm or (xx + yy) / norm > _MOST_ELONGATION + 1 / _MOST_ELONGATION:
        return None
    # The edge itself takes a rim of about a pixel and a half from every patch.
    return moments["m10"] / area, moments["m01"] / area, math.sqrt(area) + 3, xx / norm, xy / norm, yy / norm


def _is_pattern(table: Floats, picture: EdgeMap) -> NDArray[np.bool_]:
    """Tiles, keys and the squares of a cutting mat: more patches of one size and colour than a face can have."""
    x, y = table[:, :2].astype(np.intp).T
    alike = np.abs(np.log(table[:, 2, None] / table[:, 2])) < 0.2
    of_its_size = alike.sum(axis=1)
    for channel in picture.colour[y, x].astype(np.int16).T:
        alike &= np.abs(channel[:, None] - channel) < _SAME_COLOUR_LEVELS
    return np.asarray((alike.sum(axis=1) > _MOST_ALIKE) & (of_its_size != _TOO_LARGE_FACE))


def _without_repeats(table: Floats) -> Floats:
    """Of the patches that several levels found at one place, the largest."""
    table = table[np.argsort(-table[:, 2])[: 3 * _MOST_CELLS]]
    places, sides = table[:, 0] + 1j * table[:, 1], table[:, 2]
    repeats = (np.abs(places[:, None] - places) < 0.25 * sides[:, None]) & (sides > 0.7 * sides[:, None])
    return table[np.flatnonzero(~np.triu(repeats, 1).any(axis=0))[:_MOST_CELLS]]
