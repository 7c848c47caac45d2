"""The guide's charges, as the kernels use them."""

from typing import Any

import numpy as np

from solver.twophase.guide import CHARGE_BITS, DEAREST, Guide
from solver.twophase.native import merged_kernel, read_shared
from solver.twophase.tables import SearchTables
from solver.twophase.tails import chunks_of
from solver.twophase.workspace import BEST, Job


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
def before_last_turn(
    tables: SearchTables, guide: Guide, first_state: Any, symmetry: Any, entry: int
) -> tuple[Any, Any]:
    """The charge for all of a tail but its last turn, and the state then."""
    chunk_moves, meant = tables.tails.chunk_moves, tables.geometry.move_meant
    head, middle, closer = chunks_of(entry)
    total, state = 0, np.int64(first_state)
    for chunk, count in ((head, 3), (middle, 3), (closer, 2)):
        for place in range(count):
            charge, state = step(guide, state, meant[symmetry, chunk_moves[chunk, place]])
            total += charge
    return total, state


@merged_kernel
def last_turn(
    tables: SearchTables, guide: Guide, state: Any, symmetry: Any, entry: int, variant: Any
) -> tuple[Any, Any]:
    seen = tables.tails.chunk_moves[chunks_of(entry)[2], 2] + 2 * (variant & 1)
    return step(guide, state, tables.geometry.move_meant[symmetry, seen])


@merged_kernel
def finish_length(guide: Guide, symmetry: Any, spare: Any) -> Any:
    """The longest finish that is worth looking for with so much allowance to spare."""
    return np.int64(guide.finish_length[symmetry >> 4, min(max(spare, 0), guide.finish_length.shape[1] - 1)])
