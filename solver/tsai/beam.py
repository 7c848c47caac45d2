"""The beam search that the three phases share: all nodes of one length advance together, and the best survive.

A phase's kernel gives each child a *rank*: one integer that holds its score (lower is better), its parent and its
move. Only the children whose ranks survive are made into nodes.
"""

import math
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from solver.jit import inline_kernel, kernel
from solver.tsai.model import NO_MOVE, Array, move_from_frame, move_in_frame

LONGEST_REDUCTION = 32
NODE = np.dtype(
    [
        ("moves", np.uint8, LONGEST_REDUCTION),
        ("key", np.int64),  # the part of a phase's state that moves byte by byte
        ("price", np.int32),
        ("state", np.int32),  # in the cost automaton
        ("centres", np.int16),  # the part of a phase's state that moves by one look-up
        ("length", np.uint8),
        ("frame", np.uint8),
        ("colour", np.uint8),  # the pair of colours that the first phase gathers
        ("fresh", np.uint8),  # it has made no move in its phase yet
        ("exchanged", np.uint8),  # the other two pairs of colours have ended on each other's axes
    ],
    align=True,
)
SCORE_PER_NAT = 8
"""A score is minus the logarithm of a node's chances, in these units."""
GOAL_SCORE = -1
PARENTS_PER_CALL = 4096


class Prices(NamedTuple):
    """A cost automaton over the 27 moves."""

    next_state: Array
    cost: Array
    score_per_price: float


class OutOfTimeError(Exception):
    """The search was cancelled, or met its deadline."""


@dataclass
class Workers:
    """Runs short kernel calls on the search's threads, looking at the clock before each."""

    pool: Executor | None
    cancel: threading.Event
    deadline: float = math.inf

    def map(self, work: Callable[[Any], Array], jobs: Sequence[Any]) -> Iterable[Array]:
        def unless_late(job: Any) -> Array:
            if self.cancel.is_set() or time.perf_counter() > self.deadline:
                raise OutOfTimeError
            return work(job)

        return self.pool.map(unless_late, jobs) if self.pool and len(jobs) > 1 else map(unless_late, jobs)


def scores_of(chances: Array, ceiling: int = 254) -> Array:
    """Scores that fit a byte, with 0 for the best chance."""
    nats = -np.log(np.maximum(chances / chances.max(), 1e-300))
    scores: Array = np.minimum(np.rint(nats * SCORE_PER_NAT), ceiling).astype(np.uint8)
    return scores


def no_nodes() -> Array:
    return np.empty(0, NODE)


def joined(parts: Iterable[Array]) -> Array:
    """NumPy copies records field by field, but plain bytes at once."""
    return np.concatenate([part.view(np.uint8) for part in (no_nodes(), *parts)]).view(NODE)


def lowest(ranks: Array, count: int) -> Array:
    if len(ranks) > count:
        ranks.partition(count)
    return ranks[:count]


def select(
    parents: Array, rank_children: Callable[[Array, int, int], Array], width: int, workers: Workers
) -> tuple[Array, Array]:
    """The ranks of the children that reach the goal, and of the best others."""

    def best_of_slice(first: int) -> Array:
        return lowest(rank_children(parents, first, min(first + PARENTS_PER_CALL, len(parents))), 2 * width)

    ranks = np.concatenate(
        [np.empty(0, np.int64), *workers.map(best_of_slice, range(0, len(parents), PARENTS_PER_CALL))]
    )
    goals = ranks[ranks < 0]
    best = lowest(ranks, width + len(goals))
    return goals, best[best >= 0]


@inline_kernel
def rank_of(score: int, parent: int, move: int) -> int:
    return score << 32 | parent << 5 | move


@inline_kernel
def last_move(node: Any) -> int:
    """In the node's frame."""
    return move_in_frame(node.moves[node.length - 1], node.frame) if node.length else NO_MOVE


@inline_kernel
def price_score(node: Any, move: int, prices: Prices) -> int:
    """The score of what is paid up to and including a move in the node's frame; -1 if the move is not allowed."""
    column = move_from_frame(move, node.frame)
    if prices.next_state[node.state, column] < 0:
        return -1
    return int((node.price + prices.cost[node.state, column]) * prices.score_per_price)


@inline_kernel
def append_move(node: Any, move: int, prices: Prices) -> None:
    column = move_from_frame(move, node.frame)
    node.moves[node.length] = column
    node.length += 1
    node.price += prices.cost[node.state, column]
    node.state = prices.next_state[node.state, column]


@kernel
def descend(parents: Array, ranks: Array, key_images: Array, centre_moves: Array, prices: Prices) -> Array:
    """The nodes that ranks stand for."""
    children = np.empty(len(ranks), parents.dtype)
    for index, rank in enumerate(ranks):
        children[index] = parents[(rank & 0xFFFFFFFF) >> 5]
        child, move = children[index], rank & 31
        if move != NO_MOVE:
            key = 0
            for byte in range(len(key_images)):
                key |= key_images[byte, child.key >> 8 * byte & 255, move]
            child.key = key
            child.centres = centre_moves[child.centres, move]
            child.fresh = False
            append_move(child, move, prices)
    return children
