"""What a person learns by heart: four formulas for the last layer, and the short inserts for the first two."""

from functools import cache
from itertools import product
from typing import NamedTuple

from solver.cube import FACES, Move, parse_moves, permutation


class Formula(NamedTuple):
    moves: tuple[Move, ...]
    use: str


def _moves(text: str) -> tuple[Move, ...]:
    return tuple(parse_moves(text, 3).moves)


FORMULAS = {
    "A": Formula(_moves("R' U' F' U F R"), "top cross, at most three times"),
    "B": Formula(_moves("R U R' U R U2 R'"), "top face"),
    "C": Formula(_moves("R B' R F2 R' B R F2 R2"), "top corners into place"),
    "D": Formula(_moves("R U' R U R U R U' R' U' R2"), "top edges into place"),
}
CORNER_INSERTS = ("R U R'", "R U' R'", "R U2 R'", "F' U' F", "F' U F", "F' U2 F")
EDGE_INSERTS = ("R U' R' U' F' U F", "F' U F U R U' R'")


class Trick(NamedTuple):
    """Moves that are used as a unit."""

    moves: tuple[Move, ...]
    destination: tuple[int, ...]
    """For each facelet, where its sticker goes."""
    formula: str | None


def _trick(moves: tuple[Move, ...], formula: str | None = None) -> Trick:
    return Trick(moves, tuple(sorted(range(54), key=permutation(3, moves).__getitem__)), formula)


def _turns(faces: str) -> list[Move]:
    return [Move(face, turns) for face in faces for turns in (1, 2, 3)]


@cache
def top_turns() -> tuple[Trick, ...]:
    return tuple(_trick((move,)) for move in _turns("U"))


@cache
def formula_tricks(letter: str) -> tuple[Trick, ...]:
    return (*top_turns(), _trick(FORMULAS[letter].moves, letter))


@cache
def cross_tricks() -> tuple[Trick, ...]:
    """Single turns, and a side turn made while another face is out of the way."""
    quarters = [move for move in _turns("RFDLB") if move.turns != 2]
    around = [(a, b, a.inverse()) for a, b in product(quarters, _turns(FACES)) if a.face != b.face]
    return tuple(_trick(moves) for moves in (*((move,) for move in _turns(FACES)), *around))


@cache
def insert_tricks(inserts: tuple[str, ...]) -> tuple[Trick, ...]:
    """Turns of U, and inserts written for the front right slot as made from each of the four sides."""
    tricks = list(top_turns())
    for front, right in ("FR", "RB", "BL", "LF"):
        tricks += [_trick(_moves(text.translate(str.maketrans("FR", front + right)))) for text in inserts]
    return tuple(tricks)
