"""Ends the second phase: finds the tails that separate a node's wings, and makes starts of the third phase of them."""

from typing import NamedTuple

import numpy as np

from solver.jit import entry_kernel, inner_kernel, merged_kernel, prefetch
from solver.reduction.beam import Node, Prices, append_move
from solver.reduction.native import lowest_bit
from solver.reduction.place_sets import moved_set
from solver.reduction.turns import Array
from solver.tsai.centres import CentreTables, centre_coordinate
from solver.tsai.model import (
    FIRST_AXIS,
    HIGH_WINGS,
    IS_QUARTER,
    MOVE_COUNT,
    NO_MOVE,
    TURNS,
    Cube,
    move_from_frame,
    move_in_frame,
    set_in_frame,
)
from solver.tsai.tails import LENGTH_SHIFT, TAIL_MOVES, TURN_SHIFT, Tails
from solver.tsai.twins import move_twins

EVEN_FLIPS = (HIGH_WINGS & 0x555555).bit_count() % 2 - 1
"""All ones after adding, bit by bit, as many first wings as are high on a solved cube."""
MOST_TAILS_PER_NODE = 4096

MAY_FOLLOW = TURNS.may_follow


class Workspace(NamedTuple):
    twins: Array
    twins_after_tail: Array
    places: Array
    tails: Array


def new_workspace() -> Workspace:
    twins, after = np.empty((2, 12), np.uint16)
    return Workspace(twins, after, np.empty(24, np.uint64), np.empty(MOST_TAILS_PER_NODE, np.int64))


@merged_kernel
def _set_after(images: Array, places: int, tail: int) -> int:
    for step in range(tail >> LENGTH_SHIFT):
        places = moved_set(images, places, tail >> 5 * step & 31)
    return places


@inner_kernel
def _follow(node: Node, cube: Cube, centre_images: Array, twins: Array) -> tuple[int, int, int]:
    """In a node's frame: fills in its twins, and returns its signs, next colour pair and corner parity."""
    signs, pair, corners_odd = cube.signs, cube.colour_pairs[(node.colour + 1) % 3], cube.corners_odd
    for step in range(node.length):
        move = node.moves[step]
        signs, pair = moved_set(centre_images, signs, move), moved_set(centre_images, pair, move)
        corners_odd ^= IS_QUARTER[move]
    move_twins(node.twins, MOVE_COUNT + node.frame, twins)
    return set_in_frame(signs, node.frame), set_in_frame(pair, node.frame), corners_odd


@inner_kernel
def _separating_tails(ring: int, tails: Tails, work: Workspace) -> int:
    """Lists the tails that take exactly one wing of each edge to the high set, and flip an even number of edges."""
    places, found, words = work.places, work.tails, tails.words
    for edge in range(12):
        places[2 * edge], places[2 * edge + 1] = work.twins[edge] >> 5, work.twins[edge] & 31
    count = 0
    for block in range(tails.first_block[ring], tails.first_block[ring + 1]):
        planes, passed, flips = tails.blocks[block], -1, EVEN_FLIPS
        for edge in range(12):
            first_is_high = planes[places[2 * edge]]
            passed &= first_is_high ^ planes[places[2 * edge + 1]]
            flips ^= first_is_high
        passed &= flips
        while passed and count < len(found):
            found[count] = 64 * block + lowest_bit(passed)
            prefetch(words, found[count])
            count += 1
            passed &= passed - 1
    for index in range(count):
        found[index] = words[found[index]]
    return count


@inner_kernel
def _edges_after(tail: int, work: Workspace) -> tuple[int, int]:
    """After a tail and its turn of the frame: the edge key, and the parity of the high wings."""
    twins = work.twins_after_tail
    for edge in range(12):
        twins[edge] = work.twins[edge]
    for step in range(tail >> LENGTH_SHIFT):
        move_twins(twins, tail >> 5 * step & 31, twins)
    move_twins(twins, MOVE_COUNT + (tail >> TURN_SHIFT & 3), twins)
    key = seen = inversions = 0
    for edge in range(12):
        one, other = twins[edge] >> 5, twins[edge] & 31
        high = other + (one - other) * (HIGH_WINGS >> one & 1)
        key |= (one + other - high) >> 1 << 4 * (high >> 1)
        inversions ^= seen >> (high >> 1)
        seen |= 1 << (high >> 1)
    for shift in (8, 4, 2, 1):
        inversions ^= inversions >> shift
    return key, inversions & 1


@entry_kernel
def complete(
    nodes: Array,
    turns: int,
    cube: Cube,
    tails: Tails,
    centre_images: Array,
    centres: CentreTables,
    prices: Prices,
    work: Workspace,
    starts: Array,
) -> int:
    """Puts solutions of the second phase in `starts`, as many as fit, with the third phase's frame and coordinates.

    That frame is one of the first so many `turns` of the node's.
    """
    count = 0
    for index in range(len(nodes)):
        node = nodes[index]
        signs, pair, corners_odd = _follow(node, cube, centre_images, work.twins)
        last = move_in_frame(node.moves[node.length - 1], node.frame) if node.length else NO_MOVE
        for clockwise in work.tails[: _separating_tails(node.rows[0], tails, work)]:
            length, turn = clockwise >> LENGTH_SHIFT, clockwise >> TURN_SHIFT & 3
            # A shorter tail is the end of a full one of this node's parent.
            if (length < TAIL_MOVES and not node.fresh) or (length > 0 and not MAY_FOLLOW[last, clockwise & 31]):
                continue
            if (
                turn >= turns
                or not centres.solvable_patterns[_set_after(centre_images, signs, clockwise) >> 8 * turn & 255]
            ):
                continue
            # With two axes exchanged, the cube is a quarter turn from the colours' own orientation.
            exchanged = _set_after(centre_images, pair, clockwise) >> 16 & 1
            for more_turns in range(0, 4 if length else 1, 2):
                tail = clockwise + (more_turns << 5 * length >> 5)
                starts[count] = node
                start, allowed = starts[count], True
                start.key, odd = _edges_after(tail, work)
                for step in range(length):
                    allowed &= append_move(start, move_from_frame(tail >> 5 * step & 31, node.frame), prices)
                    odd ^= IS_QUARTER[tail >> 5 * step & 31]
                final_signs = set_in_frame(_set_after(centre_images, signs, tail), turn) ^ FIRST_AXIS * exchanged
                start.rows[0] = centre_coordinate(final_signs, odd ^ corners_odd ^ exchanged, centres)
                start.frame = (node.frame + turn) % 3
                count += allowed
                if count == len(starts):
                    return count
    return count
