"""Play and its tutor in real Chromium, against the virtual robot."""

import random

import pytest
from playwright.sync_api import expect

from solver.cube import FACES, Move, apply_moves, format_moves, is_solved, solved_state
from tests.robotd.server.browsing import after, paint, press, shows

pytestmark = pytest.mark.browser


def type_moves(page, moves):
    page.get_by_label("Moves to make").fill(moves)
    press(page, "Apply")


def test_play_by_hand_then_by_the_solver_then_on_the_robot(start_daemon, visit, eventually):
    daemon = start_daemon(scramble="")
    page = visit(daemon, "play")
    turns = [letter + suffix for letter in "URFDLBxyz" for suffix in ("", "'")]
    random.Random(1).shuffle(turns)
    boxes = {key.inner_text(): key.bounding_box() for key in page.locator(".keypad button:visible").all()}
    for turn in turns:
        page.mouse.click(boxes[turn]["x"] + 10, boxes[turn]["y"] + 10)
    for key in ("r", "Shift+U", "x", "f", "Backspace"):
        page.keyboard.press(key)
    shows(page, "play", after(" ".join([*turns, "R U' x"])))
    expect(page.locator("#play-count")).to_have_text("14")
    assert page.locator("#play-log span").all_text_contents() == [*turns, "R", "U'", "x"]
    press(page, "Undo")
    shows(page, "play", after(" ".join([*turns, "R U'"])))
    press(page, "Reset")

    press(page, "Paint")
    paint(page, "play", "F" + solved_state(3)[1:])
    press(page, "Use this cube")
    expect(page.locator("#play-paint-problem")).to_contain_text("10 of G")
    paint(page, "play", after("R2"))
    press(page, "Use this cube")
    shows(page, "play", after("R2"))
    press(page, "R")
    press(page, "R")
    expect(page.locator("#play-solved")).to_contain_text("Solved: 2 moves")

    press(page, "Scramble")
    scramble = page.locator("#play-scrambled:visible").inner_text().removeprefix("Scramble:")
    press(page, "Send to robot")
    eventually(lambda: daemon.bench.state == after(scramble))
    press(page, "Find a solution")
    press(page, "Send solution to robot")
    eventually(lambda: is_solved(daemon.bench.state))
    page.locator("#play-player .moves button").nth(-7).click()
    scramble += " " + " ".join(page.locator("#play-player .made").all_text_contents())
    first = page.locator("#play-player .next").inner_text()
    press(page, "Step forward")
    shows(page, "play", after(f"{scramble} {first}"))
    press(page, "Step back")
    shows(page, "play", after(scramble))
    page.locator("#play-player select").select_option("Slow")
    press(page, "Play")
    press(page, "Pause")
    page.locator("#play-player select").select_option("Fast")
    press(page, "Play")
    expect(page.locator("#play-solved")).to_be_visible()


def test_the_page_turns_every_size_as_the_daemon_does(daemon, visit):
    page, rng = visit(daemon, "play"), random.Random(2)
    for size in (2, 4, 3):
        layers = [(first, last) for first in range(1, size + 1) for last in range(first, size + 1)]
        moves = [Move(face, rng.randint(1, 3), *span) for face in FACES for span in layers]
        rng.shuffle(moves)
        press(page, f"{size}×{size}")
        type_moves(page, format_moves(moves, size))
        shows(page, "play", apply_moves(solved_state(size), moves))


def test_the_tutor(daemon, visit):
    page = visit(daemon, "play")
    press(page, "Tutor")
    page.get_by_role("button", name="Top face").click()
    shows(page, "play", after("R U R' U R U2 R'"))
    type_moves(page, "F")
    expect(page.locator("#play-count")).to_have_text("8")
    press(page, "Solve one stage")
    expect(page.locator("#tutor-stages .made").first).to_contain_text("First-layer edges")
    expect(page.locator("#tutor-stages .next")).to_contain_text("Top")
    expect(page.locator("#play-solved")).to_be_hidden()
    page.locator("#tutor-player select").select_option("Fast")
    press(page, "Demonstrate all")
    expect(page.locator("#tutor-stages .made")).to_have_count(6)
    shows(page, "play", solved_state(3))
