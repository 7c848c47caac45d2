"""Facelet strings, and what every reader of text shares."""

import math
import re
from collections.abc import Mapping
from typing import TypeVar

from core.errors import InputError
from solver.cube.geometry import FACES

Value = TypeVar("Value")

SIZES = (2, 3, 4, 5)
"""The cubes that robotd solves, and so looks for in a text."""
UNKNOWN = "?"
"""A sticker whose colour was not given."""
MAX_TEXT_LENGTH = 100_000
COLOUR_NAMES = {"U": "white", "R": "red", "F": "green", "D": "yellow", "L": "orange", "B": "blue"}
"""The usual colour scheme, by face."""

COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|(?://|#)[^\n]*", re.DOTALL)


def cube_name(size: int) -> str:
    return f"{size}x{size}x{size}"


def size_called(name: str) -> int | None:
    """The size in `4x4x4`, `4x4`, `444` or `4`, whether robotd takes it or not."""
    match = re.fullmatch(r"([2-9])\1\1|([2-9]|[1-9][0-9])(?:x\2){0,2}", "".join(name.lower().replace("×", "x").split()))
    return int(match[1] or match[2]) if match else None


def listed_cubes(last_joint: str = "and") -> str:
    """Every size that robotd takes, for a sentence: `2x2x2, 3x3x3 and 4x4x4`."""
    *most, last = map(cube_name, SIZES)
    return f"{', '.join(most)} {last_joint} {last}"


def for_size(by_size: Mapping[int, Value], size: int) -> Value:
    """From a table of tunings, in which a size that has no entry takes that of the next smaller one."""
    return by_size[max(each for each in by_size if each <= size)]


def sticker_counts() -> str:
    return ", ".join(f"a {cube_name(size)} has {6 * size * size}" for size in SIZES).capitalize() + "."


def size_refusal(size: int) -> str:
    return f"robotd does not take a {cube_name(size)}. It takes the {listed_cubes()}."


def require_size(size: int) -> int:
    if size not in SIZES:
        raise InputError(size_refusal(size))
    return size


def solved_state(size: int) -> str:
    return "".join(face * size * size for face in FACES)


def size_of(state: str) -> int:
    size = math.isqrt(len(state) // 6)
    if size < 2 or 6 * size * size != len(state):
        raise InputError(f"The state has the wrong length: {len(state)} stickers. {sticker_counts()}")
    return size


def is_solved(state: str) -> bool:
    """Whether each face has one colour of its own, in any orientation."""
    area = len(state) // 6
    return len(set(state)) == 6 and state == "".join(letter * area for letter in state[::area])


def check_length(text: str) -> None:
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"The text has {len(text):,} characters, and the limit is {MAX_TEXT_LENGTH:,}. Shorten it.")
