"""The tail table: for each phase-1 position, every way to end phase 1 within a fixed number of moves.

A tail ends with a clockwise quarter turn of R, F, L or B. The other direction also ends phase 1, and the search tries
both. An entry is five bytes: the low bits of the position's index, then the tail as three chunks of up to three moves
(head, middle and closer). Positions are grouped, and a group's entries lie together, shortest first. The group's word
in the directory holds the number of its first entry and, from bit 32, which of its positions have any.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from solver.jit import prefetch
from solver.tables import Report
from solver.twophase import cubies
from solver.twophase.coordinates import FLIPS, INDEXES, SLICES, Coordinates
from solver.twophase.cubies import NO_MOVE, PHASE_2_MOVES, Array, may_follow
from solver.twophase.native import entry_kernel, merged_kernel

ENTRY_BYTES = 5
KEY_MASK = 31
HEAD_SHIFT, MIDDLE_SHIFT, CLOSER_SHIFT = 5, 17, 29
CHUNK_MASK = 4095
ENTRY_MASK = (1 << 8 * ENTRY_BYTES) - 1
SHORT_HEAD = 1 << NO_MOVE
_AHEAD = 24
"""How many entries ahead the builder prefetches."""


class Tails(NamedTuple):
    directory: Array
    entries: Array
    chunk_cubes: Array
    chunk_moves: Array
    """By chunk: three moves, padded in front, and its length."""
    head_bit: Array
    """By chunk: 1 << its first move if it heads a tail of full length, else `SHORT_HEAD`."""
    group_bits: int
    length: int


@merged_kernel
def chunks_of(entry: int) -> tuple[int, int, int]:
    return entry >> HEAD_SHIFT & CHUNK_MASK, entry >> MIDDLE_SHIFT & CHUNK_MASK, entry >> CLOSER_SHIFT


def _closes(moves: tuple[int, ...]) -> bool:
    """Whether the last move enters the subgroup. After a half turn opposite, phase 1 was over a move earlier."""
    if not moves:
        return True
    *_, before, last = NO_MOVE, *moves
    hidden_half_turn = before // 3 == last // 3 - 3 and before in PHASE_2_MOVES
    return last % 3 == 0 and last not in PHASE_2_MOVES and not hidden_half_turn


def _chunks() -> list[tuple[int, ...]]:
    """All sequences of up to three moves. Closers come first, so that their numbers need fewer bits."""
    chunks: list[tuple[int, ...]] = [()]
    for chunk in chunks:
        if len(chunk) < 3:
            chunks += [(*chunk, move) for move in range(NO_MOVE) if not chunk or may_follow(chunk[-1], move)]
    return sorted(chunks, key=lambda chunk: not _closes(chunk))


class _Frontier(NamedTuple):
    """Ends of tails, and the positions from which they lead into the subgroup."""

    positions: Array
    """A row each: twist, flip, slice, and the first move of the end."""
    entries: Array


@entry_kernel
def _prepend(
    coordinates: Coordinates, ends: _Frontier, count: int, choices: Array, longer: _Frontier, shift: int, grown: Array
) -> int:
    """Puts one more move before each end, in the chunk at `shift`. `choices` lists the moves to try, by twist."""
    written = 0
    for row in range(count):
        twist, flip, slice_ = ends.positions[row, 0], ends.positions[row, 1], ends.positions[row, 2]
        first, entry = np.int64(ends.positions[row, 3]), ends.entries[row]
        chunk = entry >> shift & CHUNK_MASK
        for choice in range(choices[twist, NO_MOVE]):
            move = np.int64(choices[twist, choice])
            undo = move + 2 - 2 * (move % 3)
            longer.positions[written, 0] = coordinates.twist_move[twist, undo]
            longer.positions[written, 1] = coordinates.flip_move[flip, undo]
            longer.positions[written, 2] = coordinates.slice_move[slice_, undo]
            longer.positions[written, 3] = move
            longer.entries[written] = entry + ((grown[chunk, move] - chunk) << shift)
            written += first == NO_MOVE or (move // 3 != first // 3 and move // 3 != first // 3 + 3)
    return written


@entry_kernel
def _file(twist_class: Array, found: _Frontier, count: int, directory: Array, entries: Array, group_bits: int) -> None:
    """Counts tails by group or, once there is room for the entries, fills each group from its end."""
    slots = found.positions.view(np.uint64)
    for row in range(count):
        twist, flip, slice_ = found.positions[row, 0], found.positions[row, 1], found.positions[row, 2]
        slots[row, 0] = (np.int64(twist_class[twist]) >> 4) * (SLICES * FLIPS) + np.int64(slice_) * FLIPS + flip
    for row in range(count):
        prefetch(directory, np.int64(slots[min(row + _AHEAD, count - 1), 0]) >> group_bits)
        index = np.int64(slots[row, 0])
        group, key = index >> group_bits, index & ((1 << group_bits) - 1)
        word = directory[group] + 1 if len(entries) == 0 else directory[group] - 1 | 1 << (32 + key)
        directory[group] = word
        found.entries[row] |= key
        slots[row, 0] = (word & 0xFFFFFFFF) * ENTRY_BYTES
    for row in range(count if len(entries) else 0):
        prefetch(entries, slots[min(row + _AHEAD, count - 1), 0])
        for byte in range(ENTRY_BYTES):
            entries[np.int64(slots[row, 0]) + byte] = found.entries[row] >> 8 * byte & 255


def _listed(allowed: Array) -> Array:
    """For each row of flags, the columns that are set, and in a last column how many."""
    return np.column_stack([np.argsort(~allowed, kind="stable"), allowed.sum(1)]).astype(np.uint8)


def _tails(coordinates: Coordinates, longest: int) -> Iterator[tuple[_Frontier, int]]:
    """Every tail from an indexed position, longest first, a closer at a time. Each batch overwrites the last."""
    chunks = _chunks()
    number = {chunk: index for index, chunk in enumerate(chunks)}
    grown = np.array([[number.get((move, *chunk), 0) for move in range(NO_MOVE)] for chunk in chunks])
    is_indexed = coordinates.twist_class & 15 == 0
    undo = np.arange(NO_MOVE).reshape(6, 3)[:, ::-1].ravel()
    onto_index = _listed(is_indexed[coordinates.twist_move[:, undo]])
    anywhere = _listed(np.ones_like(coordinates.twist_move, bool))
    room = 15 ** (longest - 3) // 2 + 16
    ends, longer = (_Frontier(np.empty((room, 4), np.uint16), np.empty(room, np.int64)) for _ in range(2))
    for length in range(longest, -1, -1):
        for closer in (chunk for chunk in chunks if _closes(chunk) and len(chunk) == min(length, 3)):
            twist = flip = slice_ = 0
            for move in undo[list(reversed(closer))]:
                twist, flip = coordinates.twist_move[twist, move], coordinates.flip_move[flip, move]
                slice_ = coordinates.slice_move[slice_, move]
            ends.positions[0] = twist, flip, slice_, closer[0] if closer else NO_MOVE
            ends.entries[0] = number[closer] << CLOSER_SHIFT
            count = int(length > 3 or is_indexed[twist])
            for done in range(3, length):
                choices = onto_index if done == length - 1 else anywhere
                shift = MIDDLE_SHIFT if done < 6 else HEAD_SHIFT
                count = _prepend(coordinates, ends, count, choices, longer, shift, grown)
                ends, longer = longer, ends
            yield ends, count


def build_tails(coordinates: Coordinates, length: int, group_bits: int, report: Report) -> Tails:
    """Lists all tails twice, to count and to file them, so that little more than the table itself is in memory."""
    directory = np.zeros((INDEXES >> group_bits) + 1, np.int64)
    entries = np.empty(0, np.uint8)
    expected, filed = 2 * 21e6 * 13.35 ** (length - 8), 0
    for counting in (True, False):
        for found, count in _tails(coordinates, length):
            _file(coordinates.twist_class, found, count, directory, entries, group_bits)
            filed += count
            report(min(1.0, filed / expected))
        if counting:
            np.cumsum(directory, out=directory)
            entries = np.zeros(directory[-1] * ENTRY_BYTES + 8, np.uint8)
    chunks = _chunks()
    moves = np.array([(*[NO_MOVE] * (3 - len(chunk)), *chunk, len(chunk)) for chunk in chunks], np.uint8)
    head_bit = np.array([1 << chunk[0] if len(chunk) == length - 6 else SHORT_HEAD for chunk in chunks], np.int32)
    return Tails(directory, entries, cubies.sequence_cubes(moves[:, :3]), moves, head_bit, group_bits, length)
