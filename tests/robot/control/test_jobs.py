import random
from contextlib import closing, contextmanager

import numpy as np
import pytest

from robot.config import preset_text, reference_names
from robot.control.assembly import load_machine, parse_machine
from robot.control.jobs import Job
from robot.control.robot import Robot, RunOptions
from robot.control.routines import MOST_RECOVERIES
from sim.faults import FAULTS
from sim.replay import replay
from sim.simulation import simulate
from sim.virtual_robot import VirtualRobot
from solver.cube import is_solved, normalise, random_state, solved_state
from solver.cube.listing import from_scramble
from solver.cube.patterns import read_pattern, shows_pattern
from tests.robot.config.variations import setting, varied
from vision.cameras import Frame

QUICK = RunOptions(seconds=0.02, threads=1)


def scrambled(machine, seed=1):
    return random_state(machine.size, random.Random(seed))


@contextmanager
def robot_on_bench(machine, state=None, options=QUICK):
    machine = load_machine(machine) if isinstance(machine, str) else machine
    with (
        VirtualRobot(machine, state or scrambled(machine)) as bench,
        closing(Robot(machine, bench.port, cameras=bench.cameras, clock=bench.clock, options=options)) as robot,
    ):
        yield robot, bench
        assert bench.mechanism.failure is None


def in_the_solution(bench, action):
    """An event listener that has the action done once, on the board's thread, in the middle of the solution's start."""

    def watch(_):
        if not bench.mechanism.at_rest:
            bench.mechanism.watchers.remove(watch)
            action()

    return lambda event: event.get("stage") == "motion" and bench.mechanism.watchers.append(watch)


@pytest.mark.parametrize("name", reference_names())
def test_every_preset_scans_solves_and_verifies(name):
    machine = load_machine(name)
    result = simulate(machine, scrambled(machine), Job(), options=QUICK)
    assert (result.outcome.solved, result.outcome.error, result.collision) == (True, None, None)
    assert is_solved(result.final)
    assert {"scan", "solve", "plan", "motion", "verify"} <= set(result.outcome.stage_seconds)


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", ["four-gripper", "six-motor", "claws-2x2x2"])
def test_a_fault_is_recovered_from_without_a_collision(name, fault):
    machine = load_machine(name)
    result = simulate(machine, scrambled(machine), Job(), fault=fault, seed=len(fault), options=QUICK)
    assert (result.fault_struck, result.outcome.solved, result.collision) == (True, True, None)
    assert is_solved(result.final)
    if fault in ("reset", "unplug"):
        assert len(result.outcome.recoveries) == 1


def test_a_cube_that_never_follows_is_given_up_on_and_not_called_solved():
    with robot_on_bench("six-motor") as (robot, bench):
        bench.mechanism.grip = lambda moves: ()
        outcome = robot.run(Job())
    assert (outcome.status, outcome.solved, len(outcome.recoveries)) == ("failed", False, MOST_RECOVERIES)
    assert "did not follow" in outcome.error


def test_a_covered_lens_turns_nothing_and_leaves_a_picture():
    with robot_on_bench("six-motor") as (robot, bench):
        for camera in bench.cameras.values():
            camera.frame_after = lambda moment: Frame(np.zeros((480, 640, 3), np.uint8), moment)
        outcome = robot.run(Job())
    assert (outcome.status, bench.mechanism.step_count) == ("failed", 0)
    assert "could not be read" in outcome.error
    assert outcome.pictures["scan"].any()


def test_a_solved_cube_is_left_alone():
    with robot_on_bench("six-motor", solved_state(3)) as (robot, bench):
        outcome = robot.run(Job())
    assert (outcome.solved, bench.mechanism.step_count) == (True, 0)


@pytest.mark.parametrize("name", ["four-gripper", "six-motor"])
def test_a_stop_ends_the_job_and_the_next_one_homes_and_finishes(name):
    with robot_on_bench(
        name,
    ) as (robot, bench):
        outcome = robot.run(Job(), in_the_solution(bench, robot.stop))
        assert (outcome.status, outcome.solved, robot.states.pose, robot.states.cube.state) == (
            "stopped",
            False,
            None,
            None,
        )
        assert robot.run(Job()).solved
        assert is_solved(bench.state)


def test_the_stop_button_is_not_recovered_from():
    with robot_on_bench("six-motor") as (robot, bench):
        button = robot.machine.boards["arduino"].stop_button_pin
        outcome = robot.run(Job(), in_the_solution(bench, lambda: bench.board.press(button)))
    assert (outcome.status, outcome.recoveries) == ("stopped", [])
    assert not is_solved(bench.state)


def test_a_stop_that_comes_before_the_job_is_not_lost():
    with robot_on_bench("four-gripper") as (robot, bench), robot.states.busy():
        robot.stop()
        assert robot.run(Job()).status == "stopped"
    assert bench.mechanism.step_count == 0


@pytest.mark.parametrize("job", [Job("moves", moves="R Q"), Job("pattern"), Job(state="UUU"), Job(method="magic")])
def test_a_bad_job_does_not_even_open_the_port(job):
    with robot_on_bench("four-gripper") as (robot, _):
        outcome = robot.run(job)
        assert (outcome.status, robot.connected) == ("failed", False)


@pytest.mark.parametrize(("name", "target"), [("flipper", "cube-in-cube"), ("claws-2x2x2", "R2 F2 U")])
def test_a_pattern_is_reached_and_seen(name, target):
    with robot_on_bench(name) as (robot, bench):
        outcome = robot.run(Job("pattern", target=target))
    assert (outcome.status, outcome.solved) == ("done", False)
    assert shows_pattern(bench.state, read_pattern(target, robot.machine.size).state)


def test_the_robot_follows_its_cube_through_moves_and_scrambles():
    with robot_on_bench("two-gripper", solved_state(3)) as (robot, bench):
        robot.run(Job("scan"))
        robot.run(Job("moves", moves="R U x F2"))
        assert shows_pattern(bench.state, from_scramble("R U x F2", 3).state)
        robot.run(Job("scramble"))
        robot.run(Job("home"))
        assert normalise(robot.states.cube.state) == normalise(bench.state)
        assert bench.mechanism.pose == bench.mechanism.rules.home


def test_a_corrected_state_replaces_the_first_scan_but_not_the_last():
    with robot_on_bench("four-gripper") as (robot, bench):
        robot.run(Job("scan"))
        outcome = robot.run(Job(state=bench.state))
    assert outcome.solved
    assert "scan" not in outcome.stage_seconds
    assert "verify" in outcome.stage_seconds


def test_step_by_step_moves_only_what_is_confirmed():
    answers = iter([True, True, True, False])
    with robot_on_bench("six-motor", options=RunOptions(confirm=lambda step: next(answers))) as (robot, bench):
        outcome = robot.run(Job("moves", moves="R U F D"))
    assert outcome.status == "stopped"
    assert bench.mechanism.step_count == 2  # the first answer was for homing


def without_switches():
    lines = preset_text("six-motor").splitlines()
    return parse_machine("\n".join(line for line in lines if not line.strip().startswith("switch:")))


def test_home_after_a_stop_in_mid_turn_is_not_taken_for_a_persons_word():
    with robot_on_bench(without_switches(), options=RunOptions(aligned=True)) as (robot, bench):
        bench.mechanism.watchers.append(lambda _: bench.mechanism.at_rest or robot.stop())
        assert robot.run(Job("moves", moves="R2 U")).status == "stopped"
        assert "--aligned" in robot.run(Job("home")).error


def test_a_jog_ends_the_word_that_the_steppers_stand_square():
    with robot_on_bench(without_switches(), options=RunOptions(aligned=True)) as (robot, _):
        robot.connect()
        robot.drive.jog("R", steps=150)
        assert "by hand" in robot.run(Job("moves", moves="U")).error


def test_steppers_without_switches_wait_for_a_persons_word():
    with robot_on_bench(without_switches()) as (robot, bench):
        assert "by hand" in robot.run(Job()).error
        assert bench.mechanism.step_count == 0
        robot.run(Job("home"))
        assert robot.run(Job()).solved


@pytest.mark.parametrize("name", ["five-motor", "four-gripper", "claws-2x2x2"])
def test_calibration_leaves_the_cube_solved_and_serves_the_next_solve(name):
    machine = load_machine(name)
    with robot_on_bench(machine, solved_state(machine.size)) as (robot, bench):
        outcome = robot.run(Job("calibrate"))
        assert outcome.error is None
        assert is_solved(bench.state)
        assert outcome.calibration_path.exists()
        assert replay(machine, solved_state(machine.size), outcome.steps, outcome.start_pose).final == bench.state
        robot.run(Job("scramble"))
        solved = robot.run(Job())
    assert (solved.solved, solved.warnings) == (True, [])


def test_calibration_refuses_a_scrambled_cube_before_any_turn():
    with robot_on_bench("six-motor") as (robot, bench):
        outcome = robot.run(Job("calibrate"))
    assert "solved cube" in outcome.error
    assert (bench.mechanism.step_count, robot.calibration_path.exists()) == (0, False)


def test_a_damaged_calibration_is_a_warning():
    with robot_on_bench("six-motor") as (robot, _):
        robot.calibration_path.parent.mkdir(parents=True)
        robot.calibration_path.write_text("{")
        outcome = robot.run(Job())
    assert outcome.solved
    assert "without the calibration" in outcome.warnings[0]


def test_a_lamp_that_is_off_in_motion_is_on_for_every_picture():
    machine = varied("flipper", setting("boards", "arduino", "lamp_off_in_motion", to=True))
    with robot_on_bench(machine) as (robot, bench):
        in_motion, in_pictures, camera = set(), set(), bench.cameras["top"]
        bench.mechanism.watchers.append(lambda _: in_motion.add(bench.board.chip.output_level(10)))
        camera.scene = lambda: (in_pictures.add(bench.board.chip.output_level(10)), bench.scene())[1]
        assert robot.run(Job()).solved
    assert (in_motion, in_pictures) == ({False}, {True})
