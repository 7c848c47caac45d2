"""Splits a file into the texts of its cubes. Most take one line; a net, or a state by rows or faces, takes several."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from core.errors import InputError
from solver.cube.face_labels import FACE_LABEL, labelled_faces
from solver.cube.face_orders import read_state
from solver.cube.labels import NUMBERED, TIMER_HEADING, label_span
from solver.cube.links import LINK, has_link
from solver.cube.notes import Notes
from solver.cube.puzzle_names import named_size
from solver.cube.recognition import looks_like_state
from solver.cube.state import COMMENT, MAX_TEXT_LENGTH, SIZES
from solver.cube.stickers import bare_stickers, is_balanced, net_widths, odd_row, rows_of, without_printing
from solver.cube.tokens import reads_as_moves

_IGNORED = re.compile(rf"(?P<kept>{LINK}|{NUMBERED})|{COMMENT.pattern}|{TIMER_HEADING.pattern}", re.DOTALL)
_SHAPES = [
    shape for size in (*SIZES, max(SIZES) + 1) for shape in (net_widths(size), [size * size] * 6, [size] * 6 * size)
]
"""The stickers on each line of a state: as a net, face by face, or row by row. The last size is there to be refused."""
_MOST_LINES = 6 * max(SIZES) ** 2


class Entry(NamedTuple):
    line: int
    text: str
    heading: str = ""
    """The last label above it that has a line to itself; or the last that names a size, if one does."""
    notes: Notes = ()


class _Line(NamedTuple):
    number: int
    text: str
    widths: tuple[int, int]
    """Its stickers, if each is a letter and if each is a word."""


def entries_of(text: str, most: int) -> list[Entry]:
    """A file with far more lines than `most` cubes could take is not looked into."""
    uncommented = _IGNORED.sub(lambda match: match["kept"] or "\n" * match[0].count("\n"), without_printing(text))
    numbered = [each for each in enumerate(uncommented.split("\n"), 1) if each[1].strip(" \t\xa0\ufeff,;`")]
    if len(numbered) > most:
        return [Entry(*each) for each in numbered]
    lines = [_Line(number, line, _widths(line)) for number, line in numbered]
    if 1 < len(lines) <= _MOST_LINES and _is_one_state(lines):
        return [Entry(lines[0].number, _joined(lines))]
    return list(_entries(lines))


def _entries(lines: list[_Line]) -> Iterator[Entry]:
    index, heading = 0, ""
    while index < len(lines):
        first = lines[index]
        if _is_heading(first.text):
            if named_size(first.text) or not named_size(heading):
                heading = first.text
            index += 1
            continue
        block = _state_at(lines[index : index + _MOST_LINES]) or [first]
        if len(block) > 1 and all(reads_as_moves(line.text) and not FACE_LABEL.search(line.text) for line in block):
            note = (
                f"Read lines {first.number} to {block[-1].number} as one scramble each. If they are one cube, "
                "put it on one line or in a file of its own."
            )
            yield from (Entry(line.number, line.text, heading, (note,)) for line in block)
        else:
            yield Entry(first.number, _joined(block), heading)
        index += len(block)


def _widths(line: str) -> tuple[int, int]:
    words = [word for row in rows_of(FACE_LABEL.sub("", line[:MAX_TEXT_LENGTH])) for word in row]
    return sum(map(len, words)), len(words)


def _is_heading(line: str) -> bool:
    line = line.rstrip()
    return line.endswith(":") and label_span(line)[1] == len(line)


def _is_one_state(lines: Sequence[_Line]) -> bool:
    """Whether the lines are the faces, rows or net of a single cube."""
    widths = [line.widths[0] for line in lines]
    is_regular = any(set(widths) == set(shape) for shape in _SHAPES)
    is_whole = any(sum(widths) == sum(shape) for shape in _SHAPES)
    return is_regular and is_whole and looks_like_state(" ".join(line.text for line in lines))


def _state_at(lines: list[_Line]) -> list[_Line] | None:
    """The first lines, if they are one state. Rows of four may begin a 2x2x2 or a 4x4x4, so a legal one wins."""
    blocks = [block for block in _shaped(lines) if looks_like_state(_joined(block))]
    if blocks:
        return next((block for block in blocks if _is_legal(block)), blocks[0])
    return _labelled(lines) if FACE_LABEL.match(lines[0].text.lstrip(" \t{\"'")) else _damaged_net(lines)


def _damaged_net(lines: list[_Line]) -> list[_Line] | None:
    """A net with one bad row is kept together, so that it is refused as a state and not as moves."""
    for kind, size in product(range(2), SIZES):
        block = lines[: 3 * size]
        if odd_row([line.widths[kind] for line in block]) is not None and looks_like_state(_joined(block)):
            return block if any(not _could_stand_alone(line.text) for line in block) else None
    return None


def _could_stand_alone(line: str) -> bool:
    return reads_as_moves(line[label_span(line)[1] :]) or has_link(line) or is_balanced(bare_stickers(line).letters)


def _shaped(lines: list[_Line]) -> Iterator[list[_Line]]:
    """Lines with no sticker, such as a face's label or a border, belong to the block that they touch."""
    for kind in range(2):
        filled = (index for index, line in enumerate(lines) if line.widths[kind])
        rows = list(islice(filled, max(map(len, _SHAPES))))
        widths = [lines[index].widths[kind] for index in rows]
        for shape in _SHAPES:
            if widths[: len(shape)] == shape:
                end = rows[len(shape) - 1] + 1
                while end < len(lines) and not re.search(r"\w|\(\)", lines[end].text) and not lines[end].widths[0]:
                    end += 1
                yield lines[:end]


def _labelled(lines: list[_Line]) -> list[_Line]:
    """Labelled faces of no regular shape: up to the line where the next cube begins."""
    seen = 0
    for index, line in enumerate(lines):
        labels = len(labelled_faces(line.text))
        if seen >= 6 and (labels or line.widths[0] > max(SIZES) ** 2 or index == 1):
            return lines[:index]
        seen += labels
    return lines


def _is_legal(lines: Sequence[_Line]) -> bool:
    try:
        read_state(_joined(lines), None)
    except InputError:
        return False
    return True


def _joined(lines: Sequence[_Line]) -> str:
    return "\n".join(line.text for line in lines)
