import re
from itertools import takewhile

import pytest

from robotd.history import HistoryError
from robotd.server.job_queue import LONGEST_QUEUE
from robotd.server.requests import JobRequest
from solver.cube import apply_moves, facelet_name, is_solved, parse_moves, solved_state


def after(moves, state=None):
    return apply_moves(state or solved_state(3), parse_moves(moves, 3).moves)


def test_a_solve_is_made_recorded_and_replayable(daemon):
    start = daemon.bench.state
    job = daemon.run("solve")

    assert is_solved(daemon.bench.state)
    assert (job["status"], job["solved"], job["state"], job["source"]) == ("done", True, start, "api")
    assert is_solved(after(job["moves"], start))
    assert {"scan", "solve", "motion", "verify"} <= set(job["stage_seconds"])
    assert daemon.get(f"jobs/{job['id']}/pictures/scan").content.startswith(b"\xff\xd8")
    assert daemon.read(f"jobs/{job['id']}/replay")["final"] == daemon.bench.state
    assert daemon.read("statistics")["best_seconds"] == job["seconds"]
    assert daemon.read("history.json") == [job]
    assert job["moves"] in daemon.get("history.csv").text
    assert daemon.read("status")["status"] == "idle"


def test_every_other_kind_of_job(start_daemon):
    daemon = start_daemon(scramble="")
    assert daemon.run("calibrate")["calibration"]["swatches"].keys() >= {"red", "orange"}
    assert daemon.run("pattern", target="checkerboard")["status"] == "done"
    assert daemon.bench.state == after("U2 D2 F2 B2 L2 R2")
    assert daemon.run("moves", moves="R U’")["status"] == "done"
    assert daemon.run("scan")["state"] == daemon.bench.state == after("U2 D2 F2 B2 L2 R2 R U'")
    before = daemon.bench.state
    assert daemon.read("jobs/4/replay") == {"state": before, "moves": "", "final": before, "motion_seconds": 0}
    scramble = daemon.run("scramble")
    assert daemon.bench.state == after(scramble["moves"], before) != before
    assert [daemon.run(kind)["status"] for kind in ("load", "home")] == ["done", "done"]


def test_cycles_record_each_scramble_and_solve(daemon, robotd):
    cycles = daemon.run("cycles", count=2)
    parts = [(job["kind"], job["status"]) for job in daemon.read("jobs")[::-1] if job["parent"] == cycles["id"]]
    assert parts == [("scramble", "done"), ("solve", "done")] * 2
    assert cycles["status"] == "done" and is_solved(daemon.bench.state)
    assert [row["solved"] for row in robotd("simulate", "--job", cycles["id"], "--json").rows] == [False, True] * 2


def test_queued_jobs_run_one_after_another(daemon):
    start = daemon.bench.state
    jobs = [daemon.start("moves", moves=moves) for moves in ("R U F", "D2", "L' B")]
    assert [daemon.ended(job)["status"] for job in jobs] == ["done"] * 3
    assert daemon.bench.state == after("R U F D2 L' B", start)


def test_stop_ends_the_motion_and_empties_a_full_queue(start_daemon):
    daemon = start_daemon()
    moving = daemon.start_long_motion()
    waiting = [daemon.start("scramble") for _ in range(LONGEST_QUEUE)]
    assert daemon.post("jobs", json={"kind": "solve"}).status_code == 429
    assert daemon.post("joints/U/jog", json={"steps": 4}).status_code == 409

    assert daemon.post("stop").json()["queue"] == []
    assert {daemon.ended(job)["status"] for job in [moving, *waiting]} == {"stopped"}
    daemon.reaches("stopped")
    assert not daemon.bench.mechanism.at_rest

    assert daemon.run("solve")["solved"]
    assert is_solved(daemon.bench.state) and daemon.bench.mechanism.failure is None


def test_a_job_sent_straight_after_a_stop_runs(start_daemon):
    daemon = start_daemon()
    daemon.start_long_motion()
    daemon.supervisor.stop("test")
    assert daemon.ended(daemon.supervisor.submit(JobRequest(kind="scan"), "test"))["status"] == "done"


def test_it_outlives_a_bug_and_a_full_disk(daemon, monkeypatch):
    def fail_with(error):
        def fail(*_):
            raise error

        return fail

    with monkeypatch.context() as broken:
        broken.setattr(daemon.supervisor.robot, "run", fail_with(KeyError("slip")))
        assert "KeyError" in daemon.run("cycles", count=2)["error"]
        assert {job["status"] for job in daemon.read("jobs")} == {"failed"}
    with monkeypatch.context() as broken:
        broken.setattr(daemon.supervisor.history, "_writing", fail_with(HistoryError("The disk is full.")))
        assert daemon.post("jobs", json={"kind": "solve"}).status_code == 503
        assert daemon.post("stop").status_code == 200
    assert daemon.run("solve")["solved"]


def test_stop_ends_cycles_for_good(daemon, eventually):
    cycles = daemon.start("cycles", count=10_000)
    eventually(lambda: (daemon.read("status")["job"] or {}).get("cycle"))
    daemon.post("stop")
    assert daemon.ended(cycles)["status"] == "stopped"
    assert daemon.read("status")["status"] == "stopped"


def test_the_boards_buttons_start_and_stop(start_daemon, eventually):
    daemon = start_daemon(scramble="R U")
    board = daemon.bench.machine.boards["arduino"]
    daemon.bench.board.press(board.start_button_pin)
    (job,) = eventually(lambda: daemon.read("jobs"))
    assert (job["source"], daemon.ended(job["id"])["solved"]) == ("button", True)

    moving, waiting = daemon.start_long_motion(), daemon.start("solve")
    daemon.bench.board.press(board.stop_button_pin)
    assert [daemon.ended(job)["status"] for job in (moving, waiting)] == ["stopped", "stopped"]
    daemon.reaches("stopped")


def test_it_waits_for_the_robot_and_takes_no_job_meanwhile(start_daemon, eventually):
    daemon = start_daemon(plugged_in=False)
    eventually(lambda: daemon.bench.port in daemon.read("status")["detail"])
    assert daemon.post("jobs", json={"kind": "solve"}).status_code == 409
    assert daemon.post("stop").json()["status"] == "disconnected"
    for _ in range(2):
        daemon.bench.board.replug()
        daemon.reaches("idle")
        assert daemon.run("solve")["solved"]
        daemon.bench.board.unplug()
        daemon.reaches("disconnected")


def test_a_failed_job_is_a_fault_and_takes_the_waiting_ones_with_it(start_daemon, eventually):
    daemon = start_daemon()
    moving, waiting = daemon.start_long_motion(), daemon.start("solve")
    daemon.bench.board.reset()
    assert [daemon.ended(job)["status"] for job in (moving, waiting)] == ["failed", "stopped"]
    assert f"Job {moving} failed" in daemon.reaches("fault")["detail"]
    eventually(lambda: daemon.read("status")["connected"])
    assert daemon.run("solve")["solved"]
    assert daemon.read("status")["status"] == "idle"


def test_a_doubtful_scan_turns_nothing_until_it_is_corrected(daemon, blur_a_corner):
    true, clear = daemon.bench.state, blur_a_corner(daemon.bench)
    job = daemon.run("solve")
    status = daemon.read("status")
    assert (job["status"], status["status"], status["doubt"]["job"]) == ("failed", "idle", job["id"])
    assert status["doubt"]["doubtful_indexes"] and job["pictures"] and daemon.bench.state == true

    clear()
    assert daemon.run("solve", state=true)["solved"]
    assert daemon.read("status")["doubt"] is None


def test_a_doubt_names_the_stickers_that_it_marks_though_the_scan_rotated_the_cube(start_daemon, blur_a_corner):
    daemon = start_daemon("flipper")
    blur_a_corner(daemon.bench, [(0, 1, 2), (3, 5, 6), (7, 8, 9)])
    named = set(re.findall(r"\b[URFDLB]\d\b", daemon.run("scan")["error"]))
    assert named and named <= {facelet_name(3, index) for index in daemon.read("status")["doubt"]["doubtful_indexes"]}


@pytest.mark.parametrize("preset", ["six-motor", "four-gripper"])
def test_the_event_stream_follows_the_cube(start_daemon, preset):
    daemon = start_daemon(preset)
    with daemon.events() as events:
        assert next(events)["status"] == "idle"
        job = daemon.start("solve")
        seen = list(takewhile(lambda event: event["type"] != "job" or event["job"]["status"] != "done", events))
    state, followed = None, 0
    for event in seen:
        if event["type"] == "step" and state:
            assert (event["job"], event["state"]) == (job, after(event["moves"], state))
            followed += 1
        state = event.get("state")
    assert is_solved(state) and followed >= len(daemon.read(f"jobs/{job}")["steps"])


def test_bad_requests_are_explained_and_move_nothing(daemon):
    start = daemon.bench.state
    for body, words in [
        ('{"kind": "dance"}', "'solve'"),
        ("{}", "kind"),
        ("[1]", "JSON object"),
        ("{kind: solve}", "not JSON"),
        ('{"kind": "solve", "secnds": 1}', "secnds"),
        ('{"kind": "solve", "seconds": 31}', "30"),
        ('{"kind": "solve", "seconds": NaN}', "finite"),
        ('{"kind": "solve", "moves": "R"}', "takes no `moves`"),
        ('{"kind": "solve", "method": "tsai"}', "not a method"),
        ('{"kind": "solve", "state": "UUU"}', "length"),
        ('{"kind": "moves"}', "needs `moves`"),
        ('{"kind": "moves", "moves": "R Q"}', "Q"),
        ('{"kind": "moves", "moves": "R \\ud800"}', ""),
        ('{"kind": "moves", "moves": "(R U)5000"}', "2,000"),
        ('{"kind": "moves", "moves": "R", "size": 4}', "not a 4x4x4"),
        ('{"kind": "pattern", "target": "tartan"}', "checkerboard"),
        ('{"kind": "cycles", "count": 0}', "The count of cycles must be at least 1."),
        ('{"kind": "cycles", "count": 2.5}', "The count of cycles must be a whole number."),
        ('{"kind": "cycles", "count": 1, "method": "magic"}', "not a method"),
    ]:
        reply = daemon.post("jobs", content=body, headers={"Content-Type": "application/json"})
        assert reply.status_code == 422 and words in reply.json()["detail"], (body, reply.text)
    for body, status in [("[" * 60_000, 400), (" " * 70_000, 413), ((b" " * 1000 for _ in range(70)), 413)]:
        assert daemon.post("jobs", content=body, headers={"Content-Type": "application/json"}).status_code == status
    assert [daemon.get(f"jobs/{job}").status_code for job in (7, 10**30, "x")] == [404, 404, 422]
    assert daemon.read("jobs") == [] and daemon.bench.state == start


def test_a_doubt_stays_if_its_correction_is_stopped_before_the_cube_moves(daemon, blur_a_corner, eventually):
    blur_a_corner(daemon.bench)
    doubted = daemon.run("solve")["id"]
    job = daemon.start("solve", state=daemon.bench.state, seconds=30)
    eventually(lambda: (daemon.read("status")["job"] or {}).get("stage") == "solve")
    daemon.post("stop")
    assert daemon.ended(job)["moves"] == ""
    assert daemon.read("status")["doubt"]["job"] == doubted


def test_a_request_that_would_move_a_motor_is_refused_after_its_deadline(start_daemon):
    daemon = start_daemon(cameras=False)
    now = daemon.read("status")["clock_seconds"]
    for path, body in (("jobs", {"kind": "home"}), ("joints/U/jog", {"steps": 4}), ("relax", {})):
        reply = daemon.post(path, params={"deadline": now - 0.01}, json=body)
        assert reply.status_code == 409 and "too late" in reply.json()["detail"]
    assert daemon.read("jobs") == [] and daemon.bench.mechanism.step_count == 0
    assert daemon.post("jobs", params={"deadline": now + 600}, json={"kind": "home"}).status_code == 202


def test_openapi_describes_every_route_that_the_manual_lists(daemon, pytestconfig):
    manual = (pytestconfig.rootpath / "docs/api.md").read_text()
    rows = [line.split("`")[1] for line in manual.splitlines() if line.startswith(("| `GET", "| `POST", "| `PATCH"))]
    paths = daemon.read("openapi.json")["paths"]
    assert set(rows) == {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}


def test_without_a_camera_cycles_and_the_button_work_once_the_cube_is_known(start_daemon, eventually):
    daemon = start_daemon("flipper", scramble="R U", cameras=False)
    for request in ({"kind": "solve"}, {"kind": "scan"}, {"kind": "cycles", "count": 1}):
        assert "has no camera" in daemon.post("jobs", json=request).json()["detail"]
    assert daemon.run("solve", state=daemon.bench.state)["solved"] is None
    daemon.reaches("idle")
    assert daemon.bench.mechanism.pose == daemon.bench.mechanism.rules.home
    assert daemon.run("cycles", count=1)["solved"] is None
    daemon.run("scramble", moves="F D")
    daemon.reaches("idle")
    daemon.supervisor.robot.on_start_button()
    eventually(lambda: daemon.read("statistics")["unchecked_solves"] == 3)
    daemon.reaches("idle")
    assert is_solved(daemon.bench.state)
