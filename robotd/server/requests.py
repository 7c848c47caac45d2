"""What a client may ask the robot to do. A request is checked in full before it is queued."""

from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from core.errors import InputError
from robot.control.drive import SLOWEST_SPEED
from robot.control.jobs import Job, JobKind
from robot.control.robot import Robot
from solver.cube import parse_moves
from solver.cube.face_orders import read_state
from solver.cube.notes import Notes
from solver.cube.patterns import read_pattern
from solver.cube.state import cube_name, require_size

LONGEST_SEARCH_SECONDS = 30
MOST_CYCLES = 10_000

CubeText = Annotated[str, Field(max_length=20_000)]
CubeSize = Annotated[int, AfterValidator(require_size)]
MethodName = Annotated[str, Field(max_length=40, description="auto, kociemba, optimal, layers or tsai")]
SearchSeconds = Annotated[float, Field(ge=0, le=LONGEST_SEARCH_SECONDS, description="The search budget")]


class _Fields(NamedTuple):
    required: str | None = None
    optional: tuple[str, ...] = ()


_FIELDS = {
    "solve": _Fields(optional=("state", "method", "seconds")),
    "scramble": _Fields(optional=("moves", "seconds")),
    "pattern": _Fields("target", ("exact_colors", "state", "method", "seconds")),
    "moves": _Fields("moves"),
    "home": _Fields(optional=("empty", "aligned")),
    "load": _Fields(optional=("empty", "aligned")),
    "cycles": _Fields("count", ("method", "seconds")),
}


class Body(BaseModel):
    """A mistyped key is an error, never a default: it could mean another motion than the one intended."""

    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class JobRequest(Body):
    kind: Literal[JobKind, "cycles"]
    moves: CubeText | None = Field(default=None, description="For `moves`, and for `scramble` in place of random")
    state: CubeText | None = Field(default=None, description="The cube as it lies in the machine, in place of a scan")
    target: CubeText | None = Field(default=None, description="For `pattern`: a name, moves or a state")
    exact_colors: bool | None = Field(default=None, description="For `pattern`: make `target` in the colours it spells")
    count: int | None = Field(default=None, ge=1, le=MOST_CYCLES, description="For `cycles`: scrambles and solves")
    method: MethodName | None = None
    seconds: SearchSeconds | None = None
    empty: bool | None = Field(
        default=None, description="For `home` and `load`: there is no cube, so homing may let go"
    )
    aligned: bool | None = Field(default=None, description="For `home` and `load`: the joints were put at home by hand")
    speed: float | None = Field(default=None, ge=SLOWEST_SPEED, le=1, description="A share of the configured speed")
    step: bool | None = Field(default=None, description="Wait before each step, for POST /api/step")
    size: CubeSize | None = Field(default=None, description="Refuse the job unless the machine takes this cube")

    def check(self, robot: Robot, behind_others: bool) -> None:
        """Raises `InputError` unless the robot could try it. A job ahead of it may yet make the cube known."""
        size = robot.machine.size
        if self.size is not None and self.size != size:
            raise InputError(f"This robot turns a {cube_name(size)}, not a {cube_name(self.size)}.")
        required, optional = _FIELDS.get(self.kind, _Fields())
        given = self.model_dump(exclude_none=True)
        if required and required not in given:
            raise InputError(f"A {self.kind} job needs `{required}`.")
        if self.target is not None and not self.target.strip():  # it would be read as no moves, and so as solved
            raise InputError("Choose a pattern first.")
        pace = () if self.kind == "measure" else ("speed", "step")  # measuring sets its own
        if unused := sorted(set(given) - {"kind", "size", *pace, required, *optional}):
            raise InputError(f"A {self.kind} job takes no `{unused[0]}`. Leave it out.")
        for request in self.one_cycle() if self.kind == "cycles" else [self]:
            robot.check(request.as_job(), now=self.kind == "cycles" or not behind_others)

    def notes(self, size: int) -> Notes:
        """How its texts are read, where they could mean something else."""
        readers = ((self.state, read_state), (self.moves, parse_moves), (self.target, read_pattern))
        return tuple(note for text, read in readers if text is not None for note in read(text, size).notes)

    def as_job(self) -> Job:
        assert self.kind != "cycles"
        # Plain letters in the usual order: the robot takes the cube's colours from them.
        state = None if self.state is None else read_state(self.state, None).stickers
        return Job(
            self.kind,
            self.moves,
            state,
            self.target,
            self.method,
            self.seconds,
            self.empty,
            self.aligned,
            self.exact_colors,
        )

    def one_cycle(self) -> tuple["JobRequest", "JobRequest"]:
        return JobRequest(kind="scramble"), JobRequest(kind="solve", method=self.method, seconds=self.seconds)
