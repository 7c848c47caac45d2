"""In real Chromium: the page keeps a user's work, and says what really happened."""

import csv

import pytest
from playwright.sync_api import expect

from robotd.history import JobResult
from solver.cube import apply_moves, is_solved, parse_moves, solved_state
from solver.cube.patterns import read_pattern
from tests.robotd.server.browsing import after, paint, press, shows

pytestmark = pytest.mark.browser


def on_the_net(page, view):
    letters = "".join(page.locator(f"#{view}-net .sticker").all_text_contents())
    return letters.translate(str.maketrans("WRGYOB", "URFDLB"))


def marked(page, view):
    expect(page.locator(f"#{view}-net .doubtful").first).to_be_visible()
    return {cell.get_attribute("data-name") for cell in page.locator(f"#{view}-net .doubtful").all()}


def test_an_entered_cube_and_the_pattern_outlive_a_reload_and_errors_are_plain(start_daemon, visit):
    daemon = start_daemon(scramble="R", cameras=False)
    page, verdict = visit(daemon, "run"), "#entry-verdict"
    page.get_by_label("Scramble").fill("R")
    page.keyboard.press("Enter")
    expect(page.locator(verdict)).to_have_text("This is a possible cube.")
    page.get_by_label("Stickers").fill("UUU")
    page.keyboard.press("Enter")
    expect(page.locator(verdict)).to_contain_text("That text was refused")

    flipped = list(solved_state(3))
    flipped[7], flipped[19] = flipped[19], flipped[7]
    page.get_by_label("Stickers").fill("".join(flipped))
    page.keyboard.press("Enter")
    expect(page.locator(verdict)).to_contain_text("(stickers U8 F2) is flipped")
    assert marked(page, "entry") == {"U8", "F2"}

    paint(page, "entry", after("R"))
    page.get_by_label("Pattern").select_option("six-spots")
    page.reload()
    expect(page.locator(verdict)).to_have_text("This is a possible cube.")
    expect(page.get_by_label("Pattern")).to_have_value("six-spots")
    page.get_by_role("button", name="Make", exact=True).dblclick()
    expect(page.locator("#run-notes")).to_contain_text("was not checked")
    assert (daemon.bench.state, len(daemon.read("jobs"))) == (read_pattern("six-spots", 3).state, 1)

    paint(page, "entry", "R" + on_the_net(page, "entry")[1:])
    page.goto("about:blank")
    daemon.run("moves", moves="U")
    page.goto(daemon.url)
    expect(page.locator(verdict)).to_have_text("48 stickers still to paint.")


def test_an_entered_cube_is_cleared_by_any_motion_that_may_have_changed_it(start_daemon, visit, eventually):
    daemon = start_daemon(scramble="R", cameras=False)
    page, mechanism = visit(daemon, "run"), daemon.bench.mechanism

    def cleared_by(motion):
        page.get_by_label("Scramble").fill("R")
        page.keyboard.press("Enter")
        expect(page.locator("#entry-verdict")).to_have_text("This is a possible cube.")
        motion()
        expect(page.locator("#entry-verdict")).to_have_text("48 stickers still to paint.")

    def hold(_):
        if not mechanism.at_rest:
            mechanism.watchers.remove(hold)
            daemon.bench.board.hold()

    def stop_in_the_first_turn():
        mechanism.watchers.append(hold)
        press(page, "Solve")
        eventually(lambda: page.title() and daemon.bench.board.held)
        daemon.post("stop")

    daemon.run("home")
    untouched = daemon.read("status")
    cleared_by(stop_in_the_first_turn)
    assert untouched["cube_changes"] == 0  # a homing that turns nothing costs no painting
    cleared_by(lambda: daemon.run("home"))
    cleared_by(lambda: daemon.post("joints/R/jog", json={"steps": 400}).raise_for_status())
    cleared_by(lambda: daemon.post("relax").raise_for_status())


def test_corrections_outlive_a_stop_and_a_reload(daemon, visit, blur_a_corner):
    true, clear = daemon.bench.state, blur_a_corner(daemon.bench)
    page = visit(daemon, "run")
    press(page, "Solve")
    expect(page.locator("#doubt-verdict")).to_contain_text("This net is a guess")
    expect(page.locator("#doubt-happened")).to_contain_text("nothing was turned")
    paint(page, "doubt", corrected := ("R" if true[0] != "R" else "U") + true[1:])
    page.keyboard.press("Escape")
    expect(page.locator("#status")).to_have_text("Stopped")
    page.reload()
    expect(page.locator("#doubt-verdict")).to_contain_text("Impossible cube")
    assert on_the_net(page, "doubt") == corrected

    paint(page, "doubt", true)
    press(page, "Solve this cube")
    expect(page.locator("#run-doubt")).to_contain_text("turned the cube, but the camera could not confirm")
    assert is_solved(daemon.bench.state) and page.url.endswith("#run")
    page.locator("#run-doubt").click()
    page.locator("#doubt-pictures button").first.click()
    expect(page.locator("#enlarged-picture")).to_be_visible()
    press(page, "Close the picture")
    press(page, "Leave it")
    expect(page.locator("#run-controls")).to_be_visible()
    expect(page.locator("#run-doubt")).to_be_hidden()

    daemon.run("scan", speed=0.5, step=False)
    page.route("**/api/jobs?*", lambda route: route.abort(), times=1)
    with page.expect_request("**/api/jobs?*") as sent:
        press(page, "Scan again")
    assert sent.value.post_data_json == {"kind": "scan", "speed": 0.5, "step": False}
    clear()


def test_a_job_that_is_cut_short_shows_its_reason_and_only_the_moves_made(start_daemon, visit):
    daemon = start_daemon(scramble="", cameras=False)
    page = visit(daemon, "run")
    job = daemon.start_long_motion()
    daemon.bench.board.reset()
    record = daemon.ended(job)
    made = parse_moves(record["moves"], 3).moves
    assert 0 < len(made) == len(record["steps"]) < 10 and made == parse_moves("(R U F)4", 3).moves[: len(made)]
    expect(page.locator("#run-moves span")).to_have_count(len(made))
    expect(page.locator("#status")).to_have_text("Fault")
    with page.expect_response("**/stop"):
        press(page, "Stop")
    expect(page.locator("main")).to_contain_text(record["error"], use_inner_text=True)

    page.get_by_role("link", name="History").click()
    press(page, f"Replay job {job}")
    page.locator("#replay-player .moves button").last.click()
    shows(page, "replay", apply_moves(solved_state(3), made))


def test_history_names_machines_shows_notes_and_reaches_every_job(start_daemon, visit):
    daemon = start_daemon(cameras=False)
    history = daemon.supervisor.history
    for machine in ["old <b>", *["bench"] * 520]:
        history.add({"kind": "solve"}, machine=machine, config="", source="api")
    history.finish(1, JobResult(status="done", recoveries=["It slipped."], warnings=["Dim.", "Late."]))
    history.finish(521, JobResult(status="stopped", move_count=20, motion_seconds=9, stage_seconds={"motion": 2}))
    page = visit(daemon, "history")
    press(page, "Replay job 521")  # as an older robotd recorded it, with its whole plan
    expect(page.locator("#replay-machine")).to_contain_text("may not have made all")
    press(page, "Close")
    rows = page.locator("#history-jobs tr")
    for count in (20, 220, 420):
        expect(page.locator("#history-extent")).to_contain_text(f"The newest {count} jobs")
        press(page, "Show older jobs")
    expect(page.locator("#history-extent")).to_have_text("521 jobs in all.")
    page.get_by_label("Machine").select_option("old <b>")
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text("old <b>")
    expect(rows).to_contain_text("1 recovered, 2 warnings")
    expect(page.locator("#history-whose")).to_have_text("Times of old <b>")
    rows.click()
    expect(page.locator("#replay-notes li")).to_have_text(["Recovery It slipped.", "Warning Dim.", "Warning Late."])
    oldest = next(csv.DictReader(daemon.get("history.csv").text.splitlines(keepends=True)))
    assert (oldest["recoveries"], oldest["warnings"]) == ("It slipped.", "Dim.\nLate.")


def test_a_recovery_is_shown_and_solve_and_the_stage_times_need_no_scrolling(daemon, visit):
    daemon.run("solve", state=after("R"))
    daemon.post("stop")
    page = visit(daemon, "run")
    expect(page.locator("#trouble")).to_be_visible()
    expect(page.locator("#run-notes")).to_contain_text("Recovery The cube did not follow")
    for width, height, wanted in ((1280, 800, "#run-stages"), (667, 375, "#run-timer"), (375, 553, "#run-timer")):
        page.set_viewport_size({"width": width, "height": height})
        for part in ("#run-solve", "#stop", wanted):
            page.locator(part).click(trial=True)  # which nothing may cover
            assert page.evaluate("[scrollY, document.documentElement.scrollWidth]") == [0, width]
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
