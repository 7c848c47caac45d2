"""What the daemon says about itself, and how the running job's events change it."""

import time
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from robot.control.jobs import Event
from robot.control.state_machine import Phase
from robot.control.stepping import NextStep
from robotd.history import JobRecord
from robotd.history.outcomes import count_turns

StatusWord = Literal["idle", "busy", "stopped", "fault", "disconnected"]
STATUS_WORDS: dict[Phase, StatusWord] = {
    Phase.DISCONNECTED: "disconnected",
    Phase.IDLE: "idle",
    Phase.BUSY: "busy",
    Phase.STOPPING: "busy",
    Phase.STOPPED: "stopped",
    Phase.FAULT: "fault",
}


@dataclass(frozen=True)
class MachineSummary:
    name: str
    family: str
    size: int
    config: str | None
    cameras: list[str]


@dataclass(frozen=True)
class Doubt:
    """A scan that the robot would not act on. `state` is its best guess, in the machine's frame."""

    job: int
    request: dict[str, Any]
    state: str
    colors: dict[str, str]
    doubtful_indexes: tuple[int, ...]
    problem: str | None
    after_turning: bool
    """Whether the job had begun to turn the cube, so that it is the result that is in doubt."""


@dataclass(frozen=True)
class Progress:
    """The running job. `share_done` is the part of its planned steps, or exercises, that have been made."""

    id: int
    kind: str
    cycle: int | None = None
    cycles: int | None = None
    stage: str | None = None
    elapsed_seconds: float = 0.0
    stage_seconds: dict[str, float] = field(default_factory=dict)
    moves: str = ""
    moves_made: int = 0
    share_done: float = 0.0
    recoveries: tuple[str, ...] = ()


@dataclass(frozen=True)
class Status:
    """`state` is the cube in the machine's frame as far as it is known, and `colors` names its letters."""

    status: StatusWord
    detail: str | None
    connected: bool
    port: str
    machine: MachineSummary
    job: Progress | None
    next_step: NextStep | None
    queue: list[int]
    last_job: JobRecord | None
    state: str | None
    colors: dict[str, str]
    cube_changes: int
    """How often motion has turned the cube, or may have. What a person entered before the latest is out of date."""
    stops: int
    doubt: Doubt | None
    warnings: list[str]
    version: str
    clock_seconds: float


class Tracker:
    """Follows one job. Other threads read `now()` freely, because each event replaces the progress whole."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._started = self._stage_started = time.monotonic()
        self._planned_steps = 0
        self.has_turned = False

    def now(self) -> Progress:
        return replace(self._progress, elapsed_seconds=round(time.monotonic() - self._started, 3))

    def follow(self, event: Event) -> None:
        progress = self._progress
        self.has_turned |= event.get("stage") == "motion" or (
            event["type"] == "step" and count_turns(event["moves"]) > 0
        )
        if event["type"] == "stage":
            now, spent = time.monotonic(), dict(progress.stage_seconds)
            if progress.stage:
                spent[progress.stage] = round(spent.get(progress.stage, 0.0) + now - self._stage_started, 6)
            self._stage_started = now
            self._progress = replace(progress, stage=event["stage"], stage_seconds=spent)
        elif event["type"] == "plan":
            self._planned_steps = event["steps"]
            self._progress = replace(progress, moves=event["moves"])
            if progress.stage != "motion":  # or else it revises the plan that is under way
                self._progress = replace(self._progress, moves_made=0, share_done=0.0)
        elif event["type"] == "recovery":
            self._progress = replace(progress, recoveries=(*progress.recoveries, event["message"]))
        elif event["type"] == "exercise":
            self._progress = replace(progress, share_done=round(event["index"] / event["count"], 3))
        elif event["type"] == "step" and progress.stage == "motion" and self._planned_steps:
            self._progress = replace(
                progress,
                moves_made=progress.moves_made + count_turns(event["moves"]),
                share_done=round((event["index"] + 1) / self._planned_steps, 3),
            )
