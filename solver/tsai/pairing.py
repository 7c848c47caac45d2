"""Third phase: pair the edges and solve the centres, leaving a 3x3x3 with neither parity.

Each search has a limit on the whole reduction's length. While more than nine moves are left, the beam is guided by
edges and centres apart. After that `nearby` knows which nodes will arrive in time.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from solver.jit import kernel, prefetch
from solver.tsai.beam import (
    GOAL_SCORE,
    SCORE_PER_NAT,
    Prices,
    Workers,
    descend,
    joined,
    last_move,
    no_nodes,
    price_score,
    rank_of,
    select,
)
from solver.tsai.centres import CENTRE_GOAL, MOST_MOVES_LEFT, OUT_OF_REACH, CentreTables
from solver.tsai.edges import FAR, LOOK_AHEAD, PAIRED, EdgeTables, edge_index, moved_edges, stored_distance
from solver.tsai.model import NO_MOVE, PAIRING_MOVES, Array, successors
from solver.tsai.nearby import CENTRE_SHIFT, RADIUS, NearbyTables, bits_of, normal_state, scrambled, word_of

SUCCESSORS = successors(PAIRING_MOVES)
MOST_CHILDREN = int(PAIRING_MOVES.sum())
NATS_PER_EDGE_MOVE = 1.2
USEFUL_SLACK = 4
MEAN_FAR_DISTANCE = 10.7


class PairingTables(NamedTuple):
    centres: CentreTables
    edges: EdgeTables
    nearby: NearbyTables


@cache
def _edge_scores(moves_left: int) -> Array:
    """By edge distance. Being much nearer than needed is no further help, since the centres take their time too."""
    distances = np.maximum([*range(FAR), MEAN_FAR_DISTANCE], moves_left - USEFUL_SLACK)
    return (distances * NATS_PER_EDGE_MOVE * SCORE_PER_NAT).astype(np.int64)


@kernel
def _children(
    parents: Array, first: int, end: int, length: int, images: Array, moves: Array, scores: Array, prices: Prices
) -> tuple[Array, Array]:
    """The ranks, by price and centres, and the states of the children whose centres can be solved in time."""
    ranks = np.empty((end - first) * MOST_CHILDREN, np.int64)
    states = np.empty(len(ranks), np.int64)
    count = 0
    for parent in range(first, end):
        node = parents[parent]
        last = last_move(node)
        for choice in range(1 if node.length == length else MOST_CHILDREN):
            if node.length == length:
                move, centres, edges, paid = NO_MOVE, node.centres, node.key, int(node.price * prices.score_per_price)
            else:
                move = SUCCESSORS[last, choice]
                if move == NO_MOVE:
                    break
                centres, edges = moves[node.centres, move], moved_edges(images, node.key, move)
                paid = price_score(node, move, prices)
            at_goal = edges == PAIRED and centres == CENTRE_GOAL
            ranks[count] = rank_of(GOAL_SCORE if at_goal else paid + scores[centres], parent, move)
            states[count] = centres << CENTRE_SHIFT | edges
            count += (paid >= 0) & (scores[centres] != OUT_OF_REACH)
    return ranks[:count], states[:count]


@kernel
def _scored_by_edges(ranks: Array, states: Array, distances: Array, edge_scores: Array) -> Array:
    for child in range(len(ranks)):
        states[child] = edge_index(states[child])
    for child in range(len(ranks)):
        prefetch(distances, states[min(child + LOOK_AHEAD, len(ranks) - 1)] >> 1)
        ranks[child] += (edge_scores[stored_distance(distances, states[child])] << 32) * (ranks[child] >= 0)
    return ranks


@kernel
def those_nearby(ranks: Array, states: Array, radius: int, tables: NearbyTables) -> Array:
    words = tables.words[tables.first_word[radius] : tables.first_word[radius + 1]]
    count = 0
    for child in range(len(ranks) + LOOK_AHEAD):
        if child < len(ranks):
            state = states[child]
            mixed = scrambled(normal_state(state, state >> CENTRE_SHIFT, tables.symmetry_images, tables.normal_forms))
            prefetch(words, word_of(mixed, len(words)))
            states[child] = mixed
        if child >= LOOK_AHEAD:
            mixed = states[child - LOOK_AHEAD]
            ranks[count] = ranks[child - LOOK_AHEAD]
            count += bits_of(mixed) & ~words[word_of(mixed, len(words))] == 0
    return ranks[:count]


def pair(
    starts: dict[int, Array], longest: int, width: int, tables: PairingTables, prices: Prices, workers: Workers
) -> Array:
    """Reductions of at most `longest` moves in all. The starts are listed by their length."""
    images, centres = tables.edges.images, tables.centres

    def rank_children(parents: Array, first: int, end: int) -> Array:
        moves_left = min(longest - length, MOST_MOVES_LEFT)
        ranks, states = _children(
            parents, first, end, length, images, centres.moves, centres.scores[moves_left], prices
        )
        if moves_left <= RADIUS:
            return those_nearby(ranks, states, moves_left, tables.nearby)
        return _scored_by_edges(ranks, states, tables.edges.distances, _edge_scores(moves_left))

    beam, reductions = no_nodes(), []
    for length in range(min(starts), longest + 1):
        parents = joined([beam, starts[length]]) if length in starts else beam
        if len(parents):
            goals, others = select(parents, rank_children, width, workers)
            if len(goals):
                reductions.append(descend(parents, goals, images, centres.moves, prices))
            beam = descend(parents, others, images, centres.moves, prices)
    return joined(reductions)
