"""Fills in `?` stickers, if exactly one legal cube fits the rest.

For each colour scheme that could be the cube's, every slot with a `?` tries the pieces that are not seen elsewhere,
the slot with the fewest choices first. Each full cube is then validated like any other.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

from core.errors import InputError
from solver.cube.geometry import FACES, face_of, facelet_name
from solver.cube.pieces import fixed_centres, orbits
from solver.cube.state import UNKNOWN, size_of
from solver.cube.validation import ImpossibleStateError, normalise

MOST_TRIES = 1000
_MOST_NAMED = 8

Slot = tuple[int, ...]
Piece = tuple[int, str]
"""The number of its orbit, and its colours in the order of its home slot."""
Choices = list[tuple[Piece, str]]
"""The pieces that could be in a slot, each with the colours that it would show there."""


class UndecidedError(InputError):
    """The stickers that are known do not single out one cube."""


def filled_in(letters: str) -> str:
    colours = sorted(set(letters) - {UNKNOWN})
    if len(colours) < len(FACES):
        raise UndecidedError(f"Only {len(colours)} colours are given, so the {UNKNOWN} stickers are open. Give more.")
    area = len(letters) // 6
    if excess := [f"{letters.count(colour)} of {colour}" for colour in colours if letters.count(colour) > area]:
        raise ImpossibleStateError(f"wrong colour count. A colour has {area} stickers, but there are {excess[0]}.")
    found: set[str] = set()
    tries = (state for scheme in _schemes(letters, colours) for state in _tries(letters, scheme))
    for count, state in enumerate(tries):
        if count > MOST_TRIES:
            raise UndecidedError(f"{letters.count(UNKNOWN)} {UNKNOWN} stickers are too many to work out. Give more.")
        if UNKNOWN not in state:
            with suppress(ImpossibleStateError):
                normalise(state)
                found.add(state)
        if len(found) > 1:
            raise _ambiguous(*found)
    if not found:
        raise ImpossibleStateError(f"no colours for the {UNKNOWN} stickers make it legal. Check the other stickers.")
    return found.pop()


def describe_filling(letters: str, state: str) -> str:
    size = size_of(state)
    filled = [f"{facelet_name(size, at)} is {state[at]}" for at, letter in enumerate(letters) if letter == UNKNOWN]
    return f"Inferred the {UNKNOWN} stickers, since only one cube fits the rest: {', '.join(filled)}."


def _ambiguous(one: str, other: str) -> UndecidedError:
    names = [facelet_name(size_of(one), at) for at, colour in enumerate(one) if colour != other[at]]
    return UndecidedError(
        f"More than one cube fits the {UNKNOWN} stickers. Give the colour of one of {', '.join(names[:_MOST_NAMED])}."
    )


def _schemes(letters: str, colours: list[str]) -> Iterator[dict[str, str]]:
    """The colour of each face. An even cube has no fixed centres, so one way of holding each scheme is enough."""
    size = size_of(letters)
    centres = letters[size * size // 2 :: size * size]
    for order in permutations(colours) if len(colours) == len(FACES) else ():
        scheme = dict(zip(FACES, order, strict=True))
        if size % 2:
            fits = _fits(centres, "".join(order))
        else:
            fits = scheme["U"] == colours[0] and scheme["F"] == min(scheme[face] for face in "FRBL")
        if fits:
            yield scheme


def _tries(letters: str, scheme: dict[str, str]) -> Iterator[str]:
    size = size_of(letters)
    spare: Counter[Piece] = Counter()
    open_slots: dict[Slot, Choices] = {}
    for orbit, (_, slots, turns) in enumerate(orbits(size)):
        pieces = [(orbit, "".join(scheme[face_of(size, facelet)] for facelet in slot)) for slot in slots]
        spare.update(pieces)
        showing = {colours[turn:] + colours[:turn]: (orbit, colours) for _, colours in pieces for turn in range(turns)}
        for slot in slots:
            given = "".join(letters[facelet] for facelet in slot)
            if UNKNOWN in given:
                open_slots[slot] = [(piece, shown) for shown, piece in showing.items() if _fits(given, shown)]
            elif given in showing and spare[showing[given]]:
                spare[showing[given]] -= 1
            else:
                return
    stickers = list(letters)
    for facelet in fixed_centres(size):
        stickers[facelet] = scheme[face_of(size, facelet)]
    yield from _place("".join(stickers), open_slots, spare)


def _place(letters: str, open_slots: dict[Slot, Choices], spare: Counter[Piece]) -> Iterator[str]:
    """Yields the unfinished cubes too, so that the caller can count the work."""
    yield letters
    left = {slot: [choice for choice in choices if spare[choice[0]]] for slot, choices in open_slots.items()}
    if not left:
        return
    slot = min(left, key=lambda each: len(left[each]))
    for piece, shown in left.pop(slot):
        stickers = list(letters)
        for facelet, colour in zip(slot, shown, strict=True):
            stickers[facelet] = colour
        yield from _place("".join(stickers), left, spare - Counter([piece]))


def _fits(given: str, colours: str) -> bool:
    return all(letter in (UNKNOWN, colour) for letter, colour in zip(given, colours, strict=True))
