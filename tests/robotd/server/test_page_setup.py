"""Set up in real Chromium, against the virtual robot."""

import random

import pytest
from playwright.sync_api import expect

from robot.control.assembly import load_machine, update_config
from sim.lag import random_lag
from solver.cube import is_solved
from tests.robotd.server.browsing import after, open_step, press

pytestmark = pytest.mark.browser


def verdict(page, step):
    return page.locator(f"#step-{step} summary .pill")


def drag(page, label, across, down):
    ring = page.get_by_label(label).first.locator(".ring")
    ring.hover()
    box = ring.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2 + across, box["y"] + box["height"] / 2 + down)
    page.mouse.up()


def test_the_checklist_leads_from_a_missing_board_to_a_solve_step_by_step(start_daemon, visit, eventually):
    daemon = start_daemon(scramble="", plugged_in=False)
    page = visit(daemon, "setup")
    expect(page.locator("#board-findings .bad")).to_contain_text("Plug the board in")
    expect(page.locator("#step-board")).to_have_attribute("open", "")
    daemon.bench.board.replug()
    expect(verdict(page, "board")).to_have_text("Ready")

    open_step(page, "joints")
    press(page, "R")
    press(page, "+90°")
    eventually(lambda: daemon.bench.state == after("R"))
    page.get_by_role("button", name="It moves right").dblclick()
    expect(verdict(page, "joints")).to_have_text("1 of 6 checked")

    open_step(page, "solve")
    expect(page.locator("#first-early")).to_contain_text("U, F, D, L, B, upper, lower")
    words = page.locator("#next-step-words")
    for last_answer, outcome in (("Stop", "Stopped"), ("Make this step", "Solved")):
        press(page, "Start the solve")
        expect(words).to_contain_text("Next: Homing")
        page.get_by_role("button", name="Make this step").dblclick()
        expect(words).to_have_text("Next: R turns 90° anticlockwise.")
        assert daemon.bench.state == after("R")
        press(page, last_answer)
        expect(page.locator("#first-outcome")).to_contain_text(outcome)
        expect(words).to_be_hidden()
    assert is_solved(daemon.bench.state)
    expect(verdict(page, "solve")).to_have_text("Solved")
    expect(verdict(page, "joints")).to_have_text("6 of 6 checked")

    open_step(page, "colours")
    press(page, "Calibrate colours")
    expect(page.locator("#setup-swatches .sticker")).to_have_count(6)
    daemon.reaches("idle")
    # The history still has that job, as it would have another machine's.
    daemon.config.with_suffix(".calibration.json").unlink()
    daemon.post("config/reload").raise_for_status()
    expect(page.locator("#setup-margin")).to_contain_text("No calibration is in use")
    expect(page.locator("#setup-swatches .sticker")).to_have_count(0)
    expect(page.locator("#colours-pace")).to_contain_text("as fast as the last good solve")

    daemon.run("moves", moves="R")
    open_step(page, "joints")
    press(page, "R")
    page.get_by_label("Reverse this motor").check()
    press(page, "Save direction")
    expect(verdict(page, "solve")).to_have_text("Settings changed")
    expect(page.locator("#colours-pace")).to_contain_text("asks before each step")
    open_step(page, "solve")
    press(page, "Start the solve")
    press(page, "All the rest")
    expect(page.locator("#first-outcome")).to_contain_text("last good solve: joints.R.stepper.reversed")


def test_a_servo_moves_only_as_meant_and_only_changes_are_saved(start_daemon, visit):
    daemon = start_daemon("flipper", cameras=False)
    page = visit(daemon, "setup", "phone")
    open_step(page, "joints")
    press(page, "base")
    field, alert = page.get_by_role("textbox", name="Pulse at 0"), page.locator("#setup-jog").get_by_role("alert")
    saved, mechanism = daemon.bench.machine.joints["base"].servo.pulse_us, daemon.bench.mechanism
    still = mechanism.snapshot()
    for typed, key, answer in (
        ("150", "Go to 0", "500 to 2500 us, not 150"),
        ("2500", "Lengthen the pulse at 0", "not 2510"),
        ("1.500", "Go to 0", "a whole number"),
        ("", "Shorten the pulse at 0", "a whole number"),
        ("1500", "Lengthen the pulse at 0", "may jump to 1510"),
    ):
        field.fill(typed)
        press(page, key)
        expect(alert).to_contain_text(answer)
        assert (field.input_value(), mechanism.snapshot()) == (typed, still)
    press(page, "Move it")
    expect(field).to_have_value("1510")
    press(page, "Lengthen the pulse at 0")
    expect(field).to_have_value("1520")
    still, before = mechanism.snapshot(), still
    press(page, "Lengthen the pulse at 90")
    expect(alert).to_contain_text(f"large jump: base would go from 1520 to {saved[90] + 10}")
    press(page, "Do not move")
    assert mechanism.snapshot() == still != before
    with page.expect_response("**/jog?*") as jog:
        press(page, "Go to 90")
    assert jog.value.json()["question"] is None

    press(page, "cover")
    page.reload()
    expect(verdict(page, "joints")).to_have_text("Unsaved")
    press(page, "base")
    expect(page.locator(".jog.unsaved")).to_contain_text("unsaved, was 1500")
    daemon.patch("joints/base", json={"pulse_us": {"90": saved[90] - 5}}).raise_for_status()
    expect(page.get_by_role("textbox", name="Pulse at 90")).to_have_value(str(saved[90] - 5))
    update_config(daemon.config, {("joints", "base", "servo", "pulse_us", -90): saved[-90] + 5})
    press(page, "Save positions")
    expect(verdict(page, "joints")).to_have_text("0 of 2 checked")
    assert load_machine(daemon.config).joints["base"].servo.pulse_us == {
        -90: saved[-90] + 5,
        0: 1520,
        90: saved[90] - 5,
    }


def test_points_outside_the_picture_have_handles_and_only_moved_ones_are_saved(start_daemon, visit):
    daemon = start_daemon("flipper")
    (name,) = daemon.bench.cameras
    path, view = f"cameras/{name}", daemon.read("cameras")[0]["view"]
    daemon.patch(path, json={"corners": {"UBL": [view["UBL"][0], -30]}, "adjust": {"U5": [[320, 240]]}})
    page = visit(daemon, "setup")
    usual = page.viewport_size
    open_step(page, "cameras")
    for width, height in ((375, 553), (667, 375)):
        page.set_viewport_size({"width": width, "height": height})
        page.locator(".points").evaluate("(frame) => frame.scrollIntoView({block: 'center'})")
        expect(page.locator(".points")).to_be_in_viewport(ratio=0.99)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        drag(page, "Corner UBL", 0, 2)
    page.set_viewport_size(usual)
    page.get_by_label("Patch 1 of U5").press("ArrowLeft")
    page.reload()
    expect(page.locator("#setup-cameras")).to_contain_text("Unsaved: UBL, U5")
    update_config(daemon.config, {("cameras", name, "view", "UFR"): (by_hand := (view["UFR"][0] + 3, view["UFR"][1]))})
    press(page, "Save points")
    expect(verdict(page, "cameras")).to_contain_text("0 of 1")
    camera = load_machine(daemon.config).cameras[name]
    assert -30 < camera.view["UBL"][1] < -10 and camera.view["UFR"] == by_hand
    assert camera.adjust == {"U5": ((319, 240),)}


def test_set_up_measures_the_times_and_saves_them_only_when_accepted(start_daemon, visit):
    lag = random_lag(load_machine("flipper"), random.Random(1))
    daemon = start_daemon("flipper", lag=lag._replace(frames_per_second=5, out_of_sight=frozenset({"base", "cover"})))
    before, cube = daemon.config.read_text(), daemon.bench.state
    page = visit(daemon, "setup", "phone")
    open_step(page, "timings")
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
    expect(page.locator("#setup summary h2:visible")).to_have_text(["Board", "Joints", "First solve"])
    press(page, "Switch the motors off…")
    press(page, "Keep holding")
    assert daemon.read("status")["state"]
    press(page, "Switch the motors off…")
    press(page, "Switch off now")
    eventually(lambda: daemon.read("status")["state"] is None)
