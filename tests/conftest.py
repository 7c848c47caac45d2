"""Keeps tests away from the user's own files, and skips those whose system tools are missing."""

import gc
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
gc.set_threshold(20_000)  # a worker holds millions of objects, which the usual threshold walks again and again
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Whatever is cached, and whatever the computer: a test that needs more asks for `fast_tables`.
os.environ |= {"ROBOTD_TABLES": "small", "ROBOTD_MEMORY_MB": "4096"}

MISSING = {
    "avr": [tool for tool in ("arduino-builder", "avr-gcc", "avrdude", "simavr", "cc") if not shutil.which(tool)],
    "browser": [] if shutil.which("chromium") else ["chromium"],
}
# These import what only Linux has. Single tests that need it carry the marker `linux`.
LINUX_ONLY = [
    "robot/boards/arduino/test_connecting.py",
    "robot/boards/test_linux_pwm.py",
    "robotd/server/test_process.py",
    "robotd/test_keys.py",
    "vision/cameras/test_rpicam.py",
]
collect_ignore = [] if sys.platform == "linux" else LINUX_ONLY


def pytest_runtest_setup(item):
    if sys.platform != "linux" and item.get_closest_marker("linux"):
        pytest.skip("needs Linux")
    for marker, tools in MISSING.items():
        if tools and item.get_closest_marker(marker):
            pytest.skip(f"needs {', '.join(tools)}; on Debian, `sh .ci/system-packages` installs them")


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


@pytest.fixture
def fast_tables():
    """The 3x3x3's, in this process and in the commands that it runs."""
    from solver.twophase.steering import adopt_best_tables

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROBOTD_TABLES", "fast")
        adopt_best_tables()
        yield
    adopt_best_tables()


class Finished(subprocess.CompletedProcess):
    @property
    def rows(self):
        return [json.loads(line) for line in self.stdout.splitlines()]


@pytest.fixture(scope="session")
def robotd_command():
    return [str(Path(sys.executable).with_name("robotd"))]


@pytest.fixture(scope="module")
def robotd(robotd_command):
    """Runs the installed command. The result has `returncode`, `stdout`, `stderr` and the JSON `rows`."""

    def run(*args, input="", timeout=300):
        command = [*robotd_command, *map(str, args)]
        done = subprocess.run(command, input=input, capture_output=True, encoding="utf-8", timeout=timeout)
        assert "Traceback" not in done.stderr, done.stderr
        return Finished(done.args, done.returncode, done.stdout, done.stderr)

    return run
