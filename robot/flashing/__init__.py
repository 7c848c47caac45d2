"""Building the firmware and putting it on a board."""

from robot.flashing.building import Firmware, build_firmware
from robot.flashing.toolchains import TOOLCHAINS, Toolchain, find_toolchain
from robot.flashing.uploading import choose_port, upload_firmware

__all__ = ["TOOLCHAINS", "Firmware", "Toolchain", "build_firmware", "choose_port", "find_toolchain", "upload_firmware"]
