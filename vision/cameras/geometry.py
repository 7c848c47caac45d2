"""Where a face's stickers lie in a picture, given the pixels at which the cube's corners appear."""

from collections.abc import Mapping, Sequence

Point = tuple[float, float]
Quadrilateral = Sequence[Point]

# Top left, top right, bottom right and bottom left of each face, upright as in Kociemba's net.
FACE_CORNERS = {
    "U": ("UBL", "UBR", "UFR", "UFL"),
    "R": ("UFR", "UBR", "DBR", "DFR"),
    "F": ("UFL", "UFR", "DFR", "DFL"),
    "D": ("DFL", "DFR", "DBR", "DBL"),
    "L": ("UBL", "UFL", "DFL", "DBL"),
    "B": ("UBR", "UBL", "DBL", "DBR"),
}
CORNER_NAMES = tuple(sorted({name for names in FACE_CORNERS.values() for name in names}))


def corner_name(typed: str) -> str | None:
    """Our spelling of a corner typed with its letters in any order or case."""
    return next((name for name in CORNER_NAMES if sorted(name) == sorted(typed.upper())), None)


def faces_in_view(view: Mapping[str, Point]) -> dict[str, Quadrilateral]:
    """The outline of every face whose four corners are all given."""
    return {
        face: [view[name] for name in names]
        for face, names in FACE_CORNERS.items()
        if all(name in view for name in names)
    }


def winding(outline: Quadrilateral) -> int:
    """1 if the outline is convex and clockwise on the screen, -1 if convex and anticlockwise, else 0."""
    bends = []
    for index in range(4):
        (ax, ay), (bx, by), (cx, cy) = outline[index - 2], outline[index - 1], outline[index]
        bends.append((bx - ax) * (cy - by) - (by - ay) * (cx - bx))
    return 1 if min(bends) > 0 else -1 if max(bends) < 0 else 0


def project(outline: Quadrilateral, across: float, down: float) -> Point:
    """The pixel of the point `across` and `down` a face (each 0 to 1), in perspective."""
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = outline
    skew_x, skew_y = x0 - x1 + x2 - x3, y0 - y1 + y2 - y3
    determinant = (x1 - x2) * (y3 - y2) - (x3 - x2) * (y1 - y2)
    recede_across = (skew_x * (y3 - y2) - skew_y * (x3 - x2)) / determinant
    recede_down = (skew_y * (x1 - x2) - skew_x * (y1 - y2)) / determinant
    depth = recede_across * across + recede_down * down + 1
    x = x0 + (x1 - x0 + recede_across * x1) * across + (x3 - x0 + recede_down * x3) * down
    y = y0 + (y1 - y0 + recede_across * y1) * across + (y3 - y0 + recede_down * y3) * down
    return x / depth, y / depth


def sticker_point(outline: Quadrilateral, size: int, cell: int, across: float = 0.5, down: float = 0.5) -> Point:
    """The pixel of a point within sticker `cell` of a face (numbered row by row from 0)."""
    row, column = divmod(cell, size)
    return project(outline, (column + across) / size, (row + down) / size)


def sticker_width_pixels(outline: Quadrilateral, size: int, cell: int) -> float:
    """How wide a sticker appears in its narrower direction."""
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = (
        sticker_point(outline, size, cell, across, down) for across, down in ((0, 0.5), (1, 0.5), (0.5, 0), (0.5, 1))
    )
    across_axis, down_axis = complex(x1 - x0, y1 - y0), complex(x3 - x2, y3 - y2)
    area = abs((across_axis.conjugate() * down_axis).imag)
    return area / max(abs(across_axis), abs(down_axis))
