"""Where a phase's beam starts: each path of the last phase, in each frame and with each choice that the phase has.

That can be millions of starts. They are scored as bare codes, and only the best become nodes.
"""

import numpy as np

from solver.professor.model import FRAMES, TURNS, in_frame
from solver.professor.nodes import find_rows, phase_node, score_starts
from solver.professor.phases import Phase
from solver.professor.tables import PhaseTables
from solver.reduction.beam import AT_GOAL, BARRED, Prices, joined
from solver.reduction.turns import Array
from solver.reduction.workers import Workers

STARTS_PER_CALL = 1 << 16
PATHS_PER_CALL = 4096
SAMPLE = 4096
SHORT_KEYS = 1 << 16
"""Keys below this are looked up, and others searched for."""


class Starts:
    def __init__(self, paths: Array, phase: Phase, tables: PhaseTables, prices: Prices, workers: Workers) -> None:
        self._phase, self._tables, self._workers = phase, tables, workers
        self.paths = joined([_turned(paths, order) for order in phase.frames])
        self._lengths = self.paths["length"].copy()
        self.shortest = int(self._lengths.min())
        self.none = np.empty(0, phase_node(len(phase.coordinates), len(phase.views)))
        self._paid = (self.paths["price"] * prices.score_per_price).astype(np.int32)
        self._keys = np.split(tables.codes.keys, tables.codes.first_keys[1:-1])
        self._positions = [_positions(keys) if len(keys) and keys[-1] < SHORT_KEYS else None for keys in self._keys]
        self._paths_per_call = min(STARTS_PER_CALL // self._codes(self.paths[:1]).shape[-1], PATHS_PER_CALL)

    def best(self, length: int, count: int, limit: int) -> tuple[Array, Array]:
        """Of one length, about so many nodes that score at most `limit`: those short of the goal, and those at it."""
        chosen = np.flatnonzero(self._lengths == length)
        if not len(chosen):
            return self.none, self.none

        def best_of(span: range) -> tuple[Array, Array, Array]:
            return self._best_codes(chosen[span.start : span.stop], 2 * count * len(span) // len(chosen), limit)

        spans = self._workers.spans(len(chosen), self._paths_per_call)
        parts = self._workers.map(best_of, [span for span in spans if span])
        scores, paths, codes = map(np.concatenate, zip(*parts, strict=True))
        best = np.sort(np.argpartition(scores, count)[:count]) if len(scores) > count else np.arange(len(scores))
        short, arrived = best[scores[best] >= 0], best[scores[best] < 0]
        return self._nodes(paths[short], codes[short]), self._nodes(paths[arrived], codes[arrived])

    def _best_codes(self, paths: Array, count: int, limit: int) -> tuple[Array, Array, Array]:
        """The scores, which are negative at the goal, the paths and the codes of at least so many starts."""
        codes = self._codes(self.paths.take(paths))
        scores, listed = np.zeros(codes.shape[1:], np.int32), codes.reshape(len(codes), -1)
        rows = self._workers.scratch(np.uint32, len(self._phase.views) * scores.size).reshape(-1, scores.size)
        score_starts(listed, self._tables.codes, self._tables.own_scores, rows, scores.ravel())
        at_goal = scores == AT_GOAL
        scores += self._paid[paths, None]
        scores[at_goal] = -1
        kept = np.flatnonzero(scores <= min(limit, _highest_of_lowest(scores.ravel(), count)))
        return scores.take(kept), paths[kept // codes.shape[-1]], listed.T[kept]

    def _codes(self, paths: Array) -> Array:
        """By coordinate, path and choice."""
        keys = self._phase.start_keys(self._phase, in_frame(paths["cube"], paths["frame"]))
        codes = np.empty((len(keys), *np.broadcast(*keys).shape), np.uint32)
        for own, found, listed, positions in zip(codes, keys, self._keys, self._positions, strict=True):
            if positions is not None:
                own[:] = positions.take(found)
            else:
                own[:] = np.searchsorted(listed, found) if len(listed) else found
        return codes

    def _nodes(self, paths: Array, codes: Array) -> Array:
        nodes, lengths = np.zeros(len(paths), self.none.dtype), self._lengths[paths]
        nodes["path"], nodes["codes"], nodes["length"] = paths, codes, 1
        for field in ("price", "state", "frame"):
            nodes[field] = self.paths[field][paths]
        nodes["moves"][:, 0] = np.where(lengths, self.paths["moves"][paths, lengths - (lengths > 0)], TURNS.count)
        find_rows(nodes, self._tables.codes)
        return nodes


def _turned(paths: Array, order: tuple[int, ...]) -> Array:
    """With the axes of their frames in another order."""
    turned = joined([paths])
    turned["frame"] = np.take([FRAMES.index(tuple(axes[axis] for axis in order)) for axes in FRAMES], paths["frame"])
    return turned


def _positions(keys: Array) -> Array:
    positions = np.zeros(SHORT_KEYS, np.uint16)
    positions[keys] = np.arange(len(keys))
    return positions


def _highest_of_lowest(scores: Array, count: int) -> int:
    """Going by a sample."""
    sample = scores[:: len(scores) // SAMPLE | 1]
    position = count * len(sample) // len(scores) + 2
    return max(int(np.partition(sample, position)[position]), 0) if position < len(sample) else BARRED
