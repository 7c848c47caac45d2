"""A webcam, or an RTSP stream, through OpenCV.

The driver queues frames, so a plain read shows the past. A thread grabs all the time and decodes only when asked.
It dates each frame by the driver's timestamp. Failing that, it counts: a frame is written to a buffer that an earlier
grab gave back, so it is no older than that grab, however long the thread was kept waiting.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence

import cv2

from vision.cameras import controls
from vision.cameras.frames import CameraError, Frame
from vision.cameras.settings import CameraSettings

DEVICE_LATENCY_SECONDS = 0.07
NETWORK_LATENCY_SECONDS = 1.0
_QUEUED_FRAMES = 4
_ADAPTING_FRAMES = 20
_RECONNECT_SECONDS = 0.25
_OLDEST_BELIEVABLE_STAMP_SECONDS = 5.0
_PREVIEW_AGE_SECONDS = 0.3
_PREVIEW_WAIT_SECONDS = 0.25
# A grab that had to wait this long found the network's buffers empty.
_WAITED_SECONDS = 0.01


class DeviceCamera:
    def __init__(
        self,
        name: str,
        settings: CameraSettings,
        open_capture: Callable[[CameraSettings], controls.Capture] = controls.open_capture,
    ) -> None:
        self._name = name
        self._settings = settings
        self._open_capture = open_capture
        self._networked = controls.is_network_source(settings)
        usual_latency = NETWORK_LATENCY_SECONDS if self._networked else DEVICE_LATENCY_SECONDS
        self._latency_seconds = usual_latency if settings.latency_seconds is None else settings.latency_seconds
        self.warnings: Sequence[str] = ()
        self._changed = threading.Condition()
        self._wanted_after: list[float] = []
        self._frame: Frame | None = None
        self._trouble = "it is still starting"
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._keep_connected, name=f"camera-{name}", daemon=True)
        self._thread.start()

    def frame_after(self, moment: float) -> Frame:
        seconds = self._settings.timeout_seconds
        frame = self._wait_for(moment, max(0.0, moment + self._latency_seconds - time.monotonic()) + seconds)
        if frame is None:
            label = f"camera '{self._name}' ({self._settings.shown_source})"
            if self._closed.is_set():
                raise CameraError(f"{label} is closed")
            raise CameraError(f"{label} gave no frame within {seconds:g} s: {self._trouble}")
        return frame

    def latest(self) -> Frame | None:
        moment = time.monotonic() - self._latency_seconds - _PREVIEW_AGE_SECONDS
        if self._frame is not None:
            # Prefer a frame that has not been shown yet.
            newer = max(moment, self._frame.exposed_after + 1e-6)
            return self._wait_for(newer, _PREVIEW_WAIT_SECONDS) or self._wait_for(moment, 0)
        return self._wait_for(moment, _PREVIEW_WAIT_SECONDS)

    def close(self) -> None:
        self._closed.set()
        with self._changed:
            self._changed.notify_all()
        # A stalled grab blocks for 10 s; its thread lets go of the device when it returns.
        self._thread.join(1.0)

    def _wait_for(self, moment: float, seconds: float) -> Frame | None:
        def fresh() -> Frame | None:
            return self._frame if self._frame is not None and self._frame.exposed_after >= moment else None

        with self._changed:
            self._wanted_after.append(moment)
            try:
                self._changed.wait_for(lambda: self._closed.is_set() or fresh() is not None, seconds)
            finally:
                self._wanted_after.remove(moment)
            return fresh()

    def _keep_connected(self) -> None:
        while not self._closed.is_set():
            try:
                self._connect_and_grab()
            except cv2.error as error:
                self._trouble = f"its driver failed ({error.err})"
            self._closed.wait(_RECONNECT_SECONDS)

    def _connect_and_grab(self) -> None:
        capture = self._open_capture(self._settings)
        try:
            if not capture.isOpened():
                self._trouble = "it cannot be opened. " + (
                    "Check that it is switched on, and its URL."
                    if self._networked
                    else "Check its cable and 'source' (`ls /dev/v4l/by-path` lists cameras), "
                    "that no other program has it, and that you are in the 'video' group."
                )
                return
            self._trouble = "it has stopped sending frames. Check its cable, and give it a USB port of its own."
            if self._networked or self._set_up(capture):
                self._grab(capture)
        finally:
            capture.release()

    def _set_up(self, capture: controls.Capture) -> bool:
        warnings = controls.set_format(capture, self._settings)
        controls.free_controls(capture, self._settings)
        adapting = isinstance(self._settings.exposure, str) or isinstance(self._settings.white_balance_kelvin, str)
        for _ in range(_ADAPTING_FRAMES if adapting else 0):
            if self._closed.is_set() or not capture.grab():
                return False
        warnings += controls.lock_controls(capture, self._settings)
        self.warnings = tuple(f"camera '{self._name}': {warning}" for warning in warnings)
        return True

    def _grab(self, capture: controls.Capture) -> None:
        grabs_began: deque[float] = deque(maxlen=_QUEUED_FRAMES + 1)
        captured_after = -float("inf")
        while not self._closed.is_set():
            grabs_began.append(time.monotonic())
            working_from = time.thread_time()
            if not capture.grab():
                return
            now = time.monotonic()
            if len(grabs_began) <= _QUEUED_FRAMES:
                continue  # Queued before the controls were locked.
            stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            if self._networked:
                if now - grabs_began[-1] - (time.thread_time() - working_from) > _WAITED_SECONDS:
                    captured_after = grabs_began[-1]
            elif 0 <= now - stamp < _OLDEST_BELIEVABLE_STAMP_SECONDS:
                captured_after = stamp
            else:
                captured_after = grabs_began[0]
            self._offer(capture, captured_after - self._latency_seconds)

    def _offer(self, capture: controls.Capture, exposed_after: float) -> None:
        with self._changed:
            wanted = any(moment <= exposed_after for moment in self._wanted_after)
        if wanted:
            decoded, image = capture.retrieve()
            if decoded and image is not None:
                with self._changed:
                    self._frame = Frame(image, exposed_after)
                    self._changed.notify_all()
