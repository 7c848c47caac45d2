import csv
import json
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest

from core.errors import InputError
from robot.config import reference_names
from robot.control.assembly import load_machine
from robot.control.jobs import Job, Outcome
from robot.mechanisms import mechanism_for
from robotd.history import (
    History,
    HistoryError,
    JobResult,
    NotFoundError,
    describe_machine,
    load_replays,
    store_outcome,
)
from solver.cube import solved_state

WRITER = """
from robotd.history import History, JobResult
history = History()
while True:
    job = history.add({"kind": "solve"}, machine="m", config="", source="api")
    history.start(job)
    history.finish(job, JobResult(status="done", moves="R U"), {"scan": bytes(30_000), "verify": bytes(30_000)})
    print(job, flush=True)
"""


def add(history, machine="bench", kind="solve", jpegs=None, pace=(), **result):
    job = history.add({"kind": kind, **dict(pace)}, machine=machine, config="", source="api")
    history.finish(job, JobResult(**{"status": "done", "solved": True, "move_count": 20, "seconds": 1} | result), jpegs)
    return job


def test_it_is_whole_after_kill_9():
    rng = random.Random(1)
    for _ in range(4):
        with subprocess.Popen([sys.executable, "-c", WRITER], stdout=subprocess.PIPE, text=True) as writer:
            reported = [int(writer.stdout.readline())]
            time.sleep(rng.uniform(0, 0.03))
            writer.kill()
            reported += map(int, writer.stdout)
        with History() as history, closing(sqlite3.connect(history.path)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert {history.job(job).status for job in reported} == {"done"}
            kept = {(job.status, job.moves, len(job.pictures)) for job in history.everything()}
            assert kept <= {("done", "R U", 2), ("failed", "", 0)}
    assert not list(history.path.parent.glob(".*.lock"))


def test_a_reader_leaves_the_running_job_of_another_alone():
    with History() as daemon:
        job = daemon.add({"kind": "solve"}, machine="m", config="", source="api")
        daemon.start(job)
        with History() as reader:
            assert reader.job(job).status == "running"
    with History() as later:
        assert later.job(job).status == "failed"


def test_the_oldest_pictures_make_room_and_their_jobs_stay():
    with History(picture_limit_bytes=250_000) as history:
        jobs = [add(history, jpegs={"scan": bytes([number]) * 100_000}) for number in range(30)]
        assert [job.id for job in history.everything() if job.pictures] == jobs[-2:]
        assert history.picture(history.job(jobs[-1]), "scan") == bytes([29]) * 100_000
        with pytest.raises(NotFoundError, match="oldest are dropped"):
            history.picture(history.job(jobs[0]), "scan")
    assert history.path.stat().st_size < 500_000


@contextmanager
def disk_with_room_for(history, spare_bytes):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    used = history.path.with_name(f"{history.path.name}-wal").stat().st_size
    resource.setrlimit(resource.RLIMIT_FSIZE, (used + spare_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_pictures_that_do_not_fit_are_left_out_together():
    with History() as history:
        earlier = add(history, jpegs={"scan": b"earlier"})
        with disk_with_room_for(history, 100_000):
            job = add(history, jpegs={"scan": bytes(1000), "verify": bytes(900_000)}, moves="R U")
    with History() as history:
        record = history.job(job)
        assert (record.status, record.moves, record.pictures) == ("done", "R U", [])
        assert "pictures could not be saved" in record.warnings[0]
        assert history.picture(history.job(earlier), "scan") == b"earlier"


@pytest.mark.parametrize("another_job", [False, True])
def test_an_outcome_that_does_not_fit_is_shown_and_saved_later(another_job):
    with History() as history:
        job = history.add({"kind": "solve"}, machine="m", config="", source="api")
        history.start(job)
        with disk_with_room_for(history, 0):
            with pytest.raises(HistoryError, match="free space"):
                history.finish(job, JobResult(status="done", moves="R U"))
            assert history.latest(5) == [record := history.job(job)]
            assert (record.status, record.moves) == ("done", "R U") and "not in the history yet" in record.warnings[0]
        if another_job:
            add(history)
            assert history.job(job).warnings == []
    with History() as history:
        assert (history.job(job).status, history.job(job).moves) == ("done", "R U")


def test_statistics_count_only_real_solves_of_that_machine():
    with History() as history:
        for seconds in (9, 1, 2, 3, 4, 11):
            stages = {"scan": 0.5, "motion": seconds - 0.5}
            add(history, seconds=seconds, stage_seconds=stages, pace={"speed": 1.0, "step": False})
        for pace in ({"speed": 0.25}, {"step": True}):
            add(history, seconds=300, stage_seconds={"motion": 300}, pace=pace)
        add(history, seconds=0.1, move_count=0)  # it was solved already
        add(history, seconds=0.1, status="stopped", solved=False)
        add(history, seconds=0.1, kind="scan")
        add(history, seconds=0.1, machine="other")
        found = history.statistics("bench")
        assert (found.solves, found.untimed_solves, found.unfinished_solves) == (6, 2, 1)
        assert (found.best_seconds, found.mean_seconds, found.average_of_5_seconds) == (1, 5, 3)
        assert found.mean_stage_seconds == {"scan": 0.5, "motion": 4.5}
        assert history.statistics("new").best_seconds is None


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("PRAGMA user_version = 3", "Upgrade robotd"),
        ("PRAGMA application_id = 5", "another program"),
        (None, "damaged"),
    ],
)
def test_a_file_that_it_does_not_understand_is_refused_untouched(statement, words):
    with History() as history:
        add(history)
    if statement:
        with closing(sqlite3.connect(history.path)) as database:
            database.execute(statement)
    else:
        history.path.write_bytes(b"not a database" * 100)
    before = history.path.read_bytes()
    with pytest.raises(HistoryError, match=words):
        History()
    assert history.path.read_bytes() == before


def record_job(machine, job, outcome):
    with History() as history:
        number = history.add({"kind": job.kind}, machine=machine.name, config=describe_machine(machine), source="api")
        store_outcome(history, number, outcome)
    return number


@pytest.mark.parametrize("preset", reference_names())
def test_a_replay_has_the_machine_as_it_was(preset):
    machine = load_machine(preset)
    pose = mechanism_for(machine).home
    steps = (dict([next(iter(pose.items()))]),)
    (replay,) = load_replays(
        record_job(machine, Job("moves", moves="R"), Outcome("moves", start_pose=pose, steps=steps))
    )
    assert (replay.machine.joints, replay.machine.boards) == (machine.joints, machine.boards)
    assert (replay.state, replay.pose, replay.steps) == (solved_state(machine.size), pose, steps)
    with pytest.raises(InputError, match="nothing to replay"):
        load_replays(record_job(machine, Job("scan"), Outcome("scan")))


def test_the_command_lists_shows_and_exports(robotd, tmp_path):
    name = '=HYPERLINK("x"), Würfel'
    with History() as history:
        for _ in range(450):
            last = add(history, machine=name, moves="R U'", error="two\nlines", stage_seconds={"scan": 0.25})
    assert "450 solved, best 1.000 s" in robotd("history").stdout
    assert "Moves: R U'" in robotd("history", last).stdout
    assert [row["id"] for row in robotd("history", "--limit", 2, "--json").rows] == [last - 1, last]

    robotd("history", "--export", tmp_path / "jobs.CSV")
    with (tmp_path / "jobs.CSV").open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert [int(row["id"]) for row in rows] == list(range(1, 451))
    assert (rows[0]["machine"], rows[0]["error"], rows[0]["scan_seconds"]) == (f"'{name}", "two\nlines", "0.2500")
    robotd("history", "--export", tmp_path / "jobs.json")
    assert [job["machine"] for job in json.loads((tmp_path / "jobs.json").read_text())] == [name] * 450

    assert robotd("history", "--export", tmp_path / "jobs.xlsx").returncode == 2
    assert "no job 451" in robotd("history", 451).stderr
