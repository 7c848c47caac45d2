"""The two ways to build and upload a sketch: Debian's packages, and arduino-cli."""

import shutil
import subprocess
from pathlib import Path
from typing import Protocol

from robot.drive.settings import BoardType
from solver.errors import InputError, JobError, quoted

BOARD_NAMES: dict[BoardType, str] = {"uno": "arduino:avr:uno", "mega": "arduino:avr:mega:cpu=atmega2560"}
CHIPS: dict[BoardType, str] = {"uno": "atmega328p", "mega": "atmega2560"}
DEBIAN_HARDWARE = Path("/usr/share/arduino/hardware")


class Toolchain(Protocol):
    name: str
    how_to_install: str

    def is_installed(self) -> bool: ...

    def build_command(self, board: BoardType, sketch: Path, folder: Path, flags: str) -> list[str]: ...

    def upload_command(self, board: BoardType, program: Path, port: str) -> list[str]: ...


class Debian:
    name = "debian"
    how_to_install = "`sudo apt install arduino-builder arduino-core-avr gcc-avr avr-libc avrdude`"

    def is_installed(self) -> bool:
        tools = ("arduino-builder", "avr-g++", "avrdude")
        return all(map(shutil.which, tools)) and (DEBIAN_HARDWARE / "arduino" / "avr").is_dir()

    def build_command(self, board: BoardType, sketch: Path, folder: Path, flags: str) -> list[str]:
        return [
            *("arduino-builder", "-compile", "-fqbn", BOARD_NAMES[board], "-build-path", str(folder)),
            *("-hardware", str(DEBIAN_HARDWARE), "-hardware", "/usr/share/arduino-builder", "-tools", "/usr/bin"),
            # Debian's avr-gcc lacks a macro that the Arduino core needs.
            *("-prefs", f"compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__ {flags}", str(sketch)),
        ]

    def upload_command(self, board: BoardType, program: Path, port: str) -> list[str]:
        return [
            *("avrdude", "-q", "-p", CHIPS[board], "-c", "arduino" if board == "uno" else "wiring"),
            *("-P", port, "-b", "115200", "-D", "-U", f"flash:w:{program}:i"),
        ]


class ArduinoCli:
    name = "arduino-cli"
    how_to_install = "arduino-cli, and then `arduino-cli core install arduino:avr`"

    def is_installed(self) -> bool:
        return shutil.which("arduino-cli") is not None

    def build_command(self, board: BoardType, sketch: Path, folder: Path, flags: str) -> list[str]:
        return [
            *("arduino-cli", "compile", "--fqbn", BOARD_NAMES[board], "--build-path", str(folder)),
            *("--build-property", f"compiler.cpp.extra_flags={flags}", str(sketch.parent)),
        ]

    def upload_command(self, board: BoardType, program: Path, port: str) -> list[str]:
        return [
            *("arduino-cli", "upload", "--fqbn", BOARD_NAMES[board], "--port", port),
            *("--verify", "--input-file", str(program)),
        ]


TOOLCHAINS: tuple[Toolchain, ...] = (Debian(), ArduinoCli())


def find_toolchain(name: str | None = None) -> Toolchain:
    """The toolchain of that name, or the first that is installed."""
    wanted = [toolchain for toolchain in TOOLCHAINS if name in (None, toolchain.name)]
    if not wanted:
        raise InputError(f"There is no toolchain {quoted(str(name))}. Choose debian or arduino-cli.")
    for toolchain in wanted:
        if toolchain.is_installed():
            return toolchain
    ways = ", or ".join(toolchain.how_to_install for toolchain in wanted)
    raise JobError(f"Building the firmware needs a toolchain. Install {ways}.")


def run_tool(command: list[str], seconds: float, failure: str) -> str:
    """Returns the tool's output. If it fails, the error is `failure` and the tool's last lines."""
    try:
        finished = subprocess.run(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=seconds
        )
    except subprocess.TimeoutExpired:
        raise JobError(f"{failure}\n{command[0]} did not finish in {seconds:.0f} s.") from None
    except OSError as error:
        raise JobError(f"{failure}\n{command[0]} could not be started: {error.strerror}.") from None
    output = finished.stdout.decode(errors="replace")
    if finished.returncode:
        last_lines = [f"  {line}" for line in output.splitlines() if line.strip()][-8:]
        raise JobError("\n".join([failure, f"{command[0]} said:", *last_lines]))
    return output
