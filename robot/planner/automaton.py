"""A machine's costs as a finite automaton, so that a solver prices a move with one look-up.

After any moves, all that matters for the future is the vector of least costs of reaching each node. Vectors are
compared by what they would pay for a fixed set of endings, less the mean: those that agree are one *situation*. A
state is the situation in which the present axis was begun, and the twist about that axis so far.

Where a machine has few situations, all are kept and prices are exact. Otherwise the most telling are kept, every
other counts as the nearest of those, and prices are close estimates.
"""

import random
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot.mechanisms.twists import AXES, Twist, split, twist_of
from robot.planner.exact import ExactPlanner
from robot.planner.situations import Narrow, Situations, narrowed
from robot.planner.twist_table import require_room_to_build, table_label
from solver.cube import FACES, Move
from solver.cube.state import for_size
from solver.search import CostAutomaton
from solver.tables import Report, Tables, load_tables

VERSION = 4
MOST_SITUATIONS = {2: 1000, 3: 160, 4: 48}
"""For each axis, by cube size, the last for all larger ones.

More price more closely, but a search slows once the table leaves the CPU's cache.
"""
FEWEST_SITUATIONS, MOST_SITUATIONS_TIMES_WAYS = 40, 12_000_000
"""Building takes time in proportion to that product. Machines with many ways soon forget, so need few situations."""
SAMPLED_WALKS, WALK_TWISTS = 80, 60


def alphabet(size: int) -> tuple[Move, ...]:
    """The moves that the solver for this size searches with."""
    faces = FACES[:3] if size == 2 else FACES
    depths = range(1, size // 2 + 1)
    return tuple(Move(face, turns, 1, depth) for depth in depths for face in faces for turns in (1, 2, 3))


class Automata:
    """One automaton for each start pose. They differ only in `start`, and price in milliseconds."""

    def __init__(self, exact: ExactPlanner) -> None:
        name = f"prices-{table_label(exact.graph)}"
        most = for_size(MOST_SITUATIONS, exact.size)
        limit = min(most, max(FEWEST_SITUATIONS, MOST_SITUATIONS_TIMES_WAYS // exact.ways))
        tables = load_tables(name, VERSION, lambda report: build_automaton(exact, limit, report))
        final_cost = np.zeros(len(tables["cost"]), np.int32)
        shared = CostAutomaton(alphabet(exact.size), tables["next_state"], tables["cost"], final_cost)
        by_start = {start: replace(shared, start=start) for start in set(tables["starts"].tolist())}
        self._by_pose = [by_start[start] for start in tables["starts"].tolist()]

    def starting_at(self, pose: int) -> CostAutomaton:
        return self._by_pose[pose if pose < len(self._by_pose) else 0]


def build_automaton(exact: ExactPlanner, most_situations: int, report: Report) -> Tables:
    require_room_to_build(exact.graph)
    letters = [twist_of((move,), exact.size) for move in alphabet(exact.size)]
    usable = [twist for twist in letters if exact.can_carry_out(twist)]
    rng = random.Random(0)
    twists = [_sums([twist for twist in usable if twist.axis == axis]) for axis in AXES]
    situations = []
    for axis in AXES:
        shortest = [[twist] for twist in twists[axis] if split(twist) == (twist, 0)]
        endings = shortest + [first + _walk(usable, rng, 4, after=axis) for first in shortest]
        endings += [_walk(usable, rng, 6, about=axis) for _ in range(128)]
        situations.append(Situations(exact, endings, most_situations))
    samples = _sample_vectors(exact, usable, rng)
    for axis in AXES:
        situations[axis].choose_from(samples[axis])
        report((axis + 1) / 6)
    del samples
    next_state, cost = _Transitions(exact, letters, twists, situations).tables()
    merged = _equivalence_classes(next_state, cost)
    _, kept = np.unique(merged, return_index=True)
    return {
        "next_state": np.where(next_state[kept] < 0, -1, merged[next_state[kept]]).astype(np.int32),
        "cost": cost[kept].astype(np.int32),
        "starts": merged[: exact.graph.reachable],
    }


def _sums(letters: list[Twist]) -> list[Twist]:
    """Every twist that the letters add up to. Runs that cancel out are left out, and so are not allowed."""
    found = list(letters)
    for twist in found:
        found += [total for letter in letters if (total := twist.plus(letter)) not in found and split(total)[0]]
    return found


def _walk(letters: list[Twist], rng: random.Random, length: int, about: int = -1, after: int = -1) -> list[Twist]:
    """Twists as a solution might have them, the first about one axis or else after one."""
    twists = [rng.choice([letter for letter in letters if letter.axis != after and about in (-1, letter.axis)])]
    while len(twists) <= length:
        letter, last = rng.choice(letters), twists[-1]
        if letter.axis != last.axis:
            twists.append(letter)
        elif _cuts(last.plus(letter)) > _cuts(last):
            twists[-1] = last.plus(letter)
    return twists[:length]


def _cuts(twist: Twist) -> int:
    return sum(a != b for a, b in zip(twist.layers, twist.layers[1:], strict=False))


def _sample_vectors(exact: ExactPlanner, letters: list[Twist], rng: random.Random) -> list[list[Narrow]]:
    """By the axis that comes next, the vectors met on random walks."""
    samples: list[list[Narrow]] = [[] for _ in AXES]
    for _ in range(SAMPLED_WALKS):
        vector = exact.start_vector(0)
        for twist in _walk(letters, rng, WALK_TWISTS):
            samples[twist.axis].append(narrowed(vector))
            vector = exact.advanced(vector, twist)
    return samples


class _Transitions:
    """Numbers the states, first one for each start pose, and works out where each letter leads and at what cost."""

    def __init__(
        self, exact: ExactPlanner, letters: list[Twist], twists: list[list[Twist]], situations: list[Situations]
    ) -> None:
        self.exact, self.letters, self.twists, self.situations = exact, letters, twists, situations
        self.numbers = {twist: number for about_axis in twists for number, twist in enumerate(about_axis)}
        self.blocks: dict[tuple[int, int], tuple[int, list[int]]] = {}
        """By axis and situation: its first state, and the price of each twist."""
        self.pending: list[tuple[int, int]] = []
        self.states = exact.graph.reachable

    def tables(self) -> tuple[NDArray[Any], NDArray[Any]]:
        rows = []
        for pose in range(self.exact.graph.reachable):
            vector = self.exact.start_vector(pose)
            rows.append(self._row([self.situations[axis].nearest(vector) for axis in AXES], 0, None))
        for axis, situation in self.pending:
            begun = self.situations[axis].vectors[situation]
            for twist, price in zip(self.twists[axis], self.blocks[axis, situation][1], strict=True):
                vector = self.exact.advanced(begun, twist)
                places = [(situation, 0) if other == axis else self.situations[other].nearest(vector) for other in AXES]
                rows.append(self._row(places, price, twist))
        table = np.array(rows)
        return table[:, :, 0], table[:, :, 1]

    def _row(self, places: list[tuple[int, int]], paid: int, so_far: Twist | None) -> list[tuple[int, int]]:
        row = []
        for letter in self.letters:
            situation, offset = places[letter.axis]
            twist = so_far.plus(letter) if so_far is not None and so_far.axis == letter.axis else letter
            first, prices = self._block(letter.axis, situation)
            if (number := self.numbers.get(twist)) is None:
                row.append((-1, 0))
            else:  # a letter that undoes part of the twist gets no refund
                row.append((first + number, max(0, offset + prices[number] - paid)))
        return row

    def _block(self, axis: int, situation: int) -> tuple[int, list[int]]:
        if (axis, situation) not in self.blocks:
            begun = self.situations[axis].vectors[situation]
            prices = [int(self.exact.advanced(begun, twist).min()) for twist in self.twists[axis]]
            self.blocks[axis, situation] = (self.states, prices)
            self.states += len(prices)
            self.pending.append((axis, situation))
        return self.blocks[axis, situation]


def _equivalence_classes(next_state: NDArray[Any], cost: NDArray[Any]) -> NDArray[Any]:
    """Moore's minimisation: states stay together for as long as no sequence tells them apart."""

    def numbered(rows: NDArray[Any]) -> NDArray[Any]:
        numbers: dict[bytes, int] = {}
        return np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in rows])

    classes = numbered(np.where(next_state < 0, -1, cost))
    while True:
        finer = numbered(np.column_stack([classes, np.where(next_state < 0, -1, classes[next_state])]))
        if finer.max() == classes.max():
            return finer
        classes = finer
