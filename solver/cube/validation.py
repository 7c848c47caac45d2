"""From stickers to pieces, refusing every state that turning cannot reach."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from core.errors import InputError
from solver.cube.geometry import FACES, OPPOSITE, face_of, facelet_name
from solver.cube.moves import apply_moves, rotations
from solver.cube.pieces import (
    CORNER_NAMES,
    EDGE_NAMES,
    WING_NAMES,
    Slots,
    centre_orbits,
    corner_facelets,
    edge_facelets,
    fixed_centres,
    slot_name,
    wing_facelets,
)
from solver.cube.state import size_of, solved_state

HELD_CORNER = CORNER_NAMES.index("DBL")
"""An even cube has no fixed centres, so this corner says which colour belongs on which face."""


class ImpossibleStateError(InputError):
    """No sequence of moves leads to this state. `facelets` are the places in `state` that the cause names."""

    def __init__(self, cause: str, state: str | None = None, facelets: Sequence[int] = ()) -> None:
        super().__init__(f"Impossible cube: {cause}")
        self.state, self.facelets = state, tuple(facelets)


class MisassembledError(ImpossibleStateError):
    """Every piece is there once, but one is twisted or flipped, or two are swapped."""


class Pieces(NamedTuple):
    """For each slot, the piece in it, and how far that piece's first sticker is from the slot's first facelet."""

    corners: tuple[int, ...]
    twists: tuple[int, ...]
    edges: tuple[int, ...]
    flips: tuple[int, ...]
    wings: tuple[int, ...]


def is_odd(order: Sequence[int]) -> bool:
    return sum(later < item for index, item in enumerate(order) for later in order[index:]) % 2 == 1


def normalise(state: str) -> str:
    """The state in face letters, whatever its colours and orientation. Refuses an impossible one."""
    faces = colour_faces(state)
    try:
        _read_pieces(state, faces)
    except ImpossibleStateError as error:
        if size_of(state) % 2 and not isinstance(error, MisassembledError):
            _check_fixed_centres(state, faces)
        raise
    return "".join(faces[colour] for colour in state)


def to_pieces(state: str) -> Pieces:
    """The pieces of a state whose letters already name their home faces."""
    _check_counts(state)
    return _read_pieces(state, {face: face for face in FACES} if set(state) == set(FACES) else colour_faces(state))


def colour_faces(state: str) -> dict[str, str]:
    """The face on which each colour belongs."""
    size = size_of(state)
    _check_counts(state)
    if size % 2 == 0:
        return _faces_by_corners(state, size)
    centres = state[size * size // 2 :: size * size]
    for colour, count in Counter(centres).items():
        if count > 1:
            faces = " and ".join(face for face, centre in zip(FACES, centres, strict=True) if centre == colour)
            alike = [at for at in fixed_centres(size) if state[at] == colour]
            cause = f"the centres of {faces} share the colour {colour}. Check those stickers."
            raise ImpossibleStateError(cause, state, alike)
    return dict(zip(centres, FACES, strict=True))


def _check_fixed_centres(state: str, faces: dict[str, str]) -> None:
    """Blames them if all other pieces would be real ones with the fixed centres in other places."""
    size = size_of(state)
    try:
        by_corners = _faces_by_corners(state, size)
        with suppress(MisassembledError):
            _read_pieces(state, by_corners)
    except ImpossibleStateError:
        return
    # The corners fix the colours' places only up to a rotation: take the one that moves the fewest centres.
    centres = fixed_centres(size)
    turned = (apply_moves(solved_state(size), rotation)[:: size * size] for rotation in rotations(size))
    astray = min(
        ([at for at in centres if way[FACES.index(faces[state[at]])] != by_corners[state[at]]] for way in turned),
        key=len,
    )
    raise ImpossibleStateError(
        f"the centres of {' and '.join(face_of(size, at) for at in astray)} have changed places: no corner or edge "
        "piece fits them as they lie. Check those stickers, and that the faces come in the order U R F D L B.",
        state,
        astray,
    )


def _check_counts(state: str) -> None:
    area, counts = size_of(state) ** 2, Counter(state)
    wrong = [f"{count} of {colour}" for colour, count in counts.most_common() if count != area]
    if wrong:
        raise ImpossibleStateError(
            f"wrong colour count. Each of six colours needs {area} stickers, but there are {', '.join(wrong[:8])}.",
            state,
        )


def _faces_by_corners(state: str, size: int) -> dict[str, str]:
    """Opposite colours are those that share the fewest corners: none, on a sound cube."""
    corners = [[state[facelet] for facelet in slot] for slot in corner_facelets(size)]
    faces = dict(zip(corners[HELD_CORNER], CORNER_NAMES[HELD_CORNER], strict=True))
    others = sorted(set(state) - set(faces))
    for colour, face in list(faces.items()):
        opposite = min(others, key=lambda other: sum(colour in corner and other in corner for corner in corners))
        others.remove(opposite)
        faces[opposite] = OPPOSITE[face]
    if len(faces) < 6:
        raise _no_such_piece("corner", state, corner_facelets(size)[HELD_CORNER])
    return faces


def _edge_noun(size: int) -> str:
    return "middle edge" if wing_facelets(size) else "edge"


def _where(state: str, slot: tuple[int, ...]) -> str:
    size = size_of(state)
    return f"{slot_name(size, slot)} (stickers {' '.join(facelet_name(size, facelet) for facelet in slot)})"


def _no_such_piece(kind: str, state: str, slot: tuple[int, ...]) -> ImpossibleStateError:
    colours = " ".join(state[facelet] for facelet in slot)
    return ImpossibleStateError(
        f"the {kind} at {_where(state, slot)} shows {colours}, and no {kind} has those colours in that order. "
        "Check its stickers, and that the faces come in the order U R F D L B.",
        state,
        slot,
    )


def _identify(
    kind: str, state: str, faces: dict[str, str], slots: Slots, names: Sequence[str]
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Which piece is in each slot, and how it is turned."""
    pieces: list[int] = []
    turns: list[int] = []
    for slot in slots:
        shown = "".join(faces[state[facelet]] for facelet in slot)
        readings = [shown[turn:] + shown[:turn] for turn in range(len(shown))]
        turn = next((turn for turn, reading in enumerate(readings) if reading in names), None)
        if turn is None:
            raise _no_such_piece(kind, state, slot)
        piece = names.index(readings[turn])
        if piece in pieces:
            cause = "One of them is flipped or misread" if names is WING_NAMES else "Check their stickers"
            raise ImpossibleStateError(
                f"the same {kind} is at {_where(state, slots[pieces.index(piece)])} and at {_where(state, slot)}. "
                f"{cause}.",
                state,
                slots[pieces.index(piece)] + slot,
            )
        pieces.append(piece)
        turns.append(turn)
    return tuple(pieces), tuple(turns)


def _read_pieces(state: str, faces: dict[str, str]) -> Pieces:
    size = size_of(state)
    corners, twists = _identify("corner", state, faces, corner_facelets(size), CORNER_NAMES)
    edges, flips = _identify(_edge_noun(size), state, faces, edge_facelets(size), EDGE_NAMES)
    wings = [
        _identify("edge wing", state, faces, wing_facelets(size, layer), WING_NAMES)[0]
        for layer in range(2, size // 2 + 1)
    ]
    for orbit in centre_orbits(size):
        colour, count = Counter(state[facelet] for facelet in orbit).most_common(1)[0]
        if count != len(orbit) // 6:
            alike = [facelet for facelet in orbit if state[facelet] == colour]
            raise ImpossibleStateError(
                f"wrong centre count: {count} centres like {facelet_name(size, orbit[0])} are {colour}, and each "
                f"colour has {len(orbit) // 6}. Check {' '.join(facelet_name(size, at) for at in alike)}.",
                state,
                alike,
            )
    if sum(twists) % 3:
        raise _twisted(state, twists)
    if sum(flips) % 2:
        raise _flipped(state, flips)
    if edges and is_odd(edges) != is_odd(corners):
        raise _swapped(state, corners, edges)
    return Pieces(corners, twists, edges, flips, wings[0] if wings else ())


def _twisted(state: str, twists: Sequence[int]) -> MisassembledError:
    slots = corner_facelets(size_of(state))
    suspects = [slot for slot, twist in zip(slots, twists, strict=True) if twist]
    way, back = ("clockwise", "anticlockwise") if sum(twists) % 3 == 1 else ("anticlockwise", "clockwise")
    if len(suspects) == 1:
        cause = f"the corner at {_where(state, suspects[0])} is twisted {way}. Twist it back, or check its stickers."
        return MisassembledError(cause, state, suspects[0])
    return MisassembledError(
        f"one corner is twisted {way}. On a scrambled cube any corner may be the one: "
        f"check the stickers, or twist the corner at {_where(state, slots[0])} {back}.",
        state,
        slots[0],
    )


def _flipped(state: str, flips: Sequence[int]) -> MisassembledError:
    slots, edge = edge_facelets(size_of(state)), _edge_noun(size_of(state))
    if sum(flips) == 1:
        slot = slots[flips.index(1)]
        cause = f"the {edge} at {_where(state, slot)} is flipped. Flip it back, or check its stickers."
        return MisassembledError(cause, state, slot)
    return MisassembledError(
        f"one {edge} is flipped. On a scrambled cube any {edge} may be the one: "
        f"check the stickers, or flip the {edge} at {_where(state, slots[0])}.",
        state,
        slots[0],
    )


def _swapped(state: str, corners: Sequence[int], edges: Sequence[int]) -> MisassembledError:
    size = size_of(state)
    for kind, order, names, slots in (
        (f"{_edge_noun(size)}s", edges, EDGE_NAMES, edge_facelets(size)),
        ("corners", corners, CORNER_NAMES, corner_facelets(size)),
    ):
        astray = [slot for slot, piece in enumerate(order) if slot != piece]
        if len(astray) == 2:
            places = " and ".join(names[slot] for slot in astray)
            cause = f"the {kind} at {places} are swapped (parity). Swap them back, or check their stickers."
            return MisassembledError(cause, state, slots[astray[0]] + slots[astray[1]])
    return MisassembledError(
        "one pair of pieces is swapped (parity). On a scrambled cube any pair may be the one: "
        f"check the stickers, or swap the {_edge_noun(size)}s at UR and UF.",
        state,
        [facelet for name in ("UR", "UF") for facelet in edge_facelets(size)[EDGE_NAMES.index(name)]],
    )
