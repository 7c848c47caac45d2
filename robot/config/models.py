"""The schema of a machine file. What only one family needs is checked by that family's mechanism."""

import unicodedata
from collections.abc import Mapping
from itertools import permutations
from pathlib import Path
from typing import Annotated, Any, Literal, Self, cast

from pydantic import BeforeValidator, Field, SerializeAsAny, ValidationInfo, field_validator, model_validator

from core.errors import quoted
from robot.config.errors import Key, SettingError, suggestion
from robot.config.hardware import BoardSettings, Pin, Position, Section, ServoSettings, StepperSettings
from solver.cube import FACES
from solver.cube.state import SIZES, cube_name, listed_cubes, size_called
from vision.cameras.settings import CameraSettings

FORMAT = 2
COLOURS = ("white", "yellow", "red", "orange", "green", "blue")
MOST_POSITIONS = 8
MOST_OVERLAP_SHARE = 0.4
TURN_KINDS = ("", "layer_", "rotation_")
TURN_TIME_KEYS = tuple(f"{kind}{amount}_seconds" for kind in TURN_KINDS for amount in ("quarter", "half"))

Seconds = Annotated[float, Field(ge=0.001, le=20)]
Overlap = Annotated[float, Field(ge=0, le=20)]
BoardTypes = Mapping[str, type[BoardSettings]]
"""The keys that each type of board takes. The schema is given these, as the context of its validation."""


def _read_board(entry: object, info: ValidationInfo) -> object:
    if not isinstance(entry, dict):
        return entry
    types, name = cast(BoardTypes, info.context), str(entry.get("type")).strip().lower()
    if "type" not in entry:
        raise SettingError(("type",), f"missing; choose from {', '.join(types)}")
    if name not in types:
        raise SettingError(("type",), f"{quoted(name)} is not a type of board; {suggestion(name, types)}")
    return types[name].model_validate(entry | {"type": name})


def _pins_of(section: Section | None, key: Key) -> dict[Key, Pin]:
    return {(*key, name): pin for name, pin in section or () if name.endswith("pin") and pin is not None}


class Joint(Section):
    """One motor and its stops. A joint that turns has `quarter_seconds`; one that slides has `stroke_seconds`."""

    positions: tuple[Position, ...] | None
    """None for a joint that turns without end."""
    home: Position
    load: Position
    quarter_seconds: Seconds | None = None
    half_seconds: Seconds | None = None
    layer_quarter_seconds: Seconds | None = None
    layer_half_seconds: Seconds | None = None
    rotation_quarter_seconds: Seconds | None = None
    rotation_half_seconds: Seconds | None = None
    stroke_seconds: Seconds | dict[str, Seconds] | None = None
    overlap_seconds: Overlap | None = None
    """In place of the machine's."""
    servo: ServoSettings | None = None
    stepper: StepperSettings | None = None
    least_seconds: dict[tuple[Position, Position], float] = Field(default={}, exclude=True)
    """By start and end, the time below which the joint's board cannot make a move. Not a key of the file."""

    @property
    def turns(self) -> bool:
        return self.quarter_seconds is not None

    @property
    def homed_by(self) -> Literal["command", "end_switch", "index_switch", "hand"]:
        """A servo goes where it is told. A stepper needs a switch, at one end or at every quarter turn, or a person."""
        if self.stepper is None:
            return "command"
        return "hand" if self.stepper.switch is None else "end_switch" if self.positions else "index_switch"

    def along_travel(self) -> list[Position]:
        """Its positions in the order of its motor's pulses or places. Empty if it is endless."""
        if self.servo:
            return sorted(self.positions or (), key=self.servo.pulse_us.__getitem__)
        return sorted(self.positions or (), key=self.stepper.place) if self.stepper else list(self.positions or ())

    def jogged_between(self, amount: int | None) -> tuple[Position, Position]:
        """Two positions that a jogged joint lies between, the nearer last. `amount` is a servo's pulse, if known."""
        if self.servo and amount is not None:
            return self.servo.stops_around(amount)
        order = self.along_travel() or [self.home, int(self.home) + 90]
        return order[0], order[-1]

    def pins(self) -> dict[Key, Pin]:
        """By their keys below the joint's."""
        motor, settings = ("servo", self.servo) if self.servo else ("stepper", self.stepper)
        pins = _pins_of(settings, (motor,))
        return pins | _pins_of(self.stepper and self.stepper.switch, (motor, "switch"))

    def can_stop_at(self, position: object) -> bool:
        if self.positions is None:
            return type(position) is int and position % 90 == 0
        return type(position) in (int, str) and position in self.positions

    def seconds(self, start: Position, end: Position, *, turning_layer: bool = False, rotating: bool = False) -> float:
        """How long a move really takes. It may turn a layer, or rotate the whole cube, or neither."""
        asked = self._asked_seconds(start, end, turning_layer, rotating)
        return max(asked, self.least_seconds.get((start, end), 0.0))

    def shortest_seconds(self) -> float:
        """Of all the moves that its file gives a time for."""
        moves, kinds = permutations(self.positions or (0, 90), 2), ((False, False), (True, False), (False, True))
        return min(self._asked_seconds(*move, *kind) for move in moves for kind in kinds)

    def _asked_seconds(self, start: Position, end: Position, turning_layer: bool, rotating: bool) -> float:
        """Each quarter beyond the second adds as much as the second did."""
        if isinstance(self.stroke_seconds, dict):
            return self.stroke_seconds.get(f"{start}-{end}") or self.stroke_seconds[f"{end}-{start}"]
        if self.quarter_seconds is None:
            return self.stroke_seconds or 0.0
        quarter, half = self.quarter_seconds, self.half_seconds
        if turning_layer and self.layer_quarter_seconds:
            quarter, half = self.layer_quarter_seconds, self.layer_half_seconds
        if rotating and self.rotation_quarter_seconds:
            quarter, half = self.rotation_quarter_seconds, self.rotation_half_seconds
        further = quarter if half is None else half - quarter
        return round(quarter + further * (abs(int(end) - int(start)) // 90 - 1), 6)

    @model_validator(mode="before")
    @classmethod
    def _load_defaults_to_home(cls, data: Any) -> Any:
        return {"load": data["home"]} | data if isinstance(data, dict) and "home" in data else data

    @field_validator("positions", mode="before")
    @classmethod
    def _read_positions(cls, positions: object) -> object:
        if positions is None or str(positions).lower() == "endless":
            return None
        if not isinstance(positions, list | tuple) or any(type(item) not in (int, str) for item in positions):
            raise ValueError("give a list such as [-90, 0, 90] or [in, out], or the word endless")
        if len(set(positions)) != len(positions) or not 2 <= len(positions) <= MOST_POSITIONS:
            raise ValueError(f"list 2 to {MOST_POSITIONS} different positions, or write endless")
        return tuple(positions)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key in ("home", "load"):
            if not self.can_stop_at(position := getattr(self, key)):
                mend = suggestion(position, self.positions) if self.positions else "give a multiple of 90"
                if isinstance(position, str) and position.lstrip("-").isdecimal():
                    mend = "write a number without quotes"
                raise SettingError((key,), f"the joint cannot stop at {position}; {mend}")
        if self.servo and self.stepper:
            raise ValueError("give the joint exactly one motor: either 'servo' or 'stepper'")
        if self.turns == (self.stroke_seconds is not None):
            raise ValueError("give either quarter_seconds, for a joint that turns, or stroke_seconds")
        self._check_turning() if self.turns else self._check_sliding()
        return self

    def _check_turning(self) -> None:
        if self.positions is not None:
            angles = sorted(position for position in self.positions if isinstance(position, int) and position % 90 == 0)
            if len(angles) < len(self.positions) or angles[-1] - angles[0] != 90 * (len(angles) - 1):
                raise SettingError(("positions",), "list every multiple of 90 in the travel, such as [-90, 0, 90]")
        for prefix in TURN_KINDS:
            quarter, half = getattr(self, prefix + "quarter_seconds"), getattr(self, prefix + "half_seconds")
            if half is not None and (quarter is None or half < quarter):
                raise SettingError((prefix + "half_seconds",), f"needs a {prefix}quarter_seconds that is no longer")

    def _check_sliding(self) -> None:
        for key in TURN_TIME_KEYS:
            if getattr(self, key) is not None:
                raise SettingError((key,), "is for joints that turn; remove it")
        if self.positions is None:
            raise SettingError(("positions",), "only a joint that turns can be endless; list the positions")
        if isinstance(self.stroke_seconds, dict):
            strokes = {f"{a}-{b}": f"{b}-{a}" for a in self.positions for b in self.positions if a != b}
            for stroke in self.stroke_seconds:
                if stroke not in strokes:
                    raise SettingError(("stroke_seconds", stroke), f"no such stroke; {suggestion(stroke, strokes)}")
            for stroke, back in strokes.items():
                if stroke not in self.stroke_seconds and back not in self.stroke_seconds:
                    raise SettingError(("stroke_seconds",), f"add a time for {stroke}, or give one number for all")


class Machine(Section):
    format: Literal[1, 2] = 2
    name: str = Field(min_length=1, max_length=64)
    family: str
    """A name, or a Python file. Once the machine is loaded, a file's path is absolute."""
    mechanism: dict[str, Any] = Field(default={})
    """The family's own settings, which it checks."""
    puzzle: str = "3x3x3"
    search_seconds: float | None = Field(default=None, gt=0, le=600)
    overlap_seconds: Overlap = 0.0
    verify: Literal["watch", "full"] = "watch"
    steppers_off_between_jobs: bool = False
    boards: dict[str, Annotated[SerializeAsAny[BoardSettings], BeforeValidator(_read_board)]] = Field(default={})
    """A machine without any can only be planned for."""
    joints: dict[str, Joint] = Field(min_length=1, max_length=16)
    cameras: dict[str, CameraSettings] = Field(default={}, max_length=8)
    centres: dict[str, str] | None = None
    path: Path | None = Field(default=None, exclude=True)
    """The file that this was read from; None for a preset. Not a key of the file."""

    @property
    def size(self) -> int:
        return int(self.puzzle.partition("x")[0])

    @property
    def family_file(self) -> Path | None:
        return Path(self.family) if self.family.endswith(".py") else None

    def pins(self) -> dict[Key, Pin]:
        """Every pin that the file names, by its key there."""
        pins = {("joints", name, *key): pin for name, j in self.joints.items() for key, pin in j.pins().items()}
        for name, board in self.boards.items():
            pins |= _pins_of(board, ("boards", name))
        return pins

    def overlap_of(self, joint: str) -> float:
        """For how many seconds before its motion ends the other joints may treat this one as arrived."""
        own = self.joints[joint].overlap_seconds
        return self.overlap_seconds if own is None else own

    def facelets_in_view(self) -> frozenset[int]:
        """The stickers, in the machine's frame, that some camera sees if nothing covers them."""
        return frozenset().union(*(camera.facelets(self.size) for camera in self.cameras.values()))

    @model_validator(mode="before")
    @classmethod
    def _name_defaults_to_family(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("name") is None:
            return data | {"name": Path(str(data.get("family"))).name.removesuffix(".py")[:64] or "robot"}
        return data

    @field_validator("cameras", "mechanism", mode="before")
    @classmethod
    def _may_be_empty(cls, section: object) -> object:
        return {} if section is None else section

    @field_validator("family")
    @classmethod
    def _read_family(cls, family: str) -> str:
        return family if family.endswith(".py") else family.lower()

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if any(unicodedata.category(character) == "Cc" for character in name):
            raise ValueError("keep the name on one line, without control characters")
        return name

    @field_validator("puzzle", mode="before")
    @classmethod
    def _read_puzzle(cls, puzzle: object) -> str:
        if (size := size_called(str(puzzle))) is None or size not in SIZES:
            name = f"a {cube_name(size)}" if size else quoted(str(puzzle))
            raise ValueError(f"robotd does not take {name}; write {listed_cubes('or')}")
        return cube_name(size)

    @field_validator("centres")
    @classmethod
    def _check_centres(cls, centres: dict[str, str] | None) -> dict[str, str] | None:
        if centres is None:
            return None
        for face, colour in centres.items():
            if face.upper() not in tuple(FACES):
                raise SettingError((face,), f"not a face; {suggestion(face, FACES)}")
            if colour.lower() not in COLOURS:
                raise SettingError((face,), f"not a sticker colour; {suggestion(colour, COLOURS)}")
        named = {face.upper(): colour.lower() for face, colour in centres.items()}
        if len(set(named.values())) != len(FACES):
            raise ValueError("give each of U, R, F, D, L and B its own colour")
        return named

    @model_validator(mode="after")
    def _check_overlaps(self) -> Self:
        for name, joint in sorted(self.joints.items(), key=lambda item: item[1].shortest_seconds()):
            if self.overlap_of(name) > (most := round(MOST_OVERLAP_SHARE * joint.shortest_seconds(), 6)):
                inherited = joint.overlap_seconds is None
                raise SettingError(
                    ("overlap_seconds",) if inherited else ("joints", name, "overlap_seconds"),
                    f"more than {MOST_OVERLAP_SHARE:.0%} of the shortest motion of {name}; write at most {most:g}"
                    + (", or give that joint an overlap_seconds of its own" if inherited else ""),
                )
        return self

    @model_validator(mode="after")
    def _check_cameras(self) -> Self:
        if self.centres and self.size % 2 == 0:
            raise SettingError(("centres",), f"a {self.puzzle} has no fixed centres; remove this key")
        for name, camera in self.cameras.items():
            try:
                camera.patches(self.size)
            except ValueError as error:
                raise SettingError(("cameras", name), str(error)) from None
        return self
