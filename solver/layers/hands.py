"""A cube in a learner's hands, and the steps of a lesson as they are made on it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache

from solver.cube import FACES, Move, apply_moves, corner_facelets, edge_facelets, parse_moves
from solver.cube.geometry import face_of

Piece = frozenset[str]
"""The letters of its stickers, which stay the same however the cube is held."""
SLOTS = corner_facelets(3) + edge_facelets(3)


@dataclass(frozen=True)
class Step:
    """One thing to do. All that it says, and every facelet, is of the cube before its moves."""

    stage: int
    title: str
    why: str
    moves: tuple[Move, ...]
    formula: str | None
    lit: tuple[int, ...]
    """The stickers to watch."""
    target: tuple[int, ...]
    """Where they are to end."""


@cache
def moves_of(text: str) -> tuple[Move, ...]:
    return tuple(parse_moves(text, 3).moves)


@dataclass(frozen=True)
class Hands:
    """Immutable, so that several ways on can be tried from one."""

    state: str
    colours: Mapping[str, str]
    """The name of each letter."""
    steps: tuple[Step, ...] = ()
    stage: int = 0
    title: str = ""
    watched: tuple[Piece, ...] = ()

    def centre(self, face: str) -> str:
        return self.state[9 * FACES.index(face) + 4]

    def colour(self, face: str) -> str:
        return self.colours[self.centre(face)]

    def piece_for(self, faces: str) -> Piece:
        """The one that belongs between these centres."""
        return frozenset(map(self.centre, faces))

    def name(self, piece: Piece) -> str:
        colours = [self.colour(face) for face in "DUFBRL" if self.centre(face) in piece]
        return f"{'-'.join(colours)} {'edge' if len(piece) == 2 else 'corner'}"

    def facelets(self, piece: Piece) -> tuple[int, ...]:
        return next(slot for slot in SLOTS if {self.state[facelet] for facelet in slot} == piece)

    def facing(self, piece: Piece) -> dict[str, str]:
        """For each of its letters, the face on which that sticker lies."""
        return {self.state[facelet]: face_of(3, facelet) for facelet in self.facelets(piece)}

    def place(self, piece: Piece) -> set[str]:
        return set(self.facing(piece).values())

    def home(self, piece: Piece) -> set[str]:
        return {face for face in FACES if self.centre(face) in piece}

    def is_home(self, piece: Piece) -> bool:
        return all(self.centre(face) == letter for letter, face in self.facing(piece).items())

    def after(self, moves: Iterable[Move]) -> "Hands":
        """Only in thought: no step is added."""
        return replace(self, state=apply_moves(self.state, moves))

    def watching(self, title: str, *pieces: Piece) -> "Hands":
        return replace(self, title=title, watched=pieces)

    def do(self, moves: tuple[Move, ...], why: str, formula: str | None = None) -> "Hands":
        lit = tuple(facelet for piece in self.watched for facelet in self.facelets(piece))
        # Several pieces at once are the top layer's, which need no pointing to where they go.
        home = self.home(self.watched[0]) if len(self.watched) == 1 else None
        target = next((slot for slot in SLOTS if {face_of(3, facelet) for facelet in slot} == home), ())
        step = Step(self.stage, self.title, why, moves, formula, lit, target)
        return replace(self.after(moves), steps=(*self.steps, step))

    def turn_top(self, until: Callable[["Hands"], bool], why: str) -> "Hands":
        return self._turn("U", until, why)

    def turn_cube(self, until: Callable[["Hands"], bool], why: str) -> "Hands":
        return self._turn("y", until, why)

    def _turn(self, letter: str, until: Callable[["Hands"], bool], why: str) -> "Hands":
        if until(self):
            return self
        turns = (moves_of(letter + suffix) for suffix in ("", "'", "2"))
        return self.do(next(moves for moves in turns if until(self.after(moves))), why)
