"""Simulated boards behind a pty: the firmware's behaviour in Python, or the compiled sketch in an emulator."""

from typing import TYPE_CHECKING

from sim.board.board import Board
from sim.board.chip import Chip
from sim.board.noise import LineNoise
from sim.board.virtual import VirtualChip
from sim.board.wiring import Wiring
from solver.errors import InputError, quoted

if TYPE_CHECKING:
    from robot.config import Machine

__all__ = ["Board", "LineNoise", "Wiring", "make_chip", "start_board"]


def make_chip(kind: str, machine: "Machine", wiring: Wiring, *, bootloader: bool = False) -> Chip:
    if kind == "virtual":
        return VirtualChip(machine, wiring)
    if kind == "avr":
        from sim.board.avr import AvrChip

        return AvrChip(machine, wiring, bootloader=bootloader)
    raise InputError(f"There is no firmware {quoted(kind)} to simulate. Choose virtual or avr.")


def start_board(
    kind: str, machine: "Machine", wiring: Wiring, *, speed: float | None = None, bootloader: bool = False
) -> Board:
    """With `bootloader`, the emulated board takes a second or so to start, as a real one does, and can be flashed."""
    return Board(make_chip(kind, machine, wiring, bootloader=bootloader), machine.board, speed)
