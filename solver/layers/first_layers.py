"""How a beginner brings one piece of the first two layers home: lift it to the top, line it up, put it in."""

from solver.layers.formulas import EDGE_INSERTS
from solver.layers.hands import Hands, Piece, moves_of

LIFT = moves_of("R U R'")
CORNER_CASES = {
    "R": ("faces right", "R U R'", "R lifts its place to the top, U slides the corner in, and R' takes both down."),
    "F": ("faces you", "F' U' F", "F' lifts its place to the top, U' slides the corner in, and F takes both down."),
    "U": (
        "faces up",
        "R U2 R' U' R U R'",
        "From there it cannot slide in. The first four moves make that sticker face right; the last three put it in.",
    ),
}
"""By the face on which the corner's bottom colour lies."""


def cross_edge(hands: Hands, edge: Piece) -> Hands:
    bottom, (side,) = hands.colour("D"), (hands.colours[letter] for letter in edge - {hands.centre("D")})
    at_home = hands.turn_cube(
        lambda held: "F" in held.home(edge),
        f"This edge belongs at the bottom, below the {side} centre. Turn the whole cube until that centre faces you.",
    )
    for turn in map(moves_of, ("F", "F'")):
        if at_home.after(turn).is_home(edge):
            return at_home.do(turn, f"One turn of the front takes this edge home, with its {bottom} sticker down.")
    if "U" not in hands.place(edge):
        return cross_edge(_lift_cross_edge(hands, edge), edge)
    if hands.facing(edge)[hands.centre("D")] == "U":
        return at_home.turn_top(
            lambda held: "F" in held.place(edge),
            f"The edge's {bottom} sticker faces up. Turn the top until its {side} sticker meets the {side} centre.",
        ).do(
            moves_of("F2"), f"The edge is right above its place, {bottom} up. Half a turn takes it down, {bottom} down."
        )
    return at_home.turn_top(
        lambda held: "R" in held.place(edge),
        f"The edge's {bottom} sticker faces sideways, so it must go in round the side. Turn the top until the edge "
        "is on the right.",
    ).do(
        moves_of("R' F R"),
        f"The edge is on the right of the top, with {bottom} facing right. R' brings it to the front, F takes it "
        "down, and R puts the right side back.",
    )


def _lift_cross_edge(hands: Hands, edge: Piece) -> Hands:
    if "D" in hands.place(edge):
        fault = "the wrong way round" if hands.place(edge) == hands.home(edge) else "in the wrong place"
        return hands.turn_cube(
            lambda held: "F" in held.place(edge),
            f"This edge is at the bottom, but {fault}. Turn the whole cube until it faces you.",
        ).do(
            moves_of("F2"), f"The edge is at the bottom, but {fault}. Half a turn lifts it to the top to start afresh."
        )
    return _hold_front_right(hands, edge, "This edge is in the middle layer, and must first go to the top.").do(
        LIFT,
        "The edge is in the middle layer. R lifts it to the top, U moves it aside, and R' puts the right side back.",
    )


def bottom_corner(hands: Hands, corner: Piece) -> Hands:
    if "D" in hands.place(corner):
        fault = "twisted" if hands.place(corner) == hands.home(corner) else "in the wrong place"
        hands = _hold_front_right(hands, corner, f"This corner is at the bottom, but {fault}.").do(
            LIFT, f"The corner is {fault}. R lifts it to the top, U moves it aside, and R' mends the cross."
        )
    hands = _hold_home_front_right(hands, corner).turn_top(
        lambda held: held.place(corner) == set("UFR"),
        "The corner is in the top layer. Turn the top until it is right above its place, at the front right.",
    )
    facing, moves, why = CORNER_CASES[hands.facing(corner)[hands.centre("D")]]
    return hands.do(
        moves_of(moves), f"The corner is above its place, and its {hands.colour('D')} sticker {facing}. {why}"
    )


def middle_edge(hands: Hands, edge: Piece) -> Hands:
    if "U" not in hands.place(edge):
        fault = "the wrong way round" if hands.place(edge) == hands.home(edge) else "in the wrong place"
        hands = _hold_front_right(hands, edge, f"This edge is in the middle layer, but {fault}.").do(
            moves_of(EDGE_INSERTS[0]),
            f"The edge is {fault}. Putting any other edge in its place pushes it out to the top, and the bottom "
            "layer comes back whole.",
        )
    hands = _hold_home_front_right(hands, edge)
    (side,) = (letter for letter, face in hands.facing(edge).items() if face != "U")
    centre, away, word, moves = (
        ("front", "L", "on the left", EDGE_INSERTS[0])
        if side == hands.centre("F")
        else ("right", "B", "at the back", EDGE_INSERTS[1])
    )
    seen = f"The edge's side sticker is {hands.colours[side]}, like the {centre} centre"
    return hands.turn_top(
        lambda held: away in held.place(edge), f"{seen}. So turn the top until the edge is {word}, away from its place."
    ).do(
        moves_of(moves),
        f"{seen}, and the edge is {word}. The first three moves lift out the corner under its place; "
        "the rest put that corner back, and the edge with it.",
    )


def _hold_front_right(hands: Hands, piece: Piece, why: str) -> Hands:
    return hands.turn_cube(
        lambda held: held.place(piece) >= set("FR"), f"{why} Turn the whole cube until it is at the front right."
    )


def _hold_home_front_right(hands: Hands, piece: Piece) -> Hands:
    first, second = (hands.colour(face) for face in "FBRL" if face in hands.home(piece))
    layer = "at the bottom" if "D" in hands.home(piece) else "in the middle layer"
    return hands.turn_cube(
        lambda held: held.home(piece) >= set("FR"),
        f"This piece belongs {layer}, between the {first} and {second} centres. Turn the whole cube until that "
        "place is at the front right.",
    )
