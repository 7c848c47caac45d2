"""Which surface each pixel of a virtual camera shows: a sticker, the cube's body, the bench, or part of the robot."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from solver.cube import FACES
from vision.cameras.geometry import Point, Quadrilateral, project, sticker_point

# Surfaces that are not stickers; a sticker's number is its facelet.
BENCH, BODY, GRIPPER, GRIPPER_EDGE, SHAFT, COUPLER = range(250, 256)

Outlines = tuple[tuple[str, tuple[Point, ...]], ...]
_GAP = 0.07
_CHAMFER = 0.07
_COUPLER_RADIUS = 0.4
_SUBPIXEL_BITS = 4


@lru_cache(maxsize=32)
def surface_map(outlines: Outlines, size: int, shape: tuple[int, int], covered: frozenset[int]) -> NDArray[np.uint8]:
    """The surface at each pixel of a picture of `shape` (rows, columns), repeated in three channels."""
    surfaces = np.full(shape, BENCH, np.uint8)
    area = size * size
    near, far = _GAP + _CHAMFER, 1 - _GAP - _CHAMFER
    side = [(near, _GAP), (far, _GAP), (1 - _GAP, near), (1 - _GAP, far)]
    octagon = side + [(1 - across, 1 - down) for across, down in side]
    for face, outline in outlines:
        _fill(surfaces, outline, BODY)
        for cell in range(area):
            sticker = [sticker_point(outline, size, cell, *at) for at in octagon]
            _fill(surfaces, sticker, FACES.index(face) * area + cell)
    for face, outline in outlines:
        for cell in range(area):
            if FACES.index(face) * area + cell not in covered:
                continue
            if size % 2 and cell == area // 2:
                _draw_shaft(surfaces, outline, size, [point for _, points in outlines for point in points])
            else:
                _draw_gripper(surfaces, outline, size, cell)
    result = np.repeat(surfaces[:, :, None], 3, axis=2)
    result.flags.writeable = False
    return result


def _fill(surfaces: NDArray[np.uint8], polygon: ArrayLike, surface: int) -> None:
    points = np.round(np.asarray(polygon) * 2**_SUBPIXEL_BITS).astype(np.int32)
    cv2.fillConvexPoly(surfaces, cv2.convexHull(points), (surface,), shift=_SUBPIXEL_BITS)


def _draw_gripper(surfaces: NDArray[np.uint8], outline: Quadrilateral, size: int, cell: int) -> None:
    """A finger over the whole sticker, reaching in from the edges of the face that the sticker touches."""
    row, column = divmod(cell, size)
    reach = 0.2 * size
    left, right = column - reach * (column == 0), column + 1 + reach * (column == size - 1)
    top, bottom = row - reach * (row == 0), row + 1 + reach * (row == size - 1)
    for inset, surface in ((0.0, GRIPPER_EDGE), (0.06, GRIPPER)):
        corners = [(across, down) for across in (left + inset, right - inset) for down in (top + inset, bottom - inset)]
        _fill(surfaces, [project(outline, across / size, down / size) for across, down in corners], surface)


def _draw_shaft(surfaces: NDArray[np.uint8], outline: Quadrilateral, size: int, cube_corners: list[Point]) -> None:
    """A round coupler that leaves only the tips of the centre sticker showing, and a shaft pointing out of the cube."""
    angles = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    middle = np.array(project(outline, 0.5, 0.5))

    def ring(radius: float) -> NDArray[np.float64]:
        return np.array([project(outline, 0.5 + radius * np.cos(a), 0.5 + radius * np.sin(a)) for a in angles])

    _fill(surfaces, ring(_COUPLER_RADIUS / size), COUPLER)
    foot = ring(0.1 / size)
    _fill(surfaces, np.vstack([foot, foot + 1.6 * (middle - np.mean(cube_corners, axis=0))]), SHAFT)
