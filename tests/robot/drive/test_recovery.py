"""After each kind of interruption the drive must reach a rest pose, know which, and break no rule on the way."""

import queue
import re
import time

import pytest

from robot.config import parse_machine, preset_names, preset_text
from robot.drive import AlignmentNeededError, BoardResetError, DisconnectedError, DriveError, HomingError, StoppedError


def interrupt(bench, fault, step, seed=1):
    action, error = {
        "reset": (bench.board.reset, BoardResetError),
        "unplug": (bench.board.unplug, DisconnectedError),
        "power": (lambda: bench.board.unplug(power_lost=True), DisconnectedError),
        "button": (lambda: bench.board.press(bench.machine.board.stop_button_pin), StoppedError),
    }[fault]
    plan = bench.random_plan(step + 14, seed)
    bench.in_mid_step(step, action)
    with pytest.raises(error):
        bench.drive.run(plan)
    assert bench.drive.pose is None
    bench.board.replug()
    bench.drive.connect()


@pytest.mark.parametrize("fault", ["reset", "unplug", "power"])
@pytest.mark.parametrize("name", preset_names())
def test_settling_after_a_fault(make_bench, name, fault):
    bench = make_bench(name).home()
    for seed in range(4):
        interrupt(bench, fault, step=seed * 3, seed=seed)
        bench.check_pose(bench.drive.settle())
    bench.run_and_check(bench.random_plan(5))


@pytest.mark.avr
@pytest.mark.parametrize(
    ("name", "fault"), [("four-gripper", "unplug"), ("six-motor", "reset"), ("claws-2x2x2", "power")]
)
def test_settling_after_a_fault_on_the_firmware(make_bench, name, fault):
    bench = make_bench(name, "avr").home()
    interrupt(bench, fault, step=2)
    bench.check_pose(bench.drive.settle())
    bench.run_and_check(bench.random_plan(2))


def test_a_board_that_ran_on_unplugged_and_then_lost_power(make_bench):
    bench = make_bench("four-gripper", speed=2).home()
    plan = bench.plan({"F.wrist": 90}, {"F.grip": "out"}, {"F.wrist": -90}, {"F.grip": "in"}, {"F.wrist": 0})
    with pytest.raises(DisconnectedError):
        bench.drive.run(plan, on_step=lambda _: bench.board.unplug())
    while bench.board.chip.moving:
        time.sleep(0.01)
    bench.board.unplug(power_lost=True)
    bench.board.replug()
    bench.drive.connect()
    pose = bench.drive.settle()
    bench.check_pose(pose)
    assert pose["F.wrist"] == -90


def test_the_switches_overrule_a_host_that_missed_the_last_report(make_bench):
    def mute(advance):
        return lambda until: advance(until)[:0]

    bench = make_bench("six-motor", speed=1).home()
    plan = bench.plan({"U": 180}, {"R": 180})
    bench.in_mid_step(0, lambda: setattr(bench.board.chip, "advance", mute(bench.board.chip.advance)))
    bench.in_mid_step(1, lambda: bench.board.unplug(power_lost=True))
    with pytest.raises(DisconnectedError):
        bench.drive.run(plan, speed=0.2)
    del bench.board.chip.advance
    bench.board.replug()
    bench.drive.connect()
    bench.check_pose(bench.drive.settle())


def test_a_stop_from_another_thread(make_bench, kind):
    bench = make_bench("four-gripper", kind).home()
    plan = bench.plan({"F.grip": "out", "B.grip": "out"}, {"R.wrist": 90, "L.wrist": -90}, {"R.wrist": 0, "L.wrist": 0})
    bench.in_mid_step(1, bench.drive.stop)
    with pytest.raises(StoppedError):
        bench.drive.run(plan)
    assert not bench.mechanism.at_rest
    with pytest.raises(StoppedError):
        bench.drive.run(plan)
    pose = bench.drive.settle()
    bench.check_pose(pose)
    assert pose == {**plan.start, **plan.steps[0], **plan.steps[1]}


def test_the_stop_button(make_bench, kind):
    bench, stops = make_bench("flipper", kind).home(), queue.Queue()
    bench.drive.on_stop_button = lambda: stops.put("stop")
    interrupt(bench, "button", step=1)
    assert stops.get(timeout=30) == "stop"


@pytest.mark.parametrize("name", ["four-gripper", "claws-4x4x4", "six-motor"])
def test_ctrl_c_halts_and_the_next_run_finishes_the_step(make_bench, name):
    bench = make_bench(name).home()
    bench.in_mid_step(3, bench.drive.stop)
    with pytest.raises(StoppedError):
        bench.drive.run(bench.random_plan(20))
    bench.drive.close()
    bench.start_drive()
    bench.check_pose(bench.drive.settle())


def test_an_exception_in_the_caller_halts_the_board(make_bench):
    bench = make_bench("flipper", speed=5).home()

    def ctrl_c(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bench.drive.run(bench.random_plan(40), on_step=ctrl_c)
    assert not bench.board.chip.moving
    bench.check_pose(bench.drive.settle())


def test_a_fault_while_settling_is_settled_too(make_bench):
    bench = make_bench("six-motor").home()
    interrupt(bench, "reset", step=1)
    bench.in_mid_step(0, bench.board.reset)
    with pytest.raises(BoardResetError):
        bench.drive.settle()
    bench.drive.connect()
    bench.check_pose(bench.drive.settle())


def test_an_idle_drive_reports_a_lost_board(make_bench):
    bench, losses = make_bench("flipper"), queue.Queue()
    bench.drive.on_lost = losses.put
    bench.board.unplug()
    assert isinstance(losses.get(timeout=30), DisconnectedError)
    assert not bench.drive.connected


def test_homing_turns_only_the_motor_that_is_off_its_quarter(make_bench, kind):
    bench = make_bench("six-motor", kind)
    bench.drive.jog("F", steps=330)
    bench.check_pose(bench.home().drive.pose)
    assert bench.mechanism.pose == {**bench.rules.home, "F": 90}


def test_homing_refuses_switches_that_cannot_be_right(make_bench):
    bench = make_bench("six-motor")
    bench.mechanism.input_level = lambda pin: None
    with pytest.raises(HomingError, match="could jam"):
        bench.home()
    assert bench.mechanism.step_count == 0


def test_homing_names_a_dead_switch(make_bench):
    bench = make_bench("six-motor")
    bench.mechanism.input_level = lambda pin: pin == bench.machine.joints["B"].stepper.switch.pin
    with pytest.raises(HomingError, match="switch of B never closed"):
        bench.home()


def test_steppers_without_switches_are_never_guessed_at(make_bench):
    bench = make_bench(parse_machine(re.sub(r"\n +switch:.*", "", preset_text("six-motor"))))
    with pytest.raises(AlignmentNeededError):
        bench.home()
    bench.home(aligned=True).in_mid_step(0, bench.drive.stop)
    with pytest.raises(StoppedError):
        bench.drive.run(bench.plan({"F": 180}))
    with pytest.raises(AlignmentNeededError, match="where F stands"):
        bench.drive.settle()
    assert bench.board.chip.output_level(bench.machine.joints["F"].stepper.enable_pin) is True
    assert bench.drive.settle(aligned=True) is not None


def test_a_stepper_with_end_stops_homes_and_cannot_pass_them(make_bench, kind):
    stepper = "    stepper: {step_pin: 4, dir_pin: 5, switch: {pin: 6, at_degrees: -90, degrees_per_second: 200}}\n"
    text = re.sub(r"    servo:\n(      .*\n)+", stepper, preset_text("flipper"), count=1)
    bench = make_bench(parse_machine(text), kind).home()
    bench.check_pose(bench.drive.pose)
    bench.run_and_check(bench.plan({"base": 90}))
    with pytest.raises(DriveError, match="out of range"):
        bench.drive.jog("base", steps=5)
