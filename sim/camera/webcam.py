"""A virtual camera behind a driver that behaves like V4L2 under OpenCV: it queues frames, and can be faulty."""

import threading
import time
from collections import deque

import cv2

from sim.camera.camera import VirtualCamera
from sim.camera.render import Scene
from vision.cameras.controls import AUTOMATIC_EXPOSURE
from vision.cameras.device import DeviceCamera
from vision.cameras.images import Image

_BUFFERS = 4
_STALL_SECONDS = 10.0


class VirtualWebcam:
    """The hardware. `open()` gives the product's own `DeviceCamera` on it, and `capture()` the bare driver.

    Set `plugged_in` or `stalled` at any time. `controls` holds the driver's values by OpenCV property; those in
    `ignored` accept any value and keep their own, and those in `limits` are clamped.
    """

    def __init__(self, camera: VirtualCamera, frames_per_second: float = 30.0, timestamps: bool = True) -> None:
        self.camera = camera
        self.frame_seconds = 1 / frames_per_second
        self.timestamps = timestamps
        self.plugged_in = True
        self.stalled = False
        self.controls: dict[int, float] = {
            cv2.CAP_PROP_FRAME_WIDTH: camera.settings.width,
            cv2.CAP_PROP_FRAME_HEIGHT: camera.settings.height,
            cv2.CAP_PROP_AUTO_EXPOSURE: AUTOMATIC_EXPOSURE,
            cv2.CAP_PROP_EXPOSURE: 156,
            cv2.CAP_PROP_AUTO_WB: 1,
            cv2.CAP_PROP_WB_TEMPERATURE: 4600,
        }
        self.ignored = {cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT}
        self.limits = {cv2.CAP_PROP_EXPOSURE: (3, 2047), cv2.CAP_PROP_WB_TEMPERATURE: (2800, 6500)}

    def capture(self) -> "VirtualCapture":
        return VirtualCapture(self)

    def open(self, name: str = "virtual") -> DeviceCamera:
        return DeviceCamera(name, self.camera.settings.model_copy(update={"source": 0}), lambda _: self.capture())


class VirtualCapture:
    """Like `cv2.VideoCapture`. While every buffer is full new frames are lost, so the queue holds the past."""

    def __init__(self, webcam: VirtualWebcam) -> None:
        self._webcam = webcam
        self._open = webcam.plugged_in
        self._queue: deque[tuple[float, Scene]] = deque()
        self._grabbed: tuple[float, Scene] | None = None
        self._changed = threading.Condition()
        threading.Thread(target=self._expose, name="virtual-sensor", daemon=True).start()

    def isOpened(self) -> bool:
        return self._open

    def grab(self) -> bool:
        with self._changed:
            self._grabbed = None
            if self._changed.wait_for(lambda: self._queue or not self._open, _STALL_SECONDS) and self._open:
                self._grabbed = self._queue.popleft()
            return self._grabbed is not None

    def retrieve(self) -> tuple[bool, Image | None]:
        return (False, None) if self._grabbed is None else (True, self._webcam.camera.render(self._grabbed[1]))

    def get(self, property_id: int, /) -> float:
        if property_id == cv2.CAP_PROP_POS_MSEC:
            return 1000 * self._grabbed[0] if self._grabbed and self._webcam.timestamps else 0.0
        return self._webcam.controls.get(property_id, -1.0)

    def set(self, property_id: int, value: float, /) -> bool:
        if property_id in self._webcam.controls and property_id not in self._webcam.ignored:
            low, high = self._webcam.limits.get(property_id, (value, value))
            self._webcam.controls[property_id] = min(max(value, low), high)
        return property_id in self._webcam.controls

    def release(self) -> None:
        with self._changed:
            self._open = False
            self._changed.notify_all()

    def _expose(self) -> None:
        while self._open and self._webcam.plugged_in:
            with self._changed:
                has_buffer = len(self._queue) + (self._grabbed is not None) < _BUFFERS
            exposure = (time.monotonic(), self._webcam.camera.scene())
            time.sleep(self._webcam.frame_seconds)
            if has_buffer and not self._webcam.stalled:
                with self._changed:
                    self._queue.append(exposure)
                    self._changed.notify_all()
        self.release()
