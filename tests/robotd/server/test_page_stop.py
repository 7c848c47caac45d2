"""Stop and late starts in real Chromium, over a link that stalls and from many windows."""

import socket
import socketserver
import threading
from contextlib import ExitStack, suppress

import pytest
from playwright.sync_api import expect

from tests.robotd.server.browsing import press

pytestmark = pytest.mark.browser

# The page's own stream without its views, which are slow to load six times. Requests go by the address.
FOLLOW_EVENTS = """async () => {
    history.replaceState(null, "", "/");
    (await import("/page/api.js")).on("status", ({ status }) => (document.title = status));
    (await import("/page/stream.js")).followEvents();
}"""


class Relay(socketserver.ThreadingTCPServer):
    """Passes bytes to the daemon and back. While `flowing` is clear it holds them, as weak Wi-Fi does."""

    daemon_threads = True

    def __init__(self, daemon):
        super().__init__(("127.0.0.1", 0), None)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.flowing = threading.Event()
        self.flowing.set()
        self.answered = bytearray()
        self._daemon_address = ("127.0.0.1", daemon.base_url.port)

    def finish_request(self, browser, _):
        with suppress(OSError), socket.create_connection(self._daemon_address) as daemon:
            threading.Thread(target=self._pass, args=(browser, daemon, bytearray()), daemon=True).start()
            self._pass(daemon, browser, self.answered)

    def _pass(self, source, sink, record):
        """The browser's hanging up is not passed on, so that what it sent before still takes effect."""
        with suppress(OSError):
            while data := source.recv(65536):
                self.flowing.wait()
                record += data
                sink.sendall(data)


@pytest.fixture
def relayed(start_daemon):
    daemon = start_daemon(cameras=False)
    with Relay(daemon) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        yield daemon, relay
        relay.flowing.set()
        relay.shutdown()


def test_on_a_stalled_link_stop_says_so_and_a_late_start_is_refused(relayed, visit, eventually):
    daemon, relay = relayed
    page = visit(relay, "run")
    expect(page.locator("#run-solve")).to_be_enabled()
    relay.flowing.clear()
    press(page, "Scramble")
    expect(page.locator("#notice")).to_contain_text("it never will")
    expect(page.locator("#status")).to_have_text("Offline")
    expect(page.locator("#run-solve")).to_be_disabled()
    relay.flowing.set()
    eventually(lambda: b"too late" in relay.answered)
    assert daemon.read("jobs") == []

    job = daemon.start_long_motion()
    expect(page.locator("#run-title")).to_have_text("Turning…")
    relay.flowing.clear()
    press(page, "Stop")
    expect(page.locator("#stop-alarm")).to_contain_text("robot's own stop button")
    expect(page.locator("#stop-alarm")).to_be_in_viewport(ratio=1)
    assert daemon.read(f"jobs/{job}")["status"] == "running"
    relay.flowing.set()
    expect(page.locator("#stop-alarm")).to_be_hidden()
    assert daemon.ended(job)["status"] == "stopped"


def test_a_stop_that_overtakes_a_start_is_sent_again(start_daemon, visit, eventually):
    daemon = start_daemon(cameras=False, speed=1.0)
    page, held = visit(daemon, "run"), []
    page.route("**/api/jobs?deadline=*", lambda route: held.append(route), times=1)
    page.get_by_label("Moves", exact=True).fill("(R U F)600")
    press(page, "Turn")
    press(page, "Stop")
    expect(page.locator("#status")).to_have_text("Stopped")
    held[0].continue_(url=f"{daemon.url}/api/jobs")
    assert daemon.ended(eventually(lambda: daemon.read("jobs"))[0]["id"])["status"] == "stopped"


def test_seven_windows_follow_one_stream_and_stop_finds_a_connection(start_daemon, visit):
    daemon = start_daemon(cameras=False)
    first = visit(daemon, "history")
    with ExitStack() as opened:
        others = [opened.enter_context(first.context.new_page()) for _ in range(6)]
        for page in others:
            page.goto(f"{daemon.url}/page/views/doubt.html")
            page.evaluate(FOLLOW_EVENTS)
            expect(page).to_have_title("idle")
        job = daemon.start_long_motion()
        press(first, f"Replay job {job}")
        expect(first.locator("#replay")).to_be_visible()
        # Requests that never end take the other five connections.
        others[0].evaluate(
            "import('/page/api.js').then(api => Promise.all([...'12345'].map(() => api.send('events'))))"
        )
        first.keyboard.press("Escape")
        for page in others:
            expect(page).to_have_title("stopped")
        expect(first.locator("#replay")).to_be_hidden()
    daemon.run("home")
    expect(first.locator("#status")).to_have_text("Idle")
