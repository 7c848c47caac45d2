"""Turns plans into commands for the board, and keeps track of where the joints are."""

from robot.drive.drive import Drive
from robot.link.errors import (
    AlignmentNeededError,
    BoardResetError,
    DisconnectedError,
    DriveError,
    HomingError,
    PortError,
    StoppedError,
)

__all__ = [
    "AlignmentNeededError",
    "BoardResetError",
    "DisconnectedError",
    "Drive",
    "DriveError",
    "HomingError",
    "PortError",
    "StoppedError",
]
