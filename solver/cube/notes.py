"""Notes tell the user how a text was read, wherever it could have meant something else.

Every reader returns its notes beside its result, as whole sentences. The command line prints them and puts them under
the JSON key `notes`, as the HTTP API does; the page shows those; the Python API issues them as warnings.
"""

from solver.cube.state import SIZES, cube_name

Notes = tuple[str, ...]

LOOKS_BIGGER = (
    "Its wide turns make this look like a scramble for a 4x4x4 or a bigger cube, but it was read for a 3x3x3. "
    "If that is wrong, give it to a robot that turns that cube, or on the command line add "
    f"--puzzle {' or '.join(cube_name(size) for size in SIZES if size > 3)}."
)


def without_size_doubt(notes: Notes) -> Notes:
    """For someone who has asked for a 3x3x3 in so many words."""
    return tuple(note for note in notes if note != LOOKS_BIGGER)


def in_one_line(notes: Notes) -> str | None:
    return " ".join(notes) or None
