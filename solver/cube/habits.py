"""Where cubers' habits clash, the whole text decides what a move means."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from solver.cube.geometry import FACES
from solver.cube.moves import SLICE_FACES
from solver.cube.notes import Notes
from solver.cube.tokens import Token

LowerCase = Literal["wide", "outer", "inner"]

SMALLEST_BIG_CUBE = 4
_LOWER_CASE_READINGS: dict[LowerCase, str] = {
    "wide": "lower-case faces as wide turns (r is Rw); use capitals for outer turns",
    "outer": "lower-case faces as outer turns (r is R), since wide turns are marked with w",
    "inner": "lower-case faces as inner slices (r is 2R), since wide turns are marked with w",
}
_REORIENTING_TURNS = 2
"""A 3x3x3 scramble for solving blindfolded ends in up to this many wide turns."""
_SHORTEST_SCRAMBLE = 15


class Habits(NamedTuple):
    lower_case: LowerCase
    """Which layers `r` turns."""
    one_is_inverse: bool
    notes: Notes


PLAIN_SIGN = Habits("wide", one_is_inverse=False, notes=())
"""For a text that is known to be in SiGN notation, as a link's is."""


def habits_of(tokens: Sequence[Token], size: int) -> Habits:
    turns, faces = [token for token in tokens if token.symbol.isalpha()], _face_turns(tokens)
    no_capital = all(token.symbol.islower() for token in turns)
    has_w = any(token.wide for token in turns)
    unmarked = [token for token in faces if token.symbol.islower() and not token.wide]
    lower_case: LowerCase = "wide"
    if has_w and no_capital:
        lower_case = "outer"
    elif has_w and size >= SMALLEST_BIG_CUBE and any(token.depth is None for token in unmarked):
        lower_case = "inner"
    readings = [_LOWER_CASE_READINGS[lower_case]] if unmarked and (no_capital or lower_case == "inner") else []

    slices = [token for token in turns if token.symbol.upper() in SLICE_FACES]
    if size % 2 and size >= SMALLEST_BIG_CUBE:
        if lower_case == "wide" and any(token.symbol.islower() for token in slices):
            readings.append("m, e and s as all the inner layers; M, E and S turn the middle one alone")
        elif lower_case != "wide" and slices:
            readings.append(f"M, E and S, in either case, as the middle layer alone; 2-{size - 1}Lw is all inner ones")

    has_one = any(token.amount == 1 and not token.inverted for token in turns)
    has_bare = any(token.amount is None and not token.inverted for token in faces)
    one_is_inverse = has_one and has_bare and all(token.amount != 3 for token in turns)
    if one_is_inverse:
        readings.append("1 as the inverse (R1 is R'), since bare faces are mixed with 1 and there is no 3")
    elif has_one and has_bare:
        readings.append("1 as one clockwise turn (R1 is R), since the text also has 3")
    return Habits(lower_case, one_is_inverse, (f"Read {', and '.join(readings)}.",) if readings else ())


def looks_bigger(tokens: Sequence[Token]) -> bool:
    """Whether there are more wide turns than a 3x3x3's scrambles have, or than its algorithms, which use one axis."""
    faces = _face_turns(tokens)
    if len(faces) >= _SHORTEST_SCRAMBLE and any(token.wide for token in faces[:-_REORIENTING_TURNS]):
        return True
    wide = [token for token in faces if token.wide]
    if not wide and len(faces) >= _SHORTEST_SCRAMBLE and any(token.symbol.isupper() for token in faces):
        wide = [token for token in faces if token.symbol.islower()]
    axes = {FACES.index(token.symbol.upper()) % 3 for token in wide}
    return len(wide) > _REORIENTING_TURNS and len(axes) > 1


def _face_turns(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if token.symbol.upper() in FACES]
