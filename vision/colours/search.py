"""Reading a cube with no calibration: settle from one guess at the paints, and from others if that is not clear."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from solver.cube import is_solved
from solver.cube.pieces import fixed_centres
from solver.cube.state import require_size
from vision.arrays import Floats, Indices
from vision.colours.model import ColourModel, Fit
from vision.colours.palette import USUAL_RGB, usual_colours_of
from vision.colours.schemes import best_lettered_cube, pattern_of, upright, with_rival
from vision.colours.settling import CLEAR_MARGIN, MARGIN_CAP, Answer, settle
from vision.colours.unreadable import NO_CUBE, refusal, too_dull_to_be_solved
from vision.reading import Reading, Samples

_SCHEMES_A_ROUND = 2
_SCHEMES_AT_LAST = 12
_LETTERS = np.arange(6)


def _score(answer: Answer[Fit]) -> float:
    return answer.best.cube.cost + answer.fit.light_cost


class ColourSearch:
    def __init__(self, size: int, samples: Samples, centres: Mapping[str, str] | None = None) -> None:
        self.size = size
        self.samples = samples = samples.usable()
        self.facelet = samples.facelet.astype(np.intp)
        self.model = ColourModel(samples.rgb, samples.picture)
        looks = np.bincount(self.facelet, minlength=6 * size * size)
        # Several looks at one sticker share its faults, so they count for less than their number.
        self._gather = (np.arange(len(looks))[:, None] == self.facelet) / np.sqrt(np.maximum(looks, 1))[:, None]
        self._seen = looks > 0
        self._answers: dict[bytes, Answer[Fit]] = {}
        self.named = usual_colours_of(centres) if centres else list(_LETTERS)
        self._centres = np.array(fixed_centres(size), np.intp)
        self.hidden_centres = np.flatnonzero(looks[self._centres] == 0) if centres else _LETTERS[:0]

    def costs(self, fit: Fit) -> Floats:
        cost: Floats = self._gather @ fit.cost
        if len(self.hidden_centres):
            by_face = self.model.naming_costs(fit.paints)[self.named]
            cost[self._centres[self.hidden_centres]] = by_face[self.hidden_centres]
        return cost

    def first_paints(self, start: Fit) -> Indices:
        cost = self.costs(start)
        nearest: Indices = cost.argmin(axis=1)
        if np.bincount(nearest[self._seen]).max() <= self.size**2:
            return nearest  # nothing speaks against them, so spare the search for a legal cube
        return best_lettered_cube(self.size, cost, 0, _SCHEMES_A_ROUND).paints

    def settle_from(self, fit: Fit, paints: Indices) -> Answer[Fit]:
        def read_with(labels: Indices) -> Answer[Fit]:
            nonlocal fit
            pattern = pattern_of(labels)
            if pattern not in self._answers:
                fit = self.model.fit(labels, fit.paints)
                cost = self.costs(fit)
                best = best_lettered_cube(self.size, cost, MARGIN_CAP, _SCHEMES_AT_LAST)
                self._answers[pattern] = Answer(fit, cost, best)
            return self._answers[pattern]

        return settle(self.facelet, paints, read_with)

    def runner_up(self, answer: Answer[Fit]) -> Indices:
        """The paints of the best cube that differs at the least certain sticker."""
        weakest = answer.best.cube.margins.argmin()
        cost = answer.cost.copy()
        cost[weakest, answer.best.paints[weakest]] += 1000
        return best_lettered_cube(self.size, cost, 0, _SCHEMES_A_ROUND).paints

    def run(self) -> Answer[Fit]:
        answers = []
        for start in self.model.starts(self.size, self.facelet):
            answers.append(self.settle_from(start, self.first_paints(start)))
            if answers[0].best.cube.margin >= CLEAR_MARGIN:
                return answers[0]
        # Colours fitted to one cube flatter it. Give its closest rival colours of its own.
        leader = min(answers, key=_score)
        answers.append(self.settle_from(leader.fit, self.runner_up(leader)))
        leader = min(answers, key=_score)
        best = leader.best
        for answer in answers:
            best = with_rival(best, answer.best, _score(answer) - _score(leader))
        return replace(leader, best=best)

    def reading(self, answer: Answer[Fit]) -> Reading:
        if is_solved(answer.best.cube.state) and too_dull_to_be_solved(self.samples):
            return Reading.failed(self.size, NO_CUBE)
        if self.size % 2 == 0:
            answer = replace(answer, best=upright(answer.best, self.model.naming_costs(answer.fit.paints)[self.named]))
        name_of_paint = np.argsort(self.model.usual_lettering(answer.fit.paints))
        reading = replace(answer.reading(self.size, self.samples, name_of_paint), warnings=_warnings(self.samples))
        names = name_of_paint[answer.best.lettering]
        misnamed = [face for face in self.hidden_centres.tolist() if names[face] != self.named[face]]
        if misnamed and reading.sure:
            problem = (
                "The pieces do not fit the centres' colours in the config. "
                "Load the cube as `centres` says, or correct `centres`."
            )
            return replace(reading, sure=False, problem=problem, doubtful=tuple(self._centres[misnamed].tolist()))
        return reading


def read_colours(size: int, samples: Samples, *, centres: Mapping[str, str] | None = None) -> Reading:
    """The most likely legal cube, in any six colours and any scheme.

    An odd cube's letters follow its centres, and `centres` names the colour of any that no camera sees. An even cube is
    lettered with the colours in `centres`, or else with white as U and green as F, as far as its scheme allows.
    """
    require_size(size)
    if len(samples.facelet) and not 0 <= samples.facelet.min() <= samples.facelet.max() < 6 * size * size:
        raise ValueError(f"A cube of size {size} has facelets 0 to {6 * size * size - 1}")
    if refused := refusal(size, samples.usable()):
        return refused
    search = ColourSearch(size, samples, centres)
    return search.reading(search.run())


def _warnings(samples: Samples) -> tuple[str, ...]:
    # White alone is a sixth of a cube.
    if (samples.rgb.min(axis=1) > 235).mean() > 0.25:
        return ("Coloured stickers are washed out to white. Shorten the exposure or dim the light.",)
    if samples.rgb.max(axis=1).mean() < 45:
        return ("The pictures are very dark. Lengthen the exposure or add light.",)
    return ()


def prepare(size: int = 3) -> None:
    """Compile or load the search now, so that the first scan is as quick as the rest."""
    read_colours(size, Samples.face_by_face(USUAL_RGB.repeat(size * size, axis=0)))
