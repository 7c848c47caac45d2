"""Keeps tests away from the user's own files, and skips those whose system tools are missing."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

MISSING = {
    "avr": [tool for tool in ("arduino-builder", "avr-gcc", "avrdude", "simavr", "cc") if not shutil.which(tool)],
    "browser": [] if shutil.which("chromium") else ["chromium"],
}


def pytest_runtest_setup(item):
    for marker, tools in MISSING.items():
        if tools and item.get_closest_marker(marker):
            pytest.skip(f"needs {', '.join(tools)}; `make system-packages` names what to install")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped_under_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped_under_ci((yield))


def _fail_if_skipped_under_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skipped test is a failure under CI: {report.longrepr}"
    return report


def _isolate(patch, folder):
    patch.setenv("ROBOTD_CONFIG_DIR", str(folder / "config"))
    patch.setenv("ROBOTD_DATA_DIR", str(folder / "data"))


@pytest.fixture(scope="session", autouse=True)
def user_folders_for_wider_fixtures(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        _isolate(patch, tmp_path_factory.mktemp("user"))
        yield


@pytest.fixture(autouse=True)
def user_folders(monkeypatch, tmp_path_factory):
    """Each test has its own config and data. The table cache is shared, because it is slow to build."""
    _isolate(monkeypatch, tmp_path_factory.mktemp("user"))


class Finished(subprocess.CompletedProcess):
    @property
    def rows(self):
        return [json.loads(line) for line in self.stdout.splitlines()]


@pytest.fixture(scope="session")
def robotd_command():
    return [str(Path(sys.executable).with_name("robotd"))]


@pytest.fixture(scope="session")
def robotd(robotd_command):
    """Runs the installed command. The result has `returncode`, `stdout`, `stderr` and the JSON `rows`."""

    def run(*args, input="", timeout=300):
        command = [*robotd_command, *map(str, args)]
        done = subprocess.run(command, input=input, capture_output=True, text=True, timeout=timeout)
        assert "Traceback" not in done.stderr, done.stderr
        return Finished(done.args, done.returncode, done.stdout, done.stderr)

    return run
