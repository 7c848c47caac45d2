"""Checks each part of a robot without moving it, and says how to mend what is wrong."""

import random
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Literal, NamedTuple

from robot.config import Machine
from robot.cycle import calibration_path_for
from robot.drive import Drive
from robot.drive.commands import Motors
from robot.link.ports import open_port
from robot.planner import Planner
from solver.cube import random_state
from solver.errors import RobotdError
from solver.resources import cache_dir
from vision.cameras import Camera, open_cameras
from vision.fixed import load_calibration

DARKEST_USABLE_LEVEL = 25


class Finding(NamedTuple):
    check: str
    status: Literal["ok", "warning", "problem"]
    message: str


def diagnose(machine: Machine, port: str | None) -> Iterator[Finding]:
    """Loading the machine has already checked its keys, its pins, and that it can scan and solve."""
    yield Finding("config", "ok", f"{machine.path}: {machine.name}, for a {machine.puzzle}")
    yield Finding("pins", "ok", f"no clash among {len(machine.joints)} joints on the {machine.board.type}")
    for name, check in (
        ("firmware", _board(machine, port or machine.port)),
        ("cameras", _cameras(machine)),
        ("calibration", _calibration(machine)),
        ("tables", _tables(machine)),
    ):
        try:
            yield from check
        except RobotdError as error:
            yield Finding(name, "problem", str(error))


def _board(machine: Machine, port: str) -> Iterator[Finding]:
    with closing(Drive(machine, port)) as drive:
        try:
            drive.connect()
        except RobotdError as error:
            yield Finding("firmware" if port != "auto" and _opens(machine, port) else "port", "problem", str(error))
            return
        yield Finding("port", "ok", drive.port)
        found = drive.identity
        yield Finding("firmware", "ok", f"robotd {found.firmware}, protocol {found.protocol}, on the {found.board}")
        yield from _switches(machine, drive.switches())


def _opens(machine: Machine, port: str) -> bool:
    try:
        open_port(port, machine.board.baud).close()
    except RobotdError:
        return False
    return True


def _switches(machine: Machine, closed: dict[str, bool]) -> Iterator[Finding]:
    steppers = {name: joint.stepper for name, joint in machine.joints.items() if joint.stepper}
    if blind := [name for name, stepper in steppers.items() if stepper.switch is None]:
        mend = "Square the cube by hand and give --aligned at each start, or fit switches."
        yield Finding("switches", "warning", f"{', '.join(blind)}: no homing switch. {mend}")
    indexed = [name for name in steppers if name not in blind and machine.joints[name].positions is None]
    if astray := [name for name in indexed if not closed[name]]:
        mend = "If the cube is square, check the switch's wiring and closed_level; if none is fitted, remove `switch`."
        yield Finding("switches", "warning", f"{', '.join(astray)}: the homing switch is open. {mend}")
    elif indexed:
        yield Finding("switches", "ok", "every joint is on a quarter turn")


def _cameras(machine: Machine) -> Iterator[Finding]:
    for name, camera in open_cameras(machine.cameras, machine.path and machine.path.parent).items():
        with closing(camera):
            try:
                yield from _camera(f"camera {name}", camera, machine.cameras[name].shown_source)
            except RobotdError as error:
                yield Finding(f"camera {name}", "problem", str(error))


def _camera(check: str, camera: Camera, source: str) -> Iterator[Finding]:
    image = camera.frame_after(time.monotonic()).image
    if image.mean(axis=(0, 1)).max() < DARKEST_USABLE_LEVEL:
        yield Finding(check, "problem", "The picture is nearly black. Uncover the lens, add light or raise `exposure`.")
    else:
        yield Finding(check, "ok", f"{image.shape[1]}x{image.shape[0]} from {source}")
    yield from (Finding(check, "warning", text) for text in camera.warnings)


def _calibration(machine: Machine) -> Iterator[Finding]:
    path = calibration_path_for(machine)
    if not path.exists():
        yield Finding("calibration", "ok", "none; scanning works without, and better after `robotd calibrate-colors`")
        return
    calibration = load_calibration(path)
    yield Finding("calibration", "ok", f"{path}, margin {calibration.margin:.1f}")
    yield from (Finding("calibration", "warning", text) for text in calibration.warnings)


def _tables(machine: Machine) -> Iterator[Finding]:
    """Builds what is missing or damaged, and proves the tables on a solve whose every step the board could make."""
    planner, motors = Planner(machine), Motors(machine)
    planner.prepare()
    _, plan = planner.solve(random_state(machine.size, random.Random(0)), planner.mechanism.home, seconds=0.05)
    yield Finding("tables", "ok", f"in {cache_dir()}; a trial solve was planned at {plan.seconds:.2f} s")
    pose = dict(plan.start)
    try:
        for step, effect in zip(plan.steps, plan.effects, strict=True):
            motors.step(pose, step, effect.joint_seconds, effect.seconds, 1.0)
            pose |= step
    except RobotdError as error:
        yield Finding("timings", "problem", str(error))
