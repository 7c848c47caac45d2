"""The best grid of each size in one picture."""

from typing import NamedTuple

import cv2
import numpy as np

from solver.cube.state import SIZES
from vision.arrays import Floats
from vision.photos.cells import find_cells
from vision.photos.edges import EdgeMap
from vision.photos.evidence import STEPS, sticker_scores
from vision.photos.lattices import Lattice, find_lattices, project, shifted

GRID_SIZES = (*SIZES, max(SIZES) + 1)
"""The last is sought only to tell a larger cube from a part of it."""
_MOST_CELLS_TO_SLIDE_OVER = 2500
_UNMISTAKABLE_QUALITY = dict.fromkeys(GRID_SIZES, 1.5) | {2: 1.6}
"""By size. A perfect grid has 1.7, and clutter makes a fair one of 2 by chance."""
_PRICE_OF_GOING_ON = 0.4
_PATCH_SCORE = 0.7
"""What a patch found at a place adds to its score. A place without one loses half as much."""


class Grid(NamedTuple):
    size: int
    homography: Floats
    """From column and row to the photograph's pixels. The top left sticker's centre is (0, 0)."""
    score: float
    """The sum of its stickers' scores."""

    @property
    def quality(self) -> float:
        return self.score / self.size**2

    def turned(self, quarters: int) -> "Grid":
        """The same stickers, counted as in a picture that was turned anticlockwise."""
        quarter = np.array([[0, -1, self.size - 1], [1, 0, 0], [0, 0, 1]])
        return self._replace(homography=self.homography @ np.linalg.matrix_power(quarter, quarters))

    def points(self, offsets: Floats) -> Floats:
        """By sticker and offset from its centre, in cells, the pixel."""
        row, column = np.divmod(np.arange(self.size**2), self.size)
        return project(self.homography, np.stack([column, row], axis=1)[:, None] + offsets)


def _magnified(homography: Floats, factor: float) -> Floats:
    half_pixel = (factor - 1) / 2
    magnified: Floats = shifted(np.eye(3), half_pixel, half_pixel, factor) @ homography
    return magnified


def find_grids(picture: EdgeMap) -> dict[int, Grid]:
    best: dict[int, Grid] = {}
    for cells in find_cells(picture):
        for lattice in find_lattices(cells):
            if best and len(lattice.places) * 2.5 < max(grid.score for grid in best.values()):
                continue  # too few patches to overtake
            for grid in _grids_on(picture, lattice):
                if grid.size not in best or grid.score > best[grid.size].score:
                    best[grid.size] = grid
            if any(grid.quality > _UNMISTAKABLE_QUALITY[size] for size, grid in best.items()):
                return best
    return best


def slide_grid(picture: EdgeMap, size: int, homography: Floats) -> Grid | None:
    """The best place anywhere in the picture for a grid of this shape. It needs no patches to be found."""
    small = _magnified(homography, picture.scale)
    # Perspective holds only near where it was measured, so slide the parallelogram that fits the grid's middle.
    middle, right, below = project(small, (size - 1) / 2 + np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]))
    flat = np.vstack([np.stack([right - middle, below - middle, middle], axis=1), [0.0, 0.0, 1.0]])
    height, width = picture.edges.shape
    corners = project(np.linalg.inv(flat), np.array([[0, 0], [width, 0], [0, height], [width, height]], np.float64))
    low = corners.min(axis=0) + 0.25
    columns, rows = np.ceil(corners.max(axis=0) - low + 0.75).astype(int).tolist()
    if min(columns, rows) < size or columns * rows > _MOST_CELLS_TO_SLIDE_OVER:
        return None
    flat = shifted(flat, *low)
    scores = sticker_scores(picture, flat, columns, rows)
    tall, wide = (extent - (size - 1) * STEPS for extent in scores.shape)
    starts = range(0, size * STEPS, STEPS)
    sums = np.sum([scores[top : top + tall, left : left + wide] for top in starts for left in starts], axis=0)
    # Clear stickers score alike over several steps, and smoothing picks the middle of those.
    row, column = divmod(int(cv2.GaussianBlur(sums, (0, 0), 1.5).argmax()), wide)
    return Grid(
        size, _magnified(shifted(flat, column / STEPS, row / STEPS), 1 / picture.scale), float(sums[row, column])
    )


def neighbouring_grids(picture: EdgeMap, grid: Grid) -> list[Grid]:
    """The grid moved by a row or a column, with the score of its stickers alone."""
    around = shifted(_magnified(grid.homography, picture.scale), -1, -1)
    scores = sticker_scores(picture, around, grid.size + 2, grid.size + 2)[::STEPS, ::STEPS]
    sums = _window_sums(cv2.integral(scores, sdepth=cv2.CV_64F), grid.size)
    moves = ((-1, 0), (1, 0), (0, -1), (0, 1))
    return [Grid(grid.size, shifted(grid.homography, x, y), float(sums[1 + y, 1 + x])) for x, y in moves]


def _window_sums(integral: cv2.typing.MatLike, size: int) -> Floats:
    corners = np.asarray(integral, np.float64)
    return corners[size:, size:] - corners[:-size, size:] - corners[size:, :-size] + corners[:-size, :-size]


def _grids_on(picture: EdgeMap, lattice: Lattice) -> list[Grid]:
    low, high = lattice.places.min(axis=0), lattice.places.max(axis=0)
    room = (4 - (high - low)).clip(1, 2)
    low, high = low - room, high + room
    columns, rows = (high - low + 1).tolist()
    homography = shifted(lattice.homography, *low)
    scores = sticker_scores(picture, homography, columns, rows)[::STEPS, ::STEPS] - _PATCH_SCORE / 2
    scores[lattice.places[:, 1] - low[1], lattice.places[:, 0] - low[0]] += 1.5 * _PATCH_SCORE
    totals = cv2.integral(scores, sdepth=cv2.CV_64F)
    likely = cv2.integral(np.pad(scores.clip(0), 1), sdepth=cv2.CV_64F)
    grids = []
    for size in GRID_SIZES:
        if size <= min(columns, rows):
            # A face ends: stickers beyond it mean that this is part of a larger face, or of a pattern.
            around = _window_sums(likely, size + 2) - _window_sums(likely, size)[1:-1, 1:-1]
            sums = _window_sums(totals, size) - _PRICE_OF_GOING_ON * around
            row, column = divmod(int(sums.argmax()), sums.shape[1])
            placed = _magnified(shifted(homography, column, row), 1 / picture.scale)
            grids.append(Grid(size, placed, float(sums[row, column])))
    return grids
