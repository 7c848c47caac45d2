"""Every kind of motion that a job needs, as plans that have passed the machine's rules."""

from __future__ import annotations

import threading
import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from core.errors import InputError, JobError
from robot.config import Machine
from robot.mechanisms import Plan, Pose, check_steps, mechanism_for
from robot.mechanisms.graph import Edge, graph_for
from robot.planner.travel import EFFORTS_PER_MILLISECOND, way_to
from solver import methods
from solver.cube import Move, apply_moves, size_of, solved_state
from solver.cube.state import for_size
from solver.search import CostAutomaton, SearchOptions, available_cores
from vision.cameras.frames import DEVICE_LATENCY_SECONDS, USUAL_FRAME_SECONDS

if TYPE_CHECKING:
    from robot.planner.automaton import Automata
    from robot.planner.exact import ExactPlanner
    from robot.planner.scanning import ScanPlanner

SHORTEST_SEARCH_SECONDS, LONGEST_SEARCH_SECONDS = 0.02, 2.0
SEARCH_SECONDS_PER_TURN_SECOND = {2: 20.0, 3: 0.6, 4: 4.0}
"""By cube size. A longer search saves motion in proportion to the time that a turn takes."""
STOPPING_SECONDS = 0.002
"""Kept back from the budget, for the search's threads to end."""


class Planner:
    def __init__(self, machine: Machine) -> None:
        self.machine, self.mechanism = machine, mechanism_for(machine)
        self._graph = graph_for(machine)
        self._planning_seconds = 0.0

    def begin_preparing(self, method: str | None = None) -> None:
        """Refuses a method that needs more memory than there is, and starts what can go on beside other work."""
        methods.engine_for(self.machine.size, method).begin_preparing()

    def prepare(self, method: str | None = None) -> None:
        """Builds or loads every table and all compiled code, so that the first job is as quick as the rest."""
        self.begin_preparing(method)
        home, size = self.mechanism.home, self.machine.size
        turns = [Move(face, 1) for face in self.faces]
        self.carry_out(turns, home)
        if self.machine.cameras:
            self.scan(home, short=True)
        if not self._is_steered(method):
            methods.prepare(size, method)
        else:
            # A solver keeps what it works out from the prices, so one small search leaves it ready.
            self.solve(apply_moves(solved_state(size), turns), home, seconds=0, threads=1, method=method)

    def carry_out(self, moves: Iterable[Move], pose: Pose) -> Plan:
        """The fastest plan with the effect of the moves. The cube may end in any orientation."""
        return self._plan(pose, self._exact.edges(moves, pose))

    def seconds_for(self, moves: Iterable[Move], pose: Pose) -> float:
        """How long `carry_out`'s plan would take, but for the overlaps before its first turn and after its last."""
        return self._exact.milliseconds(moves, pose) / 1000

    def solve(
        self,
        state: str,
        pose: Pose,
        *,
        seconds: float | None = None,
        threads: int | None = None,
        cancel: threading.Event | None = None,
        method: str | None = None,
        target: str | None = None,
        watched: bool = False,
    ) -> tuple[tuple[Move, ...], Plan]:
        """The solution with the fastest plan that the budget finds, for a state in the machine's frame.

        A plan that is `watched` is the fastest together with the last look at the corners.
        """
        if size_of(state) != self.machine.size:
            raise InputError(f"{self.machine.name} takes a {self.machine.puzzle}, and this cube has another size.")
        self.begin_preparing(method)
        budget = self.default_seconds(method) if seconds is None else seconds
        options = SearchOptions(
            budget, available_cores() if threads is None else threads, cancel=cancel or threading.Event()
        )
        afterwards = self._scanner.corner_weights if watched else None
        best: tuple[int, tuple[Move, ...]] | None = None
        with closing(self._solutions(state, pose, method, methods.check_options(options), target)) as solutions:
            for moves in solutions:
                milliseconds = self._exact.milliseconds(moves, pose, afterwards)
                if best is None or milliseconds < best[0]:
                    best = milliseconds, moves
        if best is None and options.cancel.is_set():
            raise JobError("The search was stopped before it had a solution.")
        if best is None:
            raise JobError(f"No solution was found in {budget:g} s. Allow more time, or use another method.")
        started = time.perf_counter()
        plan = self._plan(pose, self._exact.edges(best[1], pose, afterwards))
        self._planning_seconds = time.perf_counter() - started
        return best[1], plan

    def watched_seconds(self, plan: Plan) -> float:
        """With about the motion that the last look at the corners will take."""
        weight = int(self._scanner.corner_weights[self._graph.number(plan.end)])
        return plan.seconds + weight // EFFORTS_PER_MILLISECOND / 1000

    def variant(self, plan: Plan, seed: int) -> Plan:
        """A watched plan that is as fast and makes the same turns, and may show other faces on its way."""
        return self._plan(plan.start, self._exact.edges(plan.moves, plan.start, self._scanner.corner_weights, seed))

    def default_seconds(self, method: str | None = None) -> float:
        """The search budget that suits the machine: the slower its turns, the more a longer search saves."""
        size = self.machine.size
        chosen = methods.method_for(size, method)
        if chosen.seeks_proof and not chosen.takes_prices:
            return chosen.default_seconds
        if self.machine.search_seconds is not None:
            return self.machine.search_seconds
        budget = self.turn_seconds * for_size(SEARCH_SECONDS_PER_TURN_SECOND, size)
        return round(min(max(budget, SHORTEST_SEARCH_SECONDS), LONGEST_SEARCH_SECONDS), 3)

    @cached_property
    def turn_seconds(self) -> float:
        """The mean time of a turn, with the regrips and rotations that lead to it."""
        turns = [Move(face, turns) for turns in (1, 2, 3) for face in self.faces]
        return self.seconds_for(turns, self.mechanism.home) / len(turns)

    def costs(self, pose: Pose) -> CostAutomaton:
        """The machine's prices, in milliseconds, for a search that starts in this pose."""
        return self._automata.starting_at(self._graph.number(pose))

    @property
    def faces(self) -> str:
        """The faces of the cube that the machine can turn."""
        return self._exact.faces

    def scan(self, pose: Pose, *, short: bool = False) -> list[Plan]:
        """The fastest rotations that show every sticker. Take a picture after each plan; a plan may be empty.

        A `short` one is the fastest if it may be left as soon as the cube is known, and a solve follows.
        """
        plans = []
        for edges in self._scanner.legs(self._graph.number(pose), short):
            plans.append(self._plan(pose, edges))
            pose = plans[-1].end
        return plans

    def go_to(self, pose: Pose, goal: Pose) -> Plan:
        """The fastest way to a pose, with no layer turned. An endless joint stops at any equivalent angle."""
        return self._plan(pose, way_to(self._graph, pose, pose | goal))

    def _solutions(
        self, state: str, pose: Pose, method: str | None, options: SearchOptions, target: str | None
    ) -> Generator[tuple[Move, ...], None, None]:
        # The last answer is priced and then planned, and each takes about as long as planning did last time.
        seconds = options.seconds - min(STOPPING_SECONDS + 2 * self._planning_seconds, options.seconds / 4)
        if self._is_steered(method):
            costs, options = self.costs(pose), replace(options, faces=self.faces)
            if self.machine.size == 3:
                # A glance by move count finds a nearly solved cube's few moves sooner than the steered search does.
                methods.engine_for(3, method).prepare(replace(options, costs=costs))
                started = time.perf_counter()
                yield from list(methods.stream(state, method, replace(options, seconds=0, threads=1), target))[-1:]
                seconds = max(0.0, seconds - (time.perf_counter() - started))
            options = replace(options, costs=costs)
        yield from methods.stream(state, method, replace(options, seconds=seconds), target)

    def _is_steered(self, method: str | None) -> bool:
        return methods.method_for(self.machine.size, method).takes_prices

    def _plan(self, pose: Pose, edges: Sequence[Edge]) -> Plan:
        return check_steps(self.mechanism, pose, self._graph.steps_along(pose, edges))

    # Each part loads on first use: homing needs neither Numba nor any table.

    @cached_property
    def _exact(self) -> ExactPlanner:
        from robot.planner.exact import ExactPlanner

        return ExactPlanner(self._graph)

    @cached_property
    def _automata(self) -> Automata:
        from robot.planner.automaton import Automata

        return Automata(self._exact)

    @cached_property
    def _scanner(self) -> ScanPlanner:
        from robot.planner.scanning import ScanPlanner

        latencies = (camera.latency_seconds for camera in self.machine.cameras.values())
        latency = max((DEVICE_LATENCY_SECONDS if seconds is None else seconds for seconds in latencies), default=0.0)
        return ScanPlanner(self._graph, round((latency + USUAL_FRAME_SECONDS) * 1000))
