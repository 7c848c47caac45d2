import pytest

from robot.config import load_machine
from robot.drive import DisconnectedError, Drive
from robot.drive.replay import steps_in_traffic
from sim.board import LineNoise
from solver.errors import InputError


@pytest.mark.parametrize("name", ["flipper", "four-gripper", "six-motor", "claws-4x4x4"])
def test_a_noisy_record_gives_back_the_plan(make_bench, tmp_path, name):
    bench = make_bench(name, record=tmp_path / "serial.log").home()
    bench.drive.close()
    start, homing = steps_in_traffic(tmp_path / "serial.log", bench.machine)
    bench.start_drive()
    bench.board.noise = LineNoise(0.003, 0.003, 0.003, seed=1)
    plan = bench.home().random_plan(40)
    bench.drive.run(plan)
    assert steps_in_traffic(tmp_path / "serial.log", bench.machine) == (start, [*homing, *homing, *plan.steps])
    assert start == plan.start


def test_steps_made_after_an_unplug_are_in_the_replay(make_bench, tmp_path):
    bench = make_bench("four-gripper", speed=20, record=tmp_path / "serial.log").home()
    plan = bench.random_plan(20)
    bench.in_mid_step(5, bench.board.unplug)
    with pytest.raises(DisconnectedError):
        bench.drive.run(plan)
    bench.board.replug()
    bench.drive.connect()
    pose = bench.drive.settle()
    _, steps = steps_in_traffic(tmp_path / "serial.log", bench.machine)
    assert steps == list(plan.steps[: len(steps)])
    assert {**plan.start, **{joint: to for step in steps for joint, to in step.items()}} == pose


def test_another_machines_record_is_refused(make_bench, tmp_path):
    make_bench("six-motor", record=tmp_path / "serial.log")
    with pytest.raises(InputError, match="another machine than flipper"):
        steps_in_traffic(tmp_path / "serial.log", load_machine("flipper"))


@pytest.mark.parametrize(
    ("content", "message"), [("my notes\n", "not a record of serial traffic"), ("# robotd traffic 2\n", "newer robotd")]
)
def test_other_files_are_neither_read_nor_recorded_to(tmp_path, content, message):
    path, machine = tmp_path / "file", load_machine("flipper")
    path.write_text(content)
    with pytest.raises(InputError, match=message):
        steps_in_traffic(path, machine)
    with pytest.raises(InputError, match=message):
        Drive(machine, str(tmp_path / "port"), record=path).connect()
    assert path.read_text() == content
