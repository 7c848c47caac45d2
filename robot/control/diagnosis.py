"""Checks each part of a robot without moving it, and says how to mend what is wrong.

`diagnose` opens the boards and cameras itself. `diagnose_running` makes the same checks on those that a daemon holds.
"""

import random
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from typing import Literal, NamedTuple

from core.errors import RobotdError
from core.resources import cache_dir
from robot.boards.board import Board
from robot.boards.errors import NoBoardError
from robot.boards.servo_board import ServoBoard
from robot.config import Machine
from robot.config.comparing import differences, listed, settings_of
from robot.control.assembly import board_for, load_machine
from robot.control.drive import Drive
from robot.control.robot import Robot, calibration_path_for
from robot.control.state_machine import Phase
from robot.mechanisms import Pose, mechanism_for
from robot.mechanisms.homing import joints_homed_by
from robot.planner import Planner
from robot.planner.timeline import schedule
from solver.cube import random_state
from vision.cameras import Camera, CameraError, Frame, open_cameras
from vision.cameras.images import Image
from vision.fixed import Scanner, load_calibration
from vision.fixed.aiming import find_view, nudge_advice
from vision.fixed.sampling import at_view_size

DARKEST_USABLE_LEVEL = 25
Status = Literal["ok", "warning", "problem"]


class Finding(NamedTuple):
    check: str
    status: Status
    message: str


def diagnose(machine: Machine, port: str | None) -> Iterator[Finding]:
    """Loading the machine has already checked its keys, its pins, and that it can scan and solve."""
    yield from _config(machine)
    with closing(Drive(machine, port)) as drive:
        for board, label in _labelled(drive):
            yield from _board(board, label)
        yield from _each(
            switches=_switches(drive),
            cameras=_lit(drive, _own_cameras(machine)),
            calibration=_calibration(machine),
            tables=_tables(drive),
        )


def diagnose_running(robot: Robot) -> Iterator[Finding]:
    """For a robot that is between jobs. It opens nothing, and commands nothing."""
    machine, drive, states, cameras = robot.machine, robot.drive, robot.states, robot.cameras
    yield from _config(machine)
    yield from _each(config=_edits(machine))
    if not robot.prepared:
        status: Status = "problem" if states.phase is Phase.FAULT else "warning"
        yield Finding("tables", status, states.detail or "They are being loaded.")
        return
    yield from _each(
        port=_held_boards(drive),
        switches=_switches(drive),
        cameras=_cameras(machine, cameras, states.pose, lambda camera: camera.latest() or _fresh_frame(camera)),
        calibration=(Finding("calibration", "warning", text) for text in robot.calibration_warnings),
        tables=_tables(drive, robot.planner, robot.options.method, threads=1),
    )


def _each(**checks: Iterator[Finding]) -> Iterator[Finding]:
    for name, check in checks.items():
        try:
            yield from check
        except RobotdError as error:
            yield Finding(name, "problem", str(error))


def _config(machine: Machine) -> Iterator[Finding]:
    yield Finding("config", "ok", f"{machine.path}: {machine.name}, for a {machine.puzzle}")
    types = " and the ".join(board.type for board in machine.boards.values())
    yield Finding("pins", "ok", f"no clash among {len(machine.joints)} joints on the {types}")


def _edits(machine: Machine) -> Iterator[Finding]:
    if machine.path and (changes := differences(settings_of(machine), settings_of(load_machine(machine.path)))):
        mend = "They count once the file is read again, or anything is saved."
        yield Finding("config", "warning", f"The file has edits that are not in use: {listed(changes)}. {mend}")


def _labelled(drive: Drive) -> list[tuple[Board, str]]:
    boards = drive.board.members
    return [(board, f" {board.share.name}" if len(boards) > 1 else "") for board in boards]


def _held_boards(drive: Drive) -> Iterator[Finding]:
    if not drive.board.connected:
        yield Finding("port", "problem", drive.states.detail or "It is being opened.")
        return
    yield Finding("port", "ok", drive.board.address)
    yield Finding("board", "ok", drive.found)
    for board, label in _labelled(drive):
        yield from (Finding(f"board{label}", *advice) for advice in board.advice())


def _board(board: Board, label: str) -> Iterator[Finding]:
    answer = "board" if isinstance(board, ServoBoard) else "firmware"
    try:
        found = board.open()
        yield Finding(f"port{label}", "ok", board.address)
        yield Finding(f"{answer}{label}", "ok", found)
        yield from (Finding(f"board{label}", *advice) for advice in board.advice())
    except RobotdError as error:
        yield Finding(("port" if isinstance(error, NoBoardError) else answer) + label, "problem", str(error))


def _switches(drive: Drive) -> Iterator[Finding]:
    if not drive.board.connected:
        return
    if blind := joints_homed_by(drive.mechanism, "hand"):
        mend = "Square the cube by hand and give --aligned at each start, or fit switches."
        yield Finding("switches", "warning", f"{', '.join(blind)}: no homing switch. {mend}")
    if seeking := list(filter(drive.machine.overlap_of, joints_homed_by(drive.mechanism, "end_switch"))):
        risk = "a motion cut short in its overlap cannot be finished, so homing may need your help"
        mend = "To avoid that, give each `overlap_seconds: 0`."
        yield Finding("overlap", "warning", f"{', '.join(seeking)}: {risk}. {mend}")
    indexed = joints_homed_by(drive.mechanism, "index_switch")
    if astray := [name for name in indexed if not drive.board.switches()[name]]:
        mend = "If the cube is square, check the switch's wiring and closed_level; if none is fitted, remove `switch`."
        yield Finding("switches", "warning", f"{', '.join(astray)}: the homing switch is open. {mend}")
    elif indexed:
        yield Finding("switches", "ok", "every joint is on a quarter turn")


def _lit(drive: Drive, check: Iterator[Finding]) -> Iterator[Finding]:
    """Under the lamp, as in a job, if the board is there to light it."""
    if drive.board.connected:
        drive.board.lamp(True)
    yield from check
    if drive.board.connected:
        drive.board.lamp(False)


def _own_cameras(machine: Machine) -> Iterator[Finding]:
    cameras = open_cameras(machine.cameras, machine.path and machine.path.parent)
    with ExitStack() as opened:
        for camera in cameras.values():
            opened.callback(camera.close)
        yield from _cameras(machine, cameras, None, _fresh_frame)


def _fresh_frame(camera: Camera) -> Frame:
    return camera.frame_after(time.monotonic())


def _cameras(
    machine: Machine, cameras: Mapping[str, Camera], pose: Pose | None, take: Callable[[Camera], Frame]
) -> Iterator[Finding]:
    """A machine whose pose is unknown is taken to be at home."""
    if not machine.cameras:
        yield Finding("cameras", "ok", "none; each cube is entered by hand, and no result is checked")
    for name, camera in cameras.items():
        try:
            yield from _camera(name, camera, take(camera).image, machine, pose)
        except RobotdError as error:
            yield Finding(f"camera {name}", "problem", str(error))


def _camera(name: str, camera: Camera, image: Image, machine: Machine, pose: Pose | None) -> Iterator[Finding]:
    check, settings = f"camera {name}", machine.cameras[name]
    is_dark = image.mean(axis=(0, 1)).max() < DARKEST_USABLE_LEVEL
    if is_dark:
        yield Finding(check, "problem", "The picture is nearly black. Uncover the lens, add light or raise `exposure`.")
    else:
        yield Finding(check, "ok", f"{image.shape[1]}x{image.shape[0]} from {settings.shown_source}")
    yield from (Finding(check, "warning", text) for text in camera.warnings)
    if not is_dark:
        yield _view(name, image, machine, pose)


def _view(name: str, image: Image, machine: Machine, pose: Pose | None) -> Finding:
    check, settings = f"view {name}", machine.cameras[name]
    mechanism, sampled = mechanism_for(machine), settings.facelets(machine.size)
    if 2 * len(sampled & mechanism.covered(pose or mechanism.home)) > len(sampled):
        where = "as it stands" if pose else "while it is at home"
        return Finding(check, "ok", f"not checked, because the machine hides most of the cube {where}")
    try:
        found = find_view(at_view_size(name, settings, image), settings, machine.size)
    except CameraError as error:
        return Finding(check, "warning", str(error))
    if found is None:
        return Finding(check, "ok", f"not checked, because no {machine.puzzle} was made out in the picture")
    if found.is_nudged:
        return Finding(check, "warning", nudge_advice(name, found, settings))
    return Finding(check, "ok", f"the patches lie on the stickers; the cube was found at `{found.as_yaml}`")


def _calibration(machine: Machine) -> Iterator[Finding]:
    if not machine.cameras:
        return
    path = calibration_path_for(machine)
    if not path.exists():
        yield Finding("calibration", "ok", "none; scanning works without, and better after `robotd calibrate-colors`")
        return
    calibration = load_calibration(path)
    yield Finding("calibration", "ok", f"{path}, margin {calibration.margin:.1f}")
    misfits = Scanner(machine.cameras, machine.size, machine.centres, calibration).warnings
    yield from (Finding("calibration", "warning", text) for text in (*misfits, *calibration.warnings))


def _tables(
    drive: Drive, planner: Planner | None = None, method: str | None = None, threads: int | None = None
) -> Iterator[Finding]:
    """Builds what is missing or damaged, and proves the tables on a solve whose every step the board could make."""
    machine = drive.machine
    planner = planner or Planner(machine)
    planner.prepare(method)
    cube = random_state(machine.size, random.Random(0))
    _, plan = planner.solve(cube, planner.mechanism.home, seconds=0.05, threads=threads, method=method)
    yield Finding("tables", "ok", f"in {cache_dir()}; a trial solve was planned at {plan.seconds:.2f} s")
    plain_seconds = plan.without_overlap().seconds
    plain = [board for board in drive.board.members if board.connected and board.share.joints and not board.overlaps]
    if plain and plan.seconds < plain_seconds:
        loss = f"This firmware plays the trial solve as plain steps, in {plain_seconds:.2f} s"
        if len(drive.board.members) > 1:
            loss += f", and every board waits for {', '.join(board.share.name for board in plain)}"
        gain = f"After `robotd flash` they overlap, and take {plan.seconds:.2f} s."
        yield Finding("overlap", "warning", f"{loss}. {gain}")
    try:
        board_for(machine).check(schedule(plan))
    except RobotdError as error:
        yield Finding("timings", "problem", str(error))
