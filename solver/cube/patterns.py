"""Reaching a pattern is solving another cube."""

from core.errors import InputError, quoted
from solver.cube.geometry import face_of
from solver.cube.listing import Cube, after_moves, from_state, looks_like_state
from solver.cube.moves import apply_moves, rotations
from solver.cube.named_patterns import RECIPES, named_patterns
from solver.cube.notation import parse_moves
from solver.cube.pieces import centre_facelets, orbits
from solver.cube.state import cube_name, is_solved, size_of, solved_state
from solver.cube.validation import normalise


def read_pattern(text: str, size: int) -> Cube:
    """A pattern by name, as a state, or as the moves that make it from a solved cube."""
    name, named = "-".join(text.lower().replace("_", " ").split()), named_patterns(size)
    if name in named:
        return Cube(apply_moves(solved_state(size), named[name]))
    choices = f"A pattern is a state, moves, or {', '.join(named)}."
    if name in RECIPES:
        raise InputError(f"A {cube_name(size)} has no {quoted(name)}. {choices}")
    try:
        return from_state(text, size) if looks_like_state(text) else after_moves(parse_moves(text, size))
    except InputError as error:
        raise InputError(f"In the pattern: {error} {choices}") from None


def has_mixed_centres(state: str) -> bool:
    size = size_of(state)
    return len({(face_of(size, facelet), state[facelet]) for facelet in centre_facelets(size)}) > 6


def towards(state: str, target: str) -> str:
    """The cube whose solutions take `state` to `target`: each sticker is named for the face that it must reach.

    A solution takes a centre to its face but to no particular place there, so the target must not have mixed centres.
    """
    size, state, target = size_of(state), normalise(state), normalise(target)
    if len(target) != len(state):
        raise InputError("The pattern is for a cube of another size. Give one of the same size.")
    renamed = list(state)
    for orbit in orbits(size):
        # Centres of one colour look alike, so any place of that colour will do for each.
        destinations = {
            tuple(target[facelet] for facelet in turned): turned
            for slot in orbit.slots
            for turned in (slot[turn:] + slot[:turn] for turn in range(orbit.turns))
        }
        for slot in orbit.slots:
            for facelet, arrives_at in zip(slot, destinations[tuple(state[each] for each in slot)], strict=True):
                renamed[facelet] = face_of(size, arrives_at)
    return normalise("".join(renamed))


def shows_pattern(state: str, target: str | None) -> bool:
    """Whether the cube is the pattern, or solved if there is none, in any orientation."""
    if target is None:
        return is_solved(state)
    goal = normalise(target)
    return any(normalise(apply_moves(state, rotation)) == goal for rotation in rotations(size_of(state)))
