"""Slow, obvious searches over every step that a mechanism allows. They share only `effect` with the planner."""

import heapq
from functools import cache
from itertools import count, groupby, product

from robot.mechanisms import IllegalStepError
from solver.cube import FACES, Move, apply_moves, is_solved, permutation, rotations


def _pose(mechanism, key):
    return dict(zip(mechanism.joints, key, strict=True))


@cache
def _legal_steps(mechanism, key):
    """Any positions for the joints with stops, and up to a half turn for any one or two endless joints."""
    pose, joints = _pose(mechanism, key), mechanism.joints
    limited = [name for name in joints if joints[name].positions]
    endless = [name for name in joints if name not in limited]
    slides = [dict(zip(limited, to, strict=True)) for to in product(*(joints[name].positions for name in limited))]
    spins = [
        {first: pose[first] + a, second: pose[second] + b}
        for first, second in product(endless, repeat=2)
        if first <= second
        for a, b in product((-180, -90, 0, 90, 180), repeat=2)
    ]
    steps = [*slides, *spins] if len(slides) > 20 else [slide | spin for slide in slides for spin in [{}, *spins]]
    found = set()
    for step in steps:
        try:
            effect = mechanism.effect(pose, step)
        except IllegalStepError:
            continue
        found.add((mechanism.reduced(pose | step), effect.moves, round(effect.seconds * 1000)))
    return list(found)


def all_poses(mechanism):
    keys = [mechanism.reduced(mechanism.home)]
    for key in keys:
        keys += {after for after, _, _ in _legal_steps(mechanism, key)} - set(keys)
    return [_pose(mechanism, key) for key in sorted(keys)]


def _least_seconds(mechanism, pose, start, follow, is_goal):
    order = count()
    queue, best = [(0, 0, (mechanism.reduced(pose), start))], {}
    while queue:
        spent, _, node = heapq.heappop(queue)
        if is_goal(node[1]):
            return spent / 1000
        if best.get(node, spent) < spent:
            continue
        for key, moves, milliseconds in _legal_steps(mechanism, node[0]):
            after = key, follow(node[1], moves, key)
            if after[1] is not None and spent + milliseconds < best.get(after, 1 << 60):
                best[after] = spent + milliseconds
                heapq.heappush(queue, (spent + milliseconds, next(order), after))
    raise AssertionError("no way at all")


_turned = cache(apply_moves)


def fastest_solve(mechanism, pose, state):
    return _least_seconds(mechanism, pose, state, lambda cube, moves, _: _turned(cube, moves), is_solved)


def fastest_carrying_out(mechanism, pose, state, solution):
    """Passes only through cubes that are part of the solution, plus any turns about the axis that comes next."""
    size, allowed, cube = mechanism.size, set(), state
    for axis, run in groupby(solution, key=lambda move: FACES.index(move.face) % 3):
        for amounts in product(range(4), repeat=size - 1):
            twisted = apply_moves(cube, [Move(FACES[axis], turns, n, n) for n, turns in enumerate(amounts, 1)])
            allowed.update(apply_moves(twisted, rotation) for rotation in rotations(size))
        cube = apply_moves(cube, run)

    def follow(cube, moves, _):
        return after if (after := _turned(cube, moves)) in allowed else None

    return _least_seconds(mechanism, pose, state, follow, cache(is_solved))


def fastest_scan(mechanism, pose):
    size, in_view = mechanism.size, mechanism.machine.facelets_in_view()

    @cache
    def shown(key, moves):
        sources = permutation(size, moves)
        return {source: i for i, source in enumerate(sources)}, in_view - mechanism.covered(_pose(mechanism, key))

    def follow(unseen, moves, key):
        if not all(move.is_rotation(size) for move in moves):
            return None
        destination, visible = shown(key, moves)
        return frozenset(destination[facelet] for facelet in unseen) - visible

    unseen = follow(set(range(6 * size * size)) - mechanism.never_seen(), (), mechanism.reduced(pose))
    return _least_seconds(mechanism, pose, unseen, follow, lambda unseen: not unseen)
