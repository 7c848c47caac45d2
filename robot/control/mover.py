"""Moves the machine for one job: connects and homes as needed, tells the journal, and follows the cube."""

from collections.abc import Callable
from threading import Event

from robot.boards.errors import DriveError, PortError
from robot.control.drive import Drive
from robot.control.jobs import Job
from robot.control.journal import Journal
from robot.mechanisms import Plan, Step
from solver.cube import format_moves

RECONNECT_INTERVAL_SECONDS = 0.05

Confirm = Callable[[Step], bool]
"""Asked before each step; False stops the job."""
OnStep = Callable[[int], None]


class Mover:
    def __init__(self, drive: Drive, journal: Journal, connect: Callable[[], None], confirm: Confirm | None) -> None:
        self.drive, self._states, self.journal = drive, drive.states, journal
        self._connect, self._confirm = connect, confirm
        self._interrupted: tuple[str, Plan] | None = None
        """The plan that was cut short, and the cube before it."""

    @property
    def asks(self) -> bool:
        """Whether a person is asked before each step. Then nothing watches the steps."""
        return self._confirm is not None

    def get_ready(self, *, wait_seconds: float = 0.0, job: Job | None = None) -> None:
        """Connects and homes, as far as needed. Homing can turn the cube, which stays known only if that is certain."""
        confirming, aligned, empty = (job.confirms, bool(job.aligned), bool(job.empty)) if job else (False,) * 3
        if not self.drive.board.connected:
            with self.journal.stage("connect"):
                self._reconnect(self._states.clock.now() + wait_seconds)
        if empty or aligned:
            self._states.cube.lose()
        if self._states.pose is None or aligned:
            cube = self._states.cube
            state, interrupted, self._interrupted = cube.state, self._interrupted, None
            cube.assume(None)
            with self.journal.stage("home"):
                self._ask(self.drive.mechanism.home)
                homing = self.drive.home(confirming=confirming, aligned=aligned, empty=empty)
            cube.assume(homing.follow_interrupted(*interrupted) if interrupted else state and homing.follow(state))

    def perform(
        self, plan: Plan, first_index: int = 0, on_step: OnStep = lambda index: None, enough: Event | None = None
    ) -> Plan:
        """Returns the part that was made: all, unless `enough` was set meanwhile. Events count from `first_index`."""
        if not self.asks:
            return self._run(plan, first_index, on_step, enough)
        for index, step in enumerate(plan.steps):
            self._ask(step)
            self._run(plan.between(index, index + 1), first_index + index, lambda _: None, None)
        return plan

    def _run(self, plan: Plan, first_index: int, on_step: OnStep, enough: Event | None) -> Plan:
        cube, size, ends = self._states.cube, self.drive.machine.size, (0.0, *self.drive.as_played(plan).end_seconds)
        steps_done = 0

        def report(index: int) -> None:
            nonlocal steps_done
            steps_done = index + 1
            on_step(index)
            cube.follow(moves := plan.effects[index].moves)
            seconds = round((ends[index + 1] - ends[index]) / self.drive.speed, 9)
            self.journal.tell("step", index=first_index + index, moves=format_moves(moves, size), seconds=seconds)

        self._states.check_not_stopped()
        if not plan.steps:
            return plan
        before = cube.state
        try:
            made = self.drive.run(plan, report, enough)
        except BaseException:
            self._interrupted = (before, plan) if before else None
            cube.lose()
            self.journal.plans.append(plan.between(0, steps_done))
            raise
        finally:
            if not all(move.is_rotation(size) for move in plan.moves):
                cube.changed_at = self._states.clock.now()
        self.journal.plans.append(made)
        return made

    def _ask(self, step: Step) -> None:
        if self._confirm is not None and not self._confirm(step):
            self.drive.stop()
        self._states.check_not_stopped()

    def _reconnect(self, deadline: float) -> None:
        while True:
            try:
                return self._connect()
            except (PortError, DriveError):
                if self._states.clock.now() >= deadline:
                    raise
            self._states.clock.wait(RECONNECT_INTERVAL_SECONDS, self._states.stopping)
            self._states.check_not_stopped()
