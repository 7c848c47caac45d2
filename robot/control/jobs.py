"""What a robot can be asked to do, and how it went."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from robot.control.measuring.proposal import Proposal
    from robot.mechanisms import Pose, Step
    from vision.fixed import Calibration
    from vision.fixed.learning import Example
    from vision.reading import Reading

JobKind = Literal["solve", "scan", "scramble", "pattern", "moves", "calibrate", "measure", "home", "load"]

Event = dict[str, Any]
"""Ready for JSON. By `type`:

- `stage`: `stage` begins (connect, home, scan, solve, plan, motion, verify, calibrate or measure).
- `state`: the cube is now `state` in the machine's frame; `colors` names each letter's colour.
- `plan`: `moves` are about to be made, in `steps` steps and `seconds`. It comes again, for the whole motion, if the
  search finds a faster way on while the machine moves.
- `step`: step `index` of some motion is done. It took `seconds`, and the cube underwent `moves`.
- `exercise`: measuring goes on to `what`, which is number `index`, from 0, of `count`.
- `recovery`: the job carries on after the fault in `message`.
"""
OnEvent = Callable[[Event], None]


@dataclass(frozen=True)
class Job:
    kind: JobKind = "solve"
    moves: str | None = None
    """For `moves`, and for `scramble` in place of a random state."""
    state: str | None = None
    """For `solve` and `pattern`: the cube as it lies in the machine, in place of the first scan.

    If nothing is known of the pose, as when robotd has just started, it is the cube as it lies in the home pose.
    """
    target: str | None = None
    """For `pattern`: a name, moves or a state."""
    method: str | None = None
    seconds: float | None = None
    """The search budget; by default one that suits the machine."""
    empty: bool | None = None
    """For `home` and `load`: a person's word that there is no cube in the machine, so that homing may let go."""
    aligned: bool | None = None
    """For `home` and `load`: a person's word that every joint has been put at home by hand."""
    exact_colours: bool | None = None
    """For `pattern`: `target` is a state in colour initials, to be made in those very colours however the cube lies."""

    @property
    def confirms(self) -> bool:
        """Whether it answers an invitation to put the steppers without switches in place."""
        return self.kind == "home" and self.aligned is None

    @property
    def needs_preparing(self) -> bool:
        """Homing and loading need neither a camera nor any table, and measuring needs only the cameras."""
        return self.kind not in ("home", "load", "measure")


@dataclass
class Outcome:
    """`state`, `start_pose` and `steps` belong together: they replay the job's last planned motion."""

    kind: JobKind
    status: Literal["done", "failed", "stopped"] = "done"
    solved: bool | None = False
    """Whether the camera saw a solved cube after the last turn. None if a goal was reached with no camera to check."""
    error: str | None = None
    state: str | None = None
    colours: dict[str, str] = field(default_factory=dict)
    """Of the letters of `state`, if it was turned. A later scan names the letters anew."""
    start_pose: Pose | None = None
    steps: tuple[Step, ...] = ()
    moves: str = ""
    motion_seconds: float = 0.0
    """The planned time of `steps`."""
    seconds: float = 0.0
    stage_seconds: dict[str, float] = field(default_factory=dict)
    recoveries: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    reading: Reading | None = None
    """The last scan, in the machine's frame as that scan ended."""
    pictures: dict[str, Any] = field(default_factory=dict)
    """Annotated BGR images, by stage."""
    examples: list[Example] = field(default_factory=list)
    """What a calibration was learned from."""
    calibration: Calibration | None = None
    calibration_path: Path | None = None
    proposal: Proposal | None = None
    """The times that a measuring job found, which are not yet saved."""

    def as_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "status": self.status,
            "solved": self.solved,
            "error": self.error,
            "state": self.state,
            "moves": self.moves,
            "start_pose": self.start_pose,
            "steps": list(self.steps),
            "motion_seconds": round(self.motion_seconds, 6),
            "seconds": round(self.seconds, 6),
            "stage_seconds": {stage: round(seconds, 6) for stage, seconds in self.stage_seconds.items()},
            "recoveries": self.recoveries,
            "warnings": self.warnings,
        }
