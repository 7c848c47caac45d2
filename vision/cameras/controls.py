"""Open a capture device, lock its exposure and white balance, and read back what the driver really did."""

from typing import Any, Protocol

import cv2

from vision.cameras.settings import CameraSettings

# V4L2's values for CAP_PROP_AUTO_EXPOSURE.
MANUAL_EXPOSURE = 1
AUTOMATIC_EXPOSURE = 3


class Capture(Protocol):
    """The part of `cv2.VideoCapture` that we use."""

    def isOpened(self) -> bool: ...
    def grab(self) -> bool: ...
    def retrieve(self) -> tuple[bool, Any]: ...
    def get(self, property_id: int, /) -> float: ...
    def set(self, property_id: int, value: float, /) -> bool: ...
    def release(self) -> None: ...


def is_network_source(settings: CameraSettings) -> bool:
    return "://" in str(settings.source)


def open_capture(settings: CameraSettings) -> Capture:
    # We report a missing camera once, ourselves; OpenCV would do so at every attempt to reconnect.
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    if not is_network_source(settings):
        has_v4l2 = cv2.videoio_registry.hasBackend(cv2.CAP_V4L2)
        return cv2.VideoCapture(settings.source, cv2.CAP_V4L2 if has_v4l2 else cv2.CAP_ANY)
    milliseconds = round(1000 * settings.timeout_seconds)
    timeouts = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, milliseconds, cv2.CAP_PROP_READ_TIMEOUT_MSEC, milliseconds]
    return cv2.VideoCapture(settings.source, cv2.CAP_FFMPEG, timeouts)


def set_format(capture: Capture, settings: CameraSettings) -> list[str]:
    # OpenCV prefers uncompressed frames, and two such cameras do not fit on one USB bus.
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height)
    width, height = round(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), round(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
    if (width, height) == (settings.width, settings.height):
        return []
    return [f"it gives {width}x{height} pictures, not {settings.width}x{settings.height}; set 'width' and 'height'"]


def free_controls(capture: Capture, settings: CameraSettings) -> None:
    """Let the camera adapt to the light; a driver keeps the locks of whichever program used it last."""
    if isinstance(settings.exposure, str):
        capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, AUTOMATIC_EXPOSURE)
    if isinstance(settings.white_balance_kelvin, str):
        capture.set(cv2.CAP_PROP_AUTO_WB, 1)


def lock_controls(capture: Capture, settings: CameraSettings) -> list[str]:
    """Returns a warning for each control that the driver ignored or clamped."""
    warnings = []
    for key, wanted, switch, manual, control in (
        ("exposure", settings.exposure, cv2.CAP_PROP_AUTO_EXPOSURE, MANUAL_EXPOSURE, cv2.CAP_PROP_EXPOSURE),
        ("white_balance_kelvin", settings.white_balance_kelvin, cv2.CAP_PROP_AUTO_WB, 0, cv2.CAP_PROP_WB_TEMPERATURE),
    ):
        if wanted == "auto":
            continue
        value = capture.get(control) if isinstance(wanted, str) else wanted
        if not capture.set(switch, manual) or capture.get(switch) != manual:
            warnings.append(f"its driver will not lock '{key}', so colours may drift; '{key}: auto' accepts that")
            continue
        capture.set(control, value)
        taken = capture.get(control)
        if abs(taken - value) > max(0.5, 0.02 * abs(value)):
            warnings.append(f"its driver set '{key}' to {taken:g}, not {value:g}; choose a value that it takes")
    return warnings
