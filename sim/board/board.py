"""A chip served on a pty by a thread, with the faults that befall a real board."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Self

from robot.drive.settings import BoardSettings, Pin
from robot.link.frames import TO_BOARD, Decoder
from robot.link.handshake import Patience
from sim.board.chip import Chip
from sim.board.noise import LineNoise
from sim.board.terminal import Terminal

BOOT_NOISE = b"\xf8\x00<\xfe*\x80"
PRESS_SECONDS = 0.06
IDLE_SLICE_SECONDS, MOVING_SLICE_SECONDS = 0.02, 0.004
# Board time runs faster than the host's, and a loaded computer stalls the host. So once the board has heard nothing
# for TOLERATED_SILENCE_SECONDS of its own time, the host gets GRACE_SECONDS of real time before that counts.
TOLERATED_SILENCE_SECONDS, GRACE_SECONDS = 0.55, 3.0


class Board:
    """`speed` is board seconds per real second. With None it hurries while busy, and idles in real time."""

    def __init__(self, chip: Chip, settings: BoardSettings, speed: float | None) -> None:
        self.chip = chip
        self.noise = LineNoise()
        self.error: Exception | None = None
        self._settings, self._speed = settings, speed
        self._terminal = Terminal()
        self.port = str(self._terminal.path)
        self._requests: deque[tuple[Callable[[], None], threading.Event]] = deque()
        self._held_until: dict[int, float] = {}
        self._frames = Decoder(TO_BOARD)
        self._heard_seconds, self._grace = 0.0, Patience(GRACE_SECONDS)
        self._clock_offset = -time.monotonic() * (speed or 1)
        self._host_left = time.monotonic()
        self._powered, self._closing = True, False
        self._thread = threading.Thread(target=self._serve, name="robotd-board", daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def seconds(self) -> float:
        return self.chip.seconds

    def reset(self) -> None:
        """A brown-out: the firmware restarts, and the port stays open."""
        self._on_board_thread(self._restart)

    def unplug(self, *, power_lost: bool = False) -> None:
        """The port vanishes. A board with its own supply runs on; one powered by the cable dies."""

        def pull() -> None:
            if power_lost:
                self._terminal.wait_until_read()  # a real board is never far ahead of what its host has seen
                self.chip.reset(power_lost=True)
                self._powered = False
            self._terminal.unplug()

        self._on_board_thread(pull)

    def replug(self) -> None:
        def push() -> None:
            self._powered, self._host_left = True, time.monotonic()
            self._terminal.plug()

        self._on_board_thread(push)

    def press(self, pin: Pin) -> None:
        """Presses a button briefly."""

        def hold() -> None:
            number = self._settings.pin_number(pin)
            self.chip.set_input(number, False)
            self._held_until[number] = self.chip.seconds + PRESS_SECONDS

        self._on_board_thread(hold)

    def close(self) -> None:
        """Raises the error, if the wiring raised one on the board's thread."""
        if self._closing:
            return
        self._closing = True
        self._terminal.wake()
        self._thread.join()
        self._terminal.close()
        self.chip.close()
        if self.error:
            raise self.error

    def _on_board_thread(self, action: Callable[[], None]) -> None:
        """Waits for the action, unless it is asked for from inside the wiring: then it follows that call."""
        if self._closing:
            return
        finished = threading.Event()
        self._requests.append((action, finished))
        if threading.current_thread() is not self._thread:
            self._terminal.wake()
            while self._thread.is_alive() and not finished.wait(0.1):
                pass

    def _restart(self, *, by_host: bool = False) -> None:
        self.chip.reset(by_host=by_host)
        self._terminal.write(BOOT_NOISE)

    def _serve(self) -> None:
        try:
            while not self._closing:
                while self._requests:
                    action, finished = self._requests.popleft()
                    action()
                    finished.set()
                self._run_a_slice()
        except Exception as error:
            self.error = error
            self._terminal.unplug()

    def _run_a_slice(self) -> None:
        chip, busy = self.chip, self._powered and self.chip.busy
        if busy and self._waits_for_host():
            self._listen(MOVING_SLICE_SECONDS)
        elif self._speed is not None:
            self._keep_pace(self._speed, MOVING_SLICE_SECONDS if busy else self._idle_slice())
        elif busy:
            self._advance(chip.seconds + 0.15)
            if not self._requests:
                self._listen(0)
        else:
            seconds = self._idle_slice()
            if not self._listen(seconds) and not self._requests and not chip.busy:
                self._advance(chip.seconds + seconds)

    def _idle_slice(self) -> float:
        """Opening a pty wakes nobody, so look often while a host is likely to come."""
        expecting = not self._terminal.host_present and time.monotonic() - self._host_left < 1
        return 0.002 if expecting else IDLE_SLICE_SECONDS

    def _keep_pace(self, speed: float, slice_seconds: float) -> None:
        behind = time.monotonic() * speed + self._clock_offset - self.chip.seconds
        if behind > 0.1 * speed:  # after a stall, carry on from here instead of racing
            self._clock_offset -= behind - 0.1 * speed
            behind = 0.1 * speed
        if behind > 0.001:
            self._advance(self.chip.seconds + min(behind, 0.15))
        if not self._requests:
            self._listen(0 if behind > 0.001 and self._powered else slice_seconds)

    def _waits_for_host(self) -> bool:
        if not self._terminal.host_present or self.chip.seconds - self._heard_seconds < TOLERATED_SILENCE_SECONDS:
            return False
        if not self.chip.moving or self._grace.exhausted():
            return False
        if self.chip.excuse_silence():
            self._heard_seconds = self.chip.seconds
            return False
        return True

    def _advance(self, until_seconds: float) -> None:
        if not self._powered:
            return
        self._terminal.write(self.noise.garble(self.chip.advance(min((until_seconds, *self._held_until.values())))))
        for pin, until in list(self._held_until.items()):
            if self.chip.seconds >= until - 1e-6:
                self.chip.set_input(pin, None)
                del self._held_until[pin]

    def _listen(self, wait_seconds: float) -> bool:
        was_present = self._terminal.host_present
        data = self.noise.garble(self._terminal.read(wait_seconds))
        if self._terminal.host_present and not was_present:
            self._restart(by_host=True)  # opening the port resets an Arduino
        elif was_present and not self._terminal.host_present:
            self._host_left = time.monotonic()
        if data:
            self.chip.receive(data)
            if any(self._frames.feed(data)):
                self._heard_seconds, self._grace = self.chip.seconds, Patience(GRACE_SECONDS)
        return bool(data)
