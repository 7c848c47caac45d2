"""Notice an odd cube that is mounted otherwise than the config says, on a machine whose shafts hide the centres.

Twelve of the 23 wrong ways round make the other stickers an impossible cube. The other eleven make a legal one, and
solving it leaves a cube with dots. Only the centres can tell, so we look at whatever shows of them round the shafts.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.cube import FACES, facelet_name
from solver.cube.pieces import fixed_centres
from vision.arrays import Floats, Indices
from vision.cameras.geometry import sticker_point
from vision.colours.schemes import rotated_facelets
from vision.fixed.calibration import chroma_of
from vision.fixed.sampling import Measurements, Sampler, Shot, pixels_of
from vision.reading import Rgb

# Fractions of the sticker, closer together near its rim.
_STOPS = (0.11, 0.14, 0.17, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.83, 0.86, 0.89)
_PIXELS_OF_OWN_PATCHES = 32
_LEAST_PIXELS = 5
_PLAIN_SHARE = 0.7
_LEAST_BRIGHTNESS_SHARE = 0.35
_LEAST_STRENGTH_SHARE = 0.65
_MOST_WHITE_STRENGTH_SHARE = 0.4
_MOST_HUE_TURN = np.radians(20)
_FEWEST_CONTRADICTED_FACES = 2.5


@cache
def _mountings() -> Indices:
    """For each way round, the face whose centre is at each face."""
    return rotated_facelets(3)[:, fixed_centres(3)] // 9


class _Spots(NamedTuple):
    """Pixels of one camera that lie on centres."""

    centre: Indices
    pixel: Indices
    neighbours: Indices
    """The two stickers that a poor view may put there instead."""


def _spots_of(sampler: Sampler, name: str) -> Iterator[_Spots]:
    settings, size = sampler.settings_by_name[name], sampler.size
    for face, centre in zip(FACES, fixed_centres(size), strict=False):
        if settings.adjust.get(facelet_name(size, centre)):
            pixels = pixels_of(sampler.patches[name][centre], settings, _PIXELS_OF_OWN_PATCHES)
            yield _Spots(np.full(len(pixels), centre), pixels, np.full((len(pixels), 2), centre))
        elif outline := settings.faces().get(face):
            places = [(across, down) for across in _STOPS for down in _STOPS]
            points = np.round([sticker_point(outline, size, size**2 // 2, *place) for place in places]).astype(np.intp)
            x, y = points.clip(0, (settings.width - 1, settings.height - 1)).T
            steps = np.where(np.array(places) < 0.5, (-1, -size), (1, size))
            yield _Spots(np.full(len(places), centre), y * settings.width + x, centre + steps)


class CentreCheck:
    def __init__(self, sampler: Sampler) -> None:
        self._sampler, self._centres, self._area = sampler, fixed_centres(sampler.size), sampler.size**2
        self._spots = {
            name: _Spots(*map(np.concatenate, zip(*parts, strict=True)))
            for name in sampler.settings_by_name
            if (parts := list(_spots_of(sampler, name)))
        }

    def hides_centres(self, shots: Sequence[Shot]) -> bool:
        seen = {
            shot.origin[facelet]
            for shot in shots
            for name in shot.frames
            for facelet in self._centres
            if facelet in self._sampler.patches[name] and facelet not in shot.covered
        }
        return len(seen) < len(self._centres)

    def contradicted(
        self, shots: Sequence[Shot], seen: Measurements, state: str, colours: Mapping[str, Rgb]
    ) -> tuple[int, ...]:
        """The centres that visibly are not as in `state`, if together they show another mounting."""
        if len(colours) < 6:
            return ()
        # From here on a paint is numbered by the face whose centre should have it.
        order = [state[centre] for centre in self._centres]
        paint_of = np.array([order.index(letter) for letter in state])
        pixels, unlike_pixels, plainly_wrong = self._count(shots, seen, paint_of, np.array([colours[c] for c in order]))
        # A steel shaft passes for white on every face, and a printed coupler for its own colour.
        least = _LEAST_PIXELS + 1.5 * np.median(pixels, axis=0)
        shown, surely = pixels >= least, (pixels >= least) & (unlike_pixels >= _LEAST_PIXELS)

        faces, mountings = np.arange(6), _mountings()
        moved = mountings != faces
        against, hinted = moved & surely[faces, mountings], moved & shown[faces, mountings]
        # A cube with dots is far likelier a solved one mounted wrongly, unless the centres show that it is not.
        dotted = (np.delete(paint_of, self._centres).reshape(6, -1) == mountings[:, :, None]).all(axis=(1, 2))
        against[dotted] = hinted[dotted] = moved[dotted]
        # A red cap often shows some orange too, so the expected colour counts for half where its rival shows as well.
        support = (moved & shown[faces, faces]) / np.where(moved & surely[faces, mountings], 2, 1)
        weight = (against.sum(axis=1) + hinted.sum(axis=1)) / 2 - support.sum(axis=1)
        weight -= np.maximum(3 - against.sum(axis=1), 0) ** 2 / 2  # Hints alone prove nothing.
        if weight.max() >= _FEWEST_CONTRADICTED_FACES:
            plainly_wrong |= hinted[weight.argmax()]
        return tuple(self._centres[face] for face in np.flatnonzero(plainly_wrong))

    def _count(
        self, shots: Sequence[Shot], seen: Measurements, paint_of: Indices, paints: Floats
    ) -> tuple[Floats, Floats, NDArray[np.bool_]]:
        """By centre and paint: pixels that show it, and those of them that cannot be a neighbour's. Then the centres
        that nothing covers, and that have another colour."""
        pixels, unlike_pixels, plainly_wrong = np.zeros((6, 6)), np.zeros((6, 6)), np.zeros(6, bool)
        for number, shot in enumerate(shots):
            origin = np.asarray(shot.origin)
            around = (seen.shot == number) & (seen.facelet // self._area == np.arange(6)[:, None])
            gains = (around @ seen.rgb + 1) / (around @ paints[paint_of[seen.facelet]] + 1)
            for name in shot.frames.keys() & self._spots.keys():
                spots = self._spots[name]
                home = origin[spots.centre] // self._area
                bgr = self._sampler.image(name, shot.frames[name]).reshape(-1, 3).take(spots.pixel, axis=0)
                votes = _votes(bgr[:, ::-1] / gains[home], paints)
                unlike = (paint_of[origin[spots.neighbours]] != votes[:, None]).all(axis=1)
                counts = np.bincount(7 * home + votes, minlength=42).reshape(6, 7)
                pixels += counts[:, :6] / len(shots)
                unlike_pixels += np.bincount(7 * home + votes, unlike, 42).reshape(6, 7)[:, :6] / len(shots)
                bare = np.zeros(6, bool)
                bare[[origin[centre] // self._area for centre in self._centres if centre not in shot.covered]] = True
                others = (counts[:, :6] * (1 - np.eye(6))).max(axis=1)
                plainly_wrong |= bare & (others > _PLAIN_SHARE * counts.sum(axis=1))
        return pixels, unlike_pixels, plainly_wrong


def _votes(rgb: Floats, paints: Floats) -> Indices:
    """The paint that each pixel clearly shows, or 6. It goes by hue: a matt cap is more vivid than a shiny sticker."""
    white = paints.min(axis=1).argmax()
    both = (np.vstack([paints, rgb]) + 4) / (paints[white] + 4)
    totals = both.sum(axis=1)
    chroma = chroma_of(both) / totals
    coloured = np.flatnonzero(np.arange(6) != white)
    hue, strength = np.angle(chroma), np.abs(chroma)
    turns = np.abs((hue[:, None] - hue[coloured] + np.pi) % (2 * np.pi) - np.pi)
    nearest = coloured[turns.argmin(axis=1)]
    vivid = (turns.min(axis=1) < _MOST_HUE_TURN) & (strength > _LEAST_STRENGTH_SHARE * strength[nearest])
    pale = strength < _MOST_WHITE_STRENGTH_SHARE * strength[coloured].min()
    votes = np.where(vivid, nearest, np.where(pale, white, 6))
    return np.where(totals > _LEAST_BRIGHTNESS_SHARE * totals[votes % 6], votes, 6)[6:]
