"""A turning base under a cover that either holds the upper layers or tips the cube over."""

from collections.abc import Iterable, Iterator, Mapping

from robot.config.models import Machine
from robot.mechanisms.mechanism import Mechanism, Pose, Step, require
from robot.mechanisms.stickers import outer_layer
from solver.cube import Move


class Flipper(Mechanism):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.expect_joints(["base", "cover"], ["base", "cover"])
        self.expect_turning("base")
        self.expect_positions("cover", ("closed", "open", "flip"))
        self.expect_home("cover", "open", "only then is the cube free")

    def rule(self, before: Pose, after: Pose, quarters: Mapping[str, int]) -> Iterable[Move]:
        if not quarters:
            return [Move("R", 3, 1, self.size)] if after["cover"] == "flip" else []
        require(before["cover"] == after["cover"], "the base and the cover cannot move together")
        require(after["cover"] != "flip", "the base cannot turn while the cover is at flip")
        return [Move("D", quarters["base"] % 4, 1, 1 if after["cover"] == "closed" else self.size)]

    def candidates(self, pose: Pose) -> Iterator[Step]:
        return ({name: position} for name in ("base", "cover") for position in self.choices(pose, name))

    def covered(self, pose: Pose) -> frozenset[int]:
        return outer_layer(self.size, "D") if pose["cover"] == "open" else frozenset(range(6 * self.size**2))

    def way_home(self) -> list[Step]:
        return [{"cover": "open"}, {"base": self.home["base"]}]
