"""A nudged camera: in a job, in `doctor`, and mended by the page's button."""

import re

import cv2
import numpy as np
import pytest
import yaml
from playwright.sync_api import expect

from robot.config import preset_text
from robot.control.assembly import load_machine, update_config
from robot.control.diagnosis import diagnose
from sim.camera import Scene, VirtualCamera
from solver.cube import solved_state
from tests.robotd.server.browsing import open_step

STEP = (40, -10)


def nudge(camera):
    render, shift = camera.render, np.float32([[1, 0, STEP[0]], [0, 1, STEP[1]]])
    camera.render = lambda *scene: cv2.warpAffine(render(*scene), shift, (640, 480), borderMode=cv2.BORDER_REPLICATE)


def is_nudged_from(view, before):
    return view.keys() == before.keys() and all(
        np.abs(np.subtract(view[at], before[at]) - STEP).max() < 6 for at in view
    )


@pytest.mark.browser
def test_an_unsure_scan_names_the_nudged_camera_and_the_button_mends_it(daemon, visit):
    before, text = daemon.read("cameras")[0]["view"], daemon.config.read_text()
    nudge(daemon.bench.cameras["upper"])
    (warning,) = daemon.run("scan")["warnings"]
    assert warning.startswith("Camera 'upper' seems to have moved")

    page = visit(daemon, "setup")
    open_step(page, "cameras")
    expect(page.locator("#cameras-findings .warn")).to_contain_text("seems to have moved")
    upper = page.locator("#setup-cameras > *").first
    upper.get_by_role("button", name="Find the cube").click()
    expect(upper.get_by_role("status")).to_contain_text("Found the cube")
    assert daemon.config.read_text() == text
    upper.get_by_role("button", name="Save points").click()
    expect(page.locator("#notice")).to_contain_text("Saved")
    assert is_nudged_from(load_machine(daemon.config).cameras["upper"].view, before)
    job = daemon.run("scan")
    assert (job["status"], job["warnings"]) == ("done", [])


def test_an_empty_picture_gives_no_proposal(daemon):
    daemon.bench.cameras["upper"].render = lambda *_: np.full((480, 640, 3), 120, np.uint8)
    assert "No 3x3x3 was made out" in daemon.post("cameras/upper/find").json()["detail"]
    assert daemon.post("cameras/lower/find").json()["names_guessed"] is False
    assert daemon.post("cameras/none/find").status_code == 404


def test_doctor_gives_a_nudged_cameras_new_view(tmp_path):
    config = tmp_path / "robot.yaml"
    config.write_text(preset_text("six-motor"))
    cameras = load_machine(config).cameras
    for name, settings in cameras.items():
        camera = VirtualCamera(settings, 3, lambda: Scene(solved_state(3)))
        if name == "lower":
            nudge(camera)
        cv2.imwrite(str(tmp_path / f"{name}.png"), camera.latest().image)
        update_config(config, {("cameras", name, "source"): f"{name}.png"})
    findings = diagnose(load_machine(config), str(tmp_path / "no-port"))
    views = (finding for finding in findings if finding.check.startswith("view"))
    upper, lower = next(views), next(views)
    findings.close()
    assert (upper.status, lower.status) == ("ok", "warning")
    assert is_nudged_from(yaml.safe_load(re.search("`(view.*?)`", lower.message)[1])["view"], cameras["lower"].view)
