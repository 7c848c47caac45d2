"""What each kind of job does, and how a solve carries on after a fault."""

import random
from dataclasses import dataclass
from pathlib import Path

from core.errors import InputError, JobError
from robot.boards.errors import AlignmentNeededError, DriveError, HomingError, StoppedError
from robot.config import Machine
from robot.control.calibrating import collect_examples
from robot.control.goal import Colours, Goal, colours_spelt
from robot.control.jobs import Job, JobKind
from robot.control.measuring.routine import Measuring
from robot.control.scanning import Scanning
from robot.control.turning import Turning
from robot.control.watching import watch_for
from solver.cube import Move, is_solved, parse_moves, random_state, solved_state
from solver.cube.listing import from_state
from solver.cube.patterns import read_pattern, shows_pattern
from solver.methods import check_options, method_name
from solver.search import SearchOptions
from vision.cameras import CameraError
from vision.fixed import learn, save_calibration

MOST_RECOVERIES = 3
REPLUG_WAIT_SECONDS = 10.0
MOST_MOVES = 2000
NOT_FOLLOWED = (
    "The cube did not follow the turns. Check that the machine holds it firmly, "
    "and with `robotd tune` that each joint turns the right way."
)
FALSE_ALARM = (
    "A picture taken along the way seemed to show a slip, and a full scan found none. If that recurs, raise the "
    "camera's `latency_seconds`, or write `verify: full`."
)
NOT_CHECKED = "The result was not checked: this machine has no camera."
HOW_TO_ENTER = "with `robotd run --once STATE`, in the page's Run view, or as the job's `state`"
CUBE_LOST = "The machine had to home after an unfinished motion, which may have turned the cube"


@dataclass(frozen=True)
class Order:
    """A job's texts, read and checked before anything moves."""

    moves: tuple[Move, ...] | None
    state: str | None
    colours: Colours | None
    """Of `state`, if it names them."""
    goal: Goal
    notices: tuple[str, ...]


def read_order(job: Job, size: int) -> Order:
    method_name(size, job.method)
    check_options(SearchOptions(job.seconds or 0.0))
    if job.kind == "moves" and job.moves is None:
        raise InputError("A job of kind moves needs `moves`, such as R U R'.")
    if job.kind == "pattern" and job.target is None:
        raise InputError("A job of kind pattern needs a `target`: a name such as checkerboard, moves or a state.")
    if (job.empty or job.aligned) and job.kind not in ("home", "load"):
        raise InputError(f"A job of kind {job.kind} takes neither `empty` nor `aligned`. Start a home job first.")
    parsed = None if job.moves is None else parse_moves(job.moves, size)
    if parsed and len(parsed.moves) > MOST_MOVES:
        raise InputError(f"The job has {len(parsed.moves):,} moves, and the limit is {MOST_MOVES:,}. Split it.")
    pattern = None if job.target is None else read_pattern(job.target, size)
    target_colours = colours_spelt(job.target, size) if job.exact_colours else None
    if job.exact_colours and target_colours is None:
        raise InputError("Exact colours need a `target` that is a state in colour initials: W, R, G, Y, O and B.")
    return Order(
        parsed.moves if parsed else None,
        None if job.state is None else from_state(job.state, size).state,
        colours_spelt(job.state, size),
        Goal(pattern.state if pattern else None, target_colours),
        tuple(part.notice for part in (parsed, pattern) if part and part.notice),
    )


def require_camera(machine: Machine, kind: JobKind) -> None:
    if kind in ("scan", "calibrate", "measure") and not machine.cameras:
        raise InputError(f"{machine.name} has no camera, so it cannot {kind}. Add one under `cameras` in its config.")


def require_cube(machine: Machine, job: Job, known: bool) -> None:
    if job.kind in ("solve", "pattern") and not (machine.cameras or job.state or known):
        raise InputError(f"{machine.name} has no camera, and does not know its cube. Enter the cube {HOW_TO_ENTER}.")


class Routine:
    """One job, from start to end."""

    def __init__(self, job: Job, scanning: Scanning, threads: int, calibration_path: Path) -> None:
        self.job, self.scanning, self.calibration_path = job, scanning, calibration_path
        self.journal, self.planner, self.mover = scanning.journal, scanning.planner, scanning.mover
        self.drive, self.states, self.machine = self.mover.drive, self.mover.drive.states, self.planner.machine
        self.turning = Turning(job, self.mover, self.planner, threads)
        self._watches = self.machine.verify == "watch"

    def run(self) -> None:
        job, outcome, drive = self.job, self.journal.outcome, self.drive
        order = read_order(job, self.machine.size)
        self.journal.warn(*order.notices)
        if job.kind in ("solve", "pattern"):
            if order.state is not None:
                self.states.cube.assume(order.state, order.colours)
            self._reach(order)
            return
        self.mover.get_ready(job=job)
        if job.kind == "scan":
            # A scan turns no layer, so a camera that may be late is waited for: the cube may just have been put in.
            self.states.cube.changed_at = self.states.clock.now()
            outcome.state = self.scanning.read("scan", needs_proof=lambda state: False)
            outcome.solved = is_solved(outcome.state)
            if outcome.solved and (unproven := self.scanning.unproven_by):
                outcome.solved = None
                self.journal.warn(f"The cube looks solved, but the pictures from {unproven} may be old ones.")
        elif job.kind in ("home", "load"):
            goal = drive.mechanism.home if job.kind == "home" else drive.mechanism.load
            self.turning.make((), self.planner.go_to(drive.pose, goal))
            if job.kind == "load":
                self.states.cube.lose()
        elif job.kind == "calibrate":
            self._calibrate()
        elif job.kind == "measure":
            with self.journal.stage("measure"):
                outcome.proposal = Measuring(self.mover, self.journal, self.scanning.cameras).run()
        elif order.moves is not None:
            self.turning.make(order.moves, self.planner.carry_out(order.moves, drive.pose))
        else:
            size = self.machine.size
            self.turning.reach(solved_state(size), Goal(random_state(size, random.Random())))

    def _reach(self, order: Order) -> None:
        """Turns the cube to the goal, and carries on after each fault."""
        outcome, known = self.journal.outcome, order.state is not None
        while True:
            try:
                self.mover.get_ready(wait_seconds=REPLUG_WAIT_SECONDS if outcome.recoveries else 0.0)
                if not self.machine.cameras:
                    return self._turn_unseen(order.goal)
                if self._turn_and_look(order.goal, known):
                    return None
                known = True  # what has just been seen needs no second scan
            except (StoppedError, HomingError, AlignmentNeededError):
                raise
            except (DriveError, CameraError) as fault:
                known = False
                self._recover_from(str(fault))

    def _turn_and_look(self, goal: Goal, known: bool) -> bool:
        """Whether the camera then sees the goal. The cube is scanned first, unless it is `known`."""
        outcome, cube = self.journal.outcome, self.states.cube
        start, seen = cube.state if known else None, None
        if start is None:
            if known:
                self.journal.warn(f"{CUBE_LOST}, so it was scanned in place of the given state.")

            def needs_proof(state: str) -> bool:
                """An old picture of a scrambled cube only wastes turns, unless those of its solve are to follow."""
                may_be_the_goal = shows_pattern(state, goal.pattern)
                return may_be_the_goal or bool(outcome.recoveries) or self.scanning.may_show_an_earlier_run

            start = seen = self.scanning.read("scan", needs_proof, short=not outcome.recoveries)
            outcome.state = outcome.state or seen
        if seen is None or not goal.is_shown(seen, cube.colours):
            watch = watch_for(self.scanning) if self._watches else None
            self.turning.reach(start, goal, watch, scanned=seen is not None)
            predicted = cube.state
            seen = self.scanning.read(
                "verify", needs_proof=lambda state: True, instead=watch.confirm if watch else None
            )
            if watch and watch.saw_mismatch and self.scanning.began_with(predicted):
                self._watches = False
                self.journal.warn(FALSE_ALARM)
                self.turning.carry_on()
            elif not goal.is_shown(seen, cube.colours):
                self._recover_from(NOT_FOLLOWED)
        if reached := goal.is_shown(seen, cube.colours):
            outcome.solved = is_solved(seen)
            self.journal.warn(*goal.notices(seen, cube.colours))
        return reached

    def _turn_unseen(self, goal: Goal) -> None:
        outcome = self.journal.outcome
        if (state := self.states.cube.state) is None:
            fault = f"{outcome.recoveries.pop()} " if outcome.recoveries else ""
            raise JobError(f"{fault}{CUBE_LOST}. Enter the cube again as it lies now, {HOW_TO_ENTER}.")
        self.turning.reach(state, goal)
        outcome.solved = None
        self.journal.warn(NOT_CHECKED, *goal.notices(state, self.states.cube.colours))

    def _recover_from(self, fault: str) -> None:
        self.states.check_not_stopped()
        recoveries = self.journal.outcome.recoveries
        if len(recoveries) == MOST_RECOVERIES:
            raise JobError(f"Gave up after {MOST_RECOVERIES} recoveries. {fault}") from None
        recoveries.append(fault)
        self.journal.tell("recovery", message=fault)

    def _calibrate(self) -> None:
        outcome, machine = self.journal.outcome, self.machine
        outcome.start_pose = self.drive.pose
        with self.journal.stage("calibrate"):
            try:
                outcome.examples = collect_examples(self.scanning)
            finally:
                outcome.steps = tuple(step for plan in self.journal.plans for step in plan.steps)
                outcome.motion_seconds = sum(plan.seconds for plan in self.journal.plans)
            outcome.calibration = learn(machine.cameras, machine.size, outcome.examples, centres=machine.centres)
        save_calibration(self.calibration_path, outcome.calibration)
        outcome.calibration_path = self.calibration_path
        self.journal.warn(*outcome.calibration.warnings)
