"""Reading a cube from pictures that show three faces each."""

from collections.abc import Mapping
from functools import cache
from itertools import combinations

import numpy as np

from solver.cube.state import SIZES
from vision.colours.any_way_up import read_any_way_up
from vision.colours.legal import piece_kinds
from vision.colours.placings import Placings, placing_of
from vision.colours.schemes import rotated_facelets
from vision.corners import find_corner
from vision.photos.arranging import described, held_as_usual, judged
from vision.photos.edges import Image
from vision.photos.faces import TOO_LARGE, Attempt, Face
from vision.photos.files import WHAT_TO_TAKE
from vision.photos.mistakes import same_face


def corner_faces(images: Mapping[str, Image], size: int | None = None) -> dict[str, list[Face]]:
    """U, R and F of each picture that shows a corner. All are of one size: that of the clearest, if none is given."""
    views = {label: view for label, image in images.items() if (view := find_corner(image, size))}
    if len({view.size for view in views.values()}) > 1:
        return corner_faces(images, max(views.values(), key=lambda view: view.quality).size)
    return {label: [Face.sampled(label, images[label], grid) for grid in view.grids] for label, view in views.items()}


@cache
def _joinings(size: int) -> Placings:
    """The three ways in which a second corner's faces are D, L and B."""
    half = 3 * size * size
    opposite = [way[:half] for way in rotated_facelets(size) if way[:half].min() >= half]
    return np.array([placing_of(size, np.argsort([*range(half), *way])) for way in opposite])


def read_corners(images: Mapping[str, Image]) -> Attempt:
    """Two of the pictures must be from opposite corners. A third tells which cube it is, where several fit."""
    views = corner_faces(images)
    if missing := [label for label in images if label not in views]:
        return Attempt.failed([], 0, f"No corner of a cube was found in {described(missing)}. {WHAT_TO_TAKE}")
    attempts = []
    for pair in combinations(views, 2):
        rest = [label for label in views if label not in pair]
        attempts.append(_joined([face for label in (*pair, *rest) for face in views[label]]))
    return max(attempts, key=lambda attempt: (attempt.reading.sure, attempt.fits, attempt.reading.state is not None))


def _joined(faces: list[Face]) -> Attempt:
    size = round(len(faces[0].rgb) ** 0.5)
    if size not in SIZES:
        return Attempt.failed(faces[:6], 0, TOO_LARGE)
    rgb, labels = np.concatenate([face.rgb for face in faces]), [face.label for face in faces]
    found = read_any_way_up(size, rgb, _joinings(size), np.zeros(3))
    repeats = any(same_face(first.rgb, second.rgb) for first in faces[:3] for second in faces[3:6])
    # Corners alone can fit together by chance though a face is there twice.
    suspect = repeats and len(piece_kinds(size)) == 1
    if found and found.has_real_pieces and not suspect:
        return Attempt(faces[:6], judged(size, rgb, held_as_usual(size, rgb, found), labels))
    both = described(labels[:6:3])
    if repeats:
        problem = (
            f"The same face is in {both}. Take the second from the corner that the first one hides, or all six faces."
        )
    else:
        problem = f"The faces in {both} fit no legal cube. Take them from opposite corners, with no glare or fingers."
    return Attempt.failed(faces[:6], size, problem)
