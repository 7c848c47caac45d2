"""Finds the moves that take the cube to its goal, and makes them. The search goes on while the machine moves.

Each search starts from where the motion beside it will end, and `SearchTime` chooses that motion. A later search's
plan is taken only if it is faster than what is left of the earlier one.
"""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import reduce
from operator import attrgetter

from robot.control.goal import Goal
from robot.control.jobs import Job
from robot.control.mover import Mover
from robot.control.state_machine import STOP_POLL_SECONDS
from robot.control.watching import Watch
from robot.mechanisms import Plan
from robot.mechanisms.twists import without_rotations
from robot.planner import Planner
from robot.planner.search_time import SearchTime
from solver.cube import Move, apply_moves, format_moves


@dataclass
class Turning:
    """For one job."""

    job: Job
    mover: Mover
    planner: Planner
    threads: int

    def __post_init__(self) -> None:
        self._drive, self._journal, self._states = self.mover.drive, self.mover.journal, self.mover.drive.states
        self._carries_on, self._first_plan = False, 0
        self._before: Plan | None = None

    def carry_on(self) -> None:
        """The cube has followed so far, so the outcome will tell the next motion as going on from the last."""
        self._carries_on = True

    def make(self, moves: Sequence[Move], plan: Plan) -> None:
        self._begin(moves, plan)
        with self._motion(plan):
            self.mover.perform(plan)

    def reach(self, state: str, goal: Goal, watch: Watch | None = None, *, scanned: bool = False) -> None:
        """With a watch, it ends early if the cube is seen not to follow.

        Only a cube that was just `scanned` is rotated before its plan: the moves must fit a state that was given.
        """
        with self._journal.stage("solve"):
            time = SearchTime(self.planner, self.job.method, self.job.seconds, self._drive.speed)
            lead, seconds = time.first_search(self._drive.pose, may_move=scanned)
            state = apply_moves(state, lead.moves)
            goal = replace(goal, pattern=goal.pattern and apply_moves(goal.pattern, lead.moves))
            moves, rest = self._search_beside(lead, 0, state, goal, seconds, watch)
        self._begin(moves, rest)
        done, seconds_of = Plan(rest.start), self.planner.watched_seconds if watch else attrgetter("seconds")
        with self._motion(rest):
            while not (watch and watch.saw_mismatch) and (further := time.next_search(rest)):
                steps, seconds = further
                part, rest = rest.between(0, steps), rest.between(steps, len(rest.steps))
                state = apply_moves(state, part.moves)
                _, other = self._search_beside(part, len(done.steps), state, goal, seconds, watch)
                done = done.then(part)
                rest = self._revise(done, rest, min(rest, other, key=seconds_of))
            if watch:
                last = watch.for_the_end(rest)
                self._revise(done, rest, last.plan)
                watch.perform(last, len(done.steps))
            else:
                self.mover.perform(rest, len(done.steps))

    def _search_beside(
        self, part: Plan, first_index: int, state: str, goal: Goal, seconds: float, watch: Watch | None
    ) -> tuple[Sequence[Move], Plan]:
        """Carries out the part, and meanwhile solves the `state` that it will leave."""
        cancel = threading.Event()
        with ThreadPoolExecutor(1, "search") as pool:
            search = pool.submit(
                self.planner.solve,
                state,
                part.end,
                seconds=seconds,
                threads=self.threads,
                cancel=cancel,
                method=self.job.method,
                target=goal.target_for(state, self._states.cube.colours),
                watched=watch is not None,
            )
            try:
                if part.steps:
                    self._states.clock.keep_pace_with(search)
                    with self._journal.aside("motion"):
                        if watch:
                            watch.perform(watch.with_looks(part, is_last=False), first_index)
                        else:
                            self.mover.perform(part, first_index)
                with self._journal.aside("solve"):
                    while not wait([search], STOP_POLL_SECONDS).done:
                        self._states.check_not_stopped()
                return search.result()
            finally:
                cancel.set()

    @contextmanager
    def _motion(self, plan: Plan) -> Iterator[None]:
        """If it ends early, the outcome keeps only the steps that were finished."""
        try:
            with self._journal.stage("motion"):
                yield
        finally:
            outcome = self._journal.outcome
            made = reduce(Plan.then, self._journal.plans[self._first_plan :] or [Plan(plan.start)])
            if len(made.steps) < len(outcome.steps):
                size = self.planner.machine.size
                outcome.moves, outcome.steps = format_moves(without_rotations(made.moves, size), size), made.steps
                outcome.motion_seconds = self._drive.as_played(made).seconds

    def _revise(self, done: Plan, rest: Plan, better: Plan) -> Plan:
        if better.steps != rest.steps:
            whole = done.then(better)
            self._announce(without_rotations(whole.moves, self.planner.machine.size), whole)
        return better

    def _begin(self, moves: Sequence[Move], plan: Plan) -> None:
        outcome, cube = self._journal.outcome, self._states.cube
        with self._journal.stage("plan"):
            self._drive.timeline(plan)
        self._before = reduce(Plan.then, self._journal.plans[self._first_plan :]) if self._carries_on else None
        if not self._carries_on:
            outcome.state, outcome.colours, outcome.start_pose = cube.state, cube.colours, plan.start
            self._first_plan = len(self._journal.plans)
        self._carries_on = False
        self._announce(moves, plan)

    def _announce(self, moves: Sequence[Move], plan: Plan) -> None:
        outcome, size, as_played = self._journal.outcome, self.planner.machine.size, self._drive.as_played
        self._journal.tell(
            "plan", moves=format_moves(moves, size), steps=len(plan.steps), seconds=as_played(plan).seconds
        )
        if self._before:
            moves, plan = without_rotations([*self._before.moves, *moves], size), self._before.then(plan)
        outcome.moves, outcome.steps, outcome.motion_seconds = (
            format_moves(moves, size),
            plan.steps,
            as_played(plan).seconds,
        )
