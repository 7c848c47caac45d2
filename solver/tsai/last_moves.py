"""Ends the third phase: lists every way to its goal from nodes that `nearby` knows to be near it.

The search is depth first, and takes only the moves after which the next smaller filter still passes.
"""

import numpy as np

from solver.jit import entry_kernel, int64, merged_kernel
from solver.reduction.beam import Node, Prices, append_move, last_move
from solver.reduction.native import lowest_bit
from solver.reduction.turns import Array
from solver.tsai.centres import CENTRE_GOAL, CentreTables
from solver.tsai.edges import PAIRED, moved_edges
from solver.tsai.model import MOVE_COUNT, move_from_frame
from solver.tsai.nearby import CENTRE_SHIFT, RADIUS, NearbyTables, ask, is_within
from solver.tsai.nodes import NODE


def new_buffers() -> tuple[Array, Array]:
    """A stack of nodes, and room for the hashes of one node's children."""
    return np.empty(RADIUS * MOVE_COUNT, NODE), np.empty(MOVE_COUNT, np.int64)


@merged_kernel
def _ask_children(
    node: Node, radius: int, images: Array, centres: CentreTables, nearby: NearbyTables, hashes: Array
) -> None:
    moves = centres.guide.successors[node.frame, last_move(node)]
    while moves:
        move = lowest_bit(moves)
        moves &= moves - 1
        state = int64(centres.moves[node.rows[0], move]) << CENTRE_SHIFT | moved_edges(images, node.key, move)
        hashes[move] = ask(state, radius, nearby)


@entry_kernel
def walk_home(
    nodes: Array,
    longest: int,
    images: Array,
    centres: CentreTables,
    nearby: NearbyTables,
    prices: Prices,
    buffers: tuple[Array, Array],
    found: Array,
) -> int:
    """Puts reductions of at most `longest` moves in `found`, as many as fit, the first nodes' first."""
    stack, hashes = buffers
    count = 0
    for index in range(len(nodes)):
        stack[0], top = nodes[index], 1
        while top and count < len(found):
            top -= 1
            found[count] = stack[top]  # its children take its place on the stack
            node = found[count]
            if node.key == PAIRED and node.rows[0] == CENTRE_GOAL:
                count += 1
            elif node.length < longest:
                radius = longest - node.length - 1
                _ask_children(node, radius, images, centres, nearby, hashes)
                moves = centres.guide.successors[node.frame, last_move(node)]
                while moves:
                    move = lowest_bit(moves)
                    moves &= moves - 1
                    if is_within(hashes[move], radius, nearby):
                        stack[top] = node
                        child = stack[top]
                        child.key = moved_edges(images, node.key, move)
                        child.rows[0] = centres.moves[node.rows[0], move]
                        top += append_move(child, move_from_frame(move, child.frame), prices)
    return count
