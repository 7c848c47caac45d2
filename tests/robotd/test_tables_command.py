import numpy as np
import pytest

from solver.errors import JobError
from solver.tables import load_tables, table_folder, table_path
from solver.twophase import tables


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("ROBOTD_CACHE_DIR", str(tmp_path))


def cache(*names):
    for name in names:
        load_tables(name, 1, lambda report: {"values": np.arange(9)})


def test_an_empty_cache_says_how_to_fill_it(robotd):
    assert "robotd tables --build" in robotd("tables").stdout


def test_tables_are_shown_with_their_purpose_and_damage(robotd):
    cache("pocket", "tsai")
    table_path("tsai").write_bytes(b"half")
    pocket, tsai, _ = robotd("tables").stdout.splitlines()
    assert "2x2x2" in pocket and "damaged" not in pocket and "damaged" in tsai


def test_building_one_puzzle_builds_only_that(robotd):
    rows = robotd("tables", "--build", "--puzzle", "2x2x2", "--json").rows
    assert [(row["name"], row["sound"]) for row in rows] == [("pocket", True)]


def test_clearing_removes_the_named_tables_or_all_and_nothing_else(robotd):
    cache("pocket", "twophase", "twophase-full")
    (table_folder() / ".tsai.tables.0a1b2c3d.tmp").write_text("an interrupted build")
    (table_folder() / "notes.txt").write_text("the user's")
    rows = robotd("tables", "--clear", "twophase-full", "--json").rows
    assert [row["name"] for row in rows] == ["pocket", "twophase"]
    assert robotd("tables", "--clear", "--json").rows == []
    assert [path.name for path in table_folder().iterdir() if path.suffix != ".lock"] == ["notes.txt"]


@pytest.mark.parametrize(
    "arguments",
    [("--clear", "pocket", "../pocket"), ("--clear", "--full"), ("--clear", "--puzzle", "4x4x4"), ("build",)],
)
def test_an_unclear_request_removes_nothing(robotd, arguments):
    cache("pocket")
    assert robotd("tables", *arguments).returncode == 2
    assert table_path("pocket").exists()


def test_the_full_tables_are_refused_on_a_small_computer(monkeypatch):
    monkeypatch.setattr(tables, "_memory_bytes", lambda: 1e9)
    with pytest.raises(JobError, match="default tables"):
        tables.build_full()
