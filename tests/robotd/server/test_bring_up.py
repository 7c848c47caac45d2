"""The daemon's side of Set up."""

import json
from contextlib import closing

import pytest

from core.errors import InputError
from robot.config import preset_text
from robot.control import scanning
from robot.control.assembly import load_machine, update_config
from robot.control.diagnosis import diagnose_running
from robot.control.drive import Drive
from robot.control.robot import Robot
from robot.control.tuning import Tuner
from sim.virtual_robot import VirtualRobot
from solver.cube import is_solved, solved_state
from tests.robotd.server.browsing import after
from tests.servo_machines import machine_text
from vision.cameras import frames_after


def test_a_job_waits_before_each_step_and_an_answer_counts_once(start_daemon, eventually):
    daemon = start_daemon(scramble="R U", cameras=False)
    mechanism, start = daemon.bench.mechanism, daemon.bench.state

    def waiting(after_number=0):
        return eventually(lambda: (now := daemon.read("status")["next_step"]) and now["number"] > after_number and now)

    job = daemon.start("solve", state=start, step=True, speed=0.25)
    homing = waiting()
    assert homing["description"].startswith("Homing") and daemon.supervisor.robot.drive.speed == 0.25
    assert daemon.post("step?deadline=0", json={"number": homing["number"]}).status_code == 409
    daemon.post("step", json={"number": homing["number"]}).raise_for_status()
    first = waiting(homing["number"])
    assert first["description"] == "U turns 90° anticlockwise."
    assert daemon.post("step", json={"number": homing["number"]}).status_code == 409
    assert daemon.bench.state == start
    daemon.post("step", json={"number": first["number"]}).raise_for_status()
    second = waiting(first["number"])
    daemon.post("stop")
    assert daemon.ended(job)["status"] == "stopped"
    assert daemon.post("step", json={"number": second["number"]}).status_code == 409
    assert daemon.bench.state == after("R") and mechanism.at_rest
    assert daemon.run("solve", state=after("R"))["status"] == "done" and is_solved(daemon.bench.state)
    assert daemon.supervisor.robot.drive.speed == 1
    for refused in ({"kind": "home", "speed": 25}, {"kind": "home", "speed": 0}, {"kind": "measure", "step": True}):
        assert daemon.post("jobs", json=refused).status_code == 422


def test_a_solve_that_goes_wrong_names_what_has_changed_since_the_last_good_one(start_daemon):
    daemon = start_daemon(scramble="R U")
    assert daemon.run("solve", speed=0.5)["solved"]
    assert all(daemon.read("checklist")["joints"].values())
    daemon.run("moves", moves="R")
    daemon.patch("joints/R", json={"reversed": True}).raise_for_status()
    assert [name for name, passed in daemon.read("checklist")["joints"].items() if not passed] == ["R"]
    recovered = daemon.run("solve")
    changes = "the speed from 50% to 100%; joints.R.stepper.reversed from its default to true"
    assert recovered["recoveries"] and recovered["warnings"] == [f"Changed since the last good solve: {changes}."]
    assert len(daemon.read("checklist")["good_solve"]["changes"]) == 1
    assert daemon.read("checklist")["good_solve"]["joints_changed"]

    record = daemon.config.with_suffix(".checklist.json")
    record.write_text(newer := json.dumps({"format": 2}))
    assert "newer robotd" in daemon.post("checklist", json={"section": "joints", "name": "R"}).json()["detail"]
    daemon.patch("joints/R", json={"reversed": False}).raise_for_status()
    daemon.run("moves", moves="R")
    assert daemon.run("solve")["solved"] and record.read_text() == newer


def test_a_lamp_that_is_off_in_motion_is_lit_again_for_aiming_even_after_a_stop(start_daemon, eventually):
    daemon = start_daemon(cameras=False)
    (board,) = daemon.bench.machine.boards
    update_config(daemon.config, {("boards", board, "lamp_off_in_motion"): True, ("boards", board, "lamp_pin"): 9})
    daemon.post("config/reload").raise_for_status()
    job = daemon.start_long_motion()
    assert not daemon.bench.board.chip.lamp_duty()
    daemon.post("stop")
    daemon.ended(job)
    eventually(daemon.bench.board.chip.lamp_duty)
    assert daemon.read("status")["status"] == "stopped"


def test_a_picture_waits_for_a_lamp_that_was_lit_just_before_the_job(daemon, monkeypatch):
    robot, asked_at = daemon.supervisor.robot, []
    daemon.run("home")
    monkeypatch.setattr(scanning, "LAMP_SECONDS", 0.5)
    monkeypatch.setattr(
        scanning, "frames_after", lambda *args: asked_at.append(robot.states.clock.now()) or frames_after(*args)
    )
    robot.drive.light(False)
    lit_at = robot.states.clock.now()
    robot.drive.light(True)
    assert daemon.run("scan")["status"] == "done" and asked_at[0] - lit_at > 0.49


def test_doctors_findings_are_refused_if_the_robot_moved_meanwhile(start_daemon, monkeypatch):
    daemon = start_daemon(cameras=False)
    planner = daemon.supervisor.robot.planner

    def solve_beside_a_job(*args, solve=planner.solve, **options):
        daemon.run("home")
        threads.add(options.get("threads"))
        return solve(*args, **options)

    threads = set()
    monkeypatch.setattr(planner, "solve", solve_beside_a_job)
    assert (daemon.get("doctor").status_code, threads) == (409, {1})


def test_one_point_is_saved_into_the_file_as_it_is_now_however_that_spells_it(daemon):
    view = daemon.read("cameras")[0]["view"]
    daemon.config.write_text(daemon.config.read_text().replace("UFR: [", "fur: [", 1))
    update_config(
        daemon.config, {("cameras", "upper", "view", "UBL"): (by_hand := [view["UBL"][0] + 2, view["UBL"][1]])}
    )
    (edits,) = [each["message"] for each in daemon.read("doctor") if each["status"] != "ok"]
    assert "cameras.upper.view.UBL" in edits
    saved = daemon.patch("cameras/upper", json={"corners": {"UFR": [323, 241]}, "adjust": {"U1": [[320, 90]]}}).json()
    assert saved["view"] == view | {"UFR": [323, 241], "UBL": by_hand} and saved["adjust"] == {"U1": [[320, 90]]}
    assert "fur: [323, 241]" in daemon.config.read_text()
    assert daemon.patch("cameras/upper", json={}).status_code == 422


@pytest.mark.linux
def test_doctor_checks_every_type_of_board_that_is_held_and_moves_nothing(tmp_path):
    (config := tmp_path / "robot.yaml").write_text(
        machine_text("four-gripper", "maestro", "pca9685", "pigpio", "linux-pwm")
    )
    with (
        VirtualRobot(load_machine(config), solved_state(3)) as bench,
        closing(Robot(load_machine(bench.serve()), cameras=bench.cameras)) as robot,
    ):
        robot.prepare()
        robot.connect()
        findings = {finding.check: finding for finding in diagnose_running(robot)}
        assert robot.connected and not any(any(board.pulses_us().values()) for board in bench.boards.values())
    assert "Maestro Control Center" in findings.pop("board b0").message
    assert all(f"b{number}: " in findings["board"].message for number in range(4))
    assert "problem" not in {finding.status for finding in findings.values()}


def test_tune_warns_when_a_few_jogs_are_taken_for_a_quarter_turn(tmp_path):
    config = tmp_path / "robot.yaml"
    config.write_text(preset_text("six-motor"))
    machine = load_machine(config)
    with VirtualRobot(machine, solved_state(3), forgiving=True) as bench, closing(Drive(machine, bench.port)) as drive:
        drive.connect()
        tuner = Tuner(drive, "R", config, tmp_path / "draft.yaml")
        tuner.jog(1)
        with pytest.raises(InputError, match="10 steps are no quarter turn"):
            tuner.keep_place()
        tuner.jog(1)
        assert "now 20 steps, and was 400" in tuner.keep_place()
