"""Phase 2, for the few cubes that pass a filter: every finish is found, and the whole solution priced exactly."""

import numpy as np

from solver.twophase.cubies import NO_MOVE, PHASE_2_MOVES
from solver.twophase.filters import may_be_within, places
from solver.twophase.guide import Guide
from solver.twophase.native import (
    Cube,
    add_shared,
    inner_kernel,
    load_cube,
    lower_shared,
    merged_kernel,
    permute,
    read_shared,
    store_cube,
)
from solver.twophase.tables import SearchTables
from solver.twophase.tails import chunks_of
from solver.twophase.workspace import BEST, LOG_ROWS, LOGGED, STOP, Job, Workspace

_CHOICES = np.array(PHASE_2_MOVES)


@merged_kernel
def after_tail(tables: SearchTables, work: Workspace, queued: int, entry: int) -> Cube:
    """A queued cube after a tail, seen through the symmetry in which the tail is stored."""
    geometry, symmetry = tables.geometry, work.leaves[queued]["symmetry"]
    cube = permute(load_cube(geometry.inverse_symmetries, symmetry), load_cube(work.leaves, queued))
    cube = permute(cube, load_cube(geometry.symmetries, symmetry))
    head, middle, closer = chunks_of(entry)
    cube = permute(cube, load_cube(tables.tails.chunk_cubes, head))
    cube = permute(cube, load_cube(tables.tails.chunk_cubes, middle))
    return permute(cube, load_cube(tables.tails.chunk_cubes, closer))


@merged_kernel
def variant_of(
    tables: SearchTables, guide: Guide, work: Workspace, queued: int, entry: int, cube: Cube, variant: int
) -> Cube:
    """Bit 0 reverses the tail's last turn and bit 1 the ending's first. That adds half turns: phase 1 still holds."""
    geometry, leaf = tables.geometry, work.leaves[queued]
    if variant & 1:
        cube = permute(cube, load_cube(geometry.moves, tables.tails.chunk_moves[chunks_of(entry)[2], 2] + 1))
    if variant & 2:
        half_turn = geometry.move_seen[leaf["symmetry"], guide.endings[leaf["ending"]]["moves"][0] + 1]
        cube = permute(load_cube(geometry.moves, half_turn), cube)
    return cube


@merged_kernel
def _spell(tables: SearchTables, guide: Guide, work: Workspace, probed: int, finish_length: int) -> int:
    """Writes the whole solution to `work.moves`, and returns its length."""
    probe, moves = work.probes[probed], work.moves
    candidate = work.candidates[probe["candidate"]]
    leaf = work.leaves[candidate["leaf"]]
    meant, ending = tables.geometry.move_meant, guide.endings[leaf["ending"]]
    length = np.int64(leaf["length"])
    for place in range(length):
        moves[place] = leaf["path"] >> 5 * (length - 1 - place) & 31
    chunks = chunks_of(candidate["entry"])
    for place in range(9):
        move = tables.tails.chunk_moves[chunks[place // 3], place % 3] + (place == 8) * (probe["variant"] & 1) * 2
        moves[length] = meant[leaf["symmetry"], move]
        length += move < NO_MOVE
    for place in range(finish_length):
        moves[length] = meant[leaf["symmetry"], _CHOICES[work.finish_choices[place]]]
        length += 1
    for place in range(ending["length"]):
        moves[length] = ending["moves"][place] + (place == 0) * (probe["variant"] & 2)
        length += 1
    return int(length)


@merged_kernel
def _offer(guide: Guide, job: Job, work: Workspace, start: int, length: int) -> None:
    """Logs the solution in `work.moves` if it is the cheapest so far."""
    logged = work.log[work.counts[LOGGED] % LOG_ROWS]
    state, cost, is_inverse = job.origins[start // 2]["exact_state"], job.origins[start // 2]["spent"], start % 2
    for place in range(length):
        move = np.int64(work.moves[length - 1 - place if is_inverse else place])
        move += is_inverse * (2 - 2 * (move % 3))
        logged["moves"][place] = move
        cost += guide.exact_steps[state, move]["cost"]
        state = guide.exact_steps[state, move]["state"]
        if state < 0:
            return
    cost += guide.exact_steps[state, NO_MOVE]["cost"]
    if cost < read_shared(job.shared, BEST) and cost < lower_shared(job.shared, BEST, cost):
        logged["cost"], logged["cube"], logged["length"] = cost, start // 2, length
        add_shared(work.counts, LOGGED, 1)


@inner_kernel
def finish(tables: SearchTables, guide: Guide, job: Job, work: Workspace, probed: int) -> None:
    """A depth-first search that the filters keep on the way."""
    probe, moves, choices = work.probes[probed], tables.geometry.moves, work.finish_choices
    entry, queued = work.candidates[probe["candidate"]]["entry"], work.candidates[probe["candidate"]]["leaf"]
    cube = variant_of(tables, guide, work, queued, entry, after_tail(tables, work, queued, entry), probe["variant"])
    solved, limit, length = places(load_cube(moves, NO_MOVE)), np.int64(probe["depth"]), 0
    while not read_shared(job.shared, STOP):
        store_cube(work.finish_cubes, length, cube)
        choices[length] = -1
        if places(cube) == solved:
            _offer(guide, job, work, work.leaves[queued]["start"], _spell(tables, guide, work, probed, length))
            choices[length] = len(_CHOICES)
            if guide.counts_moves:
                limit = np.int64(length - 1)
        while True:
            choices[length] += 1
            if choices[length] >= len(_CHOICES) or length >= limit:
                length -= 1
                if length < 0:
                    return
                continue
            move = _CHOICES[choices[length]]
            faces_apart = _CHOICES[choices[length - 1]] // 3 - move // 3 if length else 1
            if faces_apart == 0 or faces_apart == 3:
                continue
            cube = permute(load_cube(work.finish_cubes, length), load_cube(moves, move))
            if may_be_within(tables.filters, limit - length - 1, cube):
                length += 1
                break
