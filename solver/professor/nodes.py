"""The nodes of the 5x5x5's beams, and what a move does to one.

A *path* is all the moves to the end of some phase, with the cube that they leave. A node is smaller: it has only its
own phase's moves, after the last of its path's, and its codes.

The kernels take one step for many nodes before the next, so that their look-ups overlap.
"""

from functools import cache
from typing import Any

import numpy as np

from solver.jit import entry_kernel, merged_kernel, prefetch
from solver.professor.model import DESTINATIONS, PLACES
from solver.professor.phases import PHASES
from solver.professor.tables import Codes
from solver.reduction.beam import SCORE_PER_NAT, Prices, append_move, column_of, copy_of_parent, node_type
from solver.reduction.native import count_bits
from solver.reduction.turns import Array

LONGEST_PHASE = 23
PATH = node_type(len(PHASES) * LONGEST_PHASE, 0, ("cube", np.uint8, PLACES))
NODES_AT_ONCE = 128
REPEAT_SCORES = np.rint(0.6 * SCORE_PER_NAT * np.log1p(np.arange(256))).astype(np.int32)
"""By how often a node's rows have come before. Moves that change nothing would fill the beam with a few false hopes.

Repeats cannot be dropped: they differ in what later phases follow, and all paths end through the same few rows.
"""


@cache
def phase_node(coordinates: int, views: int) -> np.dtype[np.void]:
    own_fields = ("codes", np.uint32, (coordinates,)), ("path", np.uint32), ("column", np.uint8)
    return node_type(LONGEST_PHASE + 1, views, *own_fields)


@merged_kernel
def _move_codes(own: Array, columns: Array, codes: Codes) -> None:
    for each in range(len(codes.images)):
        images = codes.images[each]
        for index in range(len(own)):
            code, column = own[index, each], columns[index]
            low, middle, high = np.uint8(code), np.uint8(code >> 8), np.uint8(code >> 16)
            own[index, each] = images[0, low, column] | images[1, middle, column] | images[2, high, column]
    for each in range(len(codes.images), own.shape[1]):
        moves = codes.moves[codes.first_keys[each] :]
        for index in range(len(own)):
            own[index, each] = moves[own[index, each], columns[index]]


@merged_kernel
def _find_rows(own: Array, codes: Codes, rows: Array) -> None:
    for view in range(len(codes.views)):
        first, shift, second, mask, start = codes.views[view]
        firsts, offsets = codes.firsts[start:], codes.offsets
        for index in range(len(own)):
            entry = own[index, first] >> shift
            rows[index, view] = firsts[entry, 0] + offsets[firsts[entry, 1] + (own[index, second] & mask)]


@merged_kernel
def _add_bond_scores(own: Array, codes: Codes, scores: Array) -> None:
    marks, large = codes.marks, len(codes.images)
    for index in range(len(own) if len(marks) else 0):
        broken = 0
        for each in range(2):
            code = own[index, each]
            if each < large:
                broken ^= marks[each, np.uint32(code & 4095)] ^ marks[each, np.uint32(4096 + (code >> 12))]
            else:
                broken ^= marks[each, code]
        scores[index] += codes.bond_scores[np.uint8(count_bits(broken))]


@merged_kernel
def _score_repeats(nodes: Array, seen: Array) -> None:
    """`seen` is a hash table that may forget. An entry is eight bits of the hash, and a count."""
    for index in range(len(nodes)):
        node, mixed = nodes[index], np.uint64(0)
        for view in range(len(node.rows)):
            mixed = (mixed + node.rows[view]) * np.uint64(0x9E3779B97F4A7C15)
        node.handicap = mixed >> np.uint64(32)
        prefetch(seen, np.uint32(node.handicap & len(seen) - 1))
    for index in range(len(nodes)):
        node = nodes[index]
        slot, mark = np.uint32(node.handicap & len(seen) - 1), node.handicap >> 16 & 0xFF00
        repeats = min((seen[slot] & 255) + 1, 255) * (seen[slot] & 0xFF00 == mark)
        seen[slot], node.handicap = mark | repeats, REPEAT_SCORES[repeats]


@entry_kernel
def score_starts(own: Array, codes: Codes, own_scores: Array, rows: Array, scores: Array) -> None:
    """`own` has the codes, by coordinate and start, and `rows` is room by view and start."""
    _find_rows(own.T, codes, rows.T)
    for view in range(len(rows)):
        for index in range(len(scores)):
            scores[index] += own_scores[rows[view, index]]
    _add_bond_scores(own.T, codes, scores)


@entry_kernel
def find_rows(nodes: Any, codes: Codes) -> None:
    _find_rows(nodes.codes, codes, nodes.rows)
    _add_bond_scores(nodes.codes, codes, nodes.handicap)


@entry_kernel
def make_children(
    parents: Array, ranks: Array, children: Any, codes: Codes, moves: Array, prices: Prices, seen: Array
) -> None:
    for first in range(0, len(ranks), NODES_AT_ONCE):
        block = children[first : first + NODES_AT_ONCE]
        for index in range(first, first + len(block)):
            child = copy_of_parent(parents, ranks, children, index)
            child.column = column_of(ranks[index])
            append_move(child, moves[child.frame, child.column], prices)
        _move_codes(block.codes, block.column, codes)
        _find_rows(block.codes, codes, block.rows)
        _score_repeats(block, seen)
        _add_bond_scores(block.codes, codes, block.handicap)


@entry_kernel
def _extend(paths: Array, moves: Array, lengths: Array) -> None:
    for index in range(len(paths)):
        path = paths[index]
        for move in moves[index, 1 : lengths[index]]:
            path.moves[path.length] = move
            path.length += 1
            destinations = DESTINATIONS[move]
            for place in range(PLACES):
                path.cube[place] = destinations[path.cube[place]]


def paths_to(nodes: Array, paths: Array) -> Array:
    longer = paths.take(nodes["path"])
    longer["price"], longer["state"] = nodes["price"], nodes["state"]
    _extend(longer, nodes["moves"].copy(), nodes["length"].copy())
    return longer
