"""A daemon on a loopback port, with a virtual robot behind a pty, and a browser to visit it."""

import json
import shutil
import time
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from playwright.sync_api import sync_playwright

from robot.config import preset_text
from robot.control.assembly import load_machine
from robot.control.robot import Robot
from robotd.history import History
from robotd.server.access import Access
from robotd.server.address import Address
from robotd.server.process import open_listener, web_server
from robotd.server.supervisor import Supervisor
from sim.lag import TickingClock
from sim.virtual_robot import VirtualRobot
from solver.cube import apply_moves, parse_moves, solved_state
from tests.robotd.server.browsing import LAPTOP, OFFLINE_FLAGS, PATIENCE_MS, PHONE
from tests.without_cameras import without_cameras

SCRAMBLE = "R U2 F' D L2 B R' U F2 D'"
DEVICES = {"laptop": LAPTOP, "phone": PHONE}


def eventually(condition, seconds=300):
    """The first true value. The limit is generous because the first test may have to build tables."""
    started = time.monotonic()
    while not (value := condition()):
        assert time.monotonic() - started < seconds, "it never happened"
        time.sleep(min(0.25, 0.02 + (time.monotonic() - started) / 5))
    return value


class Client(httpx.Client):
    def __init__(self, url, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=f"{url}/api", headers=headers, trust_env=False, verify=False, timeout=300)
        self.url = url

    def read(self, path):
        return self.get(path).raise_for_status().json()

    def reaches(self, status):
        return eventually(lambda: (now := self.read("status"))["status"] == status and now)

    def start(self, kind, **fields):
        return self.post("jobs", json={"kind": kind, **fields}).raise_for_status().json()["id"]

    def ended(self, job):
        return eventually(lambda: (now := self.read(f"jobs/{job}"))["status"] not in ("queued", "running") and now)

    def run(self, kind, **fields):
        return self.ended(self.start(kind, **fields))

    def start_long_motion(self):
        """A job that has made some turns on return, and stands in the middle of another until it is halted."""
        if virtual := getattr(self, "bench", None):
            due = virtual.mechanism.step_count + 3

            def hold(_):
                if virtual.mechanism.step_count >= due and not virtual.mechanism.at_rest:
                    virtual.mechanism.watchers.remove(hold)
                    virtual.board.hold()

            virtual.mechanism.watchers.append(hold)
        job = self.start("moves", moves="(R U F)600")
        eventually(lambda: (self.read("status")["job"] or {}).get("moves_made") and (not virtual or virtual.board.held))
        return job

    @contextmanager
    def events(self):
        with self.stream("GET", "events") as reply:
            yield (json.loads(line[5:]) for line in reply.iter_lines() if line.startswith("data:"))


@pytest.fixture(name="eventually", scope="session")
def eventually_fixture():
    return eventually


@pytest.fixture(scope="session")
def client_for():
    return Client


@pytest.fixture
def start_daemon(tmp_path):
    """Gives a client that also has the daemon's `bench`, `supervisor` and `config`."""
    with ExitStack() as running:

        def start(
            preset="six-motor", *, scramble=SCRAMBLE, speed=None, token=None, plugged_in=True, cameras=True, lag=None
        ):
            """With a `lag`, on a virtual clock."""
            config = tmp_path / "robot.yaml"
            config.write_text((preset_text if cameras else without_cameras)(preset) + "search_seconds: 0.02\n")
            machine = load_machine(config)
            state = apply_moves(solved_state(machine.size), parse_moves(scramble, machine.size).moves)
            clock = lag and TickingClock()
            bench = running.enter_context(VirtualRobot(machine, state, speed=speed, lag=lag, clock=clock))
            if not plugged_in:
                bench.board.unplug()
            robot = Robot(machine, bench.port, cameras=bench.cameras, clock=clock)
            running.callback(robot.close)
            supervisor = Supervisor(robot, running.enter_context(History()))
            access = Access(Address("127.0.0.1", 0), token)
            listener = running.enter_context(open_listener(access.address))
            running.enter_context(web_server(supervisor, access, listener))
            supervisor.start()
            running.callback(supervisor.close)
            client = running.enter_context(Client(f"http://127.0.0.1:{listener.getsockname()[1]}", token))
            client.bench, client.supervisor, client.config = bench, supervisor, config
            if plugged_in:
                client.reaches("idle")
            return client

        yield start


@pytest.fixture
def daemon(start_daemon):
    return start_daemon()


@pytest.fixture
def blur_a_corner():
    """Makes the cameras see something that no cube looks like, until the function that it returns is called."""

    def blur(bench, triples=((8, 9, 20),)):
        def scene():
            true = bench.scene()
            stickers = list(true.state)
            for a, b, c in triples:  # by default, one twisted corner
                stickers[a], stickers[b], stickers[c] = stickers[b], stickers[c], stickers[a]
            return type(true)("".join(stickers), true.covered, true.colours)

        def show(what):
            for camera in bench.cameras.values():
                camera.scene = what

        show(scene)
        return lambda: show(bench.scene)

    return blur


@pytest.fixture(scope="module")
def devices():
    """A tab each, shared by the tests because opening one is slow. Each daemon has its own port, and so its storage."""
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in OFFLINE_FLAGS)]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        yield {name: browser.new_context(**device).new_page() for name, device in DEVICES.items()}


@pytest.fixture
def visit(devices, start_daemon):
    """Opens a view, and fails the test on a script error or a request to anywhere else."""
    problems = []
    with ExitStack() as opened:

        def open_view(daemon, view, device="laptop", *, animated=False):
            page = devices[device]
            page.set_viewport_size(DEVICES[device]["viewport"])
            page.set_default_timeout(PATIENCE_MS)
            page.emulate_media(reduced_motion="no-preference" if animated else "reduce")
            for event, listener in {
                "pageerror": lambda error: problems.append(error),
                "console": lambda line: "Content Security" in line.text and problems.append(line.text),
                "request": lambda asked: daemon.url in asked.url or problems.append(asked.url),
            }.items():
                page.on(event, listener)
                opened.callback(page.remove_listener, event, listener)
            opened.callback(page.goto, "about:blank")
            page.goto(f"{daemon.url}/#{view}")
            return page

        yield open_view
    assert problems == []
