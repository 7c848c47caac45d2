"""How six paints look in the pictures of one scan, learned from the scan itself.

A measured colour is a point: two coordinates of chroma and one of log brightness. Shade moves a point in brightness
alone, and glare moves it straight towards white, so each paint has its own three axes (hue, saturation, brightness),
with a spread along each. Each picture has a gain for every channel: its exposure and its cast.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.cube.pieces import fixed_centres
from vision.arrays import Floats, Indices
from vision.colours.palette import USUAL_RGB
from vision.colours.pricing import FREEDOM, price
from vision.colours.schemes import letterings

_CHROMA_AXES = np.array([[1, -1, 0], [1, 1, -2]]) / np.sqrt([[2], [6]])
_BLACK_OFFSET = 4.0
"""Added to every channel, so that the chroma of black is grey and not noise."""
_SENSOR_VARIANCE = 1.7**2 * np.array([1.0, 1.0, 3.0])
# Spreads are standard deviations along hue, saturation and brightness.
_FIRST_SPREAD = np.array([0.05, 0.12, 0.35])
_USUAL_SPREAD = np.array([0.012, 0.03, 0.08])
_LEAST_SPREAD = np.array([0.004, 0.006, 0.02])
_NAMING_SPREAD = np.array([0.05, 0.05, 0.3])
_EXPOSURE_SPREAD = 0.18
_CAST_SPREAD = 0.04
_BURNT_OUT_LEVEL = 244
_GLARE_COST = 6.0
"""A sticker burnt out to white is probably white, but glare does that to any colour."""
_REWEIGHTINGS = 2
# A paint's spread leans on that of the whole scan, and that on the usual one, with the weight of this many samples.
_POOLED_WEIGHT = 4.0
_USUAL_WEIGHT = 2.0
_SHIFTS = 18
"""The unknowns are a shift of each paint along its three axes, then three log gains a picture."""


def to_points(rgb: Floats) -> Floats:
    lifted = rgb + _BLACK_OFFSET
    total = lifted.sum(axis=1, keepdims=True)
    return np.concatenate([lifted / total @ _CHROMA_AXES.T, np.log(total)], axis=1)


def _axes_of(paints: Floats) -> Floats:
    """By paint, the unit vectors along hue, saturation and brightness."""
    angle = np.arctan2(paints[:, 1], paints[:, 0])
    axes = np.zeros((6, 3, 3))
    axes[:, 0, 1] = axes[:, 1, 0] = np.cos(angle)
    axes[:, 1, 1] = np.sin(angle)
    axes[:, 0, 0] = -axes[:, 1, 1]
    axes[:, 2, 2] = 1.0
    return axes


@cache
def _prior(pictures: int) -> Floats:
    """The precision of the unknowns. Paints are nearly free and gains are not, which is what keeps a solved cube, with
    one colour a picture, from being explained by the light."""
    prior = np.eye(_SHIFTS + 3 * pictures) * 0.1
    gains = np.linalg.inv(_EXPOSURE_SPREAD**2 + _CAST_SPREAD**2 * np.eye(3))
    prior[_SHIFTS:, _SHIFTS:] = np.kron(np.eye(pictures), gains)
    return prior


class Fit(NamedTuple):
    paints: Floats
    cost: Floats
    """By sample and paint, in nats."""
    light_cost: float
    """How unlikely the pictures' gains are."""


class ColourModel:
    def __init__(self, rgb: Floats, picture: NDArray[np.integer]) -> None:
        count = len(rgb)
        # Every cube has its six colours in equal parts, so their mean gives the lamp's colour.
        light = (rgb.sum(axis=0) + count * _BLACK_OFFSET) / (USUAL_RGB.sum(axis=0) * count / 6)
        level = light.sum() / 3
        balanced = rgb * (level / light)
        self.points = to_points(balanced)
        self.usual = to_points(USUAL_RGB * level)
        total = np.exp(self.points[:, 2:])
        self._noise = _SENSOR_VARIANCE / total**2
        by_gain = np.ones((count, 3, 3))
        by_gain[:, :2] = _CHROMA_AXES - self.points[:, :2, None]
        by_gain *= ((balanced + _BLACK_OFFSET) / total)[:, None, :]
        pictures = sorted(set(picture.tolist()))
        self._rows = np.arange(count)
        by_gains = np.zeros((count, 3, len(pictures), 3))
        by_gains[self._rows, :, np.searchsorted(pictures, picture)] = by_gain
        self._by_gains = by_gains.reshape(count, 3, -1)
        self._burnt_out = np.flatnonzero(rgb.min(axis=1) > _BURNT_OUT_LEVEL)
        self._prior = _prior(len(pictures))

    def tightest_groups(self) -> Floats:
        """Six paints from the samples alone: the tightest sixth of them, then the tightest sixth of the rest..."""
        points = self.points[:: 1 + len(self.points) // 200]
        distance = np.linalg.norm((points[:, None] - points) / _FIRST_SPREAD[[0, 0, 2]], axis=2)
        left = np.arange(len(points))
        paints = self.usual.copy()
        for paint in range(min(6, len(points))):
            among = distance[left][:, left]
            groups = np.argsort(among, axis=1)[:, : max(1, len(points) // 6)]
            tightest = groups[np.take_along_axis(among, groups, axis=1).sum(axis=1).argmin()]
            paints[paint] = points[left[tightest]].mean(axis=0)
            left = np.delete(left, tightest)
        return paints

    def naming_costs(self, paints: Floats) -> Floats:
        """By usual colour and paint, how unlike the two are."""
        offsets = (self.usual[:, None] - paints) / _NAMING_SPREAD
        costs: Floats = 4 * np.log1p((offsets**2).sum(axis=2) / 2)
        return costs

    def usual_lettering(self, paints: Floats) -> Indices:
        """The paint that is each of the usual colours."""
        namings = letterings().reshape(-1, 6)
        lettering: Indices = namings[self.naming_costs(paints)[np.arange(6), namings].sum(axis=1).argmin()]
        return lettering

    def starts(self, size: int, facelets: NDArray[np.integer]) -> Iterator[Fit]:
        """First guesses at the paints, the likeliest first."""
        yield self.guess(self.usual)
        yield self.guess(self.tightest_groups())
        centres = [self.points[facelets == facelet] for facelet in fixed_centres(size)]
        if centres and all(len(points) for points in centres):
            yield self.guess(np.array([points.mean(axis=0) for points in centres]))

    def guess(self, paints: Floats) -> Fit:
        """Costs from a rough idea of the paints."""
        spread = np.full((6, 3), _FIRST_SPREAD**2)
        return Fit(paints, self._price(self.points, paints, spread, np.zeros((len(self.points), _SHIFTS))), 0.0)

    def fit(self, labels: NDArray[np.intp], before: Floats) -> Fit:
        """Costs if each sample is of the paint that `labels` says, by reweighted least squares.

        Each sample is priced by the fit to all the others: a model that has seen a wrong label would defend it. A paint
        with no sample stays where it was `before`.
        """
        count = len(labels)
        member = (labels == np.arange(6)[:, None]).astype(np.float64)
        members = member.sum(axis=1, keepdims=True)
        paints = (member @ self.points + 0.01 * before) / (members + 0.01)
        axes = _axes_of(paints)
        by_shifts = np.eye(_SHIFTS).reshape(6, 3, _SHIFTS)[labels]
        design = np.concatenate([by_shifts, axes[labels] @ self._by_gains], axis=2).reshape(3 * count, -1)
        target = (axes[labels] @ (self.points - paints[labels])[:, :, None]).ravel()
        left_out = target.reshape(count, 3)
        own_spread = np.maximum(np.sort(np.abs(left_out), axis=0)[count // 2], _LEAST_SPREAD) ** 2
        for _ in range(_REWEIGHTINGS):
            variance = own_spread + self._noise
            weight = ((FREEDOM + 1) / (FREEDOM * variance + left_out**2)).ravel()
            influence = design @ np.linalg.inv((design.T * weight) @ design + self._prior)
            solution = (weight * target) @ influence
            leverage = np.vecdot(influence, design) * weight
            left_out = ((target - design @ solution) / (1 - leverage)).reshape(count, 3)
            squares = left_out**2
            squares *= (FREEDOM + 1) * own_spread / (FREEDOM * variance + squares)
            pooled = (squares.sum(axis=0) + _USUAL_WEIGHT * _USUAL_SPREAD**2) / (count + _USUAL_WEIGHT)
            spread = (member @ squares + _POOLED_WEIGHT * pooled) / (members + _POOLED_WEIGHT) + _LEAST_SPREAD**2
            own_spread = spread[labels]
        pull = (weight * left_out.ravel()).reshape(count, 1, 3) @ influence.reshape(count, 3, -1)
        without = solution - pull[:, 0]
        evenly_lit = self.points - (self._by_gains @ without[:, _SHIFTS:, None])[:, :, 0]
        cost = self._price(evenly_lit, paints, spread, without[:, :_SHIFTS].copy())
        shifted = paints + (solution[:_SHIFTS].reshape(6, 1, 3) @ axes)[:, 0]
        return Fit(shifted, cost, float(solution @ self._prior @ solution) / 2)

    def _price(self, points: Floats, paints: Floats, spread: Floats, shifts: Floats) -> Floats:
        cost = np.empty((len(points), 6))
        price(np.ascontiguousarray(points), np.ascontiguousarray(self._noise), paints, spread, shifts, cost)
        if len(self._burnt_out):
            burnt = cost[self._burnt_out]
            cost[self._burnt_out] = np.minimum(burnt, burnt.min(axis=1, keepdims=True) + _GLARE_COST)
        return cost
