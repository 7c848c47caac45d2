import subprocess
import sys

import pytest

import robotd as package
from solver.cube import is_solved
from solver.cube.patterns import read_pattern, shows_pattern

SCRAMBLE = "D2 F' U2 B R2 F2 L2 B' R2 F U' L B D' R U2 F' L' U B2"


def test_a_listing_on_standard_input_gets_a_line_a_cube(robotd):
    state = package.apply(SCRAMBLE)
    done = robotd("solve", "--file", "-", "--time", 0.02, "--json", input=f"\ufeff{state.lower()}\r\n\r\nr u\n()\n")
    assert [is_solved(package.apply(row["moves"], row["state"])) for row in done.rows] == [True] * 3
    assert [row["length"] for row in done.rows[1:]] == [2, 0]
    assert done.rows[0]["state"] == state
    assert done.stderr.count("as wide turns") == 1


def test_a_pattern_is_reached_with_five_faces(robotd):
    (row,) = robotd("solve", "--scramble", SCRAMBLE, "--to", "checkerboard", "--faces", "rfdlb", "--json").rows
    assert package.apply(row["moves"], row["state"]) == read_pattern("checkerboard", 3).state
    assert "U" not in row["moves"]


def test_layers_names_each_stage_for_people(robotd):
    assert "formula" in robotd("solve", "--scramble", SCRAMBLE, "--method", "layers").stdout


def test_a_scramble_reaches_its_state_and_a_seed_repeats_it(robotd):
    rows = robotd("scramble", "--puzzle", "2x2", "--count", 3, "--seed", 5, "--json").rows
    assert [package.apply(row["moves"], size=2) for row in rows] == [row["state"] for row in rows]
    assert len({row["state"] for row in rows}) == 3
    assert robotd("scramble", "--puzzle", "2x2x2", "--seed", 5, "--json").rows == rows[:1]


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ([], "in one way"),
        (["R U R'"], "--scramble"),
        (["--scramble", "R U Q2"], '"Q2" at position 5'),
        (["--scramble", "R", "--puzzle", "megaminx"], "Choose from"),
        (["--scramble", "R", "--method", "tsai"], "not a method for the 3x3x3"),
        (["--scramble", "R", "--time", "nan"], "--time"),
        (["--scramble", "R", "--metric", "stm"], "not a metric"),
        (["--file", "no-such-file"], "does not exist"),
    ],
)
def test_bad_input_exits_with_2_and_the_mend(robotd, args, words):
    done = robotd("solve", *args)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_help_loads_no_heavy_library():
    code = "import sys, robotd.cli; robotd.cli.build_app(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numba", "scipy", "cv2", "fastapi"} & set(loaded)


def test_the_public_names_solve_and_plan():
    state = package.apply("R U F'")
    assert package.solve(state, seconds=0.02) == "F U' R'"
    motion = package.plan(state, "six-motor", seconds=0.02)
    assert (motion.steps, motion.motion_seconds) == (({"F": 90}, {"U": -90}, {"R": -90}), 0.144)
    with pytest.raises(package.InputError, match="length"):
        package.solve("UUU")


def test_a_4x4x4_pattern_with_mixed_centres_is_reached(robotd):
    pattern = "Lw D Fw' R Uw"
    (row,) = robotd("solve", "--puzzle", 4, "--scramble", "Rw U F2", "--to", pattern, "--time", 0.05, "--json").rows
    assert shows_pattern(package.apply(row["moves"], row["state"]), read_pattern(pattern, 4).state)
