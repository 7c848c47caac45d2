"""Moves the machine: checks every plan against its rules, and finds a known pose after any fault."""

import time
from collections.abc import Callable
from pathlib import Path

from robot.config import Machine
from robot.cycle.journal import Journal
from robot.drive import Drive, DriveError, PortError
from robot.mechanisms import Plan, Pose, Step, check_steps, mechanism_for
from solver.cube import apply_moves, format_moves

RECONNECT_INTERVAL_SECONDS = 0.05

Confirm = Callable[[Step], bool]
"""Asked before each step; False stops the job."""


class Motion:
    def __init__(self, machine: Machine, port: str, speed: float, confirm: Confirm | None, record: Path | None) -> None:
        self.mechanism = mechanism_for(machine)
        self.drive = Drive(machine, port, record=record)
        self.state: str | None = None
        """The cube as last seen and turned since, in the machine's frame."""
        self._speed, self._confirm = speed, confirm

    @property
    def pose(self) -> Pose:
        if (pose := self.drive.pose) is None:
            raise DriveError("The machine was halted or lost its board, so its pose is unknown.")
        return pose

    def connect(self) -> None:
        if not self.drive.connected:
            self.drive.connect()
            # On for as long as the link is up: cameras need a while to settle to a change of light.
            self.drive.lamp(True)

    def get_ready(self, journal: Journal, *, wait_seconds: float = 0.0, aligned: bool = False) -> None:
        """Connects and homes, as far as needed. Homing can turn the cube, so it makes the state unknown."""
        if not self.drive.connected:
            with journal.stage("connect"):
                self._reconnect(journal, time.monotonic() + wait_seconds)
        if self.drive.pose is None:
            self.state = None
            with journal.stage("home"):
                way_home = self.mechanism.way_home()
                self._ask(journal, self.mechanism.home)
                if self.drive.settle(aligned=aligned, speed=self._speed) is None:
                    journal.check_not_stopped()
                    self.drive.home(way_home, aligned=aligned, speed=self._speed)

    def checked(self, plan: Plan) -> Plan:
        """The plan's steps, judged afresh by the machine's rules from where the joints really are."""
        return check_steps(self.mechanism, self.pose, plan.steps)

    def perform(self, journal: Journal, plan: Plan) -> None:
        plan = self.checked(plan)
        if self._confirm is None:
            self._run(journal, plan, first_index=0)
            return
        for index, step in enumerate(plan.steps):
            self._ask(journal, step)
            self._run(journal, check_steps(self.mechanism, self.pose, [step]), first_index=index)

    def _run(self, journal: Journal, plan: Plan, first_index: int) -> None:
        def report(index: int) -> None:
            effect = plan.effects[index]
            moves = format_moves(effect.moves, self.mechanism.size)
            journal.tell("step", index=first_index + index, moves=moves, seconds=effect.seconds / self._speed)

        journal.check_not_stopped()
        if plan.steps:
            before, self.state = self.state, None
            self.drive.run(plan, speed=self._speed, on_step=report)
            journal.plans.append(plan)
            self.state = before and apply_moves(before, plan.moves)

    def _ask(self, journal: Journal, step: Step) -> None:
        if self._confirm is not None and not self._confirm(step):
            journal.cancel.set()
        journal.check_not_stopped()

    def _reconnect(self, journal: Journal, deadline: float) -> None:
        while True:
            try:
                return self.connect()
            except (PortError, DriveError):
                if time.monotonic() >= deadline:
                    raise
            journal.cancel.wait(RECONNECT_INTERVAL_SECONDS)
            journal.check_not_stopped()
