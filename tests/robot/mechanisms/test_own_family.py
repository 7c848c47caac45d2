"""A family in a builder's own Python file."""

import shutil
from pathlib import Path

import pytest

from robot.config import ConfigError
from robot.control.assembly import copy_config, load_machine, update_config
from robot.control.jobs import Job
from robot.control.robot import RunOptions
from robot.planner import Planner
from sim.simulation import simulate
from solver.cube import apply_moves, invert, is_solved, parse_moves, solved_state
from tests.robot.config.test_manual import DOCS, example

MANUAL = (DOCS / "own-family.md").read_text(encoding="utf-8")
TIPPER = """
family: Tipper.py
board: {type: uno}
joints:
  base: {positions: [0, 90], home: 0, quarter_seconds: 0.6, servo: {pin: 2, pulse_us: {0: 1500, 90: 2400}}}
  clamp: {positions: [up, down], home: up, stroke_seconds: 0.2, servo: {pin: 3, pulse_us: {up: 1000, down: 1800}}}
  arm: {positions: [back, push], home: back, stroke_seconds: 0.4, servo: {pin: 4, pulse_us: {back: 900, push: 2000}}}
"""


@pytest.fixture
def elevator(tmp_path):
    (tmp_path / "elevator.py").write_text(example(MANUAL, "python"))
    (tmp_path / "elevator.yaml").write_text(example(MANUAL, "yaml"))
    return tmp_path / "elevator.yaml"


def solves(machine, moves="R U2 F' D B L"):
    state = apply_moves(solved_state(machine.size), parse_moves(moves, machine.size).moves)
    run = simulate(machine, state, Job(), options=RunOptions(seconds=0.02, threads=1))
    return (run.outcome.error, run.collision, is_solved(run.final)) == (None, None, True)


def test_the_manuals_elevator_scans_and_solves(elevator):
    assert load_machine(elevator).name == "elevator"
    assert solves(load_machine(elevator))


def enlarged(elevator, size):
    joint = ("joints", "elevator")
    changes = {("puzzle",): size, (*joint, "positions"): list(range(size + 1)), (*joint, "stroke_seconds"): 0.5}
    return update_config(
        elevator, changes | {(*joint, "stepper", "position_mm", rows): 130 + 50 * rows for rows in range(4, size + 1)}
    )


def test_the_elevator_takes_a_larger_cube(elevator):
    assert solves(enlarged(elevator, 4), "Rw U F2")


def test_the_elevator_turns_any_layers_of_a_5x5x5_and_is_refused_a_6x6x6(elevator):
    planner = Planner(enlarged(elevator, 5))
    home, moves = planner.mechanism.home, parse_moves("Rw U 3F' Dw2 2L B", 5).moves
    assert is_solved(apply_moves(solved_state(5), [*invert(moves), *planner.carry_out(moves, home).moves]))
    assert planner.carry_out(parse_moves("Dw", 5).moves, home).steps == ({"elevator": 3}, {"turntable": 90})
    with pytest.raises(ConfigError, match=r"puzzle: .*not take a 6x6x6"):
        enlarged(elevator, 6)


def test_the_released_example_loads_unchanged(tmp_path):
    shutil.copy(Path(__file__).with_name("tipper.py"), tmp_path / "Tipper.py")
    (tmp_path / "robot.yaml").write_text(TIPPER)
    assert solves(load_machine(tmp_path / "robot.yaml"))


def test_a_copy_of_the_config_elsewhere_finds_the_family(elevator, tmp_path):
    assert copy_config(load_machine(elevator), tmp_path / "elsewhere" / "robot.yaml", {}).name == "elevator"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('rows = after["elevator"]', 'rows = after["lift"]', "elevator.py, line 20: KeyError: 'lift'"),
        ("class Elevator(Mechanism):", "class Elevator(Mechanism)", r"SyntaxError.*line 8"),
        ("import whole_face", "import whole_faces", "elevator.py, line 2: ImportError"),
        ("class Elevator(Mechanism):", "class Elevator:", "must hold one subclass of Mechanism, and has 0"),
        ("def way_home", "def way_back", "abstract method.*way_home"),
        ('[{"elevator": 0}, {"flipper": "back"}]', '[{"elevator": 7}]', "elevator.py"),
        ("        return []\n", "", r"elevator.py, line \d+: rule must return moves.*gave None"),
        ('Move("U",', 'Move("u",', "rule must return moves"),
        ('whole_face(self.size, "D")', '{"D"}', "covered must return stickers"),
        ("({name: position} for", "((name, position) for", "candidates must return steps"),
        ('[{"elevator": 0}, {"flipper": "back"}]', '{"elevator": 0}', "way_home must return steps"),
        ('{"elevator": 0}, {', '{"elevatr": 0}, {', "way_home must return steps.*elevatr"),
        ("% 4, 1, rows)", "% 4, 0, rows)", "layers counted from 1"),
    ],
)
def test_a_mistake_in_the_file_is_named_without_a_traceback(elevator, old, new, message):
    family = elevator.with_suffix(".py")
    family.write_text(family.read_text().replace(old, new))
    with pytest.raises(ConfigError, match=f"line 2: family: .*{message}"):
        load_machine(elevator)


def test_a_missing_file_is_named(elevator):
    elevator.with_suffix(".py").unlink()
    with pytest.raises(ConfigError, match=r"family: .*elevator\.py"):
        load_machine(elevator)
