"""The manual's reference, wiring tables and examples agree with the code."""

import re
from pathlib import Path

import pytest

from robot.config import Joint, Machine, load_machine, parse_machine, preset_names
from robot.drive.pins import pins_in_use
from robot.drive.settings import BoardSettings, ServoSettings, StepperSettings, SwitchSettings
from robot.mechanisms import FAMILIES
from robot.planner import Planner
from solver.cube import apply_moves, invert, is_solved, parse_moves, solved_state
from tests.robot.config.variations import varied
from vision.cameras.settings import CameraSettings

DOCS = Path(__file__).parents[3] / "docs"
CONFIG, MACHINES = ((DOCS / name).read_text(encoding="utf-8") for name in ("config.md", "machines.md"))


def rows_under(text, heading):
    section = re.search(rf"^#+ .*{heading}.*\n((?:(?!#).*\n)*)", text, re.MULTILINE)[1]
    return [[cell.strip() for cell in row.split("|")[1:]] for row in section.splitlines() if row.startswith("| ")][1:]


def example(text, language):
    return re.search(rf"```{language}\n(.*?)```", text, re.DOTALL)[1]


@pytest.mark.parametrize(
    ("heading", "model"),
    [
        ("Top level", Machine),
        ("Board", BoardSettings),
        ("Joints", Joint),
        ("Servo", ServoSettings),
        ("Stepper", StepperSettings),
        ("Switch", SwitchSettings),
        ("Cameras", CameraSettings),
    ],
)
def test_every_key_is_in_the_reference(heading, model):
    rows = rows_under(CONFIG, heading)
    assert {key for row in rows for key in re.findall(r"`(\w+)`", row[0])} == set(model.model_fields) - {"path"}


def test_the_example_file_loads():
    assert parse_machine(example(CONFIG, "yaml")).name == "flipper"


@pytest.mark.parametrize("name", preset_names())
def test_the_wiring_table_has_the_presets_pins(name):
    rows = [row for row in rows_under(MACHINES, name) if (name, row[0]) != ("five-motor", "`U`")]
    assert ", ".join(row[1] for row in rows) == ", ".join(map(str, pins_in_use(load_machine(name)).values()))


def test_the_example_family_works(monkeypatch):
    module = {}
    exec(example(MACHINES, "python"), module)
    monkeypatch.setitem(FAMILIES, "tipper", module["Tipper"])

    def change(data):
        data["family"] = "tipper"
        del data["joints"]["cover"]
        for pin, (name, home, other) in enumerate([("clamp", "up", "down"), ("arm", "back", "push")], 3):
            servo = {"pin": pin, "pulse_us": {home: 1000, other: 2000}}
            data["joints"][name] = {"positions": [home, other], "home": home, "stroke_seconds": 0.3, "servo": servo}

    planner, moves = Planner(varied("flipper", change)), parse_moves("R U2 F' D B L", 3).moves
    plan = planner.carry_out(moves, planner.mechanism.home)
    assert is_solved(apply_moves(solved_state(3), invert(moves) + plan.moves))
    assert {"clamp": "down", "arm": "back"} in plan.steps
    assert len(planner.scan(plan.end)) == 6
