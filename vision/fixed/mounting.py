"""Notice a 3x3x3 that is mounted otherwise than the config says, on a machine whose shafts hide the centres.

Twelve of the 23 wrong ways round make the other stickers an impossible cube. The other eleven make a legal one, and
solving it leaves a cube with dots. Only the centres can tell, so we look at whatever shows of them round the shafts.
"""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from solver.cube import FACES, permutation, rotations
from vision.cameras.geometry import sticker_point
from vision.fixed.sampling import Floats, Indices, Measurements, Sampler, Shot, pixels_of
from vision.reading import Rgb

_CENTRES = tuple(range(4, 54, 9))
# Fractions of the sticker, closer together near its rim.
_STOPS = (0.11, 0.14, 0.17, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.83, 0.86, 0.89)
_LEAST_PIXELS = 5
_PLAIN_SHARE = 0.7
_LEAST_BRIGHTNESS_SHARE = 0.45
# A pixel shows a paint if it is nearer than this share of the distance from that paint to the next.
_NEARNESS = 0.4
_FEWEST_CONTRADICTED_FACES = 3


@cache
def _mountings() -> Indices:
    """For each way round, the face whose centre is at each face."""
    return np.array([[permutation(3, moves)[centre] // 9 for centre in _CENTRES] for moves in rotations(3)])


class CentreCheck:
    def __init__(self, sampler: Sampler) -> None:
        self._sampler = sampler
        # By camera and face: pixels, and for each the two neighbouring stickers that a poor view may put there.
        self._spots: dict[tuple[str, int], tuple[Indices, Indices]] = {}
        for name, settings in sampler.settings_by_name.items() if sampler.size == 3 else ():
            for face, centre in enumerate(_CENTRES):
                if settings.adjust.get(f"{FACES[face]}5"):
                    pixels = pixels_of(sampler.patches[name][centre], settings, 40)
                    self._spots[name, face] = pixels, np.zeros((len(pixels), 0), np.intp)
                elif outline := settings.faces().get(FACES[face]):
                    places = np.array([(across, down) for across in _STOPS for down in _STOPS])
                    points = np.array([sticker_point(outline, 3, 4, *place) for place in places.tolist()]).round()
                    points = points.clip(0, (settings.width - 1, settings.height - 1)).astype(np.intp)
                    neighbours = centre + np.where(places < 0.5, -1, 1) * (1, 3)
                    self._spots[name, face] = points[:, 0] + points[:, 1] * settings.width, neighbours.astype(np.intp)

    def hides_centres(self, shots: Sequence[Shot]) -> bool:
        if self._sampler.size != 3:
            return False
        seen = {
            shot.origin[facelet]
            for shot in shots
            for name in shot.frames
            for facelet in _CENTRES
            if facelet in self._sampler.patches[name] and facelet not in shot.covered
        }
        return len(seen) < 6

    def contradicted(
        self, shots: Sequence[Shot], seen: Measurements, state: str, colours: Mapping[str, Rgb]
    ) -> tuple[int, ...]:
        """The centres that visibly are not as in `state`, if together they show another mounting."""
        if len(colours) < 6:
            return ()
        # From here on a paint is numbered by the face whose centre should have it.
        order = state[4::9]
        paints = np.array([colours[letter] for letter in order], np.float64)
        paint_of = np.array([order.index(letter) for letter in state])
        shown, surely = np.zeros((6, 6), bool), np.zeros((6, 6), bool)
        plainly_wrong = set()
        for number, shot in enumerate(shots):
            origin = np.asarray(shot.origin)
            for name, frame in shot.frames.items():
                image = self._sampler.image(name, frame).reshape(-1, 3)
                for face, centre in enumerate(_CENTRES):
                    if (name, face) not in self._spots or shot.origin[centre] % 9 != 4:
                        continue
                    pixels, neighbours = self._spots[name, face]
                    home = shot.origin[centre] // 9
                    around = (seen.shot == number) & (seen.facelet // 9 == home)
                    gain = (seen.rgb[around].sum(axis=0) + 1) / (paints[paint_of[seen.facelet[around]]].sum(axis=0) + 1)
                    votes = _votes(image[pixels, ::-1] / gain, paints)
                    shown[home] |= np.bincount(votes, minlength=7)[:6] >= _LEAST_PIXELS
                    unlike = (paint_of[origin[neighbours]] != votes[:, None]).all(axis=1)
                    surely[home] |= np.bincount(votes[unlike], minlength=7)[:6] >= _LEAST_PIXELS
                    other = np.bincount(votes[votes != home], minlength=7)[:6].max()
                    if centre not in shot.covered and other > _PLAIN_SHARE * len(votes):
                        plainly_wrong.add(home)
        faces = np.arange(6)
        moved = _mountings() != faces
        against = moved & surely[faces, _mountings()]
        support = (moved & shown[faces, faces]).sum(axis=1)
        # A cube with dots is far likelier a solved one mounted wrongly, unless the centres show that it is not.
        rings = np.delete(paint_of.reshape(6, 9), 4, axis=1)
        dotted = (rings == _mountings()[:, :, None]).all(axis=(1, 2))
        against[dotted] = moved[dotted]
        weight = against.sum(axis=1) - support
        if weight.max() >= _FEWEST_CONTRADICTED_FACES:
            plainly_wrong.update(np.flatnonzero(against[weight.argmax()]).tolist())
        return tuple(_CENTRES[face] for face in sorted(plainly_wrong))


def _votes(rgb: Floats, paints: Floats) -> Indices:
    """The paint that each pixel clearly shows, or 6."""
    both = np.vstack([paints, rgb]) + 4
    totals = both.sum(axis=1)
    chroma = both / totals[:, None]
    distances = np.sqrt(((chroma[:, None] - chroma[:6]) ** 2).sum(axis=2))
    room = np.sort(distances[:6], axis=1)[:, 1]
    nearest = distances[6:].argmin(axis=1)
    clear = distances[6:].min(axis=1) < _NEARNESS * room[nearest]
    return np.where(clear & (totals[6:] > _LEAST_BRIGHTNESS_SHARE * totals[nearest]), nearest, 6)
