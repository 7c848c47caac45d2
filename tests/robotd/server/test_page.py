"""Run, History and the frame in real Chromium, against the virtual robot."""

import re

import pytest
from playwright.sync_api import expect

from solver.cube import is_solved, solved_state
from solver.cube.face_orders import read_state
from tests.robotd.server.browsing import PHONE, after, paint, press, shows

pytestmark = pytest.mark.browser


def test_run_follows_the_robot_and_history_replays_it(start_daemon, visit):
    daemon = start_daemon(speed=1.0)
    start, page = daemon.bench.state, visit(daemon, "run", animated=True)
    expect(page.get_by_alt_text("Camera upper")).to_have_js_property("naturalWidth", 640)
    expect(page.locator("#run .patches").first).to_have_attribute("d", re.compile(r"^M\d"))
    press(page, "Scan")
    shows(page, "run", start)
    press(page, "Solve")
    expect(page.locator("#run-solves")).to_have_text("1")
    expect(page.locator("#run-title")).to_have_text("Solved")
    shows(page, "run", solved_state(3))
    job = daemon.read("jobs")[0]
    assert is_solved(daemon.bench.state)
    assert float(page.inner_text("#run-timer")) == pytest.approx(job["seconds"], abs=0.006)

    page.get_by_label("Moves", exact=True).fill("R <b>Q</b>")
    press(page, "Turn")
    expect(page.locator("#notice")).to_contain_text("<")
    page.get_by_label("Moves", exact=True).fill("(R U F)600")
    press(page, "Turn")
    expect(page.locator("#run-title")).to_have_text("Turning…")
    press(page, "Stop")
    expect(page.locator("#status")).to_have_text("Stopped")

    page.get_by_role("link", name="History").click()
    expect(page.locator(".bar")).to_have_count(1)
    expect(page.locator("#history-legend")).to_contain_text("Motion")
    with page.expect_download() as download:
        press(page, "Export CSV")
    assert job["moves"] in download.value.path().read_text()
    press(page, f"Replay job {job['id']}")
    shows(page, "replay", start)
    page.locator("#replay-player .moves button").last.click()
    shows(page, "replay", solved_state(3))

    daemon.bench.board.unplug()
    expect(page.locator("#status")).to_have_text("Disconnected")
    expect(page.locator("#run-solve")).to_be_disabled()
    page.set_viewport_size({"width": 320, "height": 553})
    expect(page.locator("#stop")).to_be_in_viewport(ratio=1)


def test_a_doubtful_scan_is_scanned_again_or_corrected(daemon, visit, blur_a_corner):
    true, clear = daemon.bench.state, blur_a_corner(daemon.bench)
    page = visit(daemon, "run", "phone")
    press(page, "Solve")
    expect(page.locator("#doubt-net .doubtful").first).to_be_visible()
    press(page, "Scan again and solve")
    daemon.ended(2)
    expect(page.locator("#doubt-pictures img").first).to_be_visible()
    assert daemon.bench.state == true

    paint(page, "doubt", ("R" if true[0] != "R" else "U") + true[1:])
    expect(page.locator("#doubt-verdict")).to_contain_text("Impossible cube")
    expect(page.locator("#doubt-solve")).to_be_disabled()
    paint(page, "doubt", true)
    clear()
    press(page, "Solve this cube")
    expect(page.locator("#run-title")).to_have_text("Solved")
    sent = read_state(daemon.read("jobs")[0]["request"]["state"], 3)[0]
    assert is_solved(daemon.bench.state) and sent == true.translate(str.maketrans("URFDLB", "WRGYOB"))


def test_a_phone_signs_in_and_every_view_fits_it(start_daemon, visit):
    daemon = start_daemon(token="correct-horse-battery")
    daemon.run("solve")
    page = visit(daemon, "run", "phone")
    page.get_by_label("Token", exact=True).fill("wrong")
    press(page, "Connect")
    expect(page.locator("#sign-in-problem")).to_be_visible()
    page.get_by_label("Token", exact=True).fill("correct-horse-battery")
    press(page, "Connect")
    expect(page.get_by_alt_text("Camera lower")).to_have_js_property("naturalWidth", 640)
    for name, landmark in (("Play", ".face-B"), ("History", ".bar"), ("Set up", "#setup h2"), ("Run", ".camera")):
        page.get_by_role("link", name=name).tap()
        expect(page.locator(f"{landmark}:visible").first).to_be_visible()
        expect(page.locator("#stop")).to_be_in_viewport(ratio=1)
        assert page.evaluate("() => document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


@pytest.mark.parametrize("device", ["laptop", "phone"])
def test_without_a_camera_a_cube_is_typed_painted_and_solved_unchecked(visit, start_daemon, device):
    daemon = start_daemon(scramble="R U", cameras=False)
    page = visit(daemon, "run", device)
    expect(page.locator("#entry-verdict")).to_have_text("48 stickers still to paint.")
    expect(page.locator("#run .needs-camera:visible")).to_have_count(0)
    press(page, "Solve")
    expect(page.locator("#notice")).to_contain_text("does not know its cube")
    if device == "laptop":
        page.get_by_label("Scramble").fill("R")
    else:
        page.get_by_label("Stickers").fill(after("R").translate(str.maketrans("URFDLB", "wrgyob")))
    page.keyboard.press("Enter")
    expect(page.locator("#entry-verdict")).to_have_text("This is a possible cube.")
    paint(page, "entry", after("R U"))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    press(page, "Solve")
    expect(page.locator("#run-title")).to_have_text("Done, not checked")
    expect(page.locator("#entry-verdict")).to_have_text("48 stickers still to paint.")
    expect(page.locator("#run-solves")).to_have_text("1")
    assert is_solved(daemon.bench.state)
