"""The inner loops. A vector holds a cost for each node: working pose * 24 + the cube's orientation."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.jit import kernel

UNREACHABLE = 1 << 60
Integers = NDArray[np.int64]


class Ways(NamedTuple):
    first_way: Integers
    end_pose: Integers
    rotation: Integers
    cost: Integers
    then: Integers
    """Rotations composed, as `twists.THEN`."""


@kernel
def advance(spent: Integers, ways: Ways, machine_twist: Integers, frame: Integers) -> Integers:
    """From the cost of reaching each node, the same after one more twist.

    By orientation, `machine_twist` is that twist as the machine sees it, and `frame` the orientation that it leaves.
    """
    poses = len(spent) // 24
    after = np.full(len(spent), UNREACHABLE)
    for node in range(len(spent)):
        if spent[node] < UNREACHABLE:
            row = machine_twist[node % 24] * poses + node // 24
            turned = ways.then[frame[node % 24]]
            for way in range(ways.first_way[row], ways.first_way[row + 1]):
                end = ways.end_pose[way] * 24 + turned[ways.rotation[way]]
                after[end] = min(after[end], spent[node] + ways.cost[way])
    return after


@kernel
def retreat(left: Integers, ways: Ways, machine_twist: Integers, frame: Integers) -> tuple[Integers, Integers]:
    """From the cost still to pay at each node, the same one twist earlier, and the way that achieves it."""
    poses = len(left) // 24
    before, choice = np.full(len(left), UNREACHABLE), np.full(len(left), -1)
    for node in range(len(left)):
        row = machine_twist[node % 24] * poses + node // 24
        turned = ways.then[frame[node % 24]]
        for way in range(ways.first_way[row], ways.first_way[row + 1]):
            total = ways.cost[way] + left[ways.end_pose[way] * 24 + turned[ways.rotation[way]]]
            if total < before[node]:
                before[node], choice[node] = total, way
    return before, choice


@kernel
def prices_of_endings(spent: Integers, left: NDArray[np.int32]) -> NDArray[np.int32]:
    """The least total for each ending, where `left[node, ending]` is what that ending costs from the node."""
    best = np.full(left.shape[1], np.int32(1 << 30))
    for node in range(len(spent)):
        if spent[node] < 1 << 29:
            so_far, endings = np.int32(spent[node]), left[node]
            for ending in range(len(best)):
                best[ending] = min(best[ending], np.int32(so_far + endings[ending]))
    return best
