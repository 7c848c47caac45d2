"""Turning a face of a 3x3x3 that has no motor, by way of the other five."""

from collections.abc import Iterable, Iterator

from robot.mechanisms.twists import Twist
from solver.cube import FACES, OPPOSITE, Move, invert


def without_face(twists: Iterable[Twist], missing: str) -> Iterator[Move]:
    """The plain twists as face turns. Six turns bring the missing face's layer to the opposite face, and six back."""
    side, front = (face for face in FACES[:3] if face not in (missing, OPPOSITE[missing]))
    there = [
        Move(face, turns) for first, turns in ((side, 1), (front, 2), (side, 3)) for face in (first, OPPOSITE[first])
    ]
    for twist in twists:
        for move in twist.moves():
            move = move if move.first == 1 else move.from_other_side(3)
            if move.face == missing:
                yield from (*there, Move(OPPOSITE[missing], move.turns), *invert(there))
            else:
                yield move
