"""Third phase: pair the edges and solve the centres, leaving a 3x3x3 with neither parity.

Children are chosen by their own centres and their parent's edges, and only those are looked up in the large tables.
The beam never has to arrive. Whichever of its nodes `nearby` knows to be within nine moves is walked to the goal.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from solver.jit import entry_kernel, prefetch
from solver.reduction.beam import (
    LOOK_AHEAD,
    NOTE_SHIFT,
    SCORE_PER_NAT,
    Prices,
    column_of,
    descend,
    joined,
    lowest,
    parent_of,
    select,
)
from solver.reduction.turns import Array
from solver.reduction.workers import Workers
from solver.tsai.edges import FAR, edge_index, moved_edges, stored_distance
from solver.tsai.last_moves import new_buffers, walk_home
from solver.tsai.model import NO_MOVE
from solver.tsai.nearby import CENTRE_SHIFT, RADIUS, keep_nearby
from solver.tsai.nodes import LONGEST_REDUCTION, NODE, Steps, make_children, no_nodes
from solver.tsai.tables import ReductionTables

EDGE_SCORES = (2 * SCORE_PER_NAT * np.array([*range(FAR), FAR + 0.5])).astype(np.int64)
"""By edge distance. On random paths to the goal, each move less is about e**2 times commoner than among all states."""
UNKNOWN_EDGES_SCORE = EDGE_SCORES[FAR - 1]
HOPEFUL_EDGE_DISTANCE = 8
"""Of the paths with nine moves to go, only one in twelve has its edges further off."""
LOOK_UPS_PER_SURVIVOR = 6
LOOK_UPS_PER_CALL = 32768
WALKS_PER_CALL = 4096


@entry_kernel
def _child_states(parents: Array, ranks: Array, images: Array, centre_moves: Array, states: Array) -> None:
    for child in range(len(ranks)):
        prefetch(parents, parent_of(ranks[min(child + LOOK_AHEAD, len(ranks) - 1)]))
        node, move = parents[parent_of(ranks[child])], column_of(ranks[child])
        ranks[child] -= node.handicap << 32
        if move == NO_MOVE:
            states[child] = np.int64(node.rows[0]) << CENTRE_SHIFT | node.key
        else:
            states[child] = centre_moves[node.rows[0], move] << CENTRE_SHIFT | moved_edges(images, node.key, move)


@entry_kernel
def _score_edges(ranks: Array, states: Array, distances: Array, hopeful: Array) -> int:
    """Scores and notes each edge distance. Counts the hopeful children, and lists their ranks and their states."""
    for child in range(len(ranks)):
        hopeful[child] = edge_index(states[child])
    count = 0
    for child in range(len(ranks)):
        prefetch(distances, hopeful[min(child + LOOK_AHEAD, len(ranks) - 1)] >> 1)
        distance = stored_distance(distances, hopeful[child])
        ranks[child] += EDGE_SCORES[distance] << 32 | distance << NOTE_SHIFT
        hopeful[count], states[count] = ranks[child], states[child]
        count += distance <= HOPEFUL_EDGE_DISTANCE
    return count


@dataclass
class Pairing:
    width: int
    """How many children are looked up at each length."""
    most_nearby: int
    """How many nodes are walked to the goal at once, and how many ways one call may list."""
    tables: ReductionTables
    prices: Prices
    workers: Workers

    def reductions(self, starts: Array) -> Iterator[tuple[int, Array]]:
        """Ever higher limits on the whole reduction's length, each with the reductions found within it."""
        lengths, beam = starts["length"].copy(), no_nodes()
        starts["handicap"] = UNKNOWN_EDGES_SCORE
        for length in range(int(lengths.min()), LONGEST_REDUCTION - RADIUS + 1):
            parents = joined([beam, starts.compress(lengths == length)])
            # Only a cube that was nearly solved gets through two phases so soon. Its shortest reductions would be
            # lost among all those that take nine more moves.
            for radius in range(RADIUS if length <= RADIUS else 0):
                yield length + radius, self._walked_home(self._step(parents, length, radius)[1], length + radius)
            ranks, nearby = self._step(parents, length, RADIUS)
            yield length + RADIUS, self._walked_home(nearby, length + RADIUS)
            beam = self._nodes(parents, lowest(ranks, self.width // LOOK_UPS_PER_SURVIVOR))

    def _walked_home(self, nodes: Array, longest: int) -> Array:
        tables = self.tables.edges.images, self.tables.centres, self.tables.nearby, self.prices

        def found_from(span: range) -> Array:
            found = self.workers.scratch(NODE, self.most_nearby)
            return joined([found[: walk_home(nodes[span.start : span.stop], longest, *tables, new_buffers(), found)]])

        return joined(self.workers.map(found_from, self.workers.spans(len(nodes), WALKS_PER_CALL)))

    def _step(self, parents: Array, length: int, radius: int) -> tuple[Array, Array]:
        """The ranks of the best children, and as nodes, best first, those that are within the radius of the goal."""
        centres, edges = self.tables.centres, self.tables.edges
        ranks = select(parents, self.width, centres.guide, self.prices, self.workers, length)

        def nearby_of(span: range) -> Array:
            states, hopeful = self.workers.scratch(np.int64, 2 * len(span)).reshape(2, len(span))
            _child_states(parents, ranks[span.start : span.stop], edges.images, centres.moves, states)
            count = _score_edges(ranks[span.start : span.stop], states, edges.distances, hopeful)
            return hopeful[: keep_nearby(hopeful[:count], states, radius, self.tables.nearby)].copy()

        nearby = np.concatenate(self.workers.map(nearby_of, self.workers.spans(len(ranks), LOOK_UPS_PER_CALL)))
        return ranks, self._nodes(parents, np.sort(lowest(nearby, self.most_nearby)))

    def _nodes(self, parents: Array, ranks: Array) -> Array:
        steps = Steps(self.tables.edges.images, self.tables.centres.moves, 0)
        nodes = descend(parents, ranks, make_children, self.workers, steps, self.prices)
        nodes["handicap"] = EDGE_SCORES.take(ranks >> NOTE_SHIFT & 15)
        return nodes
