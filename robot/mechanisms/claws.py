"""Opposite pairs of claws that slide over any number of layers (`R.slide`) and turn them (`R.wrist`)."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product

from robot.config.errors import SettingError
from robot.config.models import Machine
from robot.mechanisms.mechanism import Mechanism, Pose, Step, neighbours_of, require
from robot.mechanisms.stickers import under_fork, whole_face
from solver.cube import FACES, OPPOSITE, Move


class Claws(Mechanism):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.faces = self.faces_with(".wrist", ".slide")
        for face in self.faces:
            if OPPOSITE[face] not in self.faces:
                raise SettingError(("joints", f"{face}.wrist"), f"claws work in pairs; add a claw on {OPPOSITE[face]}")
            self.expect_turning(f"{face}.wrist", endless_because="a claw turns only while it holds, so cannot unwind")
            depths = self.joints[f"{face}.slide"].positions or ()
            if 0 not in depths or not set(depths) <= set(range(self.size)) or self.joints[f"{face}.slide"].turns:
                self.expect_positions(f"{face}.slide", tuple(range(self.size)))
        self._pairs = [(face, OPPOSITE[face]) for face in FACES[:3] if face in self.faces]
        for pair in self._pairs:
            depths = self._depths(self.home, pair)
            if min(depths) == 0 or sum(depths) > self.size:
                message = f"at home each claw of a pair holds a layer or more, and both at most {self.size}"
                raise SettingError(("joints", f"{pair[0]}.slide", "home"), message)

    def rule(self, before: Pose, after: Pose, quarters: Mapping[str, int]) -> Iterable[Move]:
        spans = {pair: self._depths(before, pair) + self._depths(after, pair) for pair in self._pairs}
        for pair, depths in spans.items():
            require(sum(depths[2:]) <= self.size, f"the claws on {pair[0]} and {pair[1]} would meet")
        require(any(min(depths) > 0 for depths in spans.values()), "the cube would drop")
        moves = []
        for pair, depths in spans.items():
            counts = [quarters.get(f"{face}.wrist", 0) for face in pair]
            if any(counts):
                others_out = not any(any(theirs) for other, theirs in spans.items() if other != pair)
                require(others_out, f"the other claws must be out while {pair[0]} or {pair[1]} turns")
                whole = depths[:2] == depths[2:] and sum(depths[:2]) == self.size
                require(whole, f"the claws on {pair[0]} and {pair[1]} must hold every layer, and not slide, to turn")
                if sum(counts) == 0:
                    moves.append(Move(pair[0], counts[0] % 4, 1, self.size))
                else:
                    moves += [Move(pair[side], counts[side] % 4, 1, depths[side]) for side in (0, 1)]
        return moves

    def candidates(self, pose: Pose) -> Iterator[Step]:
        """A pair is only of use when it is out or holds every layer, so other depths are left alone."""
        useful = [(0, 0), *((depth, self.size - depth) for depth in range(1, self.size))]
        slides = [f"{face}.slide" for pair in self._pairs for face in pair]
        options = [dict.fromkeys([self._depths(pose, pair), *useful]) for pair in self._pairs]
        for depths in product(*options):
            yield dict(zip(slides, (depth for both in depths for depth in both), strict=True))
        for pair in self._pairs:
            if not any(pose[f"{other}.slide"] for other in neighbours_of(pair[0], self.faces)):
                wrists = [f"{face}.wrist" for face in pair]
                for angles in product(*(self.choices(pose, wrist) for wrist in wrists)):
                    yield dict(zip(wrists, angles, strict=True))

    def covered(self, pose: Pose) -> frozenset[int]:
        hidden: frozenset[int] = frozenset()
        for face in self.faces:
            hidden |= whole_face(self.size, face)
            # Four fingers lie on the edge pieces. A 2x2x2 has none, and its stickers are wider than a finger.
            if pose[f"{face}.slide"] and self.size > 2:
                hidden = hidden.union(*(under_fork(self.size, face, side) for side in neighbours_of(face, FACES[:3])))
        return hidden

    def way_home(self) -> list[Step]:
        # A wrist at rest is at a quarter turn, and every quarter is as good as home.
        return [{name: position for name, position in self.home.items() if name.endswith(".slide")}]

    @staticmethod
    def _depths(pose: Pose, pair: tuple[str, str]) -> tuple[int, ...]:
        return int(pose[f"{pair[0]}.slide"]), int(pose[f"{pair[1]}.slide"])
