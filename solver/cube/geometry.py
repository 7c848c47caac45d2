"""Where each sticker is in space: x points to R, y to U and z to F.

A cube of size n spans -n..n, so that every sticker's centre has whole coordinates.
"""

from functools import cache

Vector = tuple[int, int, int]

FACES = "URFDLB"
OPPOSITE = {face: FACES[(index + 3) % 6] for index, face in enumerate(FACES)}
NORMALS: dict[str, Vector] = {
    "U": (0, 1, 0),
    "R": (1, 0, 0),
    "F": (0, 0, 1),
    "D": (0, -1, 0),
    "L": (-1, 0, 0),
    "B": (0, 0, -1),
}
ABOVE_IN_NET = {"U": "B", "R": "U", "F": "U", "D": "F", "L": "U", "B": "U"}
"""The face that each face's top row touches."""


def dot(a: Vector, b: Vector) -> int:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def combine(*terms: tuple[int, Vector]) -> Vector:
    """The sum of vectors, each times its weight."""
    x, y, z = (sum(weight * vector[axis] for weight, vector in terms) for axis in range(3))
    return x, y, z


def turned_clockwise(point: Vector, axis: Vector) -> Vector:
    """A point after a quarter turn, clockwise as seen from where the axis points."""
    return combine((dot(point, axis), axis), (1, cross(point, axis)))


@cache
def sticker_positions(size: int) -> tuple[Vector, ...]:
    """The centre of every sticker, in facelet order."""
    positions = []
    for face in FACES:
        outward, up = NORMALS[face], NORMALS[ABOVE_IN_NET[face]]
        right = cross(up, outward)
        for row in range(size):
            for column in range(size):
                positions.append(combine((size, outward), (size - 1 - 2 * row, up), (2 * column + 1 - size, right)))
    return tuple(positions)


@cache
def facelet_at(size: int) -> dict[Vector, int]:
    return {position: facelet for facelet, position in enumerate(sticker_positions(size))}


def layer_of(size: int, position: Vector, face: str) -> int:
    """Which layer holds a sticker, counted from a face: 1 is the outer one."""
    height = max(1 - size, min(size - 1, dot(position, NORMALS[face])))
    return (size + 1 - height) // 2


def face_of(size: int, facelet: int) -> str:
    return FACES[facelet // (size * size)]


def facelet_name(size: int, facelet: int) -> str:
    """Kociemba's name for a facelet, such as `U1` or `R9`."""
    return f"{face_of(size, facelet)}{facelet % (size * size) + 1}"
