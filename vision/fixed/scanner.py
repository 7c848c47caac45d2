"""Read a cube from the shots of a machine's cameras."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from solver.cube import FACES
from vision.arrays import Floats, Indices
from vision.cameras import CameraError
from vision.cameras.images import Image
from vision.cameras.settings import CameraSettings
from vision.colours import read_colours
from vision.colours.model import ColourModel
from vision.colours.palette import USUAL_NAMES, usual_colours_of
from vision.colours.schemes import upright
from vision.colours.unreadable import refusal
from vision.fixed import staleness
from vision.fixed.annotation import annotate
from vision.fixed.calibrated import CalibratedFit, CalibratedReader
from vision.fixed.calibration import Calibration
from vision.fixed.mounting import CentreCheck
from vision.fixed.sampling import Measurements, Sampler, Shot, joined
from vision.reading import Reading, Samples

_MOUNTING_ADVICE = "Mount the cube as 'centres' in the config says, or correct 'centres'."


class Scanner:
    """`centres` is the colour on each face of the machine; it counts only where a centre is never seen."""

    def __init__(
        self,
        settings_by_name: Mapping[str, CameraSettings],
        size: int,
        centres: Mapping[str, str] | None = None,
        calibration: Calibration | None = None,
    ) -> None:
        self._size = size
        self._centres = centres
        self._sampler = sampler = Sampler(settings_by_name, size)
        self._centre_check = CentreCheck(sampler)
        cameras = list(settings_by_name)
        self._light_groups = np.array(
            [6 * cameras.index(site.camera) + site.facelet // size**2 for site in sampler.sites]
        )
        self._adapts = np.array(
            [
                "auto" in (settings.exposure, settings.white_balance_kelvin)
                for settings in (settings_by_name[site.camera] for site in sampler.sites)
            ]
        )
        self._calibration = None
        self._warnings: tuple[str, ...] = ()
        if calibration is not None:
            matched, self._warnings = staleness.match_sites(calibration, size, sampler.sites)
            if matched is not None:
                self._calibration, self._calibrated_sites = calibration, matched
                self._reader = CalibratedReader(size, calibration.appearance)

    @property
    def calibration(self) -> Calibration | None:
        """The one that it was given, unless that does not fit the cameras. Then `warnings` says why."""
        return self._calibration

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._warnings

    def read(self, shots: Sequence[Shot]) -> Reading:
        try:
            seen = self._sampler.measure(shots)
        except CameraError as error:
            return Reading.failed(self._size, str(error))
        hides_centres = self._centre_check.hides_centres(shots)
        centres = self._centres if hides_centres else None
        reading = self._read_colours(seen, centres)
        if not reading.sure:
            reading = self._blind_camera(seen) or reading
        reading = replace(reading, warnings=self._warnings + reading.warnings)
        if centres and reading.state:
            if wrong := self._centre_check.contradicted(shots, seen, reading.state, reading.colours):
                problem = f"The centres do not seem to have the colours that the config gives. {_MOUNTING_ADVICE}"
                return replace(reading, sure=False, doubtful=wrong, problem=problem)
            if reading.contradicted:
                return replace(
                    reading,
                    problem=f"{reading.problem} A cube that is mounted wrongly looks so too. {_MOUNTING_ADVICE}",
                )
        return reading

    def annotate(self, shots: Sequence[Shot], reading: Reading | None = None) -> Image:
        """A BGR picture of every frame, with what was sampled and how it was read."""
        return annotate(self._sampler, shots, reading)

    def comparing_with(self, shots: Sequence[Shot], reading: Reading) -> Callable[[Shot], Floats]:
        """Prices a later shot of a cube that these shots read surely, in the colours and the light that they showed.

        The cost is by facelet of the machine and letter of the reading, and 0 for a facelet that is not seen.
        """
        known, letters = self._sampler.measure(shots), np.array([FACES.index(letter) for letter in reading.state or ""])
        paints = self._calibrated_paints(known, letters, reading)

        def costs_of(shot: Shot) -> Floats:
            new = self._sampler.measure([shot])
            seen = joined([known, new._replace(shot=new.shot + len(shots))])
            if paints is None:
                model = ColourModel(seen.rgb, self._groups(seen))
                cost = model.fit(letters[seen.facelet], model.usual).cost
            else:
                cost = self._reader.costs(self._as_calibrated(seen), paints[letters[seen.facelet]])[1][:, paints]
            gather = np.asarray(shot.origin)[:, None] == new.facelet
            by_facelet: Floats = gather @ cost[len(known.rgb) :] / np.maximum(gather.sum(axis=1, keepdims=True), 1)
            return by_facelet

        return costs_of

    def _calibrated_paints(self, seen: Measurements, letters: Indices, reading: Reading) -> Indices | None:
        """Each letter's paint in the calibration, if there is one and it fits."""
        if self._calibration is None:
            return None
        names = [self._calibration.colour_names[face] for face in FACES]
        paints = np.array([names.index(reading.colour_names[letter]) for letter in FACES])
        fit, _ = self._reader.costs(self._as_calibrated(seen), paints[letters[seen.facelet]])
        return paints if staleness.fits(fit) else None

    def _as_calibrated(self, seen: Measurements) -> Measurements:
        return seen._replace(site=self._calibrated_sites[seen.site])

    def _groups(self, seen: Measurements) -> Indices:
        """With its controls locked a camera sees every pose in one light; otherwise each frame has its own."""
        own = self._adapts[seen.site] * seen.shot * (self._light_groups.max() + 1)
        groups: Indices = self._light_groups[seen.site] + own
        return groups

    def _read_colours(self, seen: Measurements, centres: Mapping[str, str] | None) -> Reading:
        samples = Samples(seen.facelet, seen.rgb, self._groups(seen))
        if self._calibration is None:
            return read_colours(self._size, samples, centres=centres)
        if refused := refusal(self._size, samples):
            return refused
        reading, fit = self._read_calibrated(self._calibration, seen, samples, centres)
        return staleness.with_second_opinion(reading, fit, lambda: read_colours(self._size, samples, centres=centres))

    def _blind_camera(self, seen: Measurements) -> Reading | None:
        """The failed reading, if a camera that faces a corner, and so must see three colours, shows no cube."""
        for name, settings in self._sampler.settings_by_name.items():
            own = np.array([site.camera == name for site in self._sampler.sites])[seen.site]
            samples = Samples(seen.facelet[own], seen.rgb[own], seen.shot[own])
            if len(settings.faces()) == 3 and own.any() and (refused := refusal(self._size, samples)):
                return replace(refused, problem=f"Camera '{name}': {refused.problem}")
        return None

    def _read_calibrated(
        self, calibration: Calibration, seen: Measurements, samples: Samples, centres: Mapping[str, str] | None
    ) -> tuple[Reading, CalibratedFit]:
        names = np.array([USUAL_NAMES.index(calibration.colour_names[face]) for face in FACES])
        lettering = np.argsort(names)[usual_colours_of(centres)] if centres else None
        answer = self._reader.fit(self._as_calibrated(seen), lettering)
        if self._size % 2 == 0:
            answer = replace(answer, best=upright(answer.best, (names != np.arange(6)[:, None]).astype(np.float64)))
        warnings = staleness.light_warnings(calibration, answer.fit)
        return replace(answer.reading(self._size, samples, names), warnings=warnings), answer.fit
