"""The robot's one state: whether it is free, and what is known of its pose and its cube.

docs/internals/architecture.md has the diagram. Nothing slow is done under the lock, so a stop never waits.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum, auto

from core.clock import Clock
from core.errors import InputError, JobError
from robot.boards.errors import StoppedError
from robot.control.known_cube import KnownCube
from robot.mechanisms import Pose

BUSY = "The robot is busy. Wait for it, or stop it."
AFTER_A_STOP = "The next job homes the machine first."
STOP_POLL_SECONDS = 0.01
"""How often a thread that waits for something else looks for a stop."""


class Phase(Enum):
    DISCONNECTED = auto()
    IDLE = auto()
    BUSY = auto()
    STOPPING = auto()
    """The board has been told to halt, and the job has yet to end. Nothing lifts the halt in this phase."""
    STOPPED = auto()
    FAULT = auto()


class Trigger(Enum):
    CONNECT = auto()
    LOSE = auto()
    BEGIN = auto()
    FINISH = auto()
    FAIL = auto()
    STOP = auto()


_AT_REST = {Trigger.BEGIN: Phase.BUSY, Trigger.LOSE: Phase.DISCONNECTED, Trigger.FAIL: Phase.FAULT}
TRANSITIONS: dict[Phase, dict[Trigger, Phase]] = {
    Phase.DISCONNECTED: _AT_REST | {Trigger.CONNECT: Phase.IDLE},
    Phase.IDLE: _AT_REST | {Trigger.STOP: Phase.STOPPED},
    Phase.BUSY: {Trigger.FINISH: Phase.IDLE, Trigger.FAIL: Phase.FAULT, Trigger.STOP: Phase.STOPPING},
    Phase.STOPPING: {Trigger.FINISH: Phase.STOPPED, Trigger.FAIL: Phase.STOPPED},
    Phase.STOPPED: _AT_REST,
    Phase.FAULT: _AT_REST | {Trigger.STOP: Phase.STOPPED},
}
"""A trigger that a phase does not list leaves it as it is."""


class UnavailableError(JobError):
    """The robot cannot take this now."""


class StateMachine:
    def __init__(self, clock: Clock | None = None) -> None:
        self.clock = clock or Clock()
        self.phase = Phase.DISCONNECTED
        self.detail: str | None = None
        """Why the robot is disconnected, stopped or at fault. None while it has yet to try connecting."""
        self.pose: Pose | None = None
        """None while it moves, and from a stop, a fault or a jog until it has homed."""
        self.cube = KnownCube()
        self.stops = 0
        """How many there have been. Work that was asked for before the latest never begins."""
        self.begun = 0
        """How many jobs and chores have had the robot."""
        self.stopping = threading.Event()
        """The phase STOPPING, as something that a search or a wait can watch."""
        self.fault: str | None = None
        """Set while busy, to end in FAULT for this reason."""
        self.on_change: Callable[[], None] = lambda: None
        self._lock = threading.RLock()
        self._owner: int | None = None

    @property
    def is_busy(self) -> bool:
        return self.phase in (Phase.BUSY, Phase.STOPPING)

    def fire(self, trigger: Trigger, detail: str | None = None) -> None:
        with self._lock:
            changed = self._apply(trigger, detail)
        if changed:
            self.on_change()

    def stop(self, halt: Callable[[], None]) -> None:
        """`halt` tells the board. It comes after the change of phase, so that `check_not_stopped` misses no stop."""
        with self._lock:
            self._apply(Trigger.STOP)
        halt()
        self.on_change()  # of `stops`, if of nothing else

    def check_no_stop_since(self, stops: int | None) -> None:
        if stops not in (None, self.stops):
            raise StoppedError("The robot was stopped after this was asked for, so nothing was started.")

    def check_not_stopped(self) -> None:
        if self.stopping.is_set():
            raise StoppedError("The job was stopped.")

    def arrive(self, pose: Pose) -> None:
        with self._lock:
            self.pose = pose if self.phase is Phase.BUSY else None

    @contextmanager
    def busy(self, stops: int | None = None) -> Iterator[None]:
        """Gives this thread the robot, if it has not got it already. `stops` is the count when the work was ordered."""
        if self._owner == threading.get_ident():
            yield
            return
        with self._lock:
            if self.is_busy:
                raise UnavailableError(BUSY)
            self.check_no_stop_since(stops)
            self._owner, self.fault = threading.get_ident(), None
            standing = self.detail if self.phase is Phase.FAULT else None
            self._apply(Trigger.BEGIN)
        try:
            self.on_change()
            yield
        except InputError:
            self.fault = standing  # nothing was done
            raise
        except Exception as error:
            self.fault = str(error)
            raise
        finally:
            self._owner = None
            self.fire(Trigger.FINISH if self.fault is None else Trigger.FAIL, self.fault)

    def _apply(self, trigger: Trigger, detail: str | None = None) -> bool:
        if trigger in (Trigger.CONNECT, Trigger.LOSE, Trigger.STOP):
            self.pose = None
        self.stops += trigger is Trigger.STOP
        self.begun += trigger is Trigger.BEGIN
        before, phase = (self.phase, self.detail), TRANSITIONS[self.phase].get(trigger)
        if phase is Phase.STOPPED:
            # A stop does not wipe out the reason for a fault.
            detail = f"{self.detail} {AFTER_A_STOP}" if self.phase is Phase.FAULT else AFTER_A_STOP
        if phase is not None:
            self.phase, self.detail = phase, detail
            self.stopping.set() if phase is Phase.STOPPING else self.stopping.clear()
        return (self.phase, self.detail) != before
