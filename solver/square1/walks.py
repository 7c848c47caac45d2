"""The two depth-first searches. Each works on a stack that its caller keeps, and returns after a set number of nodes.

A row of the stack is (top, bottom, the turn that led here, slices made). `path[n]` is the turn before slice n.
"""

from typing import NamedTuple

import numpy as np

from solver.jit import kernel, prefetch
from solver.square1 import cube_shape
from solver.square1.cube_shape import CubeShapeTable
from solver.square1.numbers import NUMBER_OF_PIECE
from solver.square1.packed import MOST_SLICES, Integers, expand
from solver.square1.pruning import NEAR_SLICES, Pruning, near_bits, near_hash, near_word, shape_number

NOTHING = -1
_NUMBER = np.array(NUMBER_OF_PIECE)
_FIXED_PIECE = NUMBER_OF_PIECE.index(11)
_cube_shape_distance = kernel(cube_shape.cube_shape_distance)


class Walk(NamedTuple):
    stack: Integers
    path: Integers
    slices: int
    """How many slices deep the walk goes."""


def start_walk(top: int, bottom: int, slices: int) -> Walk:
    """A walk whose stack holds one row."""
    stack = np.empty((MOST_SLICES * slices + 1, 4), np.int64)
    stack[0] = top, bottom, 0, 0
    return Walk(stack, np.zeros(slices + 1, np.int64), slices)


@kernel
def second_phase_slices(top: int, bottom: int, odd: int, table: CubeShapeTable, pieces: Integers) -> int:
    """For a cube shape of even parity. `pieces` is room for its 16 numbers."""
    for slot in range(12):
        if top >> 4 * slot & 15 == _FIXED_PIECE:
            top, bottom = bottom, top
            break
    upper = lower = 0
    for slot in range(12):
        if top >> 48 + slot & 1 and top >> 4 * slot & 1 == 0:
            upper = slot
        if bottom >> 48 + slot & 1 and bottom >> 4 * slot & 15 == _FIXED_PIECE:
            lower = slot
    for place in range(8):
        offset = 3 * (place // 2)
        pieces[place] = _NUMBER[top >> 4 * ((upper + offset + 2 * (place % 2)) % 12) & 15]
        pieces[8 + place] = _NUMBER[bottom >> 4 * ((lower + 12 - offset - place % 2) % 12) & 15]
    return _cube_shape_distance(pieces, odd, table)


@kernel
def walk_to_cube_shape(
    walk: Walk, size: int, nodes: int, odd: int, below: int, pruning: Pruning, table: CubeShapeTable
) -> tuple[int, int]:
    """Seeks a first phase whose second takes fewer than `below` slices. Returns the stack's size, and how many."""
    stack, pieces = walk.stack, np.empty(16, np.int64)
    while size and nodes:
        size, nodes = size - 1, nodes - 1
        top, bottom, made = stack[size, 0], stack[size, 1], stack[size, 3]
        walk.path[made] = stack[size, 2]
        if made == walk.slices:
            slices = second_phase_slices(top, bottom, odd, table, pieces)
            if slices < below:
                return size, slices
            continue
        left = walk.slices - made - 1
        for row in range(size, expand(top, bottom, made > 0, stack, size)):
            distance = pruning.shape_distance[shape_number(stack[row, 0], stack[row, 1])]
            # A last slice from cube shape to cube shape belongs to the second phase.
            if distance <= left and not (left == 1 and distance == 0):
                _keep(stack, row, size, made + 1)
                size += 1
    return size, NOTHING


@kernel
def walk_to_solved(walk: Walk, size: int, nodes: int, pruning: Pruning) -> tuple[int, int]:
    """Looks for a path that the filter takes for a solution. Returns the stack's size, and 0 if there is one."""
    stack = walk.stack
    while size and nodes:
        size, nodes = size - 1, nodes - 1
        made = stack[size, 3]
        walk.path[made] = stack[size, 2]
        if made == walk.slices:
            return size, 0
        left = walk.slices - made - 1
        end = expand(stack[size, 0], stack[size, 1], made > 0, stack, size)
        if left <= NEAR_SLICES:
            for row in range(size, end):
                stack[row, 3] = near_hash(stack[row, 0], stack[row, 1], left)
                prefetch(pruning.near, near_word(stack[row, 3]))
        for row in range(size, end):
            if left > NEAR_SLICES or near_bits(stack[row, 3]) & ~pruning.near[near_word(stack[row, 3])] == 0:
                _keep(stack, row, size, made + 1)
                size += 1
    return size, NOTHING


@kernel
def _keep(stack: Integers, row: int, place: int, made: int) -> None:
    for column in range(3):
        stack[place, column] = stack[row, column]
    stack[place, 3] = made
