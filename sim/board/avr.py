"""The compiled firmware in simavr. The wiring sees only its pins."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from robot.drive.settings import BoardType, Pin
from robot.flashing import build_firmware, find_toolchain
from robot.flashing.toolchains import CHIPS, DEBIAN_HARDWARE
from robot.link.frames import TO_HOST, Decoder
from robot.link.protocol import Identity, State, parse_report
from sim.board import simavr
from sim.board.simavr import CYCLES_PER_SECOND, ChipPin
from sim.board.wiring import Harness, Wiring
from solver.errors import JobError

if TYPE_CHECKING:
    from robot.config import Machine

BOOTLOADERS: dict[BoardType, str] = {
    "uno": "optiboot/optiboot_atmega328.hex",
    "mega": "stk500v2/stk500boot_v2_mega2560.hex",
}
FLASH_BYTES: dict[BoardType, int] = {"uno": 0x8000, "mega": 0x40000}
RAM_BYTES: dict[BoardType, int] = {"uno": 2048, "mega": 8192}
# Switches follow the motors only between slices, and a homing motor makes about a step in a millisecond.
STEPPER_SLICE_SECONDS, SERVO_SLICE_SECONDS = 0.001, 0.01
ANSWER_SECONDS = 0.012
BITS_PER_BYTE = 11  # in simavr; a real UART takes 10
_UNUSED_FLASH, _JUMP_TO_ITSELF = 0x7000, b"\xff\xcf"


class Edge(NamedTuple):
    """On a step pin, `value` is 1 or -1 as a pulse rises and 0 as it falls. On a servo's, the width that ended."""

    seconds: float
    pin: Pin
    value: int


class AvrChip:
    def __init__(self, machine: "Machine", wiring: Wiring, *, bootloader: bool = False) -> None:
        self._board = board = machine.board
        program = simavr.read_hex(build_firmware(board, find_toolchain()).program)
        loader = self._read_bootloader() if bootloader else []
        self._bootloader_address = min((address for address, _ in loader), default=0)
        self._shim = simavr.load_shim()
        self._avr = ctypes.c_void_p(self._shim.shim_new(CHIPS[board.type].encode()))
        self._pins = simavr.chip_pins(board.type)
        self._harness = Harness(machine, wiring)
        self._samples = (simavr.Sample * simavr.SAMPLES)()
        self._output = ctypes.create_string_buffer(simavr.BYTES)
        self._inputs: dict[int, bool | None] = {}
        self._cycle = 0
        for address, data in (*program, *loader):
            self.write_flash(address, data)
        self._watch_motors()
        self.reset(power_lost=True)

    @property
    def seconds(self) -> float:
        return self._cycle / CYCLES_PER_SECOND

    @property
    def moving(self) -> bool:
        return self._moving

    @property
    def busy(self) -> bool:
        return self._moving or self.seconds < self._answered_by

    def reset(self, *, by_host: bool = False, power_lost: bool = False) -> None:
        self._shim.shim_reset(self._avr, self._bootloader_address if by_host else 0, power_lost)
        self._reports = Decoder(TO_HOST)
        self._moving = False
        self._received_by = self.seconds
        self._answered_by: float = self.seconds + ANSWER_SECONDS

    def close(self) -> None:
        if self._avr:
            self._shim.shim_free(self._avr)
            self._avr = ctypes.c_void_p()

    def excuse_silence(self) -> bool:
        return False

    def set_input(self, pin: int, level: bool | None) -> None:
        if level != self._inputs.get(pin):
            self._inputs[pin] = level
            self._shim.shim_set_input(self._avr, self._pins[pin], -1 if level is None else int(level))

    def output_level(self, pin: int) -> bool | None:
        level = self._shim.shim_output_level(self._avr, self._pins[pin])
        return None if level < 0 else bool(level)

    def receive(self, data: bytes) -> None:
        self._shim.shim_send(self._avr, data, len(data))
        self._received_by = max(self._received_by, self.seconds) + len(data) * BITS_PER_BYTE / self._board.baud
        self._answered_by = self._received_by + ANSWER_SECONDS

    def advance(self, until_seconds: float) -> bytes:
        if self.busy:
            slice_seconds = STEPPER_SLICE_SECONDS if self._harness.steppers else SERVO_SLICE_SECONDS
            until_seconds = min(until_seconds, self.seconds + slice_seconds)
        for pin, level in self._harness.switch_levels().items():
            self.set_input(pin, level)
        self._cycle = self._shim.shim_run(self._avr, round(until_seconds * CYCLES_PER_SECOND))
        for sample in self._samples[: self._shim.shim_take_samples(self._avr, self._samples)]:
            steps = dict(zip(self._harness.steppers, sample.steps, strict=False))
            pulses_us = {pin: us for pin, us in zip(self._harness.servo_pins, sample.pulses_us, strict=False) if us}
            self._harness.show(sample.cycle / CYCLES_PER_SECOND, steps, pulses_us)
        output = ctypes.string_at(self._output, self._shim.shim_take_output(self._avr, self._output))
        for report in (parse_report(text) for text in self._reports.feed(output) if text):
            if isinstance(report, State | Identity):
                self._moving = isinstance(report, State) and report.queued > 0
        return output

    def write_flash(self, address: int, data: bytes) -> None:
        self._shim.shim_write_flash(self._avr, address, data, len(data))

    def hang(self) -> None:
        """Sends the processor into an endless loop, as a bug or a glitch might."""
        self.write_flash(_UNUSED_FLASH, _JUMP_TO_ITSELF)
        self._shim.shim_jump(self._avr, _UNUSED_FLASH)

    def ram_never_used(self) -> int:
        """The bytes between the variables and the deepest stack, which still hold the pattern of power-up."""
        ram = ctypes.create_string_buffer(RAM_BYTES[self._board.type])
        self._shim.shim_read_ram(self._avr, ram, len(ram))
        runs = bytes(byte == 0xA5 for byte in ram.raw).split(b"\0")
        return max(map(len, runs))

    @contextmanager
    def tracing(self, most_edges: int = 500_000) -> Iterator[list[Edge]]:
        """A logic analyser on the motors' pins. The list is filled on leaving; no thread may be advancing then."""
        raw, edges = (ctypes.c_int64 * 3 * most_edges)(), list[Edge]()
        pins = dict(enumerate(stepper.step_pin for stepper in self._harness.steppers.values()))
        pins |= dict(enumerate(self._harness.servo_pins.values(), simavr.STEPPERS))
        self._shim.shim_trace(self._avr, raw, most_edges)
        try:
            yield edges
        finally:
            count = self._shim.shim_trace(self._avr, None, 0)
            edges += (Edge(cycle / CYCLES_PER_SECOND, pins[motor], value) for cycle, motor, value in raw[:count])

    def _read_bootloader(self) -> list[tuple[int, bytes]]:
        path = DEBIAN_HARDWARE / "arduino/avr/bootloaders" / BOOTLOADERS[self._board.type]
        if not path.is_file():
            raise JobError(f"There is no bootloader at {path}. Install it with `sudo apt install arduino-core-avr`.")
        chunks = simavr.read_hex(path)
        if max(address + len(data) for address, data in chunks) <= FLASH_BYTES[self._board.type]:
            return chunks
        # Debian 12's optiboot is 20 bytes too long for the chip, and its version number lands on its code. Its jumps
        # are all relative, so it runs as well from lower down, with the code written last.
        return [(address - 512, data) for address, data in reversed(chunks)]

    def _watch_motors(self) -> None:
        def chip_pin(pin: Pin | None) -> ChipPin:
            return ChipPin() if pin is None else self._pins[self._board.pin_number(pin)]

        for number, stepper in enumerate(self._harness.steppers.values()):
            pins = map(chip_pin, (stepper.step_pin, stepper.dir_pin, stepper.enable_pin))
            steps_per_sample = max(1, stepper.steps_for(15))
            self._shim.shim_watch_stepper(self._avr, number, *pins, stepper.enable_level == "high", steps_per_sample)
        for number, pin in enumerate(self._harness.servo_pins.values()):
            self._shim.shim_watch_servo(self._avr, number, chip_pin(pin))
