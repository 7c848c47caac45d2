"""A drive on a pty, with a simulated board and mechanism at its far end."""

import random
from contextlib import ExitStack

import pytest

from robot.config import load_machine
from robot.drive import Drive
from robot.mechanisms import IllegalStepError, check_steps
from sim.board import start_board
from sim.mechanism import VirtualMechanism
from solver.cube import apply_moves, solved_state


class Bench:
    def __init__(self, stack, machine, kind, speed, record):
        self._stack, self._record = stack, record
        self.machine = load_machine(machine) if isinstance(machine, str) else machine
        self.mechanism = VirtualMechanism(self.machine, solved_state(self.machine.size))
        self.rules = self.mechanism.rules
        self.board = stack.enter_context(start_board(kind, self.machine, self.mechanism, speed=speed))
        self.start_drive()

    def start_drive(self):
        """As a new run of robotd would."""
        self.drive = Drive(self.machine, self.board.port, record=self._record)
        self._stack.callback(self.drive.close)
        self.drive.connect()

    def home(self, **options):
        self.drive.home(self.rules.way_home(), **options)
        return self

    def plan(self, *steps):
        return check_steps(self.rules, self.drive.pose, steps)

    def random_plan(self, length, seed=1):
        rng, pose, steps = random.Random(seed), self.drive.pose, []
        while len(steps) < length:
            step = rng.choice(list(self.rules.candidates(pose)))
            try:
                check_steps(self.rules, pose, [step])
            except IllegalStepError:
                continue
            steps.append(step)
            pose = pose | step
        return self.plan(*steps)

    def run_and_check(self, plan, **options):
        """The cube, moved only by the pins, must undergo exactly the plan's moves."""
        expected = apply_moves(self.mechanism.state, plan.moves)
        self.drive.run(plan, **options)
        assert (self.mechanism.failure, self.mechanism.state) == (None, expected)
        self.check_pose(self.drive.pose)

    def check_pose(self, pose):
        assert (self.mechanism.failure, self.mechanism.at_rest) == (None, True)
        assert self.rules.reduced(self.mechanism.pose) == self.rules.reduced(pose)

    def in_mid_step(self, number, action):
        """Does this once, on the board's thread, while that many steps from now are done and the next is under way."""
        due = [self.mechanism.step_count + number]

        def watch(_):
            if due and self.mechanism.step_count >= due[0] and not self.mechanism.at_rest:
                due.clear()
                action()

        self.mechanism.watchers.append(watch)


@pytest.fixture
def make_bench():
    with ExitStack() as stack:
        yield lambda machine, kind="virtual", speed=None, record=None: Bench(stack, machine, kind, speed, record)


@pytest.fixture(params=["virtual", pytest.param("avr", marks=pytest.mark.avr)])
def kind(request):
    return request.param
