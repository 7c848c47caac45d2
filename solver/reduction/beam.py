"""The beam search that all phases share: all nodes of one length advance together, and the best survive.

Each child gets a *rank*: one integer that holds its score (lower is better), its parent and its move. A phase lists
the scores of all children of a coordinate side by side, in a *row* with a *column* for each move, so ranking them takes
one cache line a coordinate. Only the children whose ranks survive are made into nodes.

Tables are made for one way of holding the cube. A node that singles out another axis reads them in its own *frame*.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from solver.jit import entry_kernel, int64, merged_kernel, prefetch
from solver.reduction.native import LANES, columns_within, lowest_bit
from solver.reduction.turns import Array, Turns
from solver.reduction.workers import Workers

Node = Any
"""Inside a kernel: one record of a `node_type`, whose fields read as attributes."""
SCORE_PER_NAT = 8
"""A score is minus the logarithm of a node's chances, in these units."""
AT_GOAL = 0
BARRED = 1 << 24
"""The score of a move that the cost automaton does not allow."""
COLUMN_BITS = 6
NOTE_SHIFT = 28
"""A rank has the column in its lowest bits, then the parent, four bits for a phase to use, and the score."""
SAMPLE = 256
NODES_PER_CALL = 16384
LOOK_AHEAD = 16
"""How many look-ups in a large table are under way at once."""


def node_type(most_moves: int, rows: int, *own_fields: tuple[Any, ...]) -> np.dtype[np.void]:
    fields = [
        ("moves", np.uint8, most_moves),
        *own_fields,
        ("rows", np.uint32, (rows,)),  # of `Guide.scores`; a child's score is their sum
        ("price", np.int32),
        ("state", np.uint32),  # in the cost automaton
        ("handicap", np.int32),  # added to the children's scores
        ("length", np.uint8),
        ("frame", np.uint8),
    ]
    return np.dtype(fields, align=True)


class Prices(NamedTuple):
    """A cost automaton over a reduction's moves."""

    next_state: Array
    cost: Array
    move_scores: Array
    """By state and move: for its price, and for that of the moves which may follow."""
    least_move_scores: Array
    """By state."""
    score_per_price: float


class Guide(NamedTuple):
    """What a phase's beam is steered by. The column after those of the moves stands for no move."""

    moves: Array
    """By frame and column."""
    successors: Array
    """By frame and last move: the columns that may follow, as bits."""
    scores: Array
    """By row and column, with a spare row at the end."""


def guide_for(turns: Turns, moves: Array, allowed: Array, *scores: Array) -> Guide:
    """`moves` is by frame and column, and `allowed` by column. The tables of `scores` are put end to end."""
    follows = turns.may_follow[:, moves].transpose(1, 0, 2) & allowed
    successors = follows @ (1 << np.arange(len(allowed)))
    return Guide(np.ascontiguousarray(moves, np.uint8), successors, np.concatenate([*scores, scores[0][:1]]))


def joined(parts: Sequence[Array]) -> Array:
    """NumPy copies records field by field, but plain bytes at once."""
    return np.concatenate([part.view(np.uint8) for part in parts]).view(parts[0].dtype)


def lowest(ranks: Array, count: int) -> Array:
    """In their order, which keeps the children of one parent together."""
    return ranks.compress(ranks < np.partition(ranks, count)[count]) if len(ranks) > count else ranks


@merged_kernel
def parent_of(rank: int) -> int:
    return (rank & (1 << NOTE_SHIFT) - 1) >> COLUMN_BITS


@merged_kernel
def column_of(rank: int) -> int:
    return rank & (1 << COLUMN_BITS) - 1


@merged_kernel
def last_move(node: Node) -> int:
    """Or -1, which as an index is that of no move."""
    return int64(node.moves[node.length - 1]) if node.length else -1


@merged_kernel
def append_move(node: Node, move: int, prices: Prices) -> bool:
    """Returns whether the cost automaton allows the move."""
    reached: int = prices.next_state[node.state, move]
    node.moves[node.length] = move
    node.length += 1
    node.price += prices.cost[node.state, move]
    node.state = max(reached, 0)
    return reached >= 0


@merged_kernel
def _score(node: Node, column: int, scores: Array) -> int:
    total = 0
    for row in range(len(node.rows)):
        total += scores[node.rows[row], np.uint64(column)]
    return total


@entry_kernel
def _rank(
    parents: Array, span: tuple[int, int, int], length: int, limit: int, guide: Guide, prices: Prices, ranks: Array
) -> int:
    """Ranks the children that score at most `limit`."""
    count, no_move, row_bytes = np.uint64(0), guide.moves.shape[1], guide.scores.shape[1]
    first, end, step = span
    for parent in range(first, end, step):
        ahead = parents[np.uint64(min(parent + LOOK_AHEAD * step, end - 1))]
        for row in range(len(ahead.rows)):
            prefetch(guide.scores, row_bytes * ahead.rows[row])
            prefetch(guide.scores, row_bytes * ahead.rows[row] + row_bytes - 1)
        node = parents[np.uint64(parent)]
        paid = int(node.price * prices.score_per_price) + node.handicap
        if node.length == length:
            score = paid + _score(node, no_move, guide.scores)
            ranks[count] = score << 32 | parent << COLUMN_BITS | no_move
            count += np.uint64(score <= limit)
            continue
        columns, most = 0, min(max(limit - paid - prices.least_move_scores[node.state], AT_GOAL), 0xFFFF)
        for column in range(0, no_move, LANES):
            columns |= columns_within(guide.scores, node.rows, column, most) << column
        columns &= guide.successors[node.frame, last_move(node)]
        while columns:
            column = lowest_bit(columns)
            columns &= columns - 1
            own, move = _score(node, column, guide.scores), guide.moves[node.frame, column]
            score = prices.move_scores[node.state, move] + (paid + own if own != AT_GOAL else -BARRED // 2)
            ranks[count] = score << 32 | parent << COLUMN_BITS | column
            count += np.uint64(score <= limit)
    return int(count)


def select(parents: Array, width: int, guide: Guide, prices: Prices, workers: Workers, length: int = -1) -> Array:
    """The ranks of about `width` of the best children, and of all that reach the goal, which are negative.

    A parent that already has the children's `length` stands for itself, by its score for no move.
    """

    def ranks_of(span: range, limit: int) -> Array:
        ranks = workers.scratch(np.int64, len(span) * guide.moves.shape[1] + 1)
        return ranks[: _rank(parents, (span.start, span.stop, span.step), length, limit, guide, prices, ranks)].copy()

    limit = BARRED // 2 - 1
    if len(parents) > 4 * SAMPLE:  # a sample tells which children are not worth listing
        sample = range(0, len(parents), len(parents) // SAMPLE | 1)
        ranks, wanted = ranks_of(sample, limit), 1.2 * width * len(sample) / len(parents) + 16
        ranks = ranks[ranks >= 0]
        if len(ranks) > wanted:
            limit = int(lowest(ranks, int(wanted)).max() >> 32)
    ranks = np.concatenate(workers.map(lambda span: ranks_of(span, limit), workers.spans(len(parents), NODES_PER_CALL)))
    return lowest(ranks, width + int(np.count_nonzero(ranks < 0)))


def descend(parents: Array, ranks: Array, step: Callable[..., None], workers: Workers, *tables: object) -> Array:
    """The nodes that ranks stand for. `step(parents, ranks, children, *tables)` is the kernel that makes them."""
    children = np.empty(len(ranks), parents.dtype)

    def fill(span: range) -> None:
        step(parents, ranks[span.start : span.stop], children[span.start : span.stop], *tables)

    workers.map(fill, workers.spans(len(ranks), NODES_PER_CALL))
    return children


@merged_kernel
def copy_of_parent(parents: Array, ranks: Array, children: Array, index: int) -> Node:
    prefetch(parents, parent_of(ranks[min(index + LOOK_AHEAD, len(ranks) - 1)]))
    children[index] = parents[np.uint64(parent_of(ranks[index]))]
    return children[index]
