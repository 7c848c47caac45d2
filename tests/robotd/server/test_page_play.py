"""Play and its tutor in real Chromium, against the virtual robot."""

import random
import re

import pytest
from playwright.sync_api import expect

from solver.cube import FACES, Move, apply_moves, format_moves, is_solved, parse_moves, rotations, solved_state
from solver.cube.state import SIZES
from tests.robotd.server.browsing import after, paint, press, shows

pytestmark = pytest.mark.browser

COPY = "Make the robot's cube like this one"
STICKER_POINTS = """async ([size, facelets]) => {
  const { FROM_ABOVE, viewpoint } = await import("./page/cube/viewpoint.js");
  const { stickers } = await import("./page/cube/model.js");
  const { left, top, width, height } = document.getElementById("play-cube").getBoundingClientRect();
  const { project } = viewpoint(width, height, size, FROM_ABOVE);
  return facelets.map((facelet) => project(stickers(size)[facelet].centre)).map(([x, y]) => [left + x, top + y]);
}"""


def type_moves(page, moves):
    page.get_by_label("Moves to make").fill(moves)
    press(page, "Apply")
    expect(page.get_by_label("Moves to make")).to_have_value("")


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def by_keys(page, move):
    """A half turn as two quarters."""
    keys(page, *[f"Shift+{move[0]}" if move.endswith("'") else move[0].lower()] * (1 + move.endswith("2")))


def drag(page, start, end, finger=False):
    if not finger:
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end)
        return page.mouse.up()
    screen = page.context.new_cdp_session(page)
    for kind, points in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]})
    return screen.detach()


def drag_stickers(page, size, face, start, end, finger=False):
    """From one row and column of a face to another."""
    facelets = [FACES.index(face) * size * size + row * size + column for row, column in (start, end)]
    drag(page, *page.evaluate(STICKER_POINTS, [size, facelets]), finger)


def is_held_some_way(state, wanted):
    return any(apply_moves(state, rotation) == wanted for rotation in rotations(3))


def test_by_hand_and_by_the_solver_and_nothing_is_lost(daemon, visit):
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

    keys(page, "r", "Shift+R")
    expect(page.locator("#play-solved")).to_contain_text("Solved: 2 moves")
    time = page.inner_text("#play-timer")
    press(page, "Paint")
    expect(page.locator("#play-solved")).to_be_hidden()
    press(page, "Cancel")
    press(page, "Undo")
    shows(page, "play", after("R"))
    assert page.inner_text("#play-timer") == time != "0.00"

    press(page, "Paint")
    paint(page, "play", "F" + after("R")[1:])
    press(page, "3×3")
    page.reload()
    shows(page, "play", "F" + after("R")[1:])
    press(page, "Use this cube")
    expect(page.locator("#play-paint-problem")).to_contain_text("10 of")
    paint(page, "play", after("R"))
    flipped = list(after("R"))
    flipped[7], flipped[19] = flipped[19], flipped[7]
    paint(page, "play", flipped)
    press(page, "Use this cube")
    expect(page.locator("#play-net .doubtful")).to_have_count(2)
    paint(page, "play", after("R"))
    page.set_viewport_size({"width": 1280, "height": 800})  # where Reset comes to lie under the second click
    use = page.get_by_role("button", name="Use this cube")
    use.dblclick(position={"x": use.bounding_box()["width"] - 5, "y": 5}, delay=100)
    expect(page.locator("#play-count")).to_have_text("0")
    shows(page, "play", after("R"))
    press(page, "Find a solution")
    expect(page.locator("#play-player")).to_be_visible()
    keys(page, "y", "Shift+F")  # solved by another way
    expect(page.locator("#play-player")).to_be_hidden()
    keys(page, "Backspace", "Backspace")

    type_moves(page, "U2 F")
    press(page, "Find a solution")
    expect(page.locator("#play-player .moves button")).to_have_text(["F'", "U2", "R'"])
    by_keys(page, "F'")
    for size in ("3×3", "2×2", "3×3"):
        press(page, size)
    before = float(page.inner_text("#play-timer"))
    page.reload()
    expect(page.locator("#play-player .next")).to_have_text("U2")
    assert float(page.inner_text("#play-timer")) > before > 0
    keys(page, "Shift+U")
    expect(page.locator("#play-player .hint")).to_contain_text("half of U2")
    keys(page, "Shift+U", "l", "d")
    expect(page.locator("#play-player .astray")).to_contain_text("the next move is R'. To go back, turn D' L'.")
    press(page, "Take it back")
    shows(page, "play", after("R"))
    press(page, "Step back")
    shows(page, "play", after("R U2"))
    page.locator("#play-player select").select_option("Slow")
    press(page, "Play")
    press(page, "Pause")
    page.locator("#play-player .moves button").last.click()
    expect(page.locator("#play-solved")).to_be_visible()


def test_the_robots_cube_is_loaded_and_made_like_plays(start_daemon, visit):
    daemon = start_daemon("two-gripper", scramble="F2")
    page, relation = visit(daemon, "play"), "#play-relation"
    held = []
    page.route("**/api/jobs?*", lambda route: held.append(route), times=1)
    press(page, "Scan and load the robot's cube")
    keys(page, "r")
    shows(page, "play", after("R"))
    held[0].continue_(url=f"{daemon.url}/api/jobs")
    expect(page.locator("#notice")).to_contain_text("was kept")
    shows(page, "play", after("R"))
    daemon.run("load")  # after which the robot no longer knows its cube
    press(page, "Scan and load the robot's cube")
    expect(page.locator(relation)).to_contain_text("is like this one")
    assert is_held_some_way(page.get_attribute("#play-cube", "data-state"), after("F2"))

    press(page, "Reset")
    keys(page, "r", "u", "y", "f")
    press(page, "Find a solution")
    press(page, "Step forward")
    previewed = after("R U y F " + page.inner_text("#play-player .made"))
    expect(page.locator(relation)).to_contain_text("differs")
    page.get_by_role("button", name=COPY).dblclick()
    expect(page.locator(relation)).to_contain_text("is like this one")
    assert is_held_some_way(daemon.bench.state, previewed) and len(daemon.read("jobs")) == 4
    with page.expect_response("**/jobs?*"):
        press(page, "Solve the robot's cube")
    assert daemon.ended(5)["solved"] and is_solved(daemon.bench.state)


def test_it_opens_on_the_robots_size_and_tells_a_blind_robot_its_cube(start_daemon, visit):
    daemon = start_daemon("claws-2x2x2", scramble="", cameras=False)
    page = visit(daemon, "play")
    shows(page, "play", solved_state(2))
    keys(page, "r")
    press(page, COPY)
    expect(page.locator("#notice")).to_contain_text("tell the robot")
    page.get_by_role("button", name="It is solved").click()
    expect(page.locator("#play-relation")).to_contain_text("is like this one")
    wanted = apply_moves(solved_state(2), [Move("R", 1)])
    assert any(apply_moves(daemon.bench.state, rotation) == wanted for rotation in rotations(2))
    press(page, "3×3")
    expect(page.get_by_role("button", name=COPY)).to_be_disabled()

    # The answer never comes, as while tables are built.
    page.route("**/cube/scramble", lambda route: None, times=1)
    press(page, "5×5")
    press(page, "Scramble")
    expect(page.locator("#play-scrambling")).to_contain_text("first 5×5 needs tables")
    expect(page.locator("#play-scrambling")).to_be_in_viewport(ratio=1)


def test_every_size_turns_as_in_the_daemon_when_typed_or_dragged(daemon, visit):
    page, rng = visit(daemon, "play"), random.Random(2)
    for size in SIZES:
        layers = [(first, last) for first in range(1, size + 1) for last in range(first, size + 1)]
        moves = [Move(face, rng.randint(1, 3), *span) for face in FACES for span in layers]
        rng.shuffle(moves)
        press(page, f"{size}×{size}")
        type_moves(page, format_moves(moves, size))
        last, middle = size - 1, size // 2
        drag_stickers(page, size, "F", (last, 1), (0, 1))
        drag_stickers(page, size, "R", (middle, 0), (middle, last))
        drag_stickers(page, size, "U", (last, 0), (last, last))
        moves += [Move("L", 3, 2, 2), Move("U", 3, middle + 1, middle + 1), Move("F", 1)]
        shows(page, "play", state := apply_moves(solved_state(size), moves))
    page.keyboard.press("3+r")
    shows(page, "play", state := apply_moves(state, parse_moves("3Rw", size).moves))

    canvas, picture = page.locator("#play-cube").bounding_box(), "document.getElementById('play-cube').toDataURL()"
    before = page.evaluate(picture)
    drag(page, (canvas["x"] + 3, canvas["y"] + 3), (canvas["x"] + 90, canvas["y"] + 3))
    page.evaluate("new Promise((done) => setTimeout(() => requestAnimationFrame(done), 250))")
    assert page.evaluate(picture) != before
    shows(page, "play", state)


def test_a_lesson_is_followed_by_hand(daemon, visit):
    page = visit(daemon, "play")
    press(page, "Tutor")
    press(page, "Try R2")
    type_moves(page, "R2 R U R' U R U2 R' F2 y")
    press(page, "Teach me this cube")
    expect(page.locator("#tutor-title")).to_have_text("The yellow-green edge")
    expect(page.locator("#tutor-aim")).to_have_text(re.compile("^Make a yellow cross"))
    expect(page.locator("#play-net .lit")).to_have_text(["Y", "G"])
    expect(page.locator("#play-net .target")).to_have_count(2)
    shows(page, "play", after("R U R' U R U2 R' F2 y"))

    keys(page, "d")
    expect(page.locator("#tutor-why")).to_be_hidden()
    keys(page, "Backspace")
    for move in ("y'", "F2"):
        expect(page.locator("#tutor-player .next")).to_have_text(move)
        by_keys(page, move)
    page.reload()
    expect(page.locator("#tutor-aim")).to_contain_text("The white cross is made. Make the whole top white.")
    expect(page.locator("#tutor-stages .next")).to_have_text("Top face")
    page.locator("#tutor-player select").select_option("Fast")
    press(page, "Demonstrate all")
    expect(page.locator("#tutor-stages .made")).to_have_count(6)
    assert is_solved(page.get_attribute("#play-cube", "data-state"))


def test_on_a_small_phone_a_finger_turns_layers_and_every_control_is_in_reach(daemon, visit):
    page = visit(daemon, "play", "phone")
    uncovered = """(buttons) => buttons.filter((button) => {
      const reached = (block) => {
        button.scrollIntoView({ block });
        const { x, y, width, height } = button.getBoundingClientRect();
        return button.contains(document.elementFromPoint(x + width / 2, y + height / 2));
      };
      return !reached("center") && !reached("end");
    }).map((button) => button.textContent)"""
    for width, height in ((375, 553), (667, 375)):
        page.set_viewport_size({"width": width, "height": height})
        press(page, "4×4")
        press(page, "Reset")
        drag_stickers(page, 4, "F", (0, 2), (3, 2), finger=True)
        expect(page.locator("#play-log")).to_have_text("2R'")
        assert page.locator("#play button:visible:not(.sticker)").evaluate_all(uncovered) == []
        expect(page.locator("#play-cube")).to_be_in_viewport(ratio=0.9)
        assert page.evaluate("document.documentElement.scrollWidth") == width
