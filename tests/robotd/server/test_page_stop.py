"""Stop and late starts in real Chromium, over a link that stalls and from many windows."""

import re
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
# A stop is answered with a count that the stream has yet to bring. Gives the counts that two starts then send.
STOPS_SENT = """async (status) => {
    const [{ announce }, { postMotion, postStop }] = [await import("/page/api.js"), await import("/page/store.js")];
    window.fetch = async (path) => Response.json({ stops: 9, sent: new URL(path, location).searchParams.get("stops") });
    const startAfter = async (news) => (announce("status", news), (await postMotion("relax")).sent);
    await postStop();
    return [await startAfter(status), (announce("offline"), await startAfter({ ...status, stops: 0 }))];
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


def test_a_start_is_refused_if_a_stop_or_another_job_overtakes_it(start_daemon, visit, eventually):
    daemon = start_daemon(cameras=False)
    page, held = visit(daemon, "run"), []
    page.get_by_label("Moves", exact=True).fill("R")

    def overtaken_by(other):
        page.route("**/api/jobs?*", lambda route: held.append(route), times=1)
        press(page, "Turn")
        eventually(lambda: page.title() and held)
        other()
        with page.expect_response("**/api/jobs?*") as answer:
            (route := held.pop()).continue_(url=re.sub("deadline=[^&]*", "", route.request.url))
        assert answer.value.status == 409
        return answer.value.json()["detail"]

    for _ in range(2):  # the second stop changes nothing but the count
        assert "was stopped" in overtaken_by(daemon.supervisor.robot.stop)
        expect(page.locator("#notice")).to_contain_text("was stopped")
    for path, body in (("joints/R/jog", {"steps": 400}), ("relax", {})):
        assert "was stopped" in daemon.post(f"{path}?stops=1", json=body).json()["detail"]
    assert daemon.read("jobs") == [] and daemon.bench.mechanism.step_count == 0
    assert "busy" in overtaken_by(daemon.start_long_motion)
    press(page, "Stop")
    expect(page.locator("#status")).to_have_text("Stopped")
    press(page, "Home")
    assert daemon.ended(eventually(lambda: page.title() and daemon.read("jobs")[:-1])[0]["id"])["status"] == "done"

    # Late news does not undo a confirmed stop, but a daemon that has restarted counts afresh.
    assert page.evaluate(STOPS_SENT, daemon.read("status")) == ["9", "0"]


def test_what_made_way_for_a_slow_stop_is_asked_again(start_daemon, visit, devices):
    daemon, page, held = start_daemon(cameras=False), devices["laptop"], []
    for path in ("patterns", "stop"):
        page.route(f"**/api/{path}", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/patterns"):
        visit(daemon, "history")
    press(page, "Stop")
    expect(page.locator("#run-target option").first).to_be_attached()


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
