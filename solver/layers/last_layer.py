"""How a beginner solves the top layer: look at it, hold it as that case asks, make the formula, and look again."""

from collections.abc import Callable

from solver.layers.formulas import FORMULAS
from solver.layers.hands import Hands, Piece

TOP_EDGES, TOP_CORNERS, SIDES = ("UF", "UR", "UB", "UL"), ("UFL", "UFR", "UBR", "UBL"), "FRBL"
SPARES = "The lower layers come apart on the way, and are whole again at its end."


def pieces_for(hands: Hands, places: tuple[str, ...]) -> list[Piece]:
    return [hands.piece_for(place) for place in places]


def facing_up(hands: Hands, places: tuple[str, ...]) -> set[str]:
    """The places at which the top colour shows on top."""
    up = [hands.place(piece) for piece in pieces_for(hands, places) if hands.facing(piece)[hands.centre("U")] == "U"]
    return {place for place in places if set(place) in up}


def top_cross(hands: Hands) -> Hands:
    top, up = hands.colour("U"), facing_up(hands, TOP_EDGES)
    if not up:
        seen, wanted, hold, result = f"No edge shows {top} on top", up, "", "a line"
    elif up in ({"UL", "UR"}, {"UF", "UB"}):
        seen, wanted, hold, result = f"Two {top} edges make a line", {"UL", "UR"}, "from left to right", "an L"
    else:
        seen, wanted, hold, result = f"Two {top} edges make an L", {"UB", "UL"}, "to the back and the left", "the cross"
    return _formula(
        hands.watching(f"The {top} edges", *pieces_for(hands, TOP_EDGES)),
        "A",
        lambda held: facing_up(held, TOP_EDGES) == wanted,
        f"{seen}. Turn the top until it points {hold}.",
        f"{seen}{hold and f', pointing {hold}'}. Formula A flips two edges, which makes {result}.",
    )


def top_face(hands: Hands) -> Hands:
    top, count = hands.colour("U"), len(facing_up(hands, TOP_CORNERS))
    seen = f"{('No corner shows', 'One corner shows', 'Two corners show')[count]} {top} on top"
    face, word = (("L", "faces left"), ("U", "faces up"), ("F", "faces you"))[count]

    def is_held(held: Hands) -> bool:
        corner = next(piece for piece in pieces_for(held, TOP_CORNERS) if held.place(piece) == set("UFL"))
        return held.facing(corner)[held.centre("U")] == face

    sticker = f"the {top} sticker of the front left corner {word}"
    return _formula(
        hands.watching(f"The {top} corners", *pieces_for(hands, TOP_CORNERS)),
        "B",
        is_held,
        f"{seen}. Turn the top until {sticker}.",
        f"{seen}, and {sticker}. Formula B twists three corners and keeps the cross. It may take three goes.",
    )


def matching_sides(hands: Hands) -> set[str]:
    """Those on which the two top corners show one colour."""
    corners = [hands.facing(piece) for piece in pieces_for(hands, TOP_CORNERS)]
    shown = [(face, letter) for corner in corners for letter, face in corner.items()]
    return {face for face, letter in shown if face in SIDES and shown.count((face, letter)) == 2}


def top_into_place(hands: Hands) -> Hands:
    corners = pieces_for(hands, TOP_CORNERS)
    hands, matching = hands.watching("The top corners", *corners), matching_sides(hands)
    if len(matching) < len(SIDES):
        side, result = ("the front only", "every side") if matching else ("no side", "one side")
        return _formula(
            hands,
            "C",
            lambda held: matching_sides(held) <= {"F"},
            "On one side the two top corners show the same colour. Turn the top until that side faces you.",
            f"The two top corners match on {side}. Formula C moves three corners, so that they match on {result}.",
        )
    if not all(map(hands.is_home, corners)):
        return hands.turn_top(
            lambda held: all(map(held.is_home, corners)),
            "The top corners match each other on every side. Turn the top until they match the centres too.",
        )
    edges = pieces_for(hands, TOP_EDGES)
    placed = [edge for edge in edges if hands.is_home(edge)]
    hands = hands.watching("The top edges", *(edge for edge in edges if edge not in placed)).turn_cube(
        lambda held: all("B" in held.home(edge) for edge in placed),
        "One side is complete. Turn the whole cube until that side is at the back.",
    )
    why = (
        "The back is complete. Formula D moves the other three top edges round. It may take two goes."
        if placed
        else "No top edge is in its place. Formula D moves three of them round, which brings one home."
    )
    return hands.do(FORMULAS["D"].moves, f"{why} {SPARES}", "D")


def _formula(hands: Hands, letter: str, is_held: Callable[[Hands], bool], how_to_hold: str, why: str) -> Hands:
    return hands.turn_top(is_held, how_to_hold).do(FORMULAS[letter].moves, f"{why} {SPARES}", letter)
