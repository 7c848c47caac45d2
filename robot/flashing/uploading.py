"""Uploads built firmware, and checks that the board then answers."""

import os
from collections.abc import Callable
from contextlib import closing

from robot.flashing.building import Firmware
from robot.flashing.toolchains import Toolchain, run_tool
from robot.link import ports
from robot.link.errors import PortError
from robot.link.handshake import HANDSHAKE_SECONDS, SEARCH_SECONDS, identify
from robot.link.protocol import Identity
from robot.link.wire import Wire
from solver.errors import JobError

UPLOAD_SECONDS = 120


def choose_port(baud: int, confirm: Callable[[ports.PortInfo], bool]) -> str:
    """The only USB board. Unless it already runs robotd it might be a printer, so `confirm` must agree."""
    boards = [port for port in ports.list_ports() if port.may_be_board]
    if len(boards) != 1:
        found = "Several ports may be the board" if boards else "No Arduino was found"
        raise PortError(f"{found}. {ports.describe_ports()} Name the port with --port.")
    with closing(Wire(boards[0].device, baud)) as wire:
        try:
            identify(wire, SEARCH_SECONDS)
        except PortError:
            if not confirm(boards[0]):
                raise PortError(
                    f"Flashing erases the sketch on {boards[0]}. If that is the robot's board, "
                    f"run `robotd flash --port {boards[0].device}`."
                ) from None
    return boards[0].device


def upload_firmware(firmware: Firmware, toolchain: Toolchain, port: str) -> Identity:
    board = firmware.board
    ports.open_port(port, board.baud).close()  # avrdude ignores a running robotd's lock, and explains nothing
    run_tool(
        toolchain.upload_command(board.type, firmware.program, os.path.realpath(port) if os.name == "posix" else port),
        UPLOAD_SECONDS,
        f"The upload to {port} failed. Check that the board is an Arduino {board.type.title()} (board.type, or "
        "--board), and that nothing is wired to pins 0 and 1.",
    )
    try:
        with closing(Wire(port, board.baud)) as wire:
            return identify(wire, HANDSHAKE_SECONDS)
    except PortError as error:
        raise JobError(f"The firmware was uploaded, but the board does not answer. {error}") from None
