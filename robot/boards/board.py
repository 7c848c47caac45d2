"""What robotd asks of a board, whatever its type and its wire."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from core.clock import Clock
from core.errors import InputError
from robot.boards.ensemble import Ensemble
from robot.boards.errors import DriveError
from robot.boards.strokes import least_servo_seconds
from robot.config import Joint, Position, SettingError
from robot.config.hardware import BoardSettings
from robot.config.shares import BoardShare
from robot.mechanisms import Pose
from robot.mechanisms.homing import HomingMove
from robot.planner.timeline import Timeline

Go = Callable[[], object] | None
"""Given when other boards move too. A board calls it once it is ready to start at a moment's notice, and starts as soon
as it returns. It does so for every step of a timeline, also for those in which it has no part: once its own
joints have come as far in the step before as the timeline needs."""
Bookmark = tuple[int, ...]
"""A board's own note of where its count of steps stood. Only that type of board reads it."""


class BoardEvents(NamedTuple):
    """Called on a thread of the board's, and must not wait for the board."""

    start_button: Callable[[], None] = lambda: None
    stop_button: Callable[[], None] = lambda: None
    only_button: Callable[[], None] = lambda: None
    """In place of those two, where one button is both. It stops a robot that is busy, and starts any other."""
    lost: Callable[[DriveError], None] = lambda error: None


class BoardOptions(NamedTuple):
    port: str | None = None
    """In place of the port, device or address in its settings."""
    traffic: Path | None = None
    """A file in which to record what crosses its wire."""
    clock: Clock = Clock()
    """For a board that keeps time on the host."""
    ensemble: Ensemble | None = None
    """Shared by all such boards of a machine."""


class Advice(NamedTuple):
    """A finding for `robotd doctor`."""

    status: Literal["ok", "warning", "problem"]
    message: str


class Reached(NamedTuple):
    """How far a board remembers getting in a timeline."""

    steps_done: int
    moving: bool
    """Whether the next step may have begun."""
    alone: bool = False
    """Whether the board is sure that the step after that one had not."""


class Unfinished(NamedTuple):
    """A step that the board remembers beginning, and never finished."""

    targets: Pose
    """Where the servos were to end, as far as that is known: after the later step, if there were two."""
    turning: frozenset[str]
    """The steppers that it moved."""
    leading: frozenset[str] = frozenset()
    """All the joints of a later step that had begun too."""


class Board(ABC):
    """Making one touches no hardware. One thread at a time uses it, except for `stop`, which may come from any.

    The abstract methods are all that a servo board needs. The others have the answers of a board with no steppers, no
    switches and no memory.
    """

    Settings: ClassVar[type[BoardSettings]]
    """The keys of its entry in `boards`."""
    remembers = False
    """Whether it can tell afterwards how far it got. If not, the host writes down each step as it is reported, and
    until `on_step` returns the board must begin no other, except the next one if the timeline starts that early."""
    overlaps = False
    """Whether, once open, it starts a step as early as the timeline says. If not, it is given plain steps."""

    address: str
    """Its port or device."""

    def __init__(self, share: BoardShare, options: BoardOptions) -> None:
        self.share, self.options, self.events = share, options, BoardEvents()
        self.joints: Mapping[str, Joint] = share.machine.joints
        """The whole machine's; `share.joints` names its own."""
        self.steps_done = 0
        """Of the latest timeline, as far as the host has heard. It is right when `play` raises, too."""
        self.steps_begun: int | None = None
        """At most, if it is the host that begins each step."""

    @property
    def members(self) -> Sequence["Board"]:
        """The boards that it is made of."""
        return [self]

    @abstractmethod
    def problems(self) -> Iterator[SettingError]:
        """Pins that it lacks or that clash, and motors or rates that it cannot drive.

        A joint's motor may not fit it: `robot.config.motors` reports that alongside.
        """

    def least_seconds(self, name: str, source: Position, target: Position) -> float:
        """The shortest time in which it will really make a move, whatever time it is given."""
        return least_servo_seconds(self.joints, name, source, target)

    def retune(self, joints: Mapping[str, Joint]) -> None:
        """Takes other pulses, directions and times while it is open. The pins and limits stay."""
        self.joints = joints

    @abstractmethod
    def open(self) -> str:
        """Connects and sets it up, and says in a few words what was found. Nothing moves."""

    @property
    @abstractmethod
    def connected(self) -> bool: ...

    @abstractmethod
    def close(self) -> None:
        """Halts any motion and lets go of the wire. The motors go on holding the cube, if they can."""

    @abstractmethod
    def stop(self) -> None:
        """Halts every motor where it is, and refuses motion until `resume`. It never waits or raises."""

    @abstractmethod
    def resume(self) -> None:
        """Ends a halt. Raises `StoppedError` while the stop button is held."""

    @abstractmethod
    def play(self, timeline: Timeline, on_step: Callable[[int], None], go: Go = None) -> None:
        """Makes the motions of its own joints, and reports each step as it ends. On any fault it halts, and raises."""

    def check(self, timeline: Timeline) -> None:  # noqa: B027
        """Raises `DriveError` if it could not play this."""

    @abstractmethod
    def home(self, move: HomingMove, speed: float, go: Go = None) -> None:
        """Makes its own joints' part of the move."""

    def rest_at(self, pose: Pose) -> None:  # noqa: B027
        """Learns where homing has left the joints, to keep steppers within their travel."""

    @abstractmethod
    def jog(self, name: str, amount: int) -> None:
        """Slowly takes a servo to a pulse, or turns a stepper clockwise by some steps."""

    def jog_amount(self, name: str, pulse_us: int | None, steps: int | None) -> int:
        """The one that this joint's motor takes, if it is within its limits."""
        servo, stepper = self.joints[name].servo, self.joints[name].stepper
        if servo and pulse_us is not None and steps is None:
            if problem := servo.pulse_problem(pulse_us):
                mend = "Nothing was moved. Widen min_pulse_us or max_pulse_us for more."
                raise InputError(f"{name} {problem}. {mend}")
            return pulse_us
        if stepper and steps is not None and pulse_us is None:
            places = list((stepper.position_mm or {}).values())
            if abs(steps) > (most := stepper.steps_for(max(places) - min(places) if places else 360)):
                raise InputError(f"A jog of {name} is at most {'its travel' if places else 'one turn'}, {most} steps.")
            return steps
        raise InputError(f"Jog {name} by {'pulse_us' if servo else 'steps'} alone.")

    @abstractmethod
    def relax_servos(self) -> None:
        """Ends their pulses, so that they can be moved by hand. The cube may drop."""

    def free_steppers(self) -> None:  # noqa: B027
        """Switches their drivers off, until the next motion."""

    @abstractmethod
    def lamp(self, on: bool) -> None:
        """Does nothing without a lamp."""

    def advice(self) -> Iterator[Advice]:
        """Its usual troubles that do not keep it from opening. It is open, and nothing may move."""
        return iter(())

    def switches(self) -> dict[str, bool]:
        """Whether each joint's homing switch is closed."""
        return {}

    def bookmark(self) -> Bookmark:
        """Taken just before `play`, for `reached`."""
        return ()

    def reached(self, bookmark: Bookmark) -> Reached | None:
        """How far it got after the bookmark, even in an earlier run of robotd. None if it has forgotten."""
        return None

    def unfinished(self) -> Unfinished | None:
        """For when the host has no record of its own."""
        return None
