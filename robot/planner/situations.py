"""A bounded set of cost vectors that stand for all those that a machine can be in, before a twist about one axis."""

import numpy as np
from numpy.typing import NDArray

from robot.mechanisms.twists import Twist
from robot.planner.exact import ExactPlanner
from robot.planner.kernels import UNREACHABLE, Integers, prices_of_endings

SAME = 1e-3
"""Below this squared distance, in milliseconds, two vectors pay alike for every ending."""
REFINEMENTS = 6


class Situations:
    def __init__(self, exact: ExactPlanner, endings: list[list[Twist]], limit: int) -> None:
        left = np.column_stack([exact.milliseconds_left(ending) for ending in endings])
        self._left = np.minimum(left, 1 << 29).astype(np.int32)
        self._profiles = np.zeros((limit, len(endings)))
        self._half_norms = np.zeros(limit)
        self._limit = limit
        self._means: list[float] = []
        self.vectors: list[Integers] = []

    def choose_from(self, samples: list[Integers]) -> None:
        """Fills the set with the samples that stand best for all of them: k-means++, then k-medoids."""
        profiles = np.array([self._profile(sample)[0] for sample in samples])
        norms = (profiles**2).sum(axis=1)
        rng, chosen = np.random.default_rng(0), [0]
        errors = ((profiles - profiles[0]) ** 2).sum(axis=1)
        while len(chosen) < self._limit and errors.max() > SAME:
            trials = rng.choice(len(samples), 8, p=errors / errors.sum())
            outcomes = np.clip(norms + norms[trials, None] - 2 * profiles[trials] @ profiles.T, 0, errors)
            best = outcomes.sum(axis=1).argmin()
            chosen.append(int(trials[best]))
            errors = outcomes[best]
        for _ in range(REFINEMENTS if errors.max() > SAME else 0):
            cluster = (norms[chosen] - 2 * profiles @ profiles[chosen].T).argmin(axis=1)
            centres = np.array([profiles[cluster == number].mean(axis=0) for number in np.unique(cluster)])
            chosen = list(dict.fromkeys((norms - 2 * centres @ profiles.T).argmin(axis=1).tolist()))
        for index in chosen:
            self._add(samples[index])

    def nearest(self, vector: Integers) -> tuple[int, int]:
        """The situation that stands for a vector, and how many milliseconds dearer the vector is."""
        profile, mean = self._profile(vector)
        count = len(self.vectors)
        found = int((self._half_norms[:count] - self._profiles[:count] @ profile).argmin())
        difference = self._profiles[found] - profile
        if count < self._limit and difference @ difference > SAME:
            self._add(vector)
            found = count
        return found, round(mean - self._means[found])

    def _add(self, vector: Integers) -> None:
        vector = np.where(vector < UNREACHABLE, vector - vector.min(), UNREACHABLE)
        profile, mean = self._profile(vector)
        self._profiles[len(self.vectors)], self._half_norms[len(self.vectors)] = profile, profile @ profile / 2
        self._means.append(mean)
        self.vectors.append(vector)

    def _profile(self, vector: Integers) -> tuple[NDArray[np.float64], float]:
        prices = prices_of_endings(vector, self._left)
        mean = float(prices.sum()) / len(prices)
        return prices.astype(np.float64) - mean, mean
