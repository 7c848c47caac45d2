"""For each pose and each twist, the fastest ways to carry the twist out. Built once for a machine, and cached.

Only *working* poses are listed: those in which a layer can turn. A way ends in some pose with the cube rotated
somehow. It is dropped if another way followed by regrips and rotations gets there as fast, because those belong
to the next twist.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from robot.mechanisms.graph import Edge, PoseGraph
from robot.mechanisms.twists import AXES, ROTATIONS, THEN, UNDO, carried, plain_twists, split
from robot.planner.travel import EFFORTS_PER_MILLISECOND, weight_of
from solver.tables import Report, Tables, load_tables, table_folder

VERSION = 1
MOST_MACHINES_CACHED = 32
"""Every change of a timing makes new tables, so the oldest are removed."""
Integers = NDArray[np.int64]
_THEN = np.array(THEN)


class TwistTable(NamedTuple):
    first_way: Integers
    """By twist * working poses + working pose; the ways run up to the next entry's first."""
    end_pose: Integers
    rotation: Integers
    weight: Integers
    path: NDArray[np.int32]
    """By way: its edges, as indexes into `all_edges`, last first and padded with -1."""


def all_edges(graph: PoseGraph) -> list[Edge]:
    return [edge for pose in range(graph.reachable) for edge in graph.edges(pose)]


def working_poses(graph: PoseGraph) -> list[int]:
    turning = [edge for edge in all_edges(graph) if edge.rotation is None]
    return sorted({edge.source for edge in turning} | {edge.target for edge in turning})


def fingerprint(graph: PoseGraph) -> str:
    """Of all that planning depends on, so that pins, pulses and cameras can change without a rebuild."""
    facts = [(edge.source, edge.target, edge.milliseconds, edge.effort, edge.twist) for edge in all_edges(graph)]
    return xxhash.xxh3_64_hexdigest(repr(facts).encode())[:12]


def load_twist_table(graph: PoseGraph) -> TwistTable:
    return TwistTable(**load_tables(f"motion-{fingerprint(graph)}", VERSION, lambda report: _build(graph, report)))


def _remove_oldest_tables() -> None:
    with suppress(OSError):  # another process may be doing the same, or still have one open
        folder = table_folder()
        newest_first = sorted(folder.glob("motion-*.tables"), key=lambda path: -path.stat().st_mtime_ns)
        for path in newest_first[MOST_MACHINES_CACHED - 1 :]:
            for each in folder.glob(f"*{path.stem.removeprefix('motion')}.tables"):
                each.unlink()


def _build(graph: PoseGraph, report: Report) -> Tables:
    _remove_oldest_tables()
    working = working_poses(graph)
    found = []
    for axis in AXES:
        for source, ways in enumerate(_AxisSearch(graph, axis).ways(working)):
            twist = axis * len(plain_twists(graph.mechanism.size, axis)) + ways[0]
            found.append((twist * len(working) + source, *ways[1:]))
            report((axis + source / len(working)) / len(AXES))
    longest = max(ways[-1].shape[1] for ways in found)
    path = np.concatenate([np.pad(w[-1], ((0, 0), (0, longest - w[-1].shape[1])), constant_values=-1) for w in found])
    row, end_pose, rotation, weight = (np.concatenate([ways[column] for ways in found]) for column in range(4))
    order = np.argsort(row, kind="stable")
    rows = len(AXES) * len(plain_twists(graph.mechanism.size, 0)) * len(working)
    first_way = np.searchsorted(row[order], np.arange(rows + 1))
    return TwistTable(first_way, end_pose[order], rotation[order], weight[order], path[order])._asdict()


class _AxisSearch:
    """Dijkstra over (pose, rotation so far, twist so far), where layers turn only about one axis of the cube."""

    def __init__(self, graph: PoseGraph, axis: int) -> None:
        from scipy.sparse import csr_array

        self.edges = all_edges(graph)
        twists = plain_twists(graph.mechanism.size, axis)
        number = {twist.layers: index for index, twist in enumerate(twists)}
        sums = np.array([[number[a.plus(b).layers] for b in twists] for a in twists])
        self.shape = (graph.reachable, len(ROTATIONS), len(twists))
        arcs = []
        for index, edge in enumerate(self.edges):
            for rotation in ROTATIONS:
                plain, own = split(carried(edge.twist, UNDO[rotation]))
                if not plain or plain.axis == axis:
                    start, end = edge.source * 24 + rotation, edge.target * 24 + THEN[own][rotation]
                    arcs.append((start, end, number[plain.layers], index))
        start, end, added, edge_index = np.array(sorted(arcs)).T
        tails = (start[:, None] * len(twists) + np.arange(len(twists))).ravel()
        heads = (end[:, None] * len(twists) + sums[added]).ravel()
        edge_index = np.repeat(edge_index, len(twists))
        weights = np.array([weight_of(edge) for edge in self.edges], dtype=np.float64)[edge_index]
        nodes = (int(np.prod(self.shape)),) * 2
        # No two arcs share both ends, since the graph keeps one edge for each target and effect.
        self.weights = csr_array((weights, (tails, heads)), shape=nodes)
        self.edge_between = csr_array((edge_index, (tails, heads)), shape=nodes)

    def ways(self, working: list[int]) -> Iterator[tuple[NDArray[Any], ...]]:
        """For each working pose: the twist, end pose, rotation, weight and path of the ways worth keeping."""
        from scipy.sparse.csgraph import dijkstra

        regrips = [edge for edge in self.edges if edge.rotation is not None and edge.target in working]
        tails = np.array([edge.source * 24 + _THEN[:, UNDO[edge.rotation or 0]] for edge in regrips], dtype=np.int64)
        delays = np.array([edge.milliseconds for edge in regrips], dtype=np.int64)
        into = [np.array([i for i, edge in enumerate(regrips) if edge.target == pose], int) for pose in working]
        for pose in working:
            distance, previous = dijkstra(self.weights, indices=pose * 24 * self.shape[2], return_predecessors=True)
            time = np.floor(distance / EFFORTS_PER_MILLISECOND).reshape(-1, self.shape[2])
            by_regrip = time[tails.reshape(-1, 24)] + delays[:, None, None]
            rival = np.array([by_regrip[edges].min(axis=0, initial=np.inf) for edges in into])
            end, rotation, twist = np.nonzero(time.reshape(self.shape)[working] < rival)
            nodes = np.ravel_multi_index((np.array(working)[end], rotation, twist), self.shape)
            yield twist, end, rotation, distance[nodes].astype(np.int64), self._paths(nodes, previous)

    def _paths(self, nodes: NDArray[Any], previous: NDArray[Any]) -> NDArray[np.int32]:
        columns = [np.full(len(nodes), -1, np.int32)]
        while (going := previous[nodes] >= 0).any():
            columns[-1][going] = self.edge_between[previous[nodes[going]], nodes[going]]
            nodes = np.where(going, previous[nodes], nodes)
            columns.append(np.full(len(nodes), -1, np.int32))
        return np.stack(columns, axis=1)
