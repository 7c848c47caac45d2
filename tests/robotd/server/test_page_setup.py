"""Set up in real Chromium, against the virtual robot."""

import random

import pytest
from playwright.sync_api import expect

from robot.control.assembly import load_machine
from sim.lag import random_lag
from tests.robotd.server.browsing import after, press

pytestmark = pytest.mark.browser


def test_set_up_calibrates_drags_jogs_and_saves(start_daemon, visit, eventually):
    daemon = start_daemon(scramble="")
    page = visit(daemon, "setup")
    press(page, "Calibrate colours")
    expect(page.locator("#setup-swatches .sticker")).to_have_count(6)
    expect(page.locator("#status")).to_have_text("Idle")

    ring = page.get_by_label("Corner UFR").first.locator(".ring")
    ring.hover()
    box, patches = ring.bounding_box(), page.locator("#setup .patches").first
    before = patches.get_attribute("d")
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2 + 8, box["y"] + box["height"] / 2)
    page.mouse.up()
    page.keyboard.press("ArrowDown")
    expect(patches).not_to_have_attribute("d", before)
    page.get_by_role("button", name="Save points").first.click()
    expect(page.locator("#notice")).to_contain_text("Saved the points")
    x, y = load_machine(daemon.config).cameras["upper"].view["UFR"]
    assert 326 <= x <= 332 and y == 241

    press(page, "R")
    press(page, "+90°")
    eventually(lambda: daemon.bench.state == after("R"))
    daemon.reaches("idle")
    page.get_by_label("Reverse this motor").check()
    press(page, "Save direction")
    expect(page.locator("#notice")).to_contain_text("Saved joint R")
    assert load_machine(daemon.config).joints["R"].stepper.reversed


def test_set_up_finds_a_servos_position(start_daemon, visit):
    daemon = start_daemon("flipper")
    before = daemon.bench.machine.joints["base"].servo.pulse_us[0]
    page = visit(daemon, "setup", "phone")
    with page.expect_response("**/jog") as jog:
        press(page, "Lengthen the pulse at 0")
    assert jog.value.ok
    press(page, "Save positions")
    expect(page.locator("#notice")).to_contain_text("Saved joint base")
    assert load_machine(daemon.config).joints["base"].servo.pulse_us[0] == before + 10


def test_set_up_measures_the_times_and_saves_them_only_when_accepted(start_daemon, visit):
    lag = random_lag(load_machine("flipper"), random.Random(1))
    daemon = start_daemon("flipper", lag=lag._replace(frames_per_second=5, out_of_sight=frozenset({"base", "cover"})))
    before, cube = daemon.config.read_text(), daemon.bench.state
    page = visit(daemon, "setup", "phone")
    press(page, "Measure the times")
    row = page.locator("#timings-rows tr", has_text="base quarter")
    expect(row.locator("td").first).to_have_text("0.700")
    expect(page.locator("#timings-notes")).to_contain_text("Left alone: cover")
    proposed = float(row.locator("td").last.inner_text())
    assert daemon.post("timings/accept", json={"job": daemon.read("timings")["job"] + 1}).status_code == 422
    assert (daemon.config.read_text(), daemon.bench.state) == (before, cube)
    press(page, "Accept these times")
    expect(page.locator("#timings-table")).to_be_hidden()
    assert load_machine(daemon.config).joints["base"].quarter_seconds == proposed < 0.7
    assert daemon.get("timings").status_code == 404


def test_set_up_without_cameras_asks_before_it_relaxes_the_motors(visit, start_daemon, eventually):
    daemon = start_daemon(scramble="R", cameras=False)
    daemon.run("solve", state=after("R"))
    page = visit(daemon, "setup")
    expect(page.locator("#setup-joint button")).to_have_count(6)
    expect(page.locator("#setup-calibrate")).to_be_hidden()
    press(page, "Switch the motors off…")
    press(page, "Keep holding")
    assert daemon.read("status")["state"]
    press(page, "Switch the motors off…")
    press(page, "Switch off now")
    eventually(lambda: daemon.read("status")["state"] is None)
