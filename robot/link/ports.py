"""Listing and opening serial ports, with the mend for each usual trouble."""

import errno
import os
import stat
from pathlib import Path
from typing import NamedTuple

import serial
from serial.tools.list_ports import comports

from robot.link.errors import PortError
from solver.errors import quoted

READ_SECONDS = 0.02
# Arduino's two vendor ids, then the makers of the USB bridges on clones: WCH, FTDI, Silicon Labs and Prolific.
BOARD_VENDORS = frozenset({0x2341, 0x2A03, 0x1A86, 0x0403, 0x10C4, 0x067B})
NO_PORT_ADVICE = (
    "Plug the board in with a data cable. If a CH340 board's port vanishes at once, brltty took it: "
    "`sudo apt remove brltty`."
)


class PortInfo(NamedTuple):
    device: str
    description: str
    may_be_board: bool

    def __str__(self) -> str:
        return f"{self.device} ({self.description})" if self.description else self.device


def list_ports() -> list[PortInfo]:
    """The computer's serial ports, likely boards first, each by a name that survives replugging if it has one."""
    lasting = {os.path.realpath(link): str(link) for link in Path("/dev/serial/by-id").glob("*")}
    ports = [
        PortInfo(
            lasting.get(port.device, port.device),
            "" if port.description == "n/a" else port.description,
            port.vid in BOARD_VENDORS,
        )
        for port in comports()
    ]
    return sorted(ports, key=lambda port: (not port.may_be_board, port.device))


def describe_ports() -> str:
    ports = list_ports()
    found = f"The ports here are: {', '.join(map(str, ports))}." if ports else "This computer shows no serial port."
    return found if any(port.may_be_board for port in ports) else f"{found} {NO_PORT_ADVICE}"


def open_port(device: str, baud: int) -> serial.Serial:
    """Opens and locks a port. This resets an Uno or a Mega."""
    try:
        if os.name == "posix" and not stat.S_ISCHR(os.stat(device).st_mode):
            raise OSError(errno.ENOTTY, "not a device")
        return serial.Serial(device, baud, timeout=READ_SECONDS, write_timeout=2, exclusive=True)
    except (OSError, ValueError) as error:
        raise PortError(_explain(device, error)) from None


def _explain(device: str, error: Exception) -> str:
    code = getattr(error, "errno", None)
    name = device if device.isprintable() and 0 < len(device) < 200 else quoted(device)
    if code in (errno.ENOENT, errno.ENODEV, errno.ENXIO, errno.ENOTDIR, errno.ENAMETOOLONG):
        return f"There is no port {name}. {describe_ports()} Name one with --port, or use --port auto."
    if code in (errno.EACCES, errno.EPERM):
        return (
            f"You may not open {name}. Join its group with `sudo usermod -aG dialout $USER` "
            "(`uucp` on Arch), then log out and in again."
        )
    if code in (errno.EBUSY, errno.EAGAIN):
        return f"{name} is in use. Close the other robotd or serial monitor; `fuser -v {name}` names it."
    if code == errno.ENOTTY or "Could not configure port" in str(error):
        return f"{name} is not a serial port. {describe_ports()}"
    return f"Cannot open {name}: {error}. Unplug the board and plug it in again. {describe_ports()}"
