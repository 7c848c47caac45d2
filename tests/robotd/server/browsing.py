"""What the browser tests do to the page."""

from playwright.sync_api import expect

from solver.cube import apply_moves, parse_moves, solved_state
from solver.cube.state import COLOUR_NAMES

PATIENCE_MS = 90_000
OFFLINE_FLAGS = ["gpu", "quic", "background-networking", "component-update", "sync"]
LAPTOP = {"viewport": {"width": 1024, "height": 700}}
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
expect.set_options(timeout=PATIENCE_MS)


def after(moves, state=None):
    return apply_moves(state or solved_state(3), parse_moves(moves, 3).moves)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_step(page, name):
    """Of Set up's checklist."""
    page.locator(f"#step-{name}").evaluate("(step) => (step.open = true)")


def shows(page, cube, state):
    expect(page.locator(f"#{cube}-cube")).to_have_attribute("data-state", state)


def paint(page, view, wanted):
    letters = page.locator(f"#{view}-net .sticker").all_text_contents()
    for face, colour in COLOUR_NAMES.items():
        if wrong := [at for at, letter in enumerate(letters) if wanted[at] == face and letter[0] != colour[0].upper()]:
            press(page, f"Paint {colour}")
        for index in wrong:
            page.locator(f"#{view}-net .sticker").nth(index).click()
