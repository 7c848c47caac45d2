import queue

import pytest
from pytest import approx

from robot.config import load_machine, parse_machine, preset_names, preset_text
from robot.drive import DriveError
from sim.board import LineNoise
from solver.errors import InputError


def edited(name, old, new):
    assert old in preset_text(name)
    return parse_machine(preset_text(name).replace(old, new))


@pytest.mark.parametrize("name", preset_names())
def test_a_plan_is_carried_out_on_every_preset(make_bench, name, kind):
    bench = make_bench(name, kind).home()
    finished = []
    bench.run_and_check(bench.random_plan(6 if kind == "avr" else 60), on_step=finished.append)
    assert finished == list(range(6 if kind == "avr" else 60))


@pytest.mark.parametrize("fault", ["corrupt", "drop", "duplicate"])
def test_each_command_is_carried_out_exactly_once_on_a_bad_line(make_bench, kind, fault):
    bench = make_bench("six-motor", kind)
    bench.drive.close()
    bench.board.noise = LineNoise(**{fault: 0.01}, seed=3)
    bench.start_drive()
    plan = bench.home().random_plan(12 if kind == "avr" else 150)
    bench.run_and_check(plan)
    assert bench.mechanism.pose == plan.end
    assert bench.board.noise.faults > 10


def test_a_slower_speed_stretches_each_step(make_bench):
    bench = make_bench("flipper").home()
    times = []
    bench.mechanism.watchers.append(times.append)
    bench.run_and_check(bench.plan({"base": 90}), speed=0.25)
    assert times[-1] - times[0] == approx(4 * 0.7, rel=0.15)


def test_overshoot_and_reversal_leave_the_cube_as_planned(make_bench, kind):
    options = "reversed: true\n      overshoot_clockwise_degrees: 3.3\n      overshoot_anticlockwise_degrees: 5"
    bench = make_bench(edited("six-motor", "reversed: false", options), kind).home()
    bench.run_and_check(bench.plan({"R": 90}, {"R": 180}, {"U": -180, "D": 90}))
    assert all(bench.drive.switches().values())
    bench = make_bench(edited("flipper", "overshoot_rising_us: 0", "overshoot_rising_us: 60"), kind).home()
    bench.run_and_check(bench.plan({"cover": "closed"}, {"base": 90}, {"base": 0}))


def test_nothing_runs_from_an_unknown_or_a_different_pose(make_bench):
    bench = make_bench("flipper").home()
    plan = bench.plan({"base": 90})
    bench.run_and_check(plan)
    with pytest.raises(DriveError, match="starts with base elsewhere"):
        bench.drive.run(plan)
    bench.drive.jog("base", pulse_us=2390)
    with pytest.raises(DriveError, match="pose is unknown"):
        bench.drive.run(plan)
    assert bench.drive.settle() is None


def test_a_plan_that_the_board_cannot_do_is_refused_before_anything_moves(make_bench):
    bench = make_bench(edited("six-motor", "half_seconds: 0.075", "half_seconds: 4")).home()
    with pytest.raises(DriveError, match="A step would take 80 s"):
        bench.drive.run(bench.plan({"R": 90}, {"U": 180}), speed=0.05)
    assert bench.mechanism.step_count == 0
    bench.run_and_check(bench.plan({"R": 90}))


@pytest.mark.parametrize("speed", [0, -1, 1.5, float("nan")])
def test_a_bad_speed_is_refused(make_bench, speed):
    bench = make_bench("flipper").home()
    with pytest.raises(InputError, match=r"from 0\.05 to 1"):
        bench.drive.run(bench.plan({"base": 90}), speed=speed)


def test_jogging_and_rehearsing_move_one_joint(make_bench):
    bench = make_bench("six-motor")
    bench.drive.jog("R", steps=-400)
    bench.drive.rehearse(load_machine("six-motor"), "U", 0, 180)
    assert (bench.mechanism.pose["R"], bench.mechanism.pose["U"]) == (-90, 180)
    bench.drive.jog("F", steps=40)
    assert [name for name, closed in bench.drive.switches().items() if not closed] == ["F"]


@pytest.mark.parametrize(
    ("joint", "how", "message"),
    [("base", {"pulse_us": 2501}, "500 to 2500"), ("base", {"steps": 5}, "by pulse_us"), ("lid", {}, "base, cover")],
)
def test_a_bad_jog_is_refused(make_bench, joint, how, message):
    with pytest.raises(InputError, match=message):
        make_bench("flipper").drive.jog(joint, **how)


def test_the_lamp_and_the_start_button(make_bench, kind):
    bench, presses = make_bench("flipper", kind), queue.Queue()
    bench.drive.on_start_button = lambda: presses.put("pressed")
    bench.drive.lamp(True)
    assert bench.board.chip.output_level(bench.machine.board.lamp_pin) is True
    bench.board.press("A0")
    assert presses.get(timeout=30) == "pressed"
