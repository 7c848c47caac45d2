"""The cheapest way to put each piece of one kind into a slot of its own.

Corners and edges carry a twist and a parity, which an assignment algorithm cannot hold. They are few, so a dynamic
programme over the sets of pieces used so far is exact and quick. A `total` is what the pieces placed so far add up to:
`parity * turns + twist`. In `cost[slot, piece, turn]` no entry is negative.
"""

import numpy as np
from numpy.typing import NDArray

from solver.jit import kernel
from vision.arrays import Floats


@kernel
def fill_slots(cost: Floats, sums: NDArray[np.int64], limit: float, table: Floats) -> None:
    """Lower `table[used, total]` to the least cost of filling the first slots with that set, where within `limit`."""
    count, turns = cost.shape[1], cost.shape[2]
    for used in range(len(table) - 1):
        lowest = np.inf
        for total in range(2 * turns):
            if table[used, total] < lowest:
                lowest = table[used, total]
        if lowest > limit:
            continue
        slot = 0
        for piece in range(count):
            slot += used >> piece & 1
        swaps = slot
        for piece in range(count):
            if used >> piece & 1:
                swaps -= 1
                continue
            for turn in range(turns):
                step = cost[slot, piece, turn]
                if lowest + step > limit:
                    continue
                for total in range(2 * turns):
                    after = sums[total, (swaps & 1) * turns + turn]
                    if table[used, total] + step < table[used | 1 << piece, after]:
                        table[used | 1 << piece, after] = table[used, total] + step


@kernel
def trace_back(cost: Floats, sums: NDArray[np.int64], limit: float, table: Floats, rest: Floats, best: Floats) -> None:
    """Lower `best[slot, piece, turn]` to the cheapest whole filling with that placement, where within `limit`.

    `table` is `fill_slots`'s. `rest` comes with its last row set to the price of ending on each total.
    """
    count, turns = cost.shape[1], cost.shape[2]
    for used in range(len(table) - 1, 0, -1):
        for total in range(2 * turns):
            if table[used, total] + rest[used, total] > limit:
                continue
            slot = -1
            for piece in range(count):
                slot += used >> piece & 1
            swaps = slot + 1
            for piece in range(count):
                if not used >> piece & 1:
                    continue
                swaps -= 1
                for turn in range(turns):
                    before = sums[total, (swaps & 1) * turns + (turns - turn) % turns]
                    onward = cost[slot, piece, turn] + rest[used, total]
                    if onward < rest[used ^ 1 << piece, before]:
                        rest[used ^ 1 << piece, before] = onward
                    if table[used ^ 1 << piece, before] + onward < best[slot, piece, turn]:
                        best[slot, piece, turn] = table[used ^ 1 << piece, before] + onward


def _sums_of_totals(turns: int) -> NDArray[np.int64]:
    parity, twist = np.divmod(np.arange(2 * turns, dtype=np.int64), turns)
    sums: NDArray[np.int64] = (parity[:, None] ^ parity) * turns + (twist[:, None] + twist) % turns
    return sums


_SUMS = {turns: _sums_of_totals(turns) for turns in (2, 3)}


class TwistingPieces:
    """Corners or edges. Costs are counted above a floor that no filling goes below."""

    def __init__(self, cost: Floats, limit: float) -> None:
        # Every slot and every piece is used once, so neither subtraction changes which filling is best.
        cost = cost - cost.min(axis=(1, 2), keepdims=True)
        self._cost = np.ascontiguousarray(cost - cost.min(axis=(0, 2), keepdims=True))
        self._turns = cost.shape[2]
        self._table = np.full((1 << len(cost), 2 * self._turns), np.inf)
        self._table[0, 0] = 0.0
        fill_slots(self._cost, _SUMS[self._turns], limit, self._table)
        self.by_parity: Floats = self._table[-1, :: self._turns]
        """The least cost of an even and of an odd filling with no net twist; infinite if beyond the limit."""
        self.lawless = float(self._table[-1].min())
        """The least cost if twist and parity may be anything, as on a cube put together at random."""

    def best_with_each_placement(self, price_by_parity: Floats, limit: float) -> Floats:
        """The least cost, with the price of its parity, of a filling that has each (slot, piece, turn)."""
        rest = np.full(self._table.shape, np.inf)
        rest[-1, :: self._turns] = price_by_parity
        best = np.full(self._cost.shape, np.inf)
        trace_back(self._cost, _SUMS[self._turns], limit, self._table, rest, best)
        return best


def assign_freely(cost: Floats) -> NDArray[np.intp]:
    """The piece in each slot, for pieces bound by no law: the wings and centres of a big cube."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and only big cubes need it

    pieces: NDArray[np.intp] = linear_sum_assignment(cost)[1]
    return pieces


def extra_cost_of_each_placement(cost: Floats, pieces: NDArray[np.intp]) -> Floats:
    """How much dearer than `pieces` the best assignment is that has each (slot, piece)."""
    taking = cost[:, pieces] - cost[np.arange(len(cost)), pieces][:, None]
    # A slot that takes another's piece starts a chain of takings, and the cheapest way back closes it.
    chain = taking.copy()
    for between in range(len(cost)):
        np.minimum(chain, chain[:, between, None] + chain[between], out=chain)
    extra = np.empty_like(cost)
    extra[:, pieces] = taking + chain.T
    return extra
