"""A whole virtual robot: a board behind a pty, the mechanism on its pins, and cameras that watch the cube."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from robot.config import Machine, preset_text, update_config
from robot.config.document import LARGEST_FILE_BYTES
from sim.board import start_board
from sim.camera import Scene, VirtualCamera, serve_cameras
from sim.faults import Fault
from sim.mechanism import VirtualMechanism
from solver.cube import FACES
from solver.cube.state import COLOUR_NAMES
from solver.errors import InputError, quoted
from solver.files import read_text, write_atomically

FIRMWARES = ("virtual", "avr")


def check_firmware(kind: str) -> None:
    if kind not in FIRMWARES:
        raise InputError(f"{quoted(kind)} is not a kind of firmware. Choose from: {', '.join(FIRMWARES)}.")


class Bench:
    """`speed` is the board's time over real time; None is as fast as it can."""

    def __init__(
        self,
        machine: Machine,
        state: str,
        firmware: str = "virtual",
        speed: float | None = None,
        *,
        seed: int = 0,
        forgiving: bool = False,
        bootloader: bool = False,
    ) -> None:
        check_firmware(firmware)
        if bootloader and firmware != "avr":
            raise InputError("Only the emulated board has a bootloader. Add --firmware avr.")
        self.machine = machine
        self.mechanism = VirtualMechanism(machine, state, forgiving=forgiving)
        self._colours = dict(COLOUR_NAMES)
        if machine.centres:  # the cube is mounted as the config says, whichever letters its centres have
            area = machine.size**2
            self._colours = dict(zip(state[area // 2 :: area], (machine.centres[face] for face in FACES), strict=True))
        self.cameras = {
            name: VirtualCamera(settings, machine.size, self.scene, seed + number)
            for number, (name, settings) in enumerate(machine.cameras.items())
        }
        self._cleanup = ExitStack()
        self.board = start_board(firmware, machine, self.mechanism, speed=speed, bootloader=bootloader)
        self._cleanup.callback(self.board.close)

    @property
    def port(self) -> str:
        return str(self.board.port)

    @property
    def state(self) -> str:
        return self.mechanism.state

    def scene(self) -> Scene:
        return Scene(self.mechanism.state, self.mechanism.rules.covered(self.mechanism.pose), self._colours)

    def inject(self, kind: str, seed: int, within_steps: int) -> Fault:
        return Fault(kind, seed, within_steps, self.board, self.mechanism)

    def serve(self) -> Path:
        """Streams the cameras on loopback, and returns a config, good until `close`, for them and the port."""
        server = serve_cameras(self.cameras)
        self._cleanup.callback(server.close)
        machine = self.machine
        path = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="robotd-")), "robot.yaml")
        write_atomically(
            path, read_text(machine.path, LARGEST_FILE_BYTES) if machine.path else preset_text(machine.name)
        )
        sources: dict[tuple[str, ...], object] = {("cameras", name, "source"): url for name, url in server.urls.items()}
        update_config(path, {("port",): self.port, **sources})
        return path

    def close(self) -> None:
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
