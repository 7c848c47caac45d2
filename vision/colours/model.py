"""How six paints look in the pictures of one scan, learned from the scan itself.

A measured colour is a point: two coordinates of chroma and one of log brightness. Shade moves a point in brightness
alone, and glare moves it straight towards white, so each paint has its own three axes (hue, saturation, brightness),
with a spread and heavy tails along each. Each picture has a gain for every channel: its exposure and its cast.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vision.colours.orbits import Floats
from vision.colours.palette import USUAL_RGB

_CHROMA_AXES = np.array([[1, -1, 0], [1, 1, -2]]) / np.sqrt([[2], [6]])
_BLACK_OFFSET = 3.0
_PIXEL_NOISE = 2.0
_DEGREES_OF_FREEDOM = 4.0
_FIRST_SPREAD = np.array([0.05, 0.12, 0.35])
_USUAL_SPREAD = np.array([0.012, 0.03, 0.08])
_LEAST_SPREAD = np.array([0.004, 0.006, 0.02])
_EXPOSURE_SPREAD = 0.15
_CAST_SPREAD = 0.04
_NAMING_SPREAD = np.array([0.05, 0.05, 0.3])
_REWEIGHTINGS = 3
_USUAL_WEIGHT = 2.0
_POOLING = 6.0
_STRAY_DENSITY = 0.003


def to_points(rgb: Floats) -> Floats:
    lifted = rgb + _BLACK_OFFSET
    total = lifted.sum(axis=1, keepdims=True)
    return np.hstack([lifted / total @ _CHROMA_AXES.T, np.log(total)])


def _axes_of(paints: Floats) -> Floats:
    """By paint, the unit vectors along hue, saturation and brightness."""
    angle = np.arctan2(paints[:, 1], paints[:, 0])
    axes = np.zeros((len(paints), 3, 3))
    axes[:, 0, 1] = axes[:, 1, 0] = np.cos(angle)
    axes[:, 1, 1] = np.sin(angle)
    axes[:, 0, 0] = -axes[:, 1, 1]
    axes[:, 2, 2] = 1.0
    return axes


@dataclass(frozen=True, eq=False)
class Fit:
    paints: Floats
    cost: Floats
    """By sample and paint, in nats. Each sample is judged by a model that was fitted without it."""
    light_cost: float


class ColourModel:
    def __init__(self, rgb: Floats, picture: NDArray[np.integer]) -> None:
        mean = rgb.mean(axis=0) + _BLACK_OFFSET
        balance = USUAL_RGB.mean(axis=0) / mean
        balance /= balance.mean()
        balanced = rgb * balance
        self.points = to_points(balanced)
        self.usual = to_points(USUAL_RGB * (mean.mean() / USUAL_RGB.mean()))
        total = np.exp(self.points[:, 2:])
        self._noise = (_PIXEL_NOISE / total) ** 2 * np.array([1.0, 1.0, 3.0])
        share = (balanced + _BLACK_OFFSET) / total
        by_gain = np.empty((len(rgb), 3, 3))
        by_gain[:, :2] = (_CHROMA_AXES - self.points[:, :2, None]) * share[:, None, :]
        by_gain[:, 2] = share
        numbers = np.unique(picture, return_inverse=True)[1]
        pictures = int(numbers.max()) + 1
        self._rows = np.arange(len(rgb))
        gains = np.zeros((len(rgb), 3, pictures, 3))
        gains[self._rows, :, numbers] = by_gain
        self._by_gains = gains.reshape(len(rgb), 3, -1)
        self._prior = np.zeros((18 + 3 * pictures,) * 2)
        self._prior[:18, :18] = np.eye(18) * 0.1
        self._prior[18:, 18:] = np.kron(
            np.eye(pictures), np.linalg.inv(_EXPOSURE_SPREAD**2 + _CAST_SPREAD**2 * np.eye(3))
        )

    def tightest_groups(self) -> Floats:
        """Six paints from the samples alone: the tightest sixth of them, then the tightest sixth of the rest..."""
        points = self.points[:: 1 + len(self.points) // 200]
        distance = np.linalg.norm((points[:, None] - points) / _FIRST_SPREAD[[0, 0, 2]], axis=2)
        left = np.arange(len(points))
        paints = self.usual.copy()
        for paint in range(min(6, len(points))):
            among = distance[np.ix_(left, left)]
            groups = np.argsort(among, axis=1)[:, : max(1, len(points) // 6)]
            tightest = groups[np.take_along_axis(among, groups, axis=1).sum(axis=1).argmin()]
            paints[paint] = np.median(points[left[tightest]], axis=0)
            left = np.delete(left, tightest)
        return paints

    def naming_costs(self, paints: Floats) -> Floats:
        """By usual colour and paint, how unlike the two are."""
        offsets = (self.usual[:, None] - paints) / _NAMING_SPREAD
        costs: Floats = 4 * np.log1p((offsets**2).sum(axis=2) / 2)
        return costs

    def guess(self, paints: Floats) -> Fit:
        offsets = np.einsum("pij,npj->npi", _axes_of(paints), self.points[:, None] - paints)
        return Fit(paints, _cost(offsets, _FIRST_SPREAD**2 + self._noise[:, None]), 0.0)

    def fit(self, labels: NDArray[np.intp], before: Fit) -> Fit:
        count = len(labels)
        member = np.eye(6)[labels]
        members = member.sum(axis=0)[:, None]
        paints = (member.T @ self.points + 0.01 * before.paints) / (members + 0.01)
        axes = _axes_of(paints)
        design = np.zeros((count, 3, 6, 3))
        design[self._rows, :, labels] = np.eye(3)
        design = np.concatenate([design.reshape(count, 3, 18), axes[labels] @ self._by_gains], axis=2).reshape(
            3 * count, -1
        )
        target = (axes[labels] @ (self.points - paints[labels])[:, :, None]).ravel()
        left_out = target.reshape(count, 3)
        spread = np.tile(np.maximum(np.median(np.abs(left_out), axis=0), _LEAST_SPREAD) ** 2, (6, 1))
        for _ in range(_REWEIGHTINGS):
            variance = spread[labels] + self._noise
            weight = ((_DEGREES_OF_FREEDOM + 1) / (_DEGREES_OF_FREEDOM * variance + left_out**2)).ravel()
            influence = design @ np.linalg.inv((design.T * weight) @ design + self._prior)
            solution = (weight * target) @ influence
            leverage = np.einsum("ij,ij->i", influence, design) * weight
            left_out = ((target - design @ solution) / (1 - leverage)).reshape(count, 3)
            squares = left_out**2 * (_DEGREES_OF_FREEDOM + 1) / (_DEGREES_OF_FREEDOM + left_out**2 / variance)
            squares *= spread[labels] / variance
            pooled = (squares.sum(axis=0) + _USUAL_WEIGHT * _USUAL_SPREAD**2) / (count + _USUAL_WEIGHT)
            spread = (member.T @ squares + _POOLING * pooled) / (members + _POOLING) + _LEAST_SPREAD**2
        without = solution - np.einsum(
            "nip,ni->np", influence.reshape(count, 3, -1), weight.reshape(count, 3) * left_out
        )
        corrected = self.points - (self._by_gains @ without[:, 18:, None])[:, :, 0]
        offsets = np.einsum("pij,npj->npi", axes, corrected[:, None] - paints) - without[:, :18].reshape(count, 6, 3)
        paints = paints + np.einsum("pij,pi->pj", axes, solution[:18].reshape(6, 3))
        return Fit(paints, _cost(offsets, spread + self._noise[:, None]), float(solution @ self._prior @ solution) / 2)


def _cost(offsets: Floats, variance: Floats) -> Floats:
    tails = (1 + offsets**2 / (_DEGREES_OF_FREEDOM * variance)).prod(axis=2)
    density = 0.375**3 * tails ** (-(_DEGREES_OF_FREEDOM + 1) / 2) / np.sqrt(variance.prod(axis=2))
    cost: Floats = -np.log(density + _STRAY_DENSITY)
    return cost
