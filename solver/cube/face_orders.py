"""Finds the legal cube that a state's text means, also when its faces come in another library's order."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

from core.errors import InputError
from solver.cube.geometry import FACES
from solver.cube.notes import Notes
from solver.cube.state import SIZES, UNKNOWN, size_of, size_refusal
from solver.cube.stickers import from_net, net_widths, parse_stickers
from solver.cube.unknown_stickers import UndecidedError, describe_filling, filled_in
from solver.cube.validation import ImpossibleStateError, MisassembledError, normalise


class ReadState(NamedTuple):
    stickers: str
    """In the letters that were typed, but in the order U R F D L B, and with none unknown."""
    normalised: str
    notes: Notes


def _from_faces(order: str, letters: str) -> str:
    area = len(letters) // 6
    return "".join(letters[order.index(face) * area :][:area] for face in FACES)


def _from_net_rows(letters: str) -> str:
    return from_net([letters[start:end] for start, end in pairwise([0, *accumulate(net_widths(size_of(letters)))])])


OTHER_ORDERS: dict[str, Callable[[str], str]] = {
    "U L F R B D": partial(_from_faces, "ULFRBD"),  # magiccube, rubik-solver, rubiks-cube-NxNxN-solver
    "F R U D L B": partial(_from_faces, "FRUDLB"),  # npm's rubiks-cube-solver
    "of a net's rows": _from_net_rows,  # PyPI's rubik-cube, and any net that has lost its line ends
}
"""Each puts the stickers in the usual order."""


def read_state(text: str, size: int | None) -> ReadState:
    letters, is_placed = parse_stickers(text, size)
    if size is None and size_of(letters) not in SIZES:
        raise InputError(f"The state has {len(letters)} stickers. {size_refusal(size_of(letters))}")
    try:
        return _legal(letters)
    except ImpossibleStateError as error:
        # If every piece is a real one, the order is right and the cube is wrong.
        if is_placed or isinstance(error, MisassembledError):
            raise
        return _in_another_order(letters, error)


def _legal(letters: str) -> ReadState:
    if UNKNOWN not in letters:
        return ReadState(letters, normalise(letters), ())
    state = filled_in(letters)
    return ReadState(state, normalise(state), (describe_filling(letters, state),))


def _in_another_order(letters: str, usual_error: InputError) -> ReadState:
    legal: dict[str, ReadState] = {}
    nearly: dict[str, InputError] = {}
    for order, rearrange in OTHER_ORDERS.items():
        try:
            legal[order] = _legal(rearrange(letters))
        except (MisassembledError, UndecidedError) as error:
            nearly[order] = error
        except ImpossibleStateError:
            continue
    if len(legal) == 1 and not nearly:
        ((order, found),) = legal.items()
        note = f"Read the stickers in the order {order}, since the usual order, U R F D L B, gives no possible cube."
        return found._replace(notes=(note, *found.notes))
    if legal:
        raise InputError(
            "The state is impossible in the order U R F D L B, and could be in the order "
            f"{' or '.join([*legal, *nearly])}. Label its faces, as in Up: ... Left: ..."
        )
    for order, cause in nearly.items():
        cause.args = (f"{cause} The stickers were read in the order {order}, as the usual one fits worse.",)
        usual_error = cause
    raise usual_error
