"""The patterns that have names. Each is a 3x3x3's sequence, which a bigger cube makes with thicker layers."""

from functools import cache
from typing import NamedTuple

from solver.cube.geometry import FACES
from solver.cube.moves import Move, apply_moves, rotations
from solver.cube.notation import parse_moves
from solver.cube.state import size_of, solved_state
from solver.cube.validation import normalise


class Recipe(NamedTuple):
    moves: str
    smallest_size: int
    is_nested: bool = False
    """Whether the moves are made again with every thickness of layer, and not only with the outer ones."""


_CUBE_IN_CUBE = "F L F U' R U F2 L2 U' L' B D' B' L2 U"
_SIX_SPOTS = "U D' R L' F B' U D'"
RECIPES = {
    "checkerboard": Recipe("U2 D2 F2 B2 L2 R2", 3, is_nested=True),
    "cube-in-cube": Recipe(_CUBE_IN_CUBE, 2),
    "cube-in-cube-in-cube": Recipe(_CUBE_IN_CUBE, 4, is_nested=True),
    "six-spots": Recipe(_SIX_SPOTS, 3),
    "rings": Recipe(_SIX_SPOTS, 5, is_nested=True),
    "superflip": Recipe("U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2", 3),
}


@cache
def named_patterns(size: int) -> dict[str, tuple[Move, ...]]:
    """The moves that make each of this size's patterns from a solved cube."""

    def moves_of(recipe: Recipe) -> tuple[Move, ...]:
        depths = range(1, size // 2 + 1) if recipe.is_nested else (1,)
        return tuple(move._replace(last=depth) for depth in depths for move in parse_moves(recipe.moves, 3).moves)

    return {name: moves_of(recipe) for name, recipe in RECIPES.items() if size >= recipe.smallest_size}


def known_moves_to(target: str) -> tuple[Move, ...] | None:
    """From a solved cube, if the target is a named pattern, lying any way."""
    return _moves_by_state(size_of(target)).get(normalise(target))


@cache
def _moves_by_state(size: int) -> dict[str, tuple[Move, ...]]:
    renamings = [dict(zip(FACES, apply_moves(solved_state(2), way)[::4], strict=True)) for way in rotations(2)]
    every = (
        tuple(move._replace(face=renamed[move.face]) for move in moves)
        for moves in named_patterns(size).values()
        for renamed in renamings
    )
    return {normalise(apply_moves(solved_state(size), moves)): moves for moves in every}
