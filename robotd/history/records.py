"""What the history keeps about a job."""

from dataclasses import dataclass, field
from typing import Any, Literal

JobStatus = Literal["queued", "running", "done", "failed", "stopped"]
Positions = dict[str, int | str]


@dataclass(frozen=True, kw_only=True)
class JobResult:
    """How a job ended. `state` is the cube, in the machine's frame, at `start_pose` and before `steps`."""

    status: JobStatus
    error: str | None = None
    solved: bool | None = False
    """None if the machine had no camera to check its result."""
    seconds: float | None = None
    motion_seconds: float = 0.0
    stage_seconds: dict[str, float] = field(default_factory=dict)
    state: str | None = None
    colors: dict[str, str] = field(default_factory=dict)
    moves: str = ""
    move_count: int = 0
    start_pose: Positions = field(default_factory=dict)
    steps: list[Positions] = field(default_factory=list)
    recoveries: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    calibration: dict[str, Any] | None = None


@dataclass(frozen=True, kw_only=True)
class JobRecord(JobResult):
    """A job, from the moment it was asked for. `parent` is the `cycles` job that it belongs to, if any."""

    id: int
    kind: str
    source: str
    parent: int | None
    machine: str
    created_at: str
    request: dict[str, Any]
    pictures: list[str]


@dataclass(frozen=True)
class Statistics:
    """Over one machine's solves that turned the cube and saw it solved, or had no camera to look."""

    machine: str
    machines: list[str]
    """Every machine that has a job in the history."""
    solves: int
    unchecked_solves: int
    """Those among `solves` that no camera saw."""
    untimed_solves: int
    """Those that were asked to go slowly or step by step. Every other figure leaves them out, `solves` too."""
    unfinished_solves: int
    best_seconds: float | None
    mean_seconds: float | None
    average_of_5_seconds: float | None
    mean_move_count: float | None
    mean_stage_seconds: dict[str, float]
    recent: list[JobRecord]
