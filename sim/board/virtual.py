"""The firmware's behaviour in Python: no toolchain, and far faster than real time."""

import re
from importlib.metadata import version
from typing import TYPE_CHECKING

from robot.drive.settings import PIN_COUNT
from robot.link.frames import STOP, TO_BOARD, TO_HOST, Decoder, encode
from robot.link.protocol import (
    COUNTER_RANGE,
    NO_PIN,
    PROTOCOL_VERSION,
    QUEUE_SLOTS,
    SILENCE_SECONDS,
    State,
    next_sequence,
)
from sim.board.virtual_commands import NUMBER, Controller
from sim.board.virtual_motion import NO_RECORD, Pins
from sim.board.wiring import Harness, Wiring

if TYPE_CHECKING:
    from robot.config import Machine

ANNOUNCE_MS, REPORT_MS = 50, 250
START_DEBOUNCE_MS = 20
_VERSION = version("robotd")


class VirtualChip:
    def __init__(self, machine: "Machine", wiring: Wiring) -> None:
        self._board_type = machine.board.type
        self._harness = Harness(machine, wiring)
        self._pins = Pins()
        self._now_ms = 0.0
        self._saved = NO_RECORD
        self._controller = Controller(PIN_COUNT[self._board_type], self._pins, NO_RECORD)
        self.reset()

    @property
    def seconds(self) -> float:
        return self._now_ms / 1000

    @property
    def busy(self) -> bool:
        return bool(self._output or self._controller.queue.moves)

    @property
    def moving(self) -> bool:
        return bool(self._controller.queue.moves)

    def output_level(self, pin: int) -> bool | None:
        controller = self._controller
        for stepper in controller.queue.steppers.values():
            if stepper.enable_pin == pin:
                return controller.drivers_enabled == bool(stepper.enable_level)
        return controller.lamp if pin == controller.lamp_pin else None

    def reset(self, *, by_host: bool = False, power_lost: bool = False) -> None:
        if power_lost:
            self._controller.queue.record = self._saved
        self._decoder, self._last_bytes, self._output = Decoder(TO_BOARD), b"", b""
        self._heard_ms = self._now_ms
        self._begin(0)
        self._report()

    def close(self) -> None:
        pass

    def set_input(self, pin: int, level: bool | None) -> None:
        self._watch_panel()
        self._pins.inputs[pin] = level
        self._watch_panel()

    def excuse_silence(self) -> bool:
        self._heard_ms = self._now_ms
        return True

    def receive(self, data: bytes) -> None:
        self._pins.inputs.update(self._harness.switch_levels())
        for piece in re.split(b"(?<=#)", data):
            for text in self._decoder.feed(piece):
                self._answer(text)
            self._last_bytes = (self._last_bytes + piece)[-len(STOP) :]
            if piece and self._last_bytes == STOP:
                self._controller.halt("stop")
                self._report_news()

    def advance(self, until_seconds: float) -> bytes:
        queue = self._controller.queue
        moving = bool(queue.moves)
        if moving or not self._output:
            silence_ms = self._heard_ms + SILENCE_SECONDS * 1000
            next_ms = min(until_seconds * 1000, queue.next_sample_ms(self._now_ms))
            self._now_ms = max(self._now_ms, min(next_ms, silence_ms) if moving else next_ms)
            if moving:
                queue.follow(self._now_ms)
                self._harness.show(self.seconds, self._pins.steps, self._pins.pulses_us)
            self._pins.inputs.update(self._harness.switch_levels())
            if self._now_ms >= silence_ms:
                self._host_is_silent()
            self._watch_panel()
            self._report_news()
        output, self._output = self._output, b""
        return output

    def _begin(self, session: int) -> None:
        self._controller = Controller(PIN_COUNT[self._board_type], self._pins, self._controller.queue.record)
        self._controller.queue.session = session
        self._sequence, self._result, self._presses = 0, "ok", 0
        self._start_down_ms: float | None = None
        self._start_counted = True  # a button that is held from the beginning is no press
        self._reported = self._state()

    def _host_is_silent(self) -> None:
        queue = self._controller.queue
        if queue.moves:
            self._controller.halt("silence")
        if queue.record.source == "ram":
            self._saved = queue.record._replace(source="eeprom", pulses_us=NO_RECORD.pulses_us)

    def _watch_panel(self) -> None:
        controller = self._controller
        if controller.stop_pin != NO_PIN and not self._pins.level(controller.stop_pin):
            controller.halt("button")
        if controller.start_pin == NO_PIN:
            return
        if self._pins.level(controller.start_pin):
            self._start_down_ms, self._start_counted = None, False
        elif self._start_down_ms is None:
            self._start_down_ms = self._now_ms
        elif not self._start_counted and self._now_ms - self._start_down_ms >= START_DEBOUNCE_MS:
            self._presses, self._start_counted = (self._presses + 1) % 256, True

    def _answer(self, text: str | None) -> None:
        if text is None:
            self._send("BAD")
            return
        self._heard_ms = self._now_ms
        number, _, command = text.partition(" ")
        sequence = int(number) if re.fullmatch(NUMBER, number) else -1
        queue = self._controller.queue
        if sequence == 0 and command == "HELLO":
            self._announce()
        elif sequence == 0 and command == "LAST":
            last = queue.record
            words = (last.source, last.session, last.done, int(last.moving), last.steppers, *last.pulses_us)
            self._send(" ".join(map(str, ("LAST", *words))))
        elif sequence == 0 and (begin := re.fullmatch(rf"BEGIN ({NUMBER})", command)):
            if 0 < int(begin[1]) < COUNTER_RANGE and int(begin[1]) != queue.session:
                self._begin(int(begin[1]))
            self._announce()
        else:
            if queue.session and sequence == next_sequence(self._sequence):
                self._sequence, self._result = sequence, self._controller.execute(command)
                self._watch_panel()
            self._report()

    def _state(self) -> State:
        queue = self._controller.queue
        switches = sum(queue.switch_closed(stepper) << number for number, stepper in queue.steppers.items())
        mode = self._controller.mode
        return State(self._sequence, self._result, mode, queue.done, len(queue.moves), self._presses, switches)

    def _report_news(self) -> None:
        state = self._state()
        if state.queued:  # switches flicker as motors turn, which is no news
            state = state._replace(switches=self._reported.switches)
        interval_ms = ANNOUNCE_MS if state.mode == "setup" else REPORT_MS
        if state != self._reported or self._now_ms - self._reported_ms >= interval_ms:
            self._report()

    def _report(self) -> None:
        self._reported_ms: float = self._now_ms
        if self._controller.queue.session:
            self._reported = self._state()
            self._send("STATE " + " ".join(map(str, self._reported)))
        else:
            self._announce()

    def _announce(self) -> None:
        session = self._controller.queue.session
        self._send(f"ROBOTD {PROTOCOL_VERSION} {self._board_type} {_VERSION} {QUEUE_SLOTS} {session}")

    def _send(self, text: str) -> None:
        self._output += encode(TO_HOST, text)
