"""`robotd run` and `robotd demo` as processes, with the commands that talk to them."""

import configparser
import json
import os
import pty
import re
import signal
import subprocess
import termios
from contextlib import ExitStack

import pytest

from robot.config import load_machine
from sim.bench import Bench
from solver.cube import apply_moves, is_solved, parse_moves, solved_state
from solver.resources import bundled

ANY_PORT = ("--listen", "127.0.0.1:0")
TOKEN = "correct-horse-battery"


@pytest.fixture
def bench():
    with Bench(
        load_machine("six-motor"), apply_moves(solved_state(3), parse_moves("R U", 3).moves), speed=1.0
    ) as bench:
        bench.options = ("--port", bench.port, "--config", str(bench.serve()))
        yield bench


@pytest.fixture
def launch(robotd_command, client_for, eventually, tmp_path):
    with ExitStack() as running:

        def start(*args, token=None, prefix=(), stdin=subprocess.DEVNULL):
            log = tmp_path / "log"
            process = subprocess.Popen(
                [*prefix, *robotd_command, *args, *ANY_PORT, "--json"],
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=running.enter_context(log.open("w")),
                env=os.environ | {"ROBOTD_TOKEN": token or ""},
                text=True,
            )
            running.enter_context(process)
            running.callback(process.kill)
            eventually(lambda: "listening" in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            client = running.enter_context(client_for(re.search(r"http://\S+", log.read_text())[0], token))
            client.process, client.log = process, log
            client.reaches("idle")
            return client

        yield start


def test_a_daemon_from_start_to_sigterm(bench, launch, robotd):
    daemon = launch("run", *bench.options, token=TOKEN)
    address = daemon.url.removeprefix("http://")
    assert daemon.read("jobs") == []  # the end of its input neither started a job nor ended it

    same_board = robotd("run", *bench.options, *ANY_PORT)
    assert same_board.returncode == 2 and "Another robotd" in same_board.stderr
    same_socket = robotd("run", "--port", f"{bench.port}-other", *bench.options[2:], "--listen", address)
    assert same_socket.returncode == 2 and "already in use" in same_socket.stderr

    solve = daemon.run("solve")
    moving = daemon.start_long_motion()
    assert f"Job {moving}: moves" in robotd("status").stdout
    assert robotd("stop", "--address", address, "--token", TOKEN[::-1]).returncode == 2
    assert robotd("stop").returncode == 0
    assert daemon.ended(moving)["status"] == "stopped"

    daemon.start_long_motion()
    daemon.process.send_signal(signal.SIGTERM)
    printed = [json.loads(line) for line in daemon.process.communicate(timeout=60)[0].splitlines()]
    assert daemon.process.returncode == 0 and bench.mechanism.failure is None
    assert [(row["status"], row["solved"]) for row in printed] == [("done", True)] + [("stopped", False)] * 2
    assert [row["status"] for row in robotd("history", "--json").rows] == ["done", "stopped", "stopped"]
    assert f"job {solve['id']}: done" in daemon.log.read_text() and "Traceback" not in daemon.log.read_text()
    gone = robotd("status", "--address", address)
    assert gone.returncode == 1 and "No daemon answers" in gone.stderr


def test_the_keyboard(bench, launch, eventually):
    keys, terminal = pty.openpty()
    with open(keys, "wb", buffering=0) as keyboard, open(terminal, "rb") as stdin:
        settings = termios.tcgetattr(terminal)
        daemon = launch("run", *bench.options, prefix=("setsid", "--ctty"), stdin=stdin)
        keyboard.write(b"\n")
        (job,) = eventually(lambda: daemon.read("jobs"))
        assert job["source"] == "keyboard" and daemon.ended(job["id"])["solved"] and is_solved(bench.state)
        moving = daemon.start_long_motion()
        keyboard.write(b" ")
        assert daemon.ended(moving)["status"] == "stopped"
        keyboard.write(b"q")
        assert daemon.process.wait(timeout=60) == 0
        assert termios.tcgetattr(keys) == settings


def test_the_demo_solves_and_its_history_survives_being_killed(launch, robotd):
    daemon = launch("demo", "--scramble", "R U", "--speed", "1")
    assert json.loads(daemon.process.stdout.readline()) == {"url": daemon.url}
    solve = daemon.run("solve")
    daemon.start_long_motion()
    daemon.process.kill()
    daemon.process.wait()
    finished, cut_short = robotd("history", "--json").rows
    assert finished == solve and solve["solved"] and solve["machine"] == "six-motor (demo)"
    assert cut_short["status"] == "failed" and "ended before" in cut_short["error"]


def test_the_systemd_unit_runs_the_daemon_with_settings_that_it_reads(robotd):
    text = bundled("config/system/robotd.service").read_text()
    unit = configparser.ConfigParser(interpolation=None)
    unit.read_string(text)
    program, *arguments = unit["Service"]["ExecStart"].split()
    assert program.endswith("/robotd")
    unconfigured = robotd(*arguments, *ANY_PORT)
    assert unconfigured.returncode == int(unit["Service"]["RestartPreventExitStatus"])
    assert all(name in robotd(*arguments, "--help").stdout for name in re.findall(r"ROBOTD_[A-Z]+", text))
