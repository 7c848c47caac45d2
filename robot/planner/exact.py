"""The fastest legal way to carry out given moves: a shortest path over pose, orientation and progress."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from robot.mechanisms import Pose
from robot.mechanisms.graph import Edge, PoseGraph
from robot.mechanisms.twists import (
    AXES,
    ROTATIONS,
    THEN,
    UNDO,
    Twist,
    as_plain_twists,
    carried,
    plain_twists,
    split,
    twist_of,
)
from robot.planner.kernels import UNREACHABLE, Integers, Ways, advance, retreat
from robot.planner.missing_face import without_face
from robot.planner.travel import EFFORTS_PER_MILLISECOND, Arrival, arrivals
from robot.planner.twist_table import all_edges, load_twist_table, working_poses
from solver.cube import FACES, Move, format_moves
from solver.errors import InputError


class ExactPlanner:
    def __init__(self, graph: PoseGraph) -> None:
        self.graph, self.size = graph, graph.mechanism.size
        self._edges = all_edges(graph)
        self._working = {pose: index for index, pose in enumerate(working_poses(graph))}
        self._table = table = load_twist_table(graph)
        self._by_weight = Ways(table.first_way, table.end_pose, table.rotation, np.array(table.weight), np.array(THEN))
        self._by_time = self._by_weight._replace(cost=table.weight // EFFORTS_PER_MILLISECOND)
        self._entrances: dict[int, dict[int, Arrival]] = {}
        self.nodes, self.ways = len(self._working) * len(ROTATIONS), len(table.weight)
        self.faces = "".join(face for face in FACES if self.can_carry_out(twist_of((Move(face, 1),), self.size)))
        """The faces of the cube that the machine can turn."""

    def can_carry_out(self, twist: Twist) -> bool:
        return bool(self.advanced(self.start_vector(0), twist).min() < UNREACHABLE)

    def start_vector(self, pose: int) -> Integers:
        """Milliseconds from a pose to the nodes at which work can begin."""
        vector = np.full(self.nodes, UNREACHABLE)
        for node, arrival in self._entrances_from(pose).items():
            vector[node] = arrival.weight // EFFORTS_PER_MILLISECOND
        return vector

    def advanced(self, spent: Integers, twist: Twist) -> Integers:
        return advance(spent, self._by_time, *_as_machine_sees(twist))

    def milliseconds_left(self, twists: Sequence[Twist]) -> Integers:
        """By node, the time in which the twists can be carried out."""
        left = np.zeros(self.nodes, np.int64)
        for twist in reversed(twists):
            left, _ = retreat(left, self._by_time, *_as_machine_sees(twist))
        return left

    def milliseconds(self, moves: Iterable[Move], pose: Pose) -> int:
        """The time of the fastest plan, without making the plan."""
        spent = self.start_vector(self.graph.number(pose))
        twists = self._twists(moves)
        for twist in twists:
            spent = self.advanced(spent, twist)
        return int(spent.min()) if twists else 0

    def edges(self, moves: Iterable[Move], pose: Pose) -> list[Edge]:
        twists = self._twists(moves)
        if not twists:
            return []
        left, choices = np.zeros(self.nodes, np.int64), []
        for twist in reversed(twists):
            left, choice = retreat(left, self._by_weight, *_as_machine_sees(twist))
            choices.append(choice.astype(np.int32))
        entrances = self._entrances_from(self.graph.number(pose))
        node = min(entrances, key=lambda node: entrances[node].weight + left[node])
        if left[node] >= UNREACHABLE:
            stuck = next((twist for twist in twists if not self.can_carry_out(twist)), twists[0])
            raise InputError(f"This machine cannot make the turn {format_moves(stuck.moves(), self.size)}.")
        edges = list(entrances[node].edges)
        for twist, chosen in zip(twists, reversed(choices), strict=True):
            way, frame = chosen[node], _as_machine_sees(twist)[1][node % 24]
            edges += [self._edges[index] for index in self._table.path[way, ::-1] if index >= 0]
            node = self._table.end_pose[way] * 24 + THEN[frame][self._table.rotation[way]]
        return edges

    def _twists(self, moves: Iterable[Move]) -> list[Twist]:
        twists = as_plain_twists(moves, self.size)
        if self.size == 3 and len(self.faces) == 5:
            (missing,) = set(FACES) - set(self.faces)
            return as_plain_twists(without_face(twists, missing), self.size)
        return twists

    def _entrances_from(self, pose: int) -> dict[int, Arrival]:
        if pose not in self._entrances:
            found = arrivals(pose, self._working, self.graph.edges)
            self._entrances[pose] = {self._working[arrival.pose] * 24 + arrival.rotation: arrival for arrival in found}
        return self._entrances[pose]


@cache
def _twist_numbers(size: int) -> dict[Twist, int]:
    return {twist: number for number, twist in enumerate(t for axis in AXES for t in plain_twists(size, axis))}


@cache
def _as_machine_sees(twist: Twist) -> tuple[Integers, Integers]:
    """By orientation: the plain twist that the machine makes, and the orientation that this leaves.

    The machine leaves out the twist's rotation, so the frame in which later moves are named shifts back by it.
    """
    parts = [split(carried(twist, orientation)) for orientation in ROTATIONS]
    numbers = _twist_numbers(len(twist.layers))
    frames = [THEN[orientation][UNDO[rotation]] for orientation, (_, rotation) in enumerate(parts)]
    return np.array([numbers[plain] for plain, _ in parts]), np.array(frames)
