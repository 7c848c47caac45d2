"""A lesson for someone who has never solved a cube: the six stages, one small explained step at a time.

It is longer than `solve.py`'s answer, which works from any side and takes whatever is shortest. Here the cube is turned
round so that a few cases cover everything. Pieces go easiest first, unless that would have a step begin by undoing the
move before it.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise, starmap
from typing import NamedTuple

from solver.cube import format_moves, simplify
from solver.layers import first_layers, last_layer
from solver.layers.hands import Hands, Piece, Step
from solver.layers.last_layer import TOP_CORNERS, TOP_EDGES, facing_up, pieces_for


class Chapter(NamedTuple):
    """A stage. `aim` holds all through it, and `done` once it is over. Both may name the `top` and `bottom` colours."""

    name: str
    aim: str
    done: str
    from_below: bool
    """Whether the layer being built is best seen from below."""
    ways_on: Callable[[Hands], list[Hands]]
    """Empty once the stage is done."""


def _one_piece(bring_home: Callable[[Hands, Piece], Hands], places: tuple[str, ...], hands: Hands) -> list[Hands]:
    left = [piece for piece in pieces_for(hands, places) if not hands.is_home(piece)]
    ways = [bring_home(hands.watching(f"The {hands.name(piece)}", piece), piece) for piece in left]
    return sorted(ways, key=lambda way: sum(len(step.moves) for step in way.steps))


def _until_up(go_on: Callable[[Hands], Hands], places: tuple[str, ...], hands: Hands) -> list[Hands]:
    return [] if len(facing_up(hands, places)) == len(places) else [go_on(hands)]


def _until_solved(hands: Hands) -> list[Hands]:
    solved = all(map(hands.is_home, pieces_for(hands, TOP_CORNERS + TOP_EDGES)))
    return [] if solved else [last_layer.top_into_place(hands)]


CHAPTERS = (
    Chapter(
        "bottom cross",
        "Make a {bottom} cross on the bottom, with each edge matching the centre above it.",
        "The {bottom} cross is made.",
        True,
        partial(_one_piece, first_layers.cross_edge, ("DF", "DR", "DB", "DL")),
    ),
    Chapter(
        "bottom corners",
        "Put in the four {bottom} corners, to finish the bottom layer.",
        "The bottom layer is solved.",
        True,
        partial(_one_piece, first_layers.bottom_corner, ("DFR", "DBR", "DBL", "DFL")),
    ),
    Chapter(
        "middle edges",
        "Put the four edges that have no {top} into the middle layer.",
        "Two layers are solved.",
        False,
        partial(_one_piece, first_layers.middle_edge, ("FR", "BR", "BL", "FL")),
    ),
    Chapter(
        "top cross",
        "Make a {top} cross on top. Its sides need not match yet.",
        "The {top} cross is made.",
        False,
        partial(_until_up, last_layer.top_cross, TOP_EDGES),
    ),
    Chapter(
        "top face",
        "Make the whole top {top}. Its sides need not match yet.",
        "The whole top is {top}.",
        False,
        partial(_until_up, last_layer.top_face, TOP_CORNERS),
    ),
    Chapter(
        "last pieces",
        "Move the top corners to their places, and then the top edges.",
        "The cube is solved.",
        False,
        _until_solved,
    ),
)


def teach(state: str, colours: Mapping[str, str]) -> tuple[list[Chapter], tuple[Step, ...]]:
    """The stages in this cube's colours, and the steps that solve it as it is held. `colours` names its letters."""
    hands = Hands(state, colours)
    names = {"top": hands.colour("U"), "bottom": hands.colour("D")}
    chapters = [each._replace(aim=each.aim.format(**names), done=each.done.format(**names)) for each in CHAPTERS]
    steps = next(_lessons(hands, smooth=True), None)
    return chapters, _run_together(next(_lessons(hands, smooth=False))) if steps is None else steps


def _undoes(step: Step, following: Step) -> bool:
    return step.moves[-1] == following.moves[0].inverse()


def _lessons(hands: Hands, *, smooth: bool) -> Iterator[tuple[Step, ...]]:
    """Every way to finish. In a `smooth` one no step begins by undoing the move before it."""
    if hands.stage == len(CHAPTERS):
        yield hands.steps
        return
    for way in CHAPTERS[hands.stage].ways_on(hands) or [replace(hands, stage=hands.stage + 1)]:
        if not (smooth and any(starmap(_undoes, pairwise(way.steps)))):
            yield from _lessons(way, smooth=smooth)


def _run_together(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """For a cube so nearly solved that there is no choice: such steps become one, as practised hands make them."""
    joined: list[Step] = []
    for step in steps:
        while joined and _undoes(joined[-1], step):
            before = joined.pop()
            name = f"formula {step.formula}" if step.formula else "the next piece's moves"
            why = f"{before.why} Go straight on into {name}, {format_moves(step.moves, 3)}. "
            why += "Where the two meet, moves that would undo each other are left out."
            step = replace(before, why=why, moves=simplify(before.moves + step.moves))
        joined.append(step)
    return tuple(joined)
