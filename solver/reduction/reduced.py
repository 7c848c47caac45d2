"""Reads reduced cubes as 3x3x3s, with the centres saying which colour belongs on which face."""

from functools import cache
from typing import NamedTuple

import numpy as np

from solver.cube import FACES, corner_facelets, edge_facelets, permutation, size_of
from solver.cube.pieces import CORNER_NAMES, EDGE_NAMES
from solver.jit import kernel
from solver.reduction.turns import Array, turns_of


def kept_facelets(size: int) -> list[int]:
    """For each facelet of a 3x3x3, one of those that it stands for."""
    rows = (0, 1, size - 1)
    return [(face * size + row) * size + column for face in range(6) for row in rows for column in rows]


class _Reader(NamedTuple):
    sources: Array
    """By move and facelet."""
    watched: Array
    """The six centres, then the first two facelets of each corner and each edge."""
    pieces: Array
    """By corner (0) or edge (1) and the faces on those two facelets: the piece, and its twist or flip."""


@cache
def _reader(size: int) -> _Reader:
    pieces = np.zeros((2, 6, 6, 2), np.uint8)
    for kind, names in enumerate((CORNER_NAMES, EDGE_NAMES)):
        for piece, name in enumerate(names):
            for turn in range(len(name)):
                pieces[kind, FACES.index(name[-turn]), FACES.index(name[1 - turn])] = piece, turn
    watched = [*range(4, 54, 9), *(each for slot in corner_facelets(3) + edge_facelets(3) for each in slot[:2])]
    sources = np.array([permutation(size, [move]) for move in turns_of(size).moves], np.uint8)
    return _Reader(sources, np.array(kept_facelets(size), np.uint8)[watched], pieces)


@kernel
def _read(nodes: Array, colours: Array, reader: _Reader) -> Array:
    rows = np.empty((len(nodes), 40), np.uint8)
    origins, faces = np.empty(len(reader.watched), np.uint8), np.empty(6, np.uint8)
    for index in range(len(nodes)):
        for each in range(len(origins)):
            origins[each] = reader.watched[each]
        for step in range(nodes[index].length - 1, -1, -1):
            move = nodes[index].moves[step]
            for each in range(len(origins)):
                origins[each] = reader.sources[move, origins[each]]
        for face in range(6):
            faces[colours[origins[face]]] = face
        for slot in range(20):
            first, second = faces[colours[origins[6 + 2 * slot]]], faces[colours[origins[7 + 2 * slot]]]
            kind, column, slots = (0, slot, 8) if slot < 8 else (1, slot + 8, 12)
            rows[index, column] = reader.pieces[kind, first, second, 0]
            rows[index, column + slots] = reader.pieces[kind, first, second, 1]
    return rows


def distinct_cubes(state: str, reductions: Array) -> tuple[Array, Array]:
    """The cheapest reduction to each 3x3x3, cheapest first, and its 8 corners, 8 twists, 12 edges and 12 flips."""
    reductions = reductions.take(np.argsort(reductions["price"], kind="stable"))
    rows = _read(reductions, np.array([FACES.index(letter) for letter in state], np.uint8), _reader(size_of(state)))
    firsts = np.sort(np.unique(rows.view("V40").ravel(), return_index=True)[1])
    return reductions.take(firsts), rows[firsts]
