"""URL cameras, against loopback servers with the habits of real ones."""

import threading
import time
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest

from tests.vision.rigs import camera_settings
from vision.cameras import CameraError, open_cameras

LAG_SECONDS = 0.05


class Streamer(BaseHTTPRequestHandler):
    """Shows the server's level as it was LAG_SECONDS ago, after a stored frame of the level before."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.requests.append(self.headers.get("Authorization"))
        self.close_connection = True
        with suppress(OSError):
            if self.path == "/snapshot":
                self.reply("image/jpeg")
                self.send(self.server.stored)
                self.server.stored = self.jpeg(time.monotonic() - LAG_SECONDS)
            elif self.path in ("/page", "/junk"):
                self.reply("text/html" if self.path == "/page" else "image/jpeg")
                self.send(b"<html>")
            elif self.path == "/missing":
                self.send_error(404)
            else:
                self.stream()

    def stream(self):
        self.reply(
            "multipart/x-mixed-replace;boundary=--cut" if self.path == "/bare" else "multipart/mixed; boundary=cut"
        )
        exposed = 1.0
        while not self.server.done:
            jpeg = self.jpeg(exposed)
            headers = f"Content-Length: {len(jpeg)}\r\nX-Timestamp: {exposed:.6f}\r\n" * (self.path != "/bare")
            self.send(f"\r\n--cut\r\nContent-type: image/jpeg\r\n{headers}\r\n".encode())
            self.send(jpeg)
            time.sleep(0.005)
            if self.path != "/frozen":
                exposed = time.monotonic() - LAG_SECONDS

    def reply(self, content_type):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        if self.path == "/chunked":
            self.send_header("Transfer-Encoding", "chunked")
        if self.path == "/clock":
            self.send_header("X-Clock", f"{time.monotonic():.6f}")
        self.end_headers()

    def send(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data) if self.path == "/chunked" else data)

    def jpeg(self, exposed):
        level = next(level for since, level in reversed(self.server.levels) if since <= exposed)
        return cv2.imencode(".jpg", np.full((48, 64, 3), level, np.uint8))[1].tobytes()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Streamer) as server:
        server.levels, server.requests, server.stored, server.done = [(0.0, 0)], [], b"", False
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.done = True
        server.shutdown()


def camera_at(server, path, login="", **more):
    source = f"http://{login}127.0.0.1:{server.server_port}{path}"
    return closing(open_cameras({"top": camera_settings(source=source, **more)})["top"])


@pytest.mark.parametrize("path", ["/stream", "/chunked", "/bare", "/snapshot", "/clock"])
def test_frames_are_fresh_although_the_server_lags(server, path):
    # A server with a clock needs no allowance for its lag.
    with camera_at(server, path, latency_seconds=0 if path == "/clock" else LAG_SECONDS) as camera:
        for level in (60, 120, 180):
            moment = time.monotonic()
            server.levels.append((moment, level))
            frame = camera.frame_after(moment)
            assert frame.image.mean() == pytest.approx(level, abs=2)
            assert frame.exposed_after >= moment


def test_nothing_is_fetched_until_a_frame_is_wanted(server):
    with camera_at(server, "/clock", "me:p%40ss@", exposure=50) as camera:
        assert server.requests == []
        camera.frame_after(time.monotonic())
        assert server.requests == ["Basic bWU6cEBzcw=="]
        assert camera.latest().image.shape == (48, 64, 3)
        assert "'exposure' cannot be set through a URL" in camera.warnings[0]


@pytest.mark.parametrize(
    ("path", "message"),
    [("/frozen", "no new frames"), ("/page", "is a web page"), ("/junk", "not a JPEG"), ("/missing", "404")],
)
def test_a_useless_url_is_explained(server, path, message):
    with camera_at(server, path, "me:secret@", timeout_seconds=0.5, latency_seconds=0) as camera:
        with pytest.raises(CameraError, match=message) as error:
            camera.frame_after(time.monotonic())
        assert "secret" not in str(error.value)
