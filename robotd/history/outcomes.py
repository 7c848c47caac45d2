"""Between the robot's outcomes and the history's records, in both directions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from core.errors import InputError
from robotd.history.records import JobRecord, JobResult
from robotd.history.store import History
from solver.cube import size_of, solved_state

if TYPE_CHECKING:
    from robot.config import Machine
    from robot.control.jobs import Outcome
    from robot.mechanisms import Pose, Step
    from vision.fixed import Calibration

JPEG_QUALITY = 80


class Replay(NamedTuple):
    """A job's motion, with the machine as it was configured then."""

    machine: Machine
    state: str
    pose: Pose
    steps: tuple[Step, ...]
    kind: str


def describe_machine(machine: Machine) -> str:
    """The machine as a config file, with every default written out, so that a replay outlives any edit."""
    import yaml

    settings = machine.model_dump(exclude_none=True)
    for joint in settings["joints"].values():
        joint.setdefault("positions", "endless")
    for camera in settings["cameras"].values():
        camera["source"] = 0  # a replay needs no camera, and a URL may hold a password
    return yaml.safe_dump(settings, sort_keys=False, default_flow_style=None)


def count_turns(moves: str) -> int:
    return sum(move[0] not in "xyz" for move in moves.split())


def store_outcome(history: History, job: int, outcome: Outcome) -> None:
    result = JobResult(
        status=outcome.status,
        error=outcome.error,
        solved=outcome.solved,
        seconds=round(outcome.seconds, 6),
        motion_seconds=outcome.motion_seconds,
        stage_seconds={stage: round(seconds, 6) for stage, seconds in outcome.stage_seconds.items()},
        state=outcome.state or (outcome.reading.state if outcome.reading and not outcome.steps else None),
        colors=outcome.colours or (outcome.reading.colour_names if outcome.reading else {}),
        moves=outcome.moves,
        move_count=count_turns(outcome.moves),
        start_pose=outcome.start_pose or {},
        steps=list(outcome.steps),
        recoveries=outcome.recoveries,
        warnings=outcome.warnings,
        calibration=describe_calibration(outcome.calibration),
    )
    history.finish(job, result, {name: jpeg_of(image) for name, image in outcome.pictures.items()})


def jpeg_of(image: Any) -> bytes:
    import cv2

    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()


def describe_calibration(learned: Calibration | None) -> dict[str, Any] | None:
    if learned is None:
        return None
    swatches = {learned.colour_names[letter]: rgb for letter, rgb in learned.swatches.items()}
    return {"margin": learned.margin, "closest": learned.closest, "swatches": swatches}


def replay_of(history: History, job: JobRecord) -> Replay:
    """A job that never looked at the cube is replayed on a solved one."""
    from robot.control.assembly import parse_machine
    from robot.mechanisms import mechanism_for

    if not (job.steps or job.state):
        raise InputError(f"Job {job.id} ({job.status}) read no cube and planned no steps: there is nothing to replay.")
    machine = parse_machine(history.config_of(job), source=f"the machine of job {job.id}")
    pose = job.start_pose or mechanism_for(machine).home
    posed = pose.keys() == machine.joints.keys() and all(machine.joints[name].can_stop_at(pose[name]) for name in pose)
    if not posed or (job.state and size_of(job.state) != machine.size):
        raise InputError(
            f"Job {job.id} cannot be replayed: its cube or its pose in the history does not fit its machine."
        )
    return Replay(machine, job.state or solved_state(machine.size), pose, tuple(job.steps), job.kind)


def load_replays(job: int) -> list[Replay]:
    """A job's motion, or that of each part of a `cycles` job."""
    with History() as history:
        record = history.job(job)
        parts = [part for part in history.parts_of(job) if part.steps]
        return [replay_of(history, each) for each in parts or [record]]
