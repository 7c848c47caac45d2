"""Sets of facelets, for saying what a mechanism hides."""

from functools import cache

from solver.cube import FACES, sticker_positions
from solver.cube.geometry import NORMALS, cross, dot, layer_of


def whole_face(size: int, face: str) -> frozenset[int]:
    first = FACES.index(face) * size * size
    return frozenset(range(first, first + size * size))


@cache
def outer_layer(size: int, face: str) -> frozenset[int]:
    return frozenset(i for i, position in enumerate(sticker_positions(size)) if layer_of(size, position, face) == 1)


@cache
def under_fork(size: int, face: str, towards: str) -> frozenset[int]:
    """What a two-fingered fork on a face hides: a bar across the middle, and the edge under each finger.

    One finger lies on the face `towards`, the other opposite it.
    """
    across = cross(NORMALS[face], NORMALS[towards])
    return frozenset(i for i in outer_layer(size, face) if abs(dot(sticker_positions(size)[i], across)) <= 1)
