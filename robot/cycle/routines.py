"""What each kind of job does, and how a solve carries on after a fault."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from robot.config import Machine
from robot.cycle.calibrating import collect_examples
from robot.cycle.jobs import Job
from robot.cycle.journal import Journal
from robot.cycle.motion import Motion
from robot.cycle.sight import Sight
from robot.drive import AlignmentNeededError, DriveError, HomingError, StoppedError
from robot.mechanisms import Plan
from robot.planner import Planner
from solver.cube import Move, format_moves, is_solved, parse_moves, random_state, solved_state
from solver.cube.listing import from_state
from solver.cube.patterns import read_pattern, shows_pattern
from solver.errors import InputError, JobError
from solver.methods import check_options, method_name
from solver.search import SearchOptions
from vision.cameras import CameraError
from vision.fixed import learn, save_calibration

MOST_RECOVERIES = 3
REPLUG_WAIT_SECONDS = 10.0
MOST_MOVES = 2000


class NotReachedError(JobError):
    """The cube did not follow the turns."""


@dataclass(frozen=True)
class Order:
    """A job's texts, read and checked before anything moves."""

    moves: tuple[Move, ...] | None
    state: str | None
    target: str | None
    notices: tuple[str, ...]


def read_order(job: Job, size: int) -> Order:
    method_name(size, job.method)
    check_options(SearchOptions(job.seconds or 0.0))
    if job.kind == "moves" and job.moves is None:
        raise InputError("A job of kind moves needs `moves`, such as R U R'.")
    if job.kind == "pattern" and job.target is None:
        raise InputError("A job of kind pattern needs a `target`: a name such as checkerboard, moves or a state.")
    parsed = None if job.moves is None else parse_moves(job.moves, size)
    if parsed and len(parsed.moves) > MOST_MOVES:
        raise InputError(f"The job has {len(parsed.moves):,} moves, and the limit is {MOST_MOVES:,}. Split it.")
    pattern = None if job.target is None else read_pattern(job.target, size)
    return Order(
        parsed.moves if parsed else None,
        None if job.state is None else from_state(job.state, size).state,
        pattern.state if pattern else None,
        tuple(part.notice for part in (parsed, pattern) if part and part.notice),
    )


@dataclass
class Routine:
    """One job, from start to end."""

    job: Job
    journal: Journal
    machine: Machine
    motion: Motion
    planner: Planner
    sight: Sight
    threads: int
    calibration_path: Path
    aligned: bool

    def run(self) -> None:
        job, journal, motion = self.job, self.journal, self.motion
        order = read_order(job, self.machine.size)
        journal.warn(*order.notices)
        if job.kind in ("solve", "pattern"):
            self._reach(order)
            return
        motion.get_ready(journal, aligned=self.aligned)
        if job.kind == "scan":
            journal.outcome.state = self.sight.read(journal, "scan")
            journal.outcome.solved = is_solved(journal.outcome.state)
        elif job.kind in ("home", "load"):
            goal = motion.mechanism.home if job.kind == "home" else motion.mechanism.load
            self._move((), self.planner.go_to(motion.pose, goal))
            if job.kind == "load":
                motion.state = None
        elif job.kind == "calibrate":
            self._calibrate()
        elif order.moves is not None:
            self._move(order.moves, self.planner.carry_out(order.moves, motion.pose))
        else:
            size = self.machine.size
            self._turn(solved_state(size), random_state(size, random.Random()))

    def _reach(self, order: Order) -> None:
        """Scans, turns and looks again until the camera sees the goal."""
        journal, recoveries = self.journal, self.journal.outcome.recoveries
        given = order.state
        if given is not None and self.motion.drive.pose is None:
            journal.warn(
                "The machine had to home, which can turn the cube, so it was scanned in place of the given state."
            )
            given = None
        self.motion.state, seen = given, None
        while True:
            try:
                wait_seconds = REPLUG_WAIT_SECONDS if recoveries else 0.0
                self.motion.get_ready(journal, wait_seconds=wait_seconds, aligned=self.aligned and not recoveries)
                if given is None:
                    seen = self.sight.read(journal, "scan")
                    journal.outcome.state = journal.outcome.state or seen
                if seen is None or not shows_pattern(seen, order.target):
                    self._turn(given or seen or "", order.target)
                    seen = self.sight.read(journal, "verify")
                if shows_pattern(seen, order.target):
                    journal.outcome.solved = is_solved(seen)
                    return
                raise NotReachedError(
                    "The cube did not follow the turns. Check that the machine holds it firmly, "
                    "and with `robotd tune` that each joint turns the right way."
                )
            except (StoppedError, HomingError, AlignmentNeededError):
                raise
            except (DriveError, CameraError, NotReachedError) as fault:
                journal.check_not_stopped()
                if len(recoveries) == MOST_RECOVERIES:
                    raise JobError(f"Gave up after {MOST_RECOVERIES} recoveries. {fault}") from None
                recoveries.append(str(fault))
                journal.tell("recovery", message=str(fault))
                # What the verifying scan has just seen needs no second scan.
                given, seen = (seen if isinstance(fault, NotReachedError) else None), None

    def _turn(self, state: str, target: str | None) -> None:
        with self.journal.stage("solve"):
            try:
                moves, plan = self.planner.solve(
                    state,
                    self.motion.pose,
                    seconds=self.job.seconds,
                    threads=self.threads,
                    cancel=self.journal.cancel,
                    method=self.job.method,
                    target=target,
                )
            finally:
                self.journal.check_not_stopped()
        self._move(moves, plan)

    def _move(self, moves: Sequence[Move], plan: Plan) -> None:
        journal, outcome = self.journal, self.journal.outcome
        with journal.stage("plan"):
            plan = self.motion.checked(plan)
        outcome.state, outcome.start_pose, outcome.steps = self.motion.state, plan.start, plan.steps
        outcome.moves, outcome.motion_seconds = format_moves(moves, self.machine.size), plan.seconds
        journal.tell("plan", moves=outcome.moves, steps=len(plan.steps), seconds=plan.seconds)
        with journal.stage("motion"):
            self.motion.perform(journal, plan)

    def _calibrate(self) -> None:
        outcome, machine = self.journal.outcome, self.machine
        outcome.start_pose = self.motion.pose
        with self.journal.stage("calibrate"):
            try:
                outcome.examples = collect_examples(self.journal, machine, self.motion, self.planner, self.sight)
            finally:
                outcome.steps = tuple(step for plan in self.journal.plans for step in plan.steps)
                outcome.motion_seconds = sum(plan.seconds for plan in self.journal.plans)
            outcome.calibration = learn(machine.cameras, machine.size, outcome.examples, centres=machine.centres)
        save_calibration(self.calibration_path, outcome.calibration)
        outcome.calibration_path = self.calibration_path
        self.journal.warn(*outcome.calibration.warnings)
