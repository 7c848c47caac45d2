"""Routes for the cameras and joints: looking, jogging, timing, and saving what was found."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from fastapi import APIRouter, Depends
from pydantic import Field, ValidationError

from core.errors import InputError, quoted
from robot.config.errors import Key
from robot.config.hardware import Position, ServoSettings, StepperSettings
from robot.control.measuring.proposal import LeftAlone, Proposal, ProposedTime
from robot.control.state_machine import UnavailableError
from robot.control.tuning import question_before_jog
from robot.mechanisms import mechanism_for
from robotd.history import NotFoundError
from robotd.history.outcomes import jpeg_of
from robotd.server.api.records import Jpeg
from robotd.server.deadline import Stops, refuse_if_late
from robotd.server.requests import Body
from robotd.server.status import Status
from robotd.server.supervisor import Supervisor
from solver.cube import facelet_name
from solver.cube.state import SIZES
from vision.cameras import CameraError
from vision.cameras.settings import CameraSettings, Pixel, Pixels
from vision.fixed.aiming import find_view
from vision.fixed.sampling import at_view_size

FRAME_SECONDS = 0.12
MOST_STICKERS = 6 * max(SIZES) ** 2
Named = TypeVar("Named")


class ViewChange(Body):
    """All of `view`, or only the points that have changed. The others are then left as they are."""

    view: dict[str, Pixel] | None = Field(default=None, max_length=8, description="Every corner, as in the config")
    corners: dict[str, Pixel | None] = Field(default={}, max_length=8, description="Some corners; null removes one")
    adjust: dict[str, Pixels] = Field(default={}, max_length=MOST_STICKERS, description="The patches of some stickers")

    def applied_to(self, settings: CameraSettings) -> dict[str, object]:
        view = {**(settings.view if self.view is None else self.view), **self.corners}
        view = {corner: pixel for corner, pixel in view.items() if pixel is not None}
        return settings.model_dump() | {"view": view, "adjust": settings.adjust | self.adjust}


class JogRequest(Body):
    pulse_us: int | None = Field(default=None, description="For a servo: where to go")
    steps: int | None = Field(default=None, description="For a stepper: how far to turn clockwise, at most one turn")
    ask: bool = Field(default=False, description="Answer with a `question` in place of making a large jump")
    position: str | None = Field(default=None, description="With `ask`: going near its saved pulse is no large jump")


class JointChange(Body):
    pulse_us: dict[str, int] = Field(default_factory=dict, max_length=16, description="For a servo, by position")
    reversed: bool | None = Field(default=None, description="For a stepper")


class Acceptance(Body):
    job: int = Field(description="The measuring job whose times were looked at")


@dataclass
class Timings:
    job: int
    times: list[ProposedTime]
    left_alone: list[LeftAlone]
    frames_per_second: dict[str, float]


@dataclass
class SampledPatch:
    sticker: str
    x: int
    y: int
    radius: int


@dataclass
class CameraSummary:
    name: str
    width: int
    height: int
    view: dict[str, tuple[float, float]]
    patches: list[SampledPatch]
    adjust: dict[str, tuple[tuple[float, float], ...]]


@dataclass
class ProposedView(CameraSummary):
    names_guessed: bool
    notes: list[str]


@dataclass
class JointSummary:
    name: str
    servo: ServoSettings | None
    stepper: StepperSettings | None
    turns: bool
    home: Position


@dataclass
class JogAnswer(JointSummary):
    """If there is a `question`, nothing has moved."""

    question: str | None


class _Previews:
    """However many people watch, each camera's picture is fetched and encoded once in a while, and shared."""

    def __init__(self, supervisor: Supervisor) -> None:
        self._robot = supervisor.robot
        self._latest: dict[str, tuple[float, asyncio.Future[bytes | None]]] = {}

    async def jpeg(self, name: str) -> bytes | None:
        asked_at, picture = self._latest.get(name, (0.0, None))
        if picture is None or (picture.done() and time.monotonic() - asked_at > FRAME_SECONDS):
            picture = asyncio.ensure_future(asyncio.to_thread(self._take, name))
            self._latest[name] = (time.monotonic(), picture)
        return await asyncio.shield(picture)

    def _take(self, name: str) -> bytes | None:
        camera = self._robot.cameras.get(name)
        frame = camera and camera.latest()
        return jpeg_of(frame.image) if frame else None


def routes(supervisor: Supervisor) -> APIRouter:
    router, robot, previews = APIRouter(tags=["equipment"]), supervisor.robot, _Previews(supervisor)

    def camera_settings(name: str, change: ViewChange | None) -> CameraSettings:
        settings = _named(robot.machine.cameras, "camera", name)
        try:
            if change is not None:
                settings = CameraSettings.model_validate(change.applied_to(settings))
            settings.patches(robot.machine.size)
        except ValueError as error:
            reason = error.errors()[0]["msg"] if isinstance(error, ValidationError) else str(error)
            raise InputError(f"These points do not fit: {reason.removeprefix('Value error, ')}.") from None
        return settings

    def camera_summary(name: str, change: ViewChange | None = None) -> CameraSummary:
        settings, size = camera_settings(name, change), robot.machine.size
        by_facelet = settings.patches(size)
        seen = sorted(by_facelet.keys() - mechanism_for(robot.machine).never_seen())
        patches = [SampledPatch(facelet_name(size, at), *patch) for at in seen for patch in by_facelet[at]]
        return CameraSummary(name, settings.width, settings.height, settings.view, patches, settings.adjust)

    def joint_summary(name: str) -> JointSummary:
        joint = _named(robot.machine.joints, "joint", name)
        return JointSummary(name, joint.servo, joint.stepper, joint.turns, joint.home)

    @router.get("/cameras")
    def list_cameras() -> list[CameraSummary]:
        return [camera_summary(name) for name in robot.machine.cameras]

    @router.get("/cameras/{name}/frame.jpg", response_class=Jpeg)
    async def read_frame(name: str) -> Jpeg:
        _named(robot.machine.cameras, "camera", name)
        if jpeg := await previews.jpeg(name):
            return Jpeg(jpeg)
        raise _no_picture(name)

    @router.post("/cameras/{name}/preview")
    def preview_view(name: str, change: ViewChange) -> CameraSummary:
        """The patches that these points would give. Nothing is saved."""
        return camera_summary(name, change)

    @router.post("/cameras/{name}/find")
    def propose_view(name: str, rough: ViewChange | None = None) -> ProposedView:
        """Finds the cube in a live frame. Its corners are named after the nearest points given, or else saved."""
        settings, camera = camera_settings(name, rough), robot.cameras.get(name)
        if not (frame := camera and camera.latest()):
            raise _no_picture(name)
        try:
            found = find_view(at_view_size(name, settings, frame.image), settings, robot.machine.size)
        except CameraError as error:
            raise UnavailableError(str(error)) from None
        if found is None:
            raise UnavailableError(
                f"No {robot.machine.puzzle} was made out in the picture of camera {quoted(name)}. "
                "Put a scrambled one in, squarely, well lit and uncovered, or drag the points."
            )
        summary = camera_summary(name, ViewChange(view=dict(found.view), adjust=rough.adjust if rough else {}))
        return ProposedView(**vars(summary), names_guessed=found.names_guessed, notes=found.caveats(settings))

    @router.patch("/cameras/{name}")
    def save_view(name: str, change: ViewChange) -> CameraSummary:
        """Writes the points to the config file, and uses them from now on."""
        settings = camera_settings(name, change)
        changes: dict[Key, object]
        if change.view is None:
            changes = {("view", corner): pixel for corner, pixel in change.corners.items()}
        else:
            changes = {("view",): settings.view}
        changes |= {("adjust", sticker): pixels for sticker, pixels in change.adjust.items()}
        if not changes:
            raise InputError("Give the points to save: `view`, `corners` or `adjust`.")
        supervisor.save_settings({("cameras", name, *key): _whole_numbers(points) for key, points in changes.items()})
        return camera_summary(name)

    @router.get("/joints")
    def list_joints() -> list[JointSummary]:
        return [joint_summary(name) for name in robot.machine.joints]

    @router.post("/joints/{name}/jog", dependencies=[Depends(refuse_if_late)])
    def jog_joint(name: str, jog: JogRequest, stops: Stops = None) -> JogAnswer:
        """Moves one motor slowly, with no check for collisions, and answers when it has arrived."""
        joint = joint_summary(name)
        question = question_before_jog(robot.drive, name, jog.pulse_us, jog.position) if jog.ask else None
        if question is None:
            supervisor.jog(name, pulse_us=jog.pulse_us, steps=jog.steps, stops=stops)
        return JogAnswer(**vars(joint), question=question)

    @router.post("/relax", dependencies=[Depends(refuse_if_late)])
    def relax_joints(stops: Stops = None) -> Status:
        """Switches every motor off, so that the joints can be moved by hand. The cube may drop."""
        supervisor.relax(stops)
        return supervisor.status()

    @router.patch("/joints/{name}")
    def save_joint(name: str, change: JointChange) -> JointSummary:
        """Writes the settings to the config file, and uses them from now on."""
        servo = joint_summary(name).servo
        is_servo = servo is not None
        if (bool(change.pulse_us), change.reversed is None) != (is_servo, is_servo):
            raise InputError(f"Joint {name} takes `{'pulse_us' if is_servo else 'reversed'}`, and only that.")
        if servo:
            if not set(change.pulse_us) <= set(positions := [str(position) for position in servo.pulse_us]):
                raise InputError(f"The positions of joint {name} are {', '.join(positions)}. Give pulses for those.")
            pulses = change.pulse_us.items()
            for at, pulse in pulses:
                if problem := servo.pulse_problem(pulse):
                    raise InputError(f"{name} {problem} at {at}. Nothing was saved.")
            supervisor.save_settings({("joints", name, "servo", "pulse_us", at): pulse for at, pulse in pulses})
        else:
            supervisor.save_settings({("joints", name, "stepper", "reversed"): change.reversed})
        return joint_summary(name)

    def proposed() -> tuple[int, Proposal]:
        if (latest := supervisor.proposal) is None:
            raise NotFoundError("No times are proposed. Start a job of kind measure.")
        return latest

    @router.get("/timings")
    def read_timings() -> Timings:
        """What the latest measuring job proposes. It is kept until a setting is saved, or robotd ends."""
        job, proposal = proposed()
        return Timings(job, proposal.times, proposal.left_alone, proposal.frames_per_second)

    @router.post("/timings/accept")
    def accept_timings(acceptance: Acceptance) -> Status:
        """Writes the proposed times to the config file, and uses them from now on."""
        job, proposal = proposed()
        if job != acceptance.job:
            raise InputError(f"The times now proposed are those of job {job}. Look at them first.")
        supervisor.save_settings(proposal.changes)
        return supervisor.status()

    return router


def _whole_numbers(points: Any) -> Any:
    """Without the ".0" that a person would not write."""
    if isinstance(points, dict):
        return {name: _whole_numbers(each) for name, each in points.items()}
    if isinstance(points, tuple):
        return [_whole_numbers(each) for each in points]
    return int(points) if isinstance(points, float) and points.is_integer() else points


def _no_picture(camera: str) -> UnavailableError:
    return UnavailableError(f"Camera {quoted(camera)} gives no picture. `robotd doctor` says why.")


def _named(things: Mapping[str, Named], kind: str, name: str) -> Named:
    if name not in things:
        raise NotFoundError(f"There is no {kind} {quoted(name)}. The {kind}s are {', '.join(things)}.")
    return things[name]
