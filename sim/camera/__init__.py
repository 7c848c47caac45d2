"""Virtual cameras: they render the cube from a camera's configured view, in process or over HTTP."""

from sim.camera.camera import VirtualCamera
from sim.camera.render import Lighting, Scene
from sim.camera.server import CameraServer, serve_cameras
from sim.camera.video import check_video_path, write_video
from sim.camera.webcam import VirtualWebcam

__all__ = [
    "CameraServer",
    "Lighting",
    "Scene",
    "VirtualCamera",
    "VirtualWebcam",
    "check_video_path",
    "serve_cameras",
    "write_video",
]
