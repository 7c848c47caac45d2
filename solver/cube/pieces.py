"""Which facelets belong to one piece."""

from functools import cache
from typing import NamedTuple

from solver.cube.geometry import NORMALS, Vector, combine, cross, face_of, facelet_at, sticker_positions
from solver.cube.moves import permutation, rotations

# Kociemba's order. A corner is named from its U or D sticker, clockwise.
CORNER_NAMES = ("URF", "UFL", "ULB", "UBR", "DFR", "DLF", "DBL", "DRB")
EDGE_NAMES = ("UR", "UF", "UL", "UB", "DR", "DF", "DL", "DB", "FR", "FL", "BL", "BR")

Slots = tuple[tuple[int, ...], ...]


def _piece(size: int, faces: str, shift: Vector = (0, 0, 0)) -> tuple[int, ...]:
    middle = combine((1, shift), *((size - 1, NORMALS[face]) for face in faces))
    return tuple(facelet_at(size)[combine((1, middle), (1, NORMALS[face]))] for face in faces)


@cache
def corner_facelets(size: int) -> Slots:
    return tuple(_piece(size, name) for name in CORNER_NAMES)


@cache
def edge_facelets(size: int) -> Slots:
    """The twelve middle edges. Even cubes have none."""
    return tuple(_piece(size, name) for name in EDGE_NAMES) if size % 2 else ()


WING_NAMES = tuple(name for edge in EDGE_NAMES for name in (edge, edge[::-1]))


@cache
def wing_facelets(size: int, layer: int = 2) -> Slots:
    """The 24 edge pieces that lie in the given layer from an end of their edge.

    A wing cannot flip in place, so its stickers have an order that every move keeps. Wings 2k and 2k + 1 share edge
    k; the first has that edge's faces in their order, the second in reverse.
    """
    distance = size + 1 - 2 * layer
    if distance <= 0:
        return ()
    return tuple(
        _piece(size, name, combine((distance, cross(NORMALS[name[0]], NORMALS[name[1]])))) for name in WING_NAMES
    )


@cache
def centre_facelets(size: int) -> tuple[int, ...]:
    """The facelets of pieces with one sticker, in facelet order."""
    return tuple(
        facelet
        for facelet, position in enumerate(sticker_positions(size))
        if sum(abs(coordinate) >= size - 1 for coordinate in position) == 1
    )


@cache
def centre_orbits(size: int) -> Slots:
    """The centre facelets, grouped by the places that moves can take them to."""
    turned = [permutation(size, moves) for moves in rotations(size)]
    return tuple(sorted({tuple(sorted({each[facelet] for each in turned})) for facelet in centre_facelets(size)}))


def fixed_centres(size: int) -> tuple[int, ...]:
    """The middle facelet of each face. Even cubes have none."""
    area = size * size
    return tuple(range(area // 2, 6 * area, area)) if size % 2 else ()


class Orbit(NamedTuple):
    """The slots among which pieces of one kind move."""

    name: str
    slots: Slots
    turns: int
    """The ways in which a piece can lie in a slot. A wing that shows its colours the other way round is its twin."""


@cache
def orbits(size: int) -> tuple[Orbit, ...]:
    """Of every piece but the fixed centres."""
    wings = [Orbit(f"wings {layer}", wing_facelets(size, layer), 1) for layer in range(2, size // 2 + 1)]
    centres = [
        Orbit(f"centres {orbit[0]}", tuple((facelet,) for facelet in orbit), 1)
        for orbit in centre_orbits(size)
        if orbit != fixed_centres(size)
    ]
    every = [Orbit("corners", corner_facelets(size), 3), Orbit("edges", edge_facelets(size), 2), *wings, *centres]
    return tuple(orbit for orbit in every if orbit.slots)


@cache
def movable_pieces(size: int) -> Slots:
    """Every piece but the fixed centres."""
    return tuple(slot for orbit in orbits(size) for slot in orbit.slots)


def slot_name(size: int, facelets: tuple[int, ...]) -> str:
    return "".join(face_of(size, facelet) for facelet in facelets)
