"""Learn a calibration from shots of cubes in known states, and refuse shots that are not of those states."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.errors import InputError, JobError
from solver.cube import FACES
from solver.cube.pieces import fixed_centres
from vision.arrays import Indices
from vision.cameras.settings import CameraSettings
from vision.colours.doubt import name_stickers
from vision.colours.unreadable import refusal
from vision.fixed.appearance import LabelledSamples
from vision.fixed.calibration import Calibration
from vision.fixed.mounting import CentreCheck
from vision.fixed.sampling import Sampler, Shot
from vision.reading import Samples

Example = tuple[Sequence[Shot], str]

MOST_EXAMPLES = 200
_FEWEST_SAMPLES_A_PAINT = 3
_LEAST_MARGIN = 1.5
# A sticker whose claimed colour is this much dearer than another, in nats, contradicts the claim.
_CONTRADICTION = 7.0
_ADVICE = "Load a solved cube, check that every turn is completed and that the cameras' views are on the stickers."


class CalibrationError(JobError):
    """The pictures cannot be learned from."""


def learn(
    settings_by_name: Mapping[str, CameraSettings],
    size: int,
    examples: Sequence[Example],
    centres: Mapping[str, str] | None = None,
) -> Calibration:
    """Each example is some shots and the state that their `origin`s index. A letter means one colour throughout.

    Give `centres` if the letters are the machine's faces, and the cube must be mounted as the config says.
    """
    if not 0 < len(examples) <= MOST_EXAMPLES:
        raise InputError(f"A calibration takes from 1 to {MOST_EXAMPLES} examples, not {len(examples)}.")
    sampler = Sampler(settings_by_name, size)
    parts, facelets = [], []
    for number, (shots, state) in enumerate(examples):
        if len(state) != 6 * size * size or set(state) != set(FACES):
            raise InputError(f"The state of example {number + 1} is not {6 * size * size} of the letters {FACES}.")
        seen = sampler.measure(shots)
        paints = np.array([FACES.index(letter) for letter in state])[seen.facelet]
        parts.append(LabelledSamples(np.full(len(paints), number), seen.site, paints, seen.rgb.round(1)))
        facelets.append(seen.facelet)
    samples = LabelledSamples(*map(np.concatenate, zip(*parts, strict=True)))
    facelet = np.concatenate(facelets)
    if unseen := unseen_letters(samples):
        raise CalibrationError(f"The cameras saw too little of the colour of {unseen}. Show them every colour.")
    if refused := refusal(size, Samples(facelet, samples.rgb, samples.example)):
        raise CalibrationError(f"Cannot calibrate. {refused.problem}")
    calibration = Calibration(size, tuple(sampler.sites), samples)
    _check_states(calibration, facelet)
    _check_centres(calibration, sampler, examples, centres)
    return calibration


def unseen_letters(samples: LabelledSamples) -> str:
    counts = np.bincount(samples.paint, minlength=6)
    return ", ".join(face for face, count in zip(FACES, counts, strict=True) if count < _FEWEST_SAMPLES_A_PAINT)


def _check_states(calibration: Calibration, facelet: Indices) -> None:
    samples, costs = calibration.samples, calibration.appearance.sample_costs
    if calibration.margin < _LEAST_MARGIN:
        raise CalibrationError(
            f"Cannot calibrate: the stickers do not fall into six colours, so the cube was not in the state expected. "
            f"{_ADVICE}"
        )
    contradicts = costs[np.arange(len(costs)), samples.paint] - costs.min(axis=1) > _CONTRADICTION
    for example in np.unique(samples.example[contradicts]):
        wrong = np.unique(facelet[contradicts & (samples.example == example)]).tolist()
        # One may be a logo or a glint. No other cube differs in fewer than two.
        if len(wrong) >= 2:
            raise CalibrationError(
                f"Cannot calibrate: the cube was not in the state expected. In example {example + 1}, stickers "
                f"{name_stickers(calibration.size, wrong)} have other colours. {_ADVICE}"
            )


def _check_centres(
    calibration: Calibration, sampler: Sampler, examples: Sequence[Example], centres: Mapping[str, str] | None
) -> None:
    shots, state = examples[0]
    check = CentreCheck(sampler)
    if not check.hides_centres(shots):
        return
    middles = zip(FACES, fixed_centres(calibration.size), strict=True)
    names = {face: calibration.colour_names[state[facelet]] for face, facelet in middles}
    if centres and names != dict(centres):
        seen = ", ".join(f"{face}: {name}" for face, name in names.items())
        raise CalibrationError(
            f"Cannot calibrate: the cube is not mounted as 'centres' in the config says. The cameras see {{{seen}}}. "
            "Mount it as the config says, or put those colours in the config."
        )
    if check.contradicted(shots, sampler.measure(shots), state, calibration.swatches):
        raise CalibrationError(f"Cannot calibrate: the centres do not match the rest of their faces. {_ADVICE}")
