"""Read a cube with a calibration, allowing for how the light has changed since.

The calibration gives a first cube. That cube's colours then give the light of this scan: each camera's gain, each
face's shade, glare and cast, and a drift of each paint. Every sticker is judged again, in the light that the other
stickers show, so that no sticker vouches for itself.
"""

from typing import NamedTuple

import numpy as np

from vision.colours.legal import MARGIN_CAP, most_likely_cube
from vision.colours.schemes import LetteredCube, best_lettered_cube
from vision.fixed.appearance import Appearance, in_columns, scatter_of, shade_and_glare, sums_by
from vision.fixed.regression import regress, squared_distances, tail_cost, widening
from vision.fixed.sampling import Floats, Indices, Measurements

# Standard deviations: of shade, glare and any one channel; then of a face's shade, glare and three casts.
_UNKNOWN_LIGHT = np.array([0.2, 0.12, 0.04])
_FACE_LIGHT = (0.15, 0.1, 0.02, 0.02, 0.02)
_CAMERA_CAST = 0.1
_PAINT_DRIFT = 0.025
_PIXEL_NOISE_LEVELS = 1.0
_MOST_ROUNDS = 4
_SCHEMES_TRIED = 6
# The median of a chi-squared variable with three degrees of freedom.
_USUAL_SQUARE = 2.37


class CalibratedFit(NamedTuple):
    best: LetteredCube
    cost: Floats
    """By facelet and paint."""
    gains: Floats
    """By camera and channel, as a multiple of the gain at calibration."""
    misfit: float
    """How far stickers lie from their expected colours, as a multiple of what the calibration allows."""


class CalibratedReader:
    def __init__(self, size: int, appearance: Appearance) -> None:
        self._size = size
        self._appearance = appearance
        loose = appearance.covariance + scatter_of(appearance.mean, _UNKNOWN_LIGHT)
        self._loose = np.linalg.inv(loose), np.linalg.slogdet(loose)[1] / 2
        casts = appearance.mean[..., None] * np.eye(3)
        self._light = np.concatenate([shade_and_glare(appearance.mean), casts], axis=-1)

    def fit(self, seen: Measurements, lettering: Indices | None) -> CalibratedFit:
        """`seen.position` counts the calibration's positions. `lettering`, the paint of each face, may be known."""
        appearance = self._appearance
        camera, cameras = appearance.camera[seen.position], len(appearance.gains)
        mean = appearance.mean[seen.position]
        colours = (seen.rgb + 1) / appearance.gains[camera]
        rows = np.arange(len(colours))
        gather = self._gathering(seen)

        # Before any sticker is known, only the brightest channel says anything: it is much the same for every paint.
        brightest = np.column_stack([colours.max(axis=1), mean.max(axis=2).mean(axis=1)])
        totals = sums_by(camera, cameras, brightest) + 1e-9
        precision, volume = (table[seen.position] for table in self._loose)
        errors = (colours * (totals[:, 1] / totals[:, 0])[camera, None])[:, None] - mean
        best = self._best(gather @ (tail_cost(squared_distances(errors, precision)) + volume), lettering, 0)

        design, prior_spread = self._design(seen)
        covariance = appearance.covariance[seen.position]
        for _ in range(_MOST_ROUNDS):
            paints = best.paints
            own = rows, paints[seen.facelet]
            gains = (sums_by(camera, cameras, colours) + 1e-9) / (sums_by(camera, cameras, mean[own]) + 1e-9)
            noise = (_PIXEL_NOISE_LEVELS / (gains * appearance.gains)[camera]) ** 2
            scatter = covariance + noise[:, None, :, None] * np.eye(3)
            offsets = (colours / gains[camera])[:, None] - mean
            wider = widening(squared_distances(offsets[own], precision[own]))
            solution = regress(design[own], offsets[own], scatter[own] * wider, prior_spread)
            errors = offsets - (design.reshape(len(rows), 18, -1) @ solution.effects_without[:, :, None]).reshape(
                -1, 6, 3
            )
            squares = squared_distances(errors, np.linalg.inv(scatter))
            misfit = float(np.sqrt(np.median(squares[own]) / _USUAL_SQUARE))
            cost = gather @ (tail_cost(squares / max(misfit, 1.0) ** 2) + np.linalg.slogdet(scatter)[1] / 2)
            best = self._best(cost, lettering, MARGIN_CAP)
            if np.array_equal(best.paints, paints):
                break
        return CalibratedFit(best, cost, gains, misfit)

    def _best(self, cost: Floats, lettering: Indices | None, margin_cap: float) -> LetteredCube:
        if lettering is None:
            return best_lettered_cube(self._size, cost, margin_cap, _SCHEMES_TRIED)
        return LetteredCube(most_likely_cube(self._size, cost[:, lettering], margin_cap), lettering)

    def _gathering(self, seen: Measurements) -> Floats:
        """The matrix that sums samples' costs by facelet. Looks at one sticker share its faults, so they count less."""
        member = np.arange(6 * self._size**2)[:, None] == seen.facelet
        pairs = seen.facelet * len(self._appearance.camera) + seen.position
        _, pair, repeats = np.unique(pairs, return_inverse=True, return_counts=True)
        shares = member / repeats[pair]
        gathering: Floats = shares / np.sqrt(np.maximum(shares.sum(axis=1, keepdims=True), 1))
        return gathering

    def _design(self, seen: Measurements) -> tuple[Floats, Floats]:
        """By sample, paint and channel, how much each change of light adds; and the spread expected of each."""
        appearance = self._appearance
        light, cameras = self._light[seen.position], len(appearance.gains)
        faces, face = np.unique(seen.shot * len(appearance.face) + appearance.face[seen.position], return_inverse=True)
        columns = [
            in_columns(light, face, len(faces)),
            in_columns(light[..., 2:], appearance.camera[seen.position], cameras),
            np.broadcast_to(np.eye(18).reshape(6, 3, 18), (len(light), 6, 3, 18)),
        ]
        spreads = [*_FACE_LIGHT] * len(faces) + [_CAMERA_CAST] * 3 * cameras + [_PAINT_DRIFT] * 18
        return np.concatenate(columns, axis=-1), np.array(spreads)
