import sys
from contextlib import closing

import pytest

from robot.config import load_machine
from robot.drive import Drive, PortError
from robot.drive.settings import BoardSettings
from robot.flashing import build_firmware, choose_port, find_toolchain, uploading
from robot.link import ports
from sim.board import Board, make_chip, start_board
from sim.board.terminal import Terminal
from sim.mechanism import VirtualMechanism
from solver.cube import solved_state
from solver.errors import JobError

ANOTHER_SKETCH = b"\xff\xcf" * 0x3000  # every instruction jumps to itself


@pytest.mark.avr
@pytest.mark.parametrize("name", ["flipper", "six-motor"])
def test_flash_replaces_another_sketch_through_the_bootloader(robotd, name):
    machine = load_machine(name)
    mechanism = VirtualMechanism(machine, solved_state(3))
    chip = make_chip("avr", machine, mechanism, bootloader=True)
    chip.write_flash(0, ANOTHER_SKETCH)
    with Board(chip, machine.board, None) as board, closing(Drive(machine, board.port)) as drive:
        finished = robotd("flash", "--board", machine.board.type, "--port", board.port, "--json")
        assert finished.returncode == 0, finished.stderr
        assert (finished.rows[0]["board"], finished.rows[0]["protocol"]) == (machine.board.type, 1)
        drive.connect()
        drive.home(mechanism.rules.way_home())
        assert drive.pose == mechanism.pose


@pytest.mark.avr
def test_a_port_that_robotd_holds_is_not_flashed(robotd):
    machine = load_machine("flipper")
    wiring = VirtualMechanism(machine, solved_state(3))
    with start_board("virtual", machine, wiring) as board, closing(Drive(machine, board.port)) as drive:
        drive.connect()
        finished = robotd("flash", "--board", "uno", "--port", board.port)
    assert finished.returncode == 2
    assert "is in use" in finished.stderr


@pytest.mark.avr
def test_a_damaged_build_is_made_again(monkeypatch, tmp_path):
    monkeypatch.setenv("ROBOTD_CACHE_DIR", str(tmp_path))
    board = BoardSettings(type="uno", baud=250000)
    program = build_firmware(board, find_toolchain()).program
    whole = program.read_bytes()
    program.write_bytes(whole[:1000])
    assert build_firmware(board, find_toolchain()).program.read_bytes() == whole


def test_an_unknown_device_is_flashed_only_with_consent(monkeypatch):
    monkeypatch.setattr(uploading, "SEARCH_SECONDS", 0.1)
    with closing(Terminal()) as device:
        monkeypatch.setattr(ports, "list_ports", lambda: [ports.PortInfo(str(device.path), "CH340", True)])
        with pytest.raises(PortError, match="erases the sketch"):
            choose_port(115200, lambda _: False)
        assert choose_port(115200, lambda _: True) == str(device.path)


def test_without_a_toolchain_both_are_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(JobError, match=r"apt install arduino-builder.*core install arduino:avr"):
        find_toolchain()


def test_a_failed_build_shows_what_the_tool_said(monkeypatch, tmp_path):
    tool = tmp_path / "arduino-cli"
    tool.write_text(f"#!{sys.executable}\nraise SystemExit('Platform arduino:avr not found')")
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("ROBOTD_CACHE_DIR", str(tmp_path))
    with pytest.raises(JobError, match=r"(?s)core install arduino:avr.*Platform arduino:avr not found"):
        build_firmware(BoardSettings(type="uno"), find_toolchain())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--board", "esp32"], "uno or mega"),
        (["--board", "uno", "--toolchain", "make"], "debian or"),
        ([], "robotd init"),
    ],
)
def test_bad_arguments(robotd, arguments, message):
    finished = robotd("flash", "--build-only", *arguments)
    assert finished.returncode == 2
    assert message in finished.stderr
