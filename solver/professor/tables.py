"""The phases' tables, built once and cached: how codes move, which rows they select, and the scores in those."""

from collections.abc import Callable
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from core.memory import require_memory
from solver.professor.coordinates import Large, Listed, Numbering
from solver.professor.model import MOVES_OF_FRAME, TURNS
from solver.professor.phases import PHASES, Phase
from solver.reduction.beam import AT_GOAL, SCORE_PER_NAT, Guide, guide_for
from solver.reduction.chances import chances_of, scores_of
from solver.reduction.table_groups import flattened, grouped
from solver.reduction.turns import Array
from solver.tables import Report, Tables, load_tables

NAME = "professor"
VERSION = 1
BUILDING_MEGABYTES = 2400
BUILDING_ORDER = (3, 4, 2, 1, 0)
"""The phase that takes most memory first, while nothing else is held."""
DISCOUNT = 0.5
"""What reaching a view's goal one move later is worth."""


class Codes(NamedTuple):
    """All of a phase's coordinates and views, end to end."""

    images: Array
    """By large coordinate, byte, its value and column."""
    first_keys: Array
    """By coordinate, with one more entry at the end: where its part of `keys` and `moves` begins."""
    keys: Array
    moves: Array
    views: Array
    """By view: its first coordinate, shift, second coordinate and mask, and where its part of `firsts` begins."""
    firsts: Array
    """A `Numbering`'s `firsts` and `lists`, side by side."""
    offsets: Array
    marks: Array
    """For the first two coordinates, if there are bonds: by code, a bit for each bond whose place it has a piece in."""
    bond_scores: Array
    """By the count of broken bonds."""


class PhaseTables(NamedTuple):
    codes: Codes
    guide: Guide
    own_scores: Array
    """By row: the score of a node that starts there."""


def _starts(sizes: list[int]) -> Array:
    return np.cumsum([0, *sizes], dtype=np.int32)


def _padded(rows: list[Array]) -> Array:
    table = np.zeros((len(rows), max(map(len, rows), default=0)), np.int64)
    for padded, row in zip(table, rows, strict=True):
        padded[: len(row)] = row
    return table


def _codes(phase: Phase, built: list[Listed | Large], numberings: list[Numbering], first_rows: Array) -> Codes:
    listed = [each for each in built if isinstance(each, Listed)]
    images = np.array([each.images for each in built if isinstance(each, Large)], np.int32)
    first_firsts = _starts([len(each.firsts) for each in numberings])
    first_offsets = _starts([len(each.offsets) for each in numberings])
    views = [
        (view.first, each.shift, view.second, each.mask, first)
        for view, each, first in zip(phase.views, numberings, first_firsts, strict=False)
    ]
    firsts = [
        np.column_stack([each.firsts + row, each.lists + offset])
        for each, row, offset in zip(numberings, first_rows, first_offsets, strict=False)
    ]
    return Codes(
        images.reshape(-1, 3, 256, len(phase.moves)),
        _starts([0] * len(images) + [len(each.keys) for each in listed]),
        np.concatenate([np.empty(0, np.int64), *(each.keys for each in listed)]),
        np.concatenate([np.empty((0, len(phase.moves)), np.uint16), *(each.moves for each in listed)]),
        np.array(views, np.uint32),
        np.concatenate(firsts).astype(np.uint32),
        np.concatenate([each.offsets for each in numberings]).astype(np.uint16),
        _padded([each.marks(places) for each, places in zip(built, phase.bonds, strict=False) if len(places)]),
        np.rint(phase.nats_per_bond * SCORE_PER_NAT * np.arange(phase.bonds.shape[1] + 1)).astype(np.int32),
    )


def _reached(start: Array, neighbours: list[Array]) -> Array:
    reached = frontier = start
    while neighbours and len(frontier := np.setdiff1d([moved[frontier] for moved in neighbours], reached)):
        reached = np.append(reached, frontier)
    return reached


def _plain_scores(
    phase: Phase, first: Listed | Large, second: Listed | Large, numbering: Numbering, later_moves: Array
) -> tuple[Array, Array]:
    """By row and column, and by row. The goal is all that the later moves reach from solved."""
    neighbours = {
        int(move): numbering.row(first.moved(numbering.members[0], column), second.moved(numbering.members[1], column))
        for column, move in enumerate(phase.moves)
    }
    at_goal = np.zeros(np.broadcast(*numbering.members).size, bool)
    solved = numbering.row(np.array([first.solved]), np.array([second.solved]))
    at_goal[_reached(solved, [neighbours[move] for move in later_moves])] = True
    worth = [DISCOUNT**length for length in range(phase.longest_walk + 1)]
    scores = scores_of(chances_of(TURNS, at_goal, neighbours, worth))
    scores[:, at_goal] = AT_GOAL
    return np.stack([scores[move // 3].take(moved) for move, moved in neighbours.items()], axis=1), scores[-1].copy()


def _curve(usual: float, power: float, weight: float) -> Array:
    """By plain score: that raised to the power, and scaled so that its slope at the usual score is the weight."""
    scores = weight * usual / power * (np.arange(256) / usual) ** power
    return np.append(AT_GOAL, np.rint(scores[1:]).clip(1, 255)).astype(np.uint8)


def _phase_tables(phase: Phase, later_moves: Array, view_done: Callable[[], None]) -> PhaseTables:
    built = [Large(each, phase.moves) if each.is_large else Listed(each, phase.moves) for each in phase.coordinates]
    numberings, rows, own_scores = [], [], []
    for view in phase.views:
        first, second = built[view.first], built[view.second]
        numberings.append(view.numbering(first, second))
        after_moves, own = _plain_scores(phase, first, second, numberings[-1], later_moves)
        curve = _curve(own.mean(), phase.power, view.weight)
        rows.append(curve[after_moves])
        own_scores.append(curve[own])
        view_done()
    codes = _codes(phase, built, numberings, _starts([len(each) for each in rows]))
    guide = guide_for(TURNS, MOVES_OF_FRAME[:, phase.moves], np.ones(len(phase.moves), bool), *rows)
    return PhaseTables(codes, guide, np.concatenate(own_scores))


def _build(report: Report) -> Tables:
    elsewhere = "Build them on another computer with `robotd tables --build --puzzle 5x5x5`, and copy them."
    require_memory(BUILDING_MEGABYTES, "Building the 5x5x5's tables", elsewhere)
    tables: Tables = {}
    done, views = count(1), sum(len(phase.views) for phase in PHASES)
    later_moves = [*(phase.moves for phase in PHASES[1:]), np.empty(0, int)]
    for number in BUILDING_ORDER:
        built = _phase_tables(PHASES[number], later_moves[number], lambda: report(next(done) / views))
        tables |= flattened(built, f"{number}.")
    return tables


@cache
def phase_tables() -> tuple[PhaseTables, ...]:
    arrays = load_tables(NAME, VERSION, _build)
    return tuple(grouped(PhaseTables, arrays, f"{number}.") for number in range(len(PHASES)))
