"""Reading a cube from a picture of each face, with second thoughts on size and grids if the colours fit none."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from solver.cube.state import SIZES, listed_cubes
from vision.arrays import Floats
from vision.colours.any_way_up import PlacedReading
from vision.colours.placings import AS_GIVEN
from vision.photos.arranging import described, read_six_faces
from vision.photos.edges import Image
from vision.photos.grids import Grid
from vision.photos.locating import Photograph, likely_sizes, locate, show_clearly
from vision.photos.mistakes import repeated_faces
from vision.photos.sampling import sticker_colours
from vision.reading import Reading

TOO_LARGE = f"The cube has more than {max(SIZES)} stickers along an edge. Only {listed_cubes()} cubes can be read."
_BLACK_LEVEL = 12
_MOST_SECOND_CHOICES = 8


class Face(NamedTuple):
    """A face as it was found in a picture."""

    label: str
    """What messages call the picture."""
    image: Image
    grid: Grid | None
    rgb: Floats
    """By sticker; NaN where there is none."""

    @classmethod
    def sampled(cls, label: str, image: Image, grid: Grid) -> "Face":
        return cls(label, image, grid, sticker_colours(image, grid))


class Attempt(NamedTuple):
    faces: list[Face]
    found: PlacedReading

    @property
    def reading(self) -> Reading:
        return self.found.reading

    @property
    def fits(self) -> bool:
        """Whether the colours are clear, though more than one cube may have them."""
        return self.reading.sure or (len(self.found.cubes) > 1 and not self.reading.doubtful + self.reading.inferred)

    @classmethod
    def failed(cls, faces: list[Face], size: int, problem: str, doubtful: tuple[int, ...] = ()) -> "Attempt":
        return cls(faces, PlacedReading(Reading.failed(size, problem, doubtful), AS_GIVEN))


def read_faces(photographs: Mapping[str, Photograph], corners: Sequence[Face] = ()) -> Attempt:
    """`corners` has three faces for each further picture from a corner."""
    size, *others = likely_sizes(photographs.values())
    first = _read_as(photographs, size, corners)
    clear = show_clearly(photographs.values(), size)
    if sum(face.grid is not None for face in first.faces) >= 3:
        for larger in others:
            if larger in SIZES and (other := _read_as(photographs, larger, corners)).fits:
                return other
    if first.fits or first.reading.state is None:
        return first
    if clear and (pair := repeated_faces([face.rgb for face in first.faces])):
        labels = described([first.faces[index].label for index in pair])
        problem = f"The same face is in {labels}. Replace one with the face that is missing."
        facelets = tuple(index * size**2 + place for index in pair for place in range(size**2))
        return Attempt.failed(first.faces, size, problem, facelets)
    if moved := _with_one_grid_moved(photographs, first, corners):
        return moved
    # Grids that the pictures barely show, with colours that make no cube, were never there.
    unfounded = []
    if not clear and len(first.reading.doubtful) >= 2 * size * size:
        unfounded = [label for label, photograph in photographs.items() if not photograph.is_clear(size)]
    elif first.reading.contradicted:
        unfounded = [label for label, photograph in photographs.items() if photograph.is_faint(size)]
    if unfounded:
        return _without_grids(
            size, [each._replace(grid=None) if each.label in unfounded else each for each in first.faces]
        )
    return first


def what_is_spare(photographs: Mapping[str, Photograph], size: int) -> str | None:
    """Which to remove, of more than six pictures of faces."""
    if len(photographs) <= 6:
        return None
    if empty := [label for label, each in photographs.items() if each.is_faint(size)]:
        return f"Remove {described(empty)}, where no cube was found."
    pair = repeated_faces([sticker_colours(each.image, each.grids[size]) for each in photographs.values()])
    return pair and f"The same face is in {described([list(photographs)[index] for index in pair])}. Remove one."


def _read(size: int, faces: list[Face], corners: Sequence[Face], *, clean: bool = False) -> Attempt:
    rgb = np.concatenate([face.rgb for face in (*faces, *corners) if len(face.rgb) == size * size])
    return Attempt(faces, read_six_faces(size, rgb, [face.label for face in faces], clean=clean))


def _with_one_grid_moved(
    photographs: Mapping[str, Photograph], first: Attempt, corners: Sequence[Face]
) -> Attempt | None:
    """With one grid a row or a column further on, if that makes every colour fit."""
    choices = [
        (face, grid) for face in first.faces if face.grid for grid in photographs[face.label].second_choices(face.grid)
    ]
    for moved, grid in sorted(choices, key=lambda choice: -choice[1].score)[:_MOST_SECOND_CHOICES]:
        faces = [Face.sampled(face.label, face.image, grid) if face is moved else face for face in first.faces]
        other = _read(grid.size, faces, corners, clean=True)
        if other.fits and not other.reading.inferred:
            return other
    return None


def _read_as(photographs: Mapping[str, Photograph], size: int, corners: Sequence[Face]) -> Attempt:
    grids = locate(photographs, size)
    unseen = np.full((size * size, 3), np.nan)
    faces = [
        Face.sampled(label, each.image, grids[label]) if label in grids else Face(label, each.image, None, unseen)
        for label, each in photographs.items()
    ]
    if size not in SIZES:
        return Attempt.failed(faces, 0, TOO_LARGE)
    if len(grids) < 6:
        return _without_grids(size, faces)
    for first, second in combinations(faces, 2):
        if np.array_equal(first.image, second.image):
            problem = f"The same picture is there twice, as {first.label} and {second.label}. Replace one of them."
            return Attempt.failed(faces, size, problem)
    return _read(size, faces, corners)


def _without_grids(size: int, faces: list[Face]) -> Attempt:
    missing = [face for face in faces if not face.grid]
    black = [face.label for face in missing if np.percentile(face.image[::4, ::4], 99) < _BLACK_LEVEL]
    empty = [face.label for face in missing if face.label not in black]
    problems = []
    if black:
        problems.append(f"There is only black in {described(black)}. Uncover the lens and check the light.")
    if empty:
        problems.append(
            f"No cube was found in {described(empty)}. "
            "Show the whole face, square on and in focus, with nothing over the lens."
        )
    return Attempt.failed(faces, size if len(faces) - len(missing) >= 3 else 0, " ".join(problems))
