"""Pasted cubes and their notes, through the HTTP API and in the page."""

import pytest
from playwright.sync_api import expect

from solver.cube import is_solved
from solver.cube.listing import from_scramble
from tests.robotd.server.browsing import shows

STATE = from_scramble("R U", 3).state
COLOURS = STATE.translate(str.maketrans("URFDLB", "YGRWBO"))
OTHER_ORDER = "".join(COLOURS["URFDLB".index(face) * 9 :][:9] for face in "ULFRBD")
LINK = "https://alg.cubing.net/?setup=R_U&alg=U-_R-"


def test_replies_carry_notes_and_unclear_moves_turn_nothing(start_daemon):
    daemon = start_daemon(scramble="R U", cameras=False)
    checked = daemon.post("cube/check", json={"state": OTHER_ORDER}).json()
    assert (checked["state"], checked["stickers"]) == (STATE, COLOURS) and "U L F R B D" in checked["notes"][0]
    solved = daemon.post("cube/solve", json={"state": OTHER_ORDER, "method": "layers"}).json()
    assert solved["notes"] == checked["notes"]
    moves = daemon.post("cube/moves", json={"moves": "r Uw", "size": 4}).json()
    assert (moves["moves"], moves["notes"]) == ("2R Uw", [moves["notice"]])

    for text in (LINK, "4x4x4 Cube: R U", "R U oops: F"):
        assert daemon.post("jobs", json={"kind": "moves", "moves": text}).status_code == 422
    assert daemon.bench.state == STATE

    job = daemon.post("jobs", json={"kind": "solve", "state": OTHER_ORDER}).json()
    assert job["notes"] == checked["notes"]
    assert daemon.ended(job["id"])["colors"]["F"] == "red" and is_solved(daemon.bench.state)


def paste(page, label, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.get_by_label(label).focus()
    page.keyboard.press("ControlOrMeta+V")
    page.keyboard.press("Enter")


@pytest.mark.browser
def test_the_page_keeps_pasted_lines_and_shows_notes(start_daemon, visit):
    daemon = start_daemon(cameras=False)
    page = visit(daemon, "run")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    stickers = page.locator("#entry-net .sticker")
    expect(stickers).to_have_count(54)

    paste(page, "Stickers", "?" + OTHER_ORDER[1:])
    expect(page.locator("#entry-typed-notes li")).to_contain_text(["order U L F R B D", "Inferred"])
    expect(page.locator("#entry-verdict")).to_have_text("This is a possible cube.")
    assert "".join(text[0] for text in stickers.all_text_contents()) == COLOURS

    paste(page, "Scramble", LINK)
    expect(page.locator("#entry-scrambled-notes")).to_contain_text("link's setup")
    expect(page.locator("#entry-typed-notes li")).to_have_count(0)
    assert "".join(text[0] for text in stickers.all_text_contents()) == STATE.translate(str.maketrans("UFDL", "WGYO"))

    page.goto(f"{daemon.url}/#play")
    paste(page, "Moves to make", "r // first\r\nu")
    shows(page, "play", from_scramble("Rw Uw", 3).state)
    expect(page.locator("#play-typed-notes")).to_contain_text("wide turns")
