"""Reads positions from text that may hold states or scrambles, one a line."""

import re

from solver.cube.listing import MAX_CUBES
from solver.errors import InputError
from solver.square1.notation import COMMENT, scrambled
from solver.square1.position import Position, parse_position


def read_position(text: str) -> Position:
    """A state if it has the corners' letters, else a scramble."""
    bare = COMMENT.sub("", text)
    is_state = len(set(bare.upper()) & set("ABCDEFGH")) >= 5 and not re.search(r"[(\[:]", bare)
    return parse_position(bare) if is_state else scrambled(text)


def read_listing(text: str, name: str) -> list[Position]:
    """Every position in a file. All lines are checked before any is used."""
    lines = [
        (number, line)
        for number, line in enumerate(text.split("\n"), 1)
        if COMMENT.sub("", line).strip(' \t\xa0\ufeff\x1a,;"')
    ]
    if not lines:
        raise InputError(f"{name} holds no position. Put one Square-1 state or scramble on each line.")
    if len(lines) > MAX_CUBES:
        raise InputError(f"{name} has {len(lines):,} positions, and the limit is {MAX_CUBES:,}. Split the file.")
    positions = []
    for number, line in lines:
        try:
            positions.append(read_position(line))
        except InputError as error:
            raise type(error)(f"{name}, line {number}: {error}") from None
    return positions
