"""Whether a machine can do its job at all: turn what solving needs, see every sticker, load, and home."""

from collections.abc import Callable
from typing import TypeVar

from robot.config.errors import SettingError
from robot.config.models import Machine
from robot.mechanisms.graph import PoseGraph, graph_for, origins
from robot.mechanisms.homing import Span, joints_homed_by, rest_spans, safe_way, vouched
from robot.mechanisms.twists import AXES, THEN, UNDO, Twist, carried, split, twist_of
from solver.cube import FACES, Move, facelet_name

Element = TypeVar("Element")


def check_abilities(machine: Machine) -> None:
    """Raises `SettingError` with the reason if the machine cannot scan or solve its puzzle."""
    graph = graph_for(machine)
    orientations = _orientations(graph)
    _check_solving(graph, _orientations(graph, turning_layers=True))
    if machine.cameras:
        _check_scanning(graph, orientations)
    _check_loading(graph, orientations)
    if machine.boards:
        _check_homing(graph)


def _orientations(graph: PoseGraph, *, turning_layers: bool = False) -> dict[int, list[int]]:
    """The orientations that the cube can have in each pose, by default with no layer turned since home.

    A spanning tree gives one for each pose. The other edges close loops, whose rotations generate the rest.
    """
    reached, loops, queue = {0: 0}, set(), [0]
    for pose in queue:
        for edge in graph.edges(pose):
            if edge.rotation is not None or turning_layers:
                orientation = THEN[reached[pose]][split(edge.twist)[1]]
                if edge.target not in reached:
                    reached[edge.target] = orientation
                    queue.append(edge.target)
                loops.add(THEN[orientation][UNDO[reached[edge.target]]])
    at_home = _generated(0, loops, lambda first, second: THEN[first][second])
    return {pose: [THEN[loop][orientation] for loop in at_home] for pose, orientation in reached.items()}


def _generated(
    nothing: Element, generators: set[Element], combine: Callable[[Element, Element], Element]
) -> set[Element]:
    found, queue = {nothing}, [nothing]
    for element in queue:
        for generator in generators:
            if (product := combine(element, generator)) not in found:
                found.add(product)
                queue.append(product)
    return found


def _check_solving(graph: PoseGraph, orientations: dict[int, list[int]]) -> None:
    size, puzzle = graph.mechanism.size, graph.mechanism.machine.puzzle
    turned = {
        (edge.twist, orientation)
        for pose, possible in orientations.items()
        for edge in graph.edges(pose)
        if edge.rotation is None
        for orientation in possible
    }
    twists = {split(carried(twist, UNDO[orientation]))[0] for twist, orientation in turned}
    possible = set().union(
        *(_generated(Twist(axis, (0,) * size), {t for t in twists if t.axis == axis}, Twist.plus) for axis in AXES)
    )

    def can_turn(face: str, depth: int) -> bool:
        return split(twist_of((Move(face, 1, 1, depth),), size))[0] in possible

    stuck = [face for face in FACES if not can_turn(face, 1)]
    if len(stuck) > (size == 3):  # five faces of a 3x3x3 can do the work of the sixth
        message = f"this machine cannot solve a {puzzle}: it can never turn {', '.join(stuck)}"
        raise SettingError(("joints",), f"{message}; add joints on more faces, or give them more travel")
    depths = range(2, size // 2 + 1)
    if depth := next((depth for depth in depths if not all(can_turn(face, depth) for face in FACES)), None):
        message = f"this machine cannot solve a {puzzle}: it cannot turn the inner layers"
        raise SettingError(
            ("puzzle",), f"{message}; that takes a joint that holds {depth} layers, such as claws at depth {depth}"
        )


def _check_scanning(graph: PoseGraph, orientations: dict[int, list[int]]) -> None:
    size = graph.mechanism.size
    views = {(graph.visible(pose), orientation) for pose, possible in orientations.items() for orientation in possible}
    seen = {origins(size)[orientation][facelet] for view, orientation in views for facelet in view}
    if unseen := sorted(set(range(6 * size * size)) - seen - graph.mechanism.never_seen()):
        names = ", ".join(facelet_name(size, facelet) for facelet in unseen[:9])
        more = f" and {len(unseen) - 9} more" if len(unseen) > 9 else ""
        message = f"this machine cannot scan its cube: no camera ever sees {names}{more}"
        raise SettingError(("cameras",), f"{message}; add a camera, or aim one at a face that is not covered")


def _check_loading(graph: PoseGraph, orientations: dict[int, list[int]]) -> None:
    load = graph.mechanism.load
    if graph.number(load) in orientations:
        return
    arrivals = (graph.edge(pose, load) for pose in orientations)
    if not any(edge is not None and edge.rotation is not None for edge in arrivals):
        name = next(name for name, position in load.items() if position != graph.mechanism.home[name])
        message = "the load positions together would drop the cube or make joints collide; leave it held"
        raise SettingError(("joints", name, "load"), message)


def _check_homing(graph: PoseGraph) -> None:
    mechanism, mend = graph.mechanism, "remove the switch, and align by hand"
    if mechanism.endless_period_degrees > 90 and (endless := joints_homed_by(mechanism, "index_switch")):
        message = f"a switch cannot tell at which quarter this endless joint is: {mend}"
        raise SettingError(("joints", endless[0], "stepper", "switch"), message)
    spans = vouched(mechanism, rest_spans(graph)) if mechanism.homes_blindly else [Span(mechanism.home, mechanism.home)]
    if safe_way(graph, spans, counted=False) is None:
        if seeking := joints_homed_by(mechanism, "end_switch"):
            message = f"homing it to the end of its travel could hit another joint: {mend}"
            raise SettingError(("joints", seeking[-1], "stepper", "switch"), message)
        raise SettingError(("family",), "its way home breaks its own rules from some rest pose; mend `way_home`")
