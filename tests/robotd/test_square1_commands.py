import pytest

from solver.square1 import SOLVED, parse_moves, parse_position, scrambled

SQUARE1 = ("--puzzle", "square1")


def test_scrambles_are_repeatable_and_their_solutions_solve_them(robotd):
    rows = robotd("scramble", *SQUARE1, "--count", 3, "--seed", 1, "--json").rows
    listing = robotd("scramble", *SQUARE1, "--count", 3, "--seed", 1).stdout
    assert [str(scrambled(line)) for line in listing.splitlines()] == [row["state"] for row in rows]
    answers = robotd("solve", *SQUARE1, "--file", "-", "--method", "optimal", "--json", input=listing).rows
    for row, answer in zip(rows, answers, strict=True):
        assert parse_position(row["state"]).after(parse_moves(answer["moves"])) == SOLVED
        assert answer["optimal"] and answer["slices"] == row["moves"].count("/")


def test_simulate_replays_the_answer_and_draws_the_position(robotd, tmp_path):
    picture = tmp_path / "position.svg"
    (row,) = robotd("simulate", *SQUARE1, "--scramble", "/3,0/1,0/", "--picture", picture, "--json").rows
    assert (row["solved"], row["start"], row["final"]) == (True, str(scrambled("/3,0/1,0/")), str(SOLVED))
    assert row["start"] in picture.read_text()


def test_numbered_steps_show_the_position_after_each(robotd):
    (row,) = robotd("solve", "--top", "3 4 5 6 17 16 15 14", "--bottom", "11 12 13 2 1 8 7 18", "--json").rows
    assert row["steps"] == [{"step": 1, "top": [3, 4, 5, 6, 7, 8, 1, 2], "bottom": list(range(11, 19))}]
    assert parse_position(row["state"]).after(parse_moves(row["moves"]))[:2] == SOLVED[:2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("solve", "--top", "1 4 3 2 5 6 7 8"), "general solver"),
        (("solve", "--scramble", "(2,0)/"), "Slice 1, at position 6, is blocked"),
        (("solve", "--scramble", "/", "--method", "layers"), "not a method for the Square-1"),
        (("solve", "--scramble", "/", "--picture", "a.png"), "ends in .svg"),
        (("solve",), "in one way"),
        (("plan", "--scramble", "/"), "robotd solve"),
    ],
)
def test_refusals(robotd, arguments, cause):
    done = robotd(*arguments, *SQUARE1)
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


def test_simulate_repeats_with_a_seed_and_refuses_a_robots_options(robotd):
    first, again = (robotd("simulate", "--puzzle", "square1", "--seed", 4, "--json").rows[0] for _ in range(2))
    assert (first["solved"], first["start"]) == (True, again["start"])
    refused = robotd("simulate", "--puzzle", "square1", "--fault", "slip")
    assert (refused.returncode, "No machine" in refused.stderr) == (2, True)
