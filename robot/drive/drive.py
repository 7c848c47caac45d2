"""The machine's motors, as the rest of robotd sees them."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from robot.drive import whereabouts
from robot.drive.commands import BoardMove, Motors, Pose
from robot.drive.connection import Connection, Progress
from robot.drive.homing import Homing
from robot.drive.whereabouts import Whereabouts
from robot.link.errors import DisconnectedError, DriveError
from robot.link.handshake import find_board
from robot.link.protocol import Identity, State
from robot.link.traffic import Recorder
from robot.link.wire import Wire
from solver.errors import InputError, quoted

if TYPE_CHECKING:
    from robot.config import Machine
    from robot.mechanisms import Plan

SLOWEST_SPEED = 0.05
JOG_US_PER_SECOND = 1500


class Drive:
    """One thread at a time moves the machine; `stop` and `lamp` may come from any.

    `pose` is None until `home` or `settle` has succeeded, and again after a stop, a fault or a jog. The `on_...`
    callbacks run on the link's thread, and must not wait for the board.
    """

    def __init__(self, machine: "Machine", port: str, *, record: Path | None = None) -> None:
        self.machine, self.port = machine, port
        self.on_start_button: Callable[[], None] | None = None
        self.on_stop_button: Callable[[], None] | None = None
        self.on_lost: Callable[[DriveError], None] | None = None
        self._asked_port, self._record = port, record
        self._motors = Motors(machine)
        self._recorder: Recorder | None = None
        self._connection: Connection | None = None
        self._homed = False
        self._known: Whereabouts | None = None
        self._interrupted: tuple[list[Pose], Progress] | None = None
        self._jogged_us: dict[str, int] = {}

    @property
    def connected(self) -> bool:
        return self._connection is not None and self._connection.session.failure is None

    @property
    def identity(self) -> Identity:
        return self._link().session.identity

    @property
    def pose(self) -> Pose | None:
        if not (self._homed and self._known and self._known.goal and self._connection):
            return None
        session = self._connection.session
        return None if session.failure or session.stopping or session.state.halted else dict(self._known.goal)

    def connect(self) -> None:
        """Opens the port and tells the board its pins. Nothing moves."""
        if self.connected:
            return
        self._homed, self._jogged_us = False, {}
        if self._record and not self._recorder:
            self._recorder = Recorder(self._record)
        baud = self.machine.board.baud
        self.port = find_board(baud) if self._asked_port == "auto" else self._asked_port
        self._connection = Connection(Wire(self.port, baud, self._recorder), self._motors, self._reported, self._failed)

    def close(self) -> None:
        """Halts any motion and frees the port. The board goes on holding the cube."""
        if self._connection:
            if self._connection.session.state.queued:
                self._connection.halt()
            self._connection.session.close()
        if self._recorder:
            self._recorder.close()
            self._recorder = None

    def stop(self) -> None:
        if self._connection:
            self._connection.session.stop()

    def run(self, plan: "Plan", *, speed: float = 1.0, on_step: Callable[[int], None] | None = None) -> None:
        """Carries out a checked plan, and calls `on_step(i)` as step i completes."""
        _check_speed(speed)
        link = self._link()
        link.raise_if_halted()
        pose = self.pose
        if pose is None:
            raise DriveError("The machine's pose is unknown. Home it first.")
        if astray := [name for name in pose if not self._motors.same_place(name, pose[name], plan.start[name])]:
            raise DriveError(f"The plan starts with {', '.join(astray)} elsewhere than they are. Home the machine.")
        poses = list(accumulate(plan.steps, lambda before, step: {**before, **step}, initial=dict(plan.start)))
        moves = [
            self._motors.step(before, step, effect.joint_seconds, effect.seconds, speed)
            for before, step, effect in zip(poses, plan.steps, plan.effects, strict=False)
        ]
        progress = link.new_progress()
        self._homed, self._interrupted = False, (poses, progress)
        link.stream(moves, progress, on_step)
        self._homed, self._interrupted, self._known = True, None, Whereabouts(poses[-1])

    def home(self, steps: Sequence[Pose], *, aligned: bool = False, speed: float = 1.0) -> None:
        """Reaches a known pose from any rest pose, by steps that name where joints go, wherever they are.

        `aligned` is a person's word that the steppers without switches are square and at home.
        """
        _check_speed(speed)
        self._arrive(Homing(self._link(), self._motors, self._resume(), speed).follow(steps, aligned=aligned))

    def settle(self, *, aligned: bool = False, speed: float = 1.0) -> Pose | None:
        """Completes the step that a stop or a fault cut short, and returns that rest pose; None if it is unknown.

        A stepper that was turning ends on a quarter turn, but not always the planned one: scan the cube again.
        """
        _check_speed(speed)
        if (pose := self.pose) is not None:
            return pose
        known = self._resume()
        if known.goal is None:
            return None
        pose = Homing(self._link(), self._motors, known, speed).complete(known.goal, aligned=aligned)
        self._arrive(pose)
        return dict(pose)

    def jog(self, joint: str, *, pulse_us: int | None = None, steps: int | None = None) -> None:
        """Moves a servo to a pulse, or a stepper by some steps clockwise, with no regard for the other joints."""
        motors = self._motors
        if joint in motors.servos and pulse_us is not None and steps is None:
            servo = motors.servos[joint]
            if not servo.min_pulse_us <= pulse_us <= servo.max_pulse_us:
                limits = f"{servo.min_pulse_us} to {servo.max_pulse_us}"
                raise InputError(f"{joint} takes pulses of {limits} us. Widen min_pulse_us or max_pulse_us for more.")
            before = self._jogged_us.get(joint)
            seconds = servo.homing_seconds if before is None else abs(pulse_us - before) / JOG_US_PER_SECOND
            ms = max(1, round(seconds * 1000))
            move = BoardMove(ms, (f"V{motors.number[joint]}:{pulse_us}:{ms}",))
            self._jogged_us[joint] = pulse_us
        elif joint in motors.steppers and steps is not None and pulse_us is None:
            per_turn = motors.steppers[joint].steps_per_turn
            if abs(steps) > per_turn:
                raise InputError(f"A jog of {joint} is at most one turn, {per_turn} steps.")
            move = BoardMove(0, (motors.gentle_turn(joint, steps * 360 / per_turn),))
        elif joint in motors.number:
            raise InputError(f"Jog {joint} by {'pulse_us' if joint in motors.servos else 'steps'} alone.")
        else:
            raise InputError(f"There is no joint {quoted(joint)}. The joints are {', '.join(self.machine.joints)}.")
        self._move_unchecked(move)

    def rehearse(self, edited: "Machine", joint: str, start: int | str, end: int | str) -> None:
        """One stroke of a joint that is at `start`, at full speed, by settings that may not be saved yet.

        Like a jog, it has no regard for the other joints. The pins and limits stay those that the board was given.
        """
        motors, seconds = Motors(edited), edited.joints[joint].seconds(start, end)
        self._move_unchecked(motors.step({joint: start}, {joint: end}, {joint: seconds}, seconds, 1.0))
        if joint in motors.servos:
            self._jogged_us[joint] = motors.servos[joint].pulse_us[end]

    def lamp(self, on: bool) -> None:
        """Does nothing on a machine without a lamp."""
        if self.machine.board.lamp_pin is not None:
            self._link().command(f"LAMP {int(on)}")

    def release(self) -> None:
        """Switches the drivers and servos off, so that the joints can be moved by hand. The cube may drop."""
        self._homed, self._interrupted, self._known, self._jogged_us = False, None, Whereabouts(), {}
        self._link().command("DISABLE")
        self._link().command("RELAX")

    def switches(self) -> dict[str, bool]:
        """Whether each joint's homing switch is closed."""
        return self._link().switches()

    def _link(self) -> Connection:
        if not self._connection:
            raise DisconnectedError("The board is not connected.")
        self._connection.session.raise_failure()
        return self._connection

    def _resume(self) -> Whereabouts:
        """Readies the board for motion, and works out where the last motion ended."""
        link = self._link()
        self._homed = False
        link.resume()
        if self._interrupted:
            self._known = whereabouts.after_interruption(self._motors, *self._interrupted, link.session.last_move())
            self._interrupted = None
        elif self._known is None:
            self._known = whereabouts.from_board(self._motors, link.session.last_move())
        return self._known

    def _move_unchecked(self, move: BoardMove) -> None:
        self._resume()
        self._known = Whereabouts()
        self._link().perform(move)

    def _arrive(self, pose: Pose) -> None:
        for text in self._motors.travel_limits(pose):
            self._link().command(text)
        self._homed, self._known, self._jogged_us = True, Whereabouts(pose), {}

    def _reported(self, before: State, after: State) -> None:
        if after.presses != before.presses and self.on_start_button:
            self.on_start_button()
        if after.mode == "button" != before.mode and self.on_stop_button:
            self.on_stop_button()

    def _failed(self, error: DriveError) -> None:
        if self.on_lost:
            self.on_lost(error)


def _check_speed(speed: float) -> None:
    if not SLOWEST_SPEED <= speed <= 1:
        raise InputError(f"The speed is a share of the configured one, from {SLOWEST_SPEED} to 1, not {speed}.")
