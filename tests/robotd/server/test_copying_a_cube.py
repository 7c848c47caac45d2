"""Making the robot's cube like another, as Play asks for it: a pattern job with `exact_colors`.

For time's sake it takes one preset of each family and size. With EVERY_PRESET=1 it takes them all, cameras and all.
"""

import os
from contextlib import ExitStack

import pytest

from robot.config import preset_names
from robot.control.assembly import load_machine
from robot.control.robot import Robot, RunOptions
from robotd.history import History
from robotd.server.access import Access
from robotd.server.address import Address
from robotd.server.process import open_listener, web_server
from robotd.server.supervisor import Supervisor
from sim.virtual_robot import VirtualRobot
from solver.cube import apply_moves, rotations, size_of
from solver.cube.listing import from_scramble

USUAL, JAPANESE = "WRGYOB", "WRGBOY"
PRESETS = [name for name in preset_names() if "5x5x5" not in name]  # the 5x5x5's tables take minutes


def machines_to_try():
    """Each as its preset, and whether it has cameras."""
    machines = {name: load_machine(name) for name in PRESETS}
    if os.environ.get("EVERY_PRESET"):
        return [(name, bool(machine.cameras)) for name, machine in machines.items()]
    kinds = {(machine.family, machine.size): name for name, machine in reversed(machines.items())}
    return [*((name, False) for name in kinds.values()), ("claws-2x2x2", True)]


def painted(moves, size, scheme=USUAL):
    return from_scramble(moves, size).state.translate(str.maketrans("URFDLB", scheme))


def shown(bench):
    colours = bench.scene().colours
    return "".join(colours[letter][0].upper() for letter in bench.state)


def looks_like(bench, wanted):
    return any(apply_moves(shown(bench), rotation) == wanted for rotation in rotations(size_of(wanted)))


@pytest.fixture
def serve(client_for):
    """Any preset with its own boards, and a cube that an earlier job left rotated."""
    with ExitStack() as running:

        def start(preset, cameras=True):
            machine = load_machine(preset)
            machine = machine if cameras else machine.model_copy(update={"cameras": {}})
            bench = running.enter_context(VirtualRobot(machine, from_scramble("F2 U x", machine.size).state))
            options = RunOptions(seconds=0.01, threads=1, at_home=True)
            robot = Robot(bench.wired, cameras=bench.cameras, clock=bench.clock, options=options)
            running.callback(robot.close)
            supervisor = Supervisor(robot, running.enter_context(History()))
            access = Access(Address("127.0.0.1", 0), None)
            listener = running.enter_context(open_listener(access.address))
            running.enter_context(web_server(supervisor, access, listener))
            supervisor.start()
            running.callback(supervisor.close)
            client = running.enter_context(client_for(f"http://127.0.0.1:{listener.getsockname()[1]}"))
            client.reaches("idle")
            return client, bench

        yield start


@pytest.mark.parametrize(("preset", "cameras"), machines_to_try())
def test_the_cube_is_copied_in_its_colours_and_a_second_time_turns_nothing(serve, preset, cameras):
    daemon, bench = serve(preset, cameras)
    size = bench.machine.size
    wanted = painted("R y", size)
    if not cameras:
        assert "does not know its cube" in daemon.post("jobs", json={"kind": "pattern", "target": wanted}).text
    told = {} if cameras else {"state": shown(bench)}
    first = daemon.run("pattern", exact_colors=True, target=wanted, **told)
    assert (first["status"], first["recoveries"]) == ("done", []) and looks_like(bench, wanted)
    again = daemon.run("pattern", exact_colors=True, target=wanted)
    assert (again["status"], again["moves"]) == ("done", "") and looks_like(bench, wanted)


def test_the_same_pattern_in_other_colours_is_not_taken_for_it(serve):
    daemon, bench = serve("six-motor")
    for moves in ("R", "F"):
        assert daemon.run("pattern", exact_colors=True, target=painted(moves, 3))["status"] == "done"
        assert looks_like(bench, painted(moves, 3))
    unasked = daemon.run("pattern", target=painted("R", 3))
    assert (unasked["status"], unasked["moves"]) == ("done", "") and looks_like(bench, painted("F", 3))
    refusal = daemon.post("jobs", json={"kind": "pattern", "target": "checkerboard", "exact_colors": True})
    assert "colour initials" in refusal.json()["detail"]


def test_a_cube_of_another_scheme_gets_the_nearest_colours_and_says_so(serve):
    daemon, bench = serve("two-gripper")
    first, again = (daemon.run("pattern", exact_colors=True, target=painted("R U y", 3, JAPANESE)) for _ in range(2))
    assert looks_like(bench, painted("R U", 3)) and again["moves"] == ""
    assert "blue for yellow, yellow for blue" in first["warnings"][0]


def test_no_pattern_and_a_wrong_size_are_refused(serve):
    daemon, _ = serve("six-motor", cameras=False)
    assert "Choose a pattern" in daemon.post("jobs", json={"kind": "pattern", "target": " "}).json()["detail"]
    refusal = daemon.post("cube/scramble", json={"size": 6})
    assert refusal.status_code == 422 and "does not take a 6x6x6" in refusal.json()["detail"]
    lesson = daemon.post("cube/lesson", json={"state": painted("R", 2)})
    assert lesson.status_code == 422 and "3x3x3" in lesson.json()["detail"]


def test_mixed_centres_keep_their_colours(serve):
    daemon, bench = serve("claws-4x4x4", cameras=False)
    job = daemon.run("pattern", exact_colors=True, state=shown(bench), target=painted("Lw Dw z", 4))
    assert (job["status"], job["recoveries"]) == ("done", []) and looks_like(bench, painted("Lw Dw z", 4))
