"""Which states of the third phase are within r moves of its goal, for every r up to nine.

Edges and centres together have 7 * 10**12 states, and some 350 million of them are that near. Symmetry leaves a
tenth, and each radius has a Bloom filter of 13 bits a state. A filter never misses a state. It wrongly passes about
one in a hundred, whose children the next filter then refuses.
"""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from solver.jit import entry_kernel, kernel, merged_kernel, prefetch
from solver.reduction.beam import LOOK_AHEAD
from solver.reduction.turns import Array
from solver.tsai.centres import CENTRE_GOAL, CentreTables, symmetric_centres
from solver.tsai.edges import PAIRED, edge_images, moved_edges
from solver.tsai.model import PAIRING_MOVES, WING_DESTINATIONS
from solver.tsai.symmetry import wing_symmetries

RADIUS = 9
STATES_PER_WORD = 5
GROWTH = 9
"""How many times more states each move reaches."""
CENTRE_SHIFT = 48


class NearbyTables(NamedTuple):
    symmetry_images: Array
    normal_forms: Array
    """By centre coordinate: the least of its symmetric forms, times 16, plus a symmetry that gives it."""
    first_word: Array
    """By radius, with one more entry at the end."""
    words: Array


@merged_kernel
def normal_state(state: int, tables: NearbyTables) -> int:
    form: int = tables.normal_forms[state >> CENTRE_SHIFT]
    return form >> 4 << CENTRE_SHIFT | moved_edges(tables.symmetry_images, state, form & 15)


@merged_kernel
def scrambled(state: int) -> int:
    """63 well-mixed bits: the upper 33 choose a word of a filter, and the lower 30 five bits in it."""
    mixed = np.uint64(state) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return int(np.int64((mixed ^ mixed >> np.uint64(32)) >> np.uint64(1)))


@merged_kernel
def word_of(mixed: int, word_count: int) -> int:
    return (mixed >> 30) * word_count >> 33


@merged_kernel
def bits_of(mixed: int) -> int:
    bits = 0
    for part in range(5):
        bits |= 1 << (mixed >> 6 * part & 63)
    return bits


@merged_kernel
def ask(state: int, radius: int, tables: NearbyTables) -> int:
    """Starts to fetch what `is_within` will read, and returns what to give it."""
    mixed, first = scrambled(normal_state(state, tables)), tables.first_word[radius]
    prefetch(tables.words, first + word_of(mixed, tables.first_word[radius + 1] - first))
    return mixed


@merged_kernel
def is_within(mixed: int, radius: int, tables: NearbyTables) -> bool:
    first = tables.first_word[radius]
    return bool(bits_of(mixed) & ~tables.words[first + word_of(mixed, tables.first_word[radius + 1] - first)] == 0)


@entry_kernel
def keep_nearby(ranks: Array, states: Array, radius: int, tables: NearbyTables) -> int:
    """Moves the ranks whose states are within the radius to the front, and counts them. It spoils `states`."""
    count = 0
    for child in range(len(ranks) + LOOK_AHEAD):
        if child < len(ranks):
            states[child] = ask(states[child], radius, tables)
        if child >= LOOK_AHEAD:
            ranks[count] = ranks[child - LOOK_AHEAD]
            count += is_within(states[child - LOOK_AHEAD], radius, tables)
    return count


@kernel
def _children(
    states: Array, moves: Array, images: Array, centre_moves: Array, symmetric: Array, mirrors: Array
) -> Array:
    """In normal form. Where several symmetries give the least centres, a search may use any, so all are listed."""
    children = np.empty(len(states) * len(moves) * 16, np.int64)
    count = 0
    for state in states:
        for move in moves:
            edges = moved_edges(images, state, move)
            centres = centre_moves[state >> CENTRE_SHIFT, move]
            for symmetry in symmetric[centres, 1:]:
                if symmetry < 0:
                    break
                children[count] = symmetric[centres, 0] << CENTRE_SHIFT | moved_edges(mirrors, edges, symmetry)
                count += 1
    return children[:count]


@entry_kernel
def _insert(states: Array, words: Array) -> None:
    for index in range(len(states)):
        prefetch(words, word_of(scrambled(states[min(index + LOOK_AHEAD, len(states) - 1)]), len(words)))
        mixed = scrambled(states[index])
        words[word_of(mixed, len(words))] |= bits_of(mixed)


def _batches(states: Array) -> list[Array]:
    return np.array_split(states, len(states) // 4096 + 1)


def _distinct(parts: Iterable[Array]) -> Array:
    gathered = bytearray()  # it grows in place, where a list and its concatenation would take twice the memory
    for part in parts:
        gathered += part.data
    states = np.frombuffer(gathered, np.int64)
    states.sort()
    kept: Array = states[np.append(True, states[1:] != states[:-1])]
    return kept


def build_nearby_tables(centres: CentreTables, report: Callable[[float], None]) -> NearbyTables:
    forms = symmetric_centres(centres)
    least = forms.min(axis=1, keepdims=True)
    symmetric = np.column_stack([least, np.sort(np.where(forms == least, np.arange(16), -1))[:, ::-1]]).astype(np.int16)
    moves, mirrors = np.flatnonzero(PAIRING_MOVES), edge_images(wing_symmetries())
    arguments = moves, edge_images(WING_DESTINATIONS), centres.moves, symmetric, mirrors

    balls = [np.array([CENTRE_GOAL << CENTRE_SHIFT | PAIRED])]
    for _ in range(RADIUS - 1):
        children = (_children(batch, *arguments) for batch in _batches(balls[-1]))
        balls.append(_distinct(chain([balls[-1]], children)))
    sizes = np.array([*map(len, balls), GROWTH * len(balls[-1])])
    first_word = np.append(0, np.cumsum(sizes // STATES_PER_WORD + 64))
    words = np.zeros(first_word[-1], np.int64)
    for radius, ball in enumerate([*balls, balls[-1]]):
        _insert(ball, words[first_word[radius] : first_word[radius + 1]])
    for done, batch in enumerate(batches := _batches(balls[-1])):
        _insert(_children(batch, *arguments), words[first_word[RADIUS] :])
        report(done / len(batches))
    return NearbyTables(mirrors, symmetric[:, 0].astype(np.int32) << 4 | symmetric[:, 1], first_word, words)
