"""Ends the second phase: finds the tails that separate a node's wings, and makes starts of the third phase of them."""

from typing import Any

import numpy as np

from solver.jit import inline_kernel, kernel, prefetch
from solver.tsai.beam import Prices, append_move, last_move
from solver.tsai.centres import CentreTables, centre_coordinate
from solver.tsai.model import (
    FIRST_AXIS,
    HIGH_WINGS,
    IS_QUARTER,
    WING_DESTINATIONS,
    Array,
    Cube,
    may_follow,
    moved_set,
    set_in_frame,
)
from solver.tsai.tails import LENGTH_SHIFT, TAIL_MOVES, TURN_SHIFT, Tails

_may_follow = inline_kernel(may_follow)

DE_BRUIJN = 0x03F79D71B4CB0A89
BIT_NUMBERS = np.argsort([(DE_BRUIJN << bit) >> 58 & 63 for bit in range(64)])
EVEN_FLIPS = (HIGH_WINGS & 0x555555).bit_count() % 2 - 1
"""All ones after adding, bit by bit, as many first wings as are high on a solved cube."""
PLACES_IN_FRAME = ((np.arange(24) - 8 * np.arange(3)[:, None]) % 24).astype(np.uint8)


@inline_kernel
def _lowest_bit(word: int) -> int:
    bit: int = BIT_NUMBERS[(word & -word) * DE_BRUIJN >> 58 & 63]
    return bit


@inline_kernel
def _is_odd(key: int) -> int:
    """The parity of a permutation of 12 with four bits an entry."""
    seen = larger_before = 0
    for entry in range(12):
        value = key >> 4 * entry & 15
        larger_before ^= seen >> value
        seen |= 1 << value
    for shift in (8, 4, 2, 1):
        larger_before ^= larger_before >> shift
    return larger_before & 1


@kernel
def _follow(node: Any, cube: Cube, centre_images: Array, places: Array) -> tuple[int, int]:
    """Fills in the wings' places after a node's moves, and returns the signs and the next colour pair, in its frame."""
    signs, pair = cube.signs, cube.colour_pairs[(node.colour + 1) % 3]
    for wing in range(24):
        places[wing] = cube.wing_places[wing]
    for step in range(node.length):
        move = node.moves[step]
        signs, pair = moved_set(centre_images, signs, move), moved_set(centre_images, pair, move)
        for wing in range(24):
            places[wing] = WING_DESTINATIONS[move, places[wing]]
    for wing in range(24):
        places[wing] = PLACES_IN_FRAME[node.frame, places[wing]]
    return set_in_frame(signs, node.frame), set_in_frame(pair, node.frame)


@inline_kernel
def _edges_after(places: Array, word: int) -> tuple[int, int]:
    """After a tail and its turn of the frame: the edge key, and for each pair of wings the edge of its high one."""
    key = order = 0
    for pair in range(12):
        one, other = places[2 * pair], places[2 * pair + 1]
        for step in range(word >> LENGTH_SHIFT):
            move = word >> 5 * step & 31
            one, other = WING_DESTINATIONS[move, one], WING_DESTINATIONS[move, other]
        one, other = PLACES_IN_FRAME[word >> TURN_SHIFT & 3, one], PLACES_IN_FRAME[word >> TURN_SHIFT & 3, other]
        high = one if HIGH_WINGS >> one & 1 else other
        key |= (one + other - high) // 2 << 4 * (high // 2)
        order |= high // 2 << 4 * pair
    return key, order


@inline_kernel
def _set_after(images: Array, places: int, word: int) -> int:
    for step in range(word >> LENGTH_SHIFT):
        places = moved_set(images, places, word >> 5 * step & 31)
    return places


@inline_kernel
def _separating_tails(places: Array, tails: Tails, ring: int, found: Array) -> int:
    """Lists the tails that take exactly one wing of each pair to the high set, and flip an even number of pairs."""
    count = 0
    words = tails.words.reshape(-1)
    for block in range(tails.first_block[ring], tails.first_block[ring + 1]):
        passed, flips = -1, EVEN_FLIPS
        for pair in range(12):
            first_is_high = tails.blocks[block, places[2 * pair]]
            passed &= first_is_high ^ tails.blocks[block, places[2 * pair + 1]]
            flips ^= first_is_high
        passed &= flips
        while passed and count < len(found):
            found[count] = 64 * block + _lowest_bit(passed)
            prefetch(words, found[count])
            count += 1
            passed &= passed - 1
    for index in range(count):
        found[index] = words[found[index]]
    return count


@kernel
def complete(
    nodes: Array, most: int, cube: Cube, tails: Tails, centre_images: Array, centres: CentreTables, prices: Prices
) -> Array:
    """Up to `most` solutions of the second phase, with the third phase's frame and coordinates."""
    starts = np.empty(most, nodes.dtype)
    places, found = np.empty(24, np.uint8), np.empty(4096, np.int64)
    count = 0
    for index in range(len(nodes)):
        node = nodes[index]
        signs, pair = _follow(node, cube, centre_images, places)
        last = last_move(node)
        for hit in range(_separating_tails(places, tails, node.centres, found)):
            word = found[hit]
            length, turn = word >> LENGTH_SHIFT, word >> TURN_SHIFT & 3
            # A shorter tail is the end of a full one of this node's parent.
            if (length < TAIL_MOVES and not node.fresh) or (length > 0 and not _may_follow(last, word & 31)):
                continue
            if not centres.solvable_patterns[_set_after(centre_images, signs, word) >> 8 * turn & 255]:
                continue
            # With two axes exchanged, the cube is a quarter turn from the colours' own orientation.
            exchanged = _set_after(centre_images, pair, word) >> 16 & 1
            for anticlockwise in range(2 if length else 1):
                tail = word + (2 << 5 * (length - 1)) if anticlockwise else word
                starts[count] = node
                start = starts[count]
                for step in range(length):
                    if start.state >= 0:
                        append_move(start, tail >> 5 * step & 31, prices)
                start.key, order = _edges_after(places, tail)
                odd = cube.corners_odd ^ _is_odd(order) ^ exchanged
                for step in range(start.length):
                    odd ^= IS_QUARTER[start.moves[step]]
                final_signs = set_in_frame(_set_after(centre_images, signs, tail), turn) ^ FIRST_AXIS * exchanged
                start.centres, start.frame = centre_coordinate(final_signs, odd, centres), (node.frame + turn) % 3
                start.exchanged = exchanged
                count += start.state >= 0
                if count == most:
                    return starts
    return starts[:count]
