import random
import threading
from functools import cache

import numpy as np
import pytest

from core.errors import InputError, JobError
from robot.config import reference_names
from robot.control.assembly import load_machine
from robot.mechanisms import check_steps
from robot.mechanisms.graph import graph_for
from robot.mechanisms.twists import twist_of
from robot.planner import Planner, twist_table
from robot.planner.automaton import alphabet
from robot.planner.exact import ExactPlanner
from solver import methods
from solver.cube import (
    FACES,
    Move,
    apply_moves,
    invert,
    is_solved,
    parse_moves,
    permutation,
    random_state,
    solved_state,
)
from solver.cube.patterns import shows_pattern
from solver.search import SearchOptions
from tests.robot.config.variations import claws_for_3x3x3, endless, on_faces, setting, varied, wrists
from tests.robot.planner import brute_force

VARIATIONS = {
    "90 degree wrists": ("two-gripper", wrists(0, 90)),
    "one-sided 180 degree wrists": ("two-gripper", wrists(0, 90, 180)),
    "270 degree wrists": ("two-gripper", wrists(-90, 0, 90, 180)),
    "an endless wrist": ("two-gripper", endless("D.wrist")),
    "a slow grip": ("two-gripper", setting("joints", "R.grip", "stroke_seconds", to=0.9)),
    "grippers on L and B": ("two-gripper", on_faces(D="L", R="B")),
    "three grippers": ("four-gripper", on_faces(F="D", B=None)),
    "an endless base": ("flipper", endless("base")),
    "a flipper for the 2x2x2": ("flipper", setting("puzzle", to="2x2x2")),
    "claws for the 3x3x3": ("claws-4x4x4", claws_for_3x3x3),
    "no motor on L": ("six-motor", on_faces(L=None)),
}
EVERY_MACHINE = [*reference_names(), *VARIATIONS]


@cache
def planner_for(name):
    return Planner(varied(*VARIATIONS[name]) if name in VARIATIONS else load_machine(name))


def random_moves(planner, rng, length):
    """As a solver gives them: no face twice in a row, and at most two turns about an axis."""
    letters = [move for move in alphabet(planner.machine.size) if move.face in planner.faces]
    moves = []
    while len(moves) < length:
        move = rng.choice(letters)
        axes = [FACES.index(earlier.face) % 3 for earlier in (*moves[-2:], move)]
        repeats = moves and axes[-1] == axes[-2] and (move.face == moves[-1].face or move.last == moves[-1].last == 2)
        if not repeats and axes.count(axes[-1]) < 3:
            moves.append(move)
    return moves


def scrambled_by_undoing(moves, size):
    return apply_moves(solved_state(size), invert(moves))


def some_poses(planner, rng, count):
    return [planner.mechanism.home, *rng.choices(brute_force.all_poses(planner.mechanism), k=count - 1)]


@pytest.mark.parametrize("name", [name for name in EVERY_MACHINE if name != "claws-5x5x5"])  # brute force is slow there
def test_carrying_out_is_as_fast_as_brute_force(name):
    planner, rng = planner_for(name), random.Random(name)
    big = len(brute_force.all_poses(planner.mechanism)) > 30
    for pose in some_poses(planner, rng, 2 if big else 5):
        moves = random_moves(planner, rng, 2 if name == "claws-4x4x4" else 3 if big else 4)
        state, plan = scrambled_by_undoing(moves, planner.machine.size), planner.carry_out(moves, pose)
        assert is_solved(apply_moves(state, check_steps(planner.mechanism, pose, plan.steps).moves))
        assert plan.seconds == brute_force.fastest_carrying_out(planner.mechanism, pose, state, moves)
        assert plan.seconds == planner.seconds_for(moves, pose)


@pytest.mark.parametrize("name", EVERY_MACHINE)
def test_any_notation_is_carried_out(name):
    planner = planner_for(name)
    size = planner.machine.size
    moves = parse_moves("R U x L' y2 D2 F B' z Rw U' L Uw2 D" + " 2R' Lw 2-3Fw" * (size > 2), size).moves
    plan = planner.carry_out(moves, planner.mechanism.home)
    assert is_solved(apply_moves(scrambled_by_undoing(moves, size), plan.moves))


@pytest.mark.parametrize(
    ("name", "moves", "seconds"),
    [
        ("six-motor", "U D2", 0.075),
        ("six-motor", "R y y' R' x", 0),
        ("four-gripper", "R L'", 0.4),
        ("four-gripper", "R2", 1.6),
        ("flipper", "D", 1.1),
        ("claws-2x2x2", "R2", 0.11 + 0.076),  # each side turns a quarter
        ("claws-2x2x2", "R L'", 0),
        ("claws-4x4x4", "Rw Lw", 0.11 + 0.076),
        ("claws-5x5x5", "3R", 2 * (0.11 + 0.076)),  # Rw one way and 3Rw the other
    ],
)
def test_known_fastest_ways(name, moves, seconds):
    planner = planner_for(name)
    plan = planner.carry_out(parse_moves(moves, planner.machine.size).moves, planner.mechanism.home)
    assert plan.seconds == pytest.approx(seconds)


def test_endless_joints_go_on_from_where_they_are():
    planner = planner_for("six-motor")
    assert planner.carry_out([Move("R", 3)], planner.mechanism.home | {"R": 810}).steps == ({"R": 720},)


@pytest.mark.parametrize("name", EVERY_MACHINE)
def test_a_scan_from_any_pose_shows_every_sticker_and_turns_no_layer(name):
    planner = planner_for(name)
    size, mechanism, in_view = planner.machine.size, planner.mechanism, planner.machine.facelets_in_view()
    for pose in some_poses(planner, random.Random(name), 8):
        moves, seen = [], set(mechanism.never_seen())
        for plan in planner.scan(pose):
            moves += check_steps(mechanism, pose, plan.steps).moves
            pose, origin = plan.end, permutation(size, moves)
            seen |= {origin[facelet] for facelet in in_view - mechanism.covered(pose)}
        assert len(seen) == 6 * size * size
        assert all(move.is_rotation(size) for move in moves)


@pytest.mark.parametrize("name", ["flipper", "two-gripper", "six-motor", "claws-2x2x2", "90 degree wrists"])
def test_a_scan_is_as_fast_as_brute_force(name):
    planner = planner_for(name)
    for pose in some_poses(planner, random.Random(name), 2):
        seconds = sum(plan.seconds for plan in planner.scan(pose))
        assert seconds == pytest.approx(brute_force.fastest_scan(planner.mechanism, pose))


@pytest.mark.parametrize("name", EVERY_MACHINE)
def test_load_and_home_are_reached_without_disturbing_the_cube(name):
    planner = planner_for(name)
    mechanism = planner.mechanism
    for pose in some_poses(planner, random.Random(name), 6):
        for goal in (mechanism.load, mechanism.home):
            plan = planner.go_to(pose, goal)
            assert mechanism.reduced(plan.end) == mechanism.reduced(goal)
            assert all(move.is_rotation(mechanism.size) for move in plan.moves)


def test_a_pose_that_drops_the_cube_is_refused():
    planner = planner_for("two-gripper")
    with pytest.raises(JobError, match="dropping"):
        planner.go_to(planner.mechanism.home, {"D.grip": "out", "R.grip": "out"})


@pytest.mark.parametrize(
    ("name", "tolerance"),
    [
        ("six-motor", 0),
        ("five-motor", 0),
        ("claws-4x4x4", 0),
        ("claws-5x5x5", 0),
        ("four-gripper", 0.01),
        ("two-gripper", 0.01),
        ("flipper", 0.03),
    ],
)
def test_the_automaton_prices_solutions_as_the_exact_planner_does(name, tolerance):
    planner, rng = planner_for(name), random.Random(name)
    errors = []
    for pose in some_poses(planner, rng, 60):
        if name.startswith("claws"):
            pose = planner.carry_out(random_moves(planner, rng, 3), planner.mechanism.home).end
        moves = random_moves(planner, rng, 20)
        errors.append(abs(planner.costs(pose).price(moves) / 1000 / planner.seconds_for(moves, pose) - 1))
    assert np.mean(errors) <= tolerance


def test_the_2x2x2_automaton_is_exact_for_every_sequence():
    """Follows the automaton and the true cost vector together until no new pair of them turns up."""
    planner = planner_for("claws-2x2x2")
    exact = ExactPlanner(graph_for(planner.machine))
    queue = [
        (planner.costs(pose).start, None, exact.start_vector(number)) for number, pose in enumerate(exact.graph.poses)
    ][: exact.graph.reachable]
    costs, met = planner.costs(planner.mechanism.home), set()
    for state, face, spent in queue:
        for column, move in enumerate(costs.moves):
            if move.face != face:
                after = exact.advanced(spent, twist_of((move,), 2))
                assert after.min() == costs.cost[state, column]
                after = np.minimum(after - after.min(), 1 << 59) * np.where(after < 1 << 60, 1, 2)
                if (key := (costs.next_state[state, column], move.face, after.tobytes())) not in met:
                    met.add(key)
                    queue.append((*key[:2], after))
    assert len(met) >= 9


def test_turns_that_cancel_are_not_allowed_so_that_they_are_never_a_gain():
    planner = planner_for("claws-2x2x2")
    costs = planner.costs(planner.mechanism.home)
    assert costs.price(parse_moves("F F' U", 2).moves) is None
    assert costs.price(parse_moves("F F2 U", 2).moves) >= costs.price(parse_moves("F' U", 2).moves)


def test_the_2x2x2_gets_the_fastest_plan_there_is():
    planner, rng = planner_for("claws-2x2x2"), random.Random(2)
    for pose in some_poses(planner, rng, 3):
        state = scrambled_by_undoing(random_moves(planner, rng, 3), 2)
        _, plan = planner.solve(state, pose, seconds=60)
        assert plan.seconds == brute_force.fastest_solve(planner.mechanism, pose, state)


def test_on_the_2x2x2_the_fastest_plan_beats_the_shortest_solution():
    planner, rng = planner_for("claws-2x2x2"), random.Random(3)
    home, saved = planner.mechanism.home, []
    for state in (random_state(2, rng) for _ in range(10)):
        shortest = methods.solve(state, None, SearchOptions()).moves
        saved.append(planner.seconds_for(shortest, home) - planner.solve(state, home, seconds=60)[1].seconds)
    assert min(saved) >= 0 < max(saved)


@pytest.mark.parametrize("name", [*reference_names(), "no motor on L", "claws for the 3x3x3"])
def test_a_random_cube_is_solved_from_where_the_scan_ends(name):
    planner = planner_for(name)
    pose, state = planner.scan(planner.mechanism.home)[-1].end, random_state(planner.machine.size, random.Random(name))
    moves, plan = planner.solve(state, pose, seconds=0.05)
    assert is_solved(apply_moves(state, moves))
    assert is_solved(apply_moves(state, check_steps(planner.mechanism, pose, plan.steps).moves))


@pytest.mark.parametrize("name", ["flipper", "four-gripper", "six-motor"])
def test_a_cube_one_turn_from_solved_gets_that_turn(name):
    planner = planner_for(name)
    for move in alphabet(3)[::7]:
        moves, _ = planner.solve(scrambled_by_undoing([move], 3), planner.mechanism.home, seconds=0.3)
        assert moves == (move,)


@pytest.mark.parametrize("method", [None, "layers"])
def test_five_motors_make_a_pattern_by_any_method(method):
    planner = planner_for("five-motor")
    state, target = (random_state(3, random.Random(seed)) for seed in (1, 2))
    _, plan = planner.solve(state, planner.mechanism.home, method=method, target=target)
    assert shows_pattern(apply_moves(state, plan.moves), target)


def test_a_solved_cube_needs_no_steps_and_a_wrong_size_is_refused():
    planner = planner_for("six-motor")
    assert planner.solve(solved_state(3), planner.mechanism.home)[1].steps == ()
    with pytest.raises(InputError, match="takes a 3x3x3"):
        planner.solve(solved_state(2), planner.mechanism.home)


def test_a_cancelled_search_stops():
    planner, cancel = planner_for("six-motor"), threading.Event()
    cancel.set()
    with pytest.raises(JobError, match="stopped"):
        planner.solve(random_state(3, random.Random(1)), planner.mechanism.home, seconds=600, cancel=cancel)


def test_the_default_budget_suits_the_machine():
    budgets = [planner_for(name).default_seconds() for name in ("six-motor", "four-gripper", "flipper")]
    assert budgets[0] < 0.05 < budgets[1] < 1 < budgets[2]
    assert Planner(varied("six-motor", setting("search_seconds", to=0.3))).default_seconds() == 0.3


def test_tables_are_rebuilt_for_new_timings_but_not_for_new_pins_and_old_ones_go(tmp_path, monkeypatch):
    monkeypatch.setenv("ROBOTD_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(twist_table, "MOST_MACHINES_CACHED", 2)

    def seconds_and_files(change):
        planner = Planner(varied("six-motor", change))
        return planner.seconds_for([Move("U", 1)], planner.mechanism.home), len(list(tmp_path.rglob("*.tables")))

    assert seconds_and_files(setting("name", to="mine")) == (0.048, 1)
    assert seconds_and_files(setting("joints", "U", "stepper", "step_pin", to=44)) == (0.048, 1)
    assert seconds_and_files(setting("joints", "U", "quarter_seconds", to=0.06)) == (0.06, 2)
    assert seconds_and_files(setting("joints", "U", "quarter_seconds", to=0.07)) == (0.07, 2)
