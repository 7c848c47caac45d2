"""The guide's charges, as the kernels use them."""

from typing import Any

import numpy as np

from solver.jit import merged_kernel
from solver.twophase.guide import CHARGE_BITS, DEAREST, Guide
from solver.twophase.native import read_shared
from solver.twophase.tables import SearchTables
from solver.twophase.tails import CHUNK_MASK, CLOSER_SHIFT, HEAD_SHIFT, MIDDLE_SHIFT
from solver.twophase.workspace import BEST, Job, Workspace


@merged_kernel
def allowance(guide: Guide, job: Job) -> int:
    """In the guide's units, the most that a solution may cost and still be an improvement."""
    return int((read_shared(job.shared, BEST) - 1) * guide.scale) + job.offset


@merged_kernel
def step(guide: Guide, state: Any, move: Any) -> tuple[Any, Any]:
    """A move's charge, and the next state."""
    packed = np.int64(guide.steps[state, move])
    return packed & DEAREST, packed >> CHARGE_BITS


@merged_kernel
def price_tails(tables: SearchTables, guide: Guide, work: Workspace, first: Any, last: Any) -> None:
    """Sets the candidates' costs and states after their tails, with the last turn clockwise and anticlockwise.

    Each move's look-up waits for the one before. Going through all candidates a chunk at a time overlaps the waits.
    """
    chunk_moves, meant = tables.tails.chunk_moves, tables.geometry.move_meant
    last_place = chunk_moves.shape[1] - 2
    for shift in (HEAD_SHIFT, MIDDLE_SHIFT, CLOSER_SHIFT):
        for number in range(first, last):
            candidate = work.candidates[number]
            leaf, chunk = work.leaves[candidate["leaf"]], candidate["entry"] >> shift & CHUNK_MASK
            cost = np.int64(0 if shift == HEAD_SHIFT else candidate["costs"][0])
            state = np.int64(leaf["state"] if shift == HEAD_SHIFT else candidate["states"][0])
            for place in range(last_place):
                charge, state = step(guide, state, meant[leaf["symmetry"], chunk_moves[chunk, place]])
                cost += charge
            for direction in range(2 if shift == CLOSER_SHIFT else 1):
                charge, after = step(
                    guide, state, meant[leaf["symmetry"], chunk_moves[chunk, last_place] + 2 * direction]
                )
                candidate["costs"][direction], candidate["states"][direction] = cost + charge, after


@merged_kernel
def finish_length(guide: Guide, symmetry: Any, spare: Any) -> Any:
    """The longest finish that is worth looking for with so much allowance to spare."""
    return np.int64(guide.finish_length[symmetry >> 4, min(max(spare, 0), guide.finish_length.shape[1] - 1)])
