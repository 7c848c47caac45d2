"""Cameras: their settings, and sources of frames that are known to have been exposed after a given moment."""

from vision.cameras.frames import Camera, CameraError, Frame, frames_after
from vision.cameras.opening import open_cameras

__all__ = ["Camera", "CameraError", "Frame", "frames_after", "open_cameras"]
