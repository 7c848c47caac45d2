"""Reading a cube with no calibration: fit the colours to a legal cube and the cube to the colours, until both rest."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from solver.cube import FACES, is_solved
from vision.colours.doubt import judge
from vision.colours.legal import Indices, check_size
from vision.colours.model import ColourModel, Fit
from vision.colours.orbits import Floats
from vision.colours.palette import USUAL_NAMES, USUAL_RGB, usual_colours_of
from vision.colours.schemes import LetteredCube, best_lettered_cube, letterings, upright, with_rival
from vision.colours.unreadable import NO_CUBE, refusal, too_dull_to_be_solved
from vision.reading import Reading, Samples

_MOST_ROUNDS = 6
_SCHEMES_A_ROUND = 2
_SCHEMES_AT_LAST = 12
_CLEAR_MARGIN = 8.0
"""A first answer this clear is not searched for again from other starts."""
_MARGIN_CAP = 12.0
_LETTERS = np.arange(6)


class _Answer(NamedTuple):
    best: LetteredCube
    fit: Fit
    cost: Floats
    """By facelet and paint."""

    @property
    def score(self) -> float:
        return self.best.cube.cost + self.fit.light_cost


def _pattern(paints: Indices) -> bytes:
    """The same for two cubes that differ only in how their paints are numbered."""
    first_of_paint: Indices = (paints == _LETTERS[:, None]).argmax(axis=1)
    return first_of_paint[paints].tobytes()


class _Search:
    def __init__(self, size: int, samples: Samples, centres: Mapping[str, str] | None) -> None:
        self.size = size
        self.facelet = samples.facelet.astype(np.intp)
        self.model = ColourModel(samples.rgb.astype(np.float64), samples.picture)
        looks = np.bincount(self.facelet, minlength=6 * size * size)
        # Several looks at one sticker share its faults, so they count for less than their number.
        self._gather = (np.arange(len(looks))[:, None] == self.facelet) / np.sqrt(np.maximum(looks, 1))[:, None]
        self._seen = looks > 0
        self._settled: dict[bytes, _Answer] = {}
        self.named = usual_colours_of(centres) if centres else list(_LETTERS)
        self.hidden_centres = np.flatnonzero(looks[4::9] == 0) if size == 3 and centres else _LETTERS[:0]

    def costs(self, fit: Fit) -> Floats:
        cost: Floats = self._gather @ fit.cost
        if len(self.hidden_centres):
            cost[4 + 9 * self.hidden_centres] = self.model.naming_costs(fit.paints)[self.named][self.hidden_centres]
        return cost

    def starts(self) -> Iterator[Fit]:
        """First guesses at the paints, the likeliest first."""
        yield self.model.guess(self.model.usual)
        yield self.model.guess(self.model.tightest_groups())
        centres = [self.model.points[self.facelet == facelet] for facelet in range(4, 54, 9)]
        if self.size == 3 and all(len(points) for points in centres):
            yield self.model.guess(np.array([points.mean(axis=0) for points in centres]))

    def first_paints(self, start: Fit) -> Indices:
        cost = self.costs(start)
        nearest: Indices = cost.argmin(axis=1)
        if np.bincount(nearest[self._seen]).max() <= self.size**2:
            return nearest  # nothing speaks against them, so spare the search for a legal cube
        return best_lettered_cube(self.size, cost, 0, _SCHEMES_A_ROUND).paints

    def settle(self, fit: Fit, paints: Indices) -> _Answer:
        """Fit the colours to these facelets' paints, read the cube in those colours, and repeat until it stays."""
        tried: set[bytes] = set()
        pattern = _pattern(paints[self.facelet])
        while True:
            if known := self._settled.get(pattern):
                return known
            tried.add(pattern)
            fit = self.model.fit(paints[self.facelet], fit.paints)
            cost = self.costs(fit)
            best = best_lettered_cube(self.size, cost, _MARGIN_CAP, _SCHEMES_AT_LAST)
            paints = best.paints
            pattern = _pattern(paints[self.facelet])
            if pattern in tried or len(tried) == _MOST_ROUNDS:
                answer = _Answer(best, fit, cost)
                self._settled.update(dict.fromkeys(tried, answer))
                return answer

    def runner_up(self, answer: _Answer) -> Indices:
        """The paints of the best cube that differs at the least certain sticker."""
        weakest = answer.best.cube.margins.argmin()
        cost = answer.cost.copy()
        cost[weakest, answer.best.paints[weakest]] += 1000
        return best_lettered_cube(self.size, cost, 0, _SCHEMES_A_ROUND).paints

    def run(self, quick: bool) -> _Answer:
        answers = []
        for start in self.starts():
            answers.append(self.settle(start, self.first_paints(start)))
            if quick or answers[0].best.cube.margin >= _CLEAR_MARGIN:
                return answers[0]
        # Colours fitted to one cube flatter it. Give its closest rival colours of its own.
        leader = min(answers, key=lambda answer: answer.score)
        answers.append(self.settle(leader.fit, self.runner_up(leader)))
        leader = min(answers, key=lambda answer: answer.score)
        best = leader.best
        for answer in answers:
            best = with_rival(best, answer.best, answer.score - leader.score)
        return leader._replace(best=best)


def read_colours(
    size: int, samples: Samples, *, centres: Mapping[str, str] | None = None, quick: bool = False
) -> Reading:
    """The most likely legal cube, in any six colours and any scheme.

    A 3x3x3's letters follow its centres, and `centres` names the colour of any that no camera sees. An even cube is
    lettered with the colours in `centres`, or else with white as U and green as F, as far as its scheme allows.
    A `quick` reading tries one start only, for sifting many guesses.
    """
    check_size(size)
    if len(samples.facelet) and not 0 <= samples.facelet.min() <= samples.facelet.max() < 6 * size * size:
        raise ValueError(f"A cube of size {size} has facelets 0 to {6 * size * size - 1}")
    usable = np.isfinite(samples.rgb).all(axis=1)
    samples = Samples(samples.facelet[usable], samples.rgb[usable].clip(0, 255), samples.picture[usable])
    if refused := refusal(size, samples):
        return refused
    search = _Search(size, samples, centres)
    best, fit, cost = search.run(quick)
    if is_solved(best.cube.state) and too_dull_to_be_solved(samples):
        return Reading.failed(size, NO_CUBE)
    naming_costs = search.model.naming_costs(fit.paints)
    if size != 3:
        best = upright(best, naming_costs[search.named])
    namings = letterings().reshape(-1, 6)
    name_of_paint = np.argsort(namings[naming_costs[_LETTERS, namings].sum(axis=1).argmin()])
    names = name_of_paint[best.lettering]
    reading = replace(
        judge(size, best.cube, cost[:, best.lettering]),
        colours=_measured_colours(samples, best.cube.letters),
        colour_names={face: USUAL_NAMES[name] for face, name in zip(FACES, names, strict=True)},
        warnings=_warnings(samples),
    )
    misnamed = [face for face in search.hidden_centres.tolist() if names[face] != search.named[face]]
    if misnamed and reading.sure:
        problem = (
            "The pieces do not fit the centres' colours in the config. "
            "Load the cube as `centres` says, or correct `centres`."
        )
        return replace(reading, sure=False, problem=problem, doubtful=tuple(4 + 9 * face for face in misnamed))
    return reading


def _measured_colours(samples: Samples, letters: Indices) -> dict[str, tuple[int, int, int]]:
    member = letters[samples.facelet] == _LETTERS[:, None]
    counts = member.sum(axis=1)
    means = (member @ samples.rgb / np.maximum(counts, 1)[:, None]).round().astype(int).tolist()
    return {face: (r, g, b) for face, (r, g, b), count in zip(FACES, means, counts, strict=True) if count}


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
