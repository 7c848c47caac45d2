"""Moves, what they do to facelets, and how they are written."""

from collections.abc import Iterable, Sequence
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from solver.cube.geometry import FACES, NORMALS, OPPOSITE, facelet_at, layer_of, sticker_positions, turned_clockwise
from solver.cube.state import size_of

ROTATION_FACES = {"x": "R", "y": "U", "z": "F"}
SLICE_FACES = {"M": "L", "E": "D", "S": "F"}


class Move(NamedTuple):
    """Layers `first` to `last`, counted from `face`, turned clockwise by 1, 2 or 3 quarters."""

    face: str
    turns: int
    first: int = 1
    last: int = 1

    def inverse(self) -> "Move":
        return self._replace(turns=-self.turns % 4)

    def from_other_side(self, size: int) -> "Move":
        """The same motion, named from the opposite face."""
        return Move(OPPOSITE[self.face], -self.turns % 4, size + 1 - self.last, size + 1 - self.first)

    def is_rotation(self, size: int) -> bool:
        return self.first == 1 and self.last == size


@cache
def _sources(size: int, move: Move) -> tuple[int, ...]:
    sources = list(range(6 * size * size))
    for facelet, position in enumerate(sticker_positions(size)):
        if move.first <= layer_of(size, position, move.face) <= move.last:
            for _ in range(move.turns % 4):
                position = turned_clockwise(position, NORMALS[move.face])
            sources[facelet_at(size)[position]] = facelet
    return tuple(sources)


def permutation(size: int, moves: Iterable[Move]) -> tuple[int, ...]:
    """For each facelet, the one whose sticker the moves bring there."""
    sources = tuple(range(6 * size * size))
    for move in moves:
        sources = itemgetter(*_sources(size, move))(sources)
    return sources


def apply_moves(state: str, moves: Iterable[Move]) -> str:
    return "".join(itemgetter(*permutation(size_of(state), moves))(state))


def invert(moves: Sequence[Move]) -> tuple[Move, ...]:
    return tuple(move.inverse() for move in reversed(moves))


def simplify(moves: Iterable[Move]) -> tuple[Move, ...]:
    """Merges turns of the same layers, also across other turns about the same axis."""
    kept: list[Move] = []
    for move in moves:
        index = len(kept) - 1
        while index >= 0 and kept[index].face in (move.face, OPPOSITE[move.face]):
            if kept[index]._replace(turns=move.turns) == move:
                move = move._replace(turns=(kept.pop(index).turns + move.turns) % 4)
                break
            index -= 1
        else:
            index = len(kept)
        if move.turns % 4:
            kept.insert(index, move)
    return tuple(kept)


@cache
def rotations(size: int) -> tuple[tuple[Move, ...], ...]:
    """The shortest way to each of the cube's 24 orientations, the identity first."""
    single = [Move(face, turns, 1, size) for face in FACES[:3] for turns in (1, 2, 3)]
    candidates = [(), *((a,) for a in single), *((a, b) for a in single for b in single)]
    found: dict[tuple[int, ...], tuple[Move, ...]] = {}
    for moves in candidates:
        found.setdefault(permutation(size, moves), moves)
    return tuple(found.values())


def format_move(move: Move, size: int) -> str:
    """WCA notation, and SiGN for the inner layers that WCA has no name for."""
    if move.first > 1 and move.last == size:
        move = move.from_other_side(size)
    if move.is_rotation(size) or (size == 3 and move.first == move.last == 2):
        letters = {face: letter for letter, face in (ROTATION_FACES if move.first == 1 else SLICE_FACES).items()}
        if move.face not in letters:
            move = move.from_other_side(size)
        name = letters[move.face]
    elif move.first == move.last:
        name = f"{move.first if move.first > 1 else ''}{move.face}"
    elif move.first == 1:
        name = f"{move.last if move.last > 2 else ''}{move.face}w"
    else:
        name = f"{move.first}-{move.last}{move.face}w"
    return name + {1: "", 2: "2", 3: "'"}[move.turns % 4]


def format_moves(moves: Iterable[Move], size: int) -> str:
    return " ".join(format_move(move, size) for move in moves)
