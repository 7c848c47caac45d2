"""The machine's motors, as the rest of robotd sees them. No motion but a jog reaches the board unchecked."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event

from core.errors import InputError, RobotdError, quoted
from robot.boards.board import BoardEvents, BoardOptions
from robot.boards.errors import DriveError, StoppedError
from robot.config import Machine, Position
from robot.control.assembly import board_for
from robot.control.following import Homing
from robot.control.help_by_hand import Hands, HelpByHand
from robot.control.pose_recovery import PoseRecord, record_path
from robot.control.state_machine import StateMachine, Trigger
from robot.mechanisms import Plan, Pose, check_steps
from robot.mechanisms.graph import graph_for
from robot.planner.timeline import JointMotion, Timeline, schedule

SLOWEST_SPEED = 0.05
Pace = Callable[[Plan], Timeline]


class Drive:
    """One thread at a time moves the machine; `stop` may come from any."""

    def __init__(
        self,
        machine: Machine,
        port: str | None = None,
        *,
        states: StateMachine | None = None,
        speed: float = 1.0,
        aligned: bool = False,
        at_home: bool = False,
        traffic: Path | None = None,
        pose_file: Path | None = None,
    ) -> None:
        """`aligned` is a person's word, good for the first homing, that the joints have been put in place.

        Unless robotd has asked for more, it covers the steppers without switches. `at_home` covers every joint.
        """
        if not SLOWEST_SPEED <= speed <= 1:
            raise InputError(f"The speed is a share of the configured one, from {SLOWEST_SPEED} to 1, not {speed}.")
        self.machine, self.speed, self.states = machine, speed, states or StateMachine()
        self._graph = graph_for(machine)
        self.mechanism = self._graph.mechanism
        self.board = board_for(machine, BoardOptions(port, traffic, self.states.clock))
        self.on_start_button: Callable[[], None] = lambda: None
        self.board.events = BoardEvents(lambda: self.on_start_button(), self.stop, self._toggle, self._lost)
        self._pose_file = pose_file
        hands = Hands.ALL_AT_HOME if at_home else Hands.VOUCHED if aligned else Hands.INVITED
        self._help = HelpByHand(self._graph, self.board, hands)
        self._record = PoseRecord(self._graph, None)
        self._lit: bool | None = None
        self.lamp_switched_at = -float("inf")
        """By the robot's clock."""
        self.found = ""
        """A few words on what answered when the board was last opened."""
        self._pace: Pace | None = None
        self._jogged_us: dict[str, int] = {}

    @property
    def pose(self) -> Pose:
        self.states.check_not_stopped()
        if self.states.pose is None:
            raise DriveError("The machine's pose is unknown. Home it first.")
        return self.states.pose

    def connect(self) -> str:
        """Opens the board and tells it its pins. Nothing moves. Returns a few words on what was found."""
        try:
            self.found = self.board.open()
        except RobotdError as error:
            self._lost(error)
            raise
        self._lit, self._jogged_us = None, {}
        # A port's name can change as the board is plugged in again, and what is known then goes with the board.
        path = self._pose_file or record_path(self.board)
        if self._record.path is not None:
            self._record.move_to(path)
        else:
            self._record = record = PoseRecord(self._graph, path)
            if self._help.hands is Hands.INVITED and not (record.is_empty or record.asked):
                self._help.hands = Hands.OFF  # the person has yet to hear that the machine was left in mid-motion
        self.states.fire(Trigger.CONNECT)
        return self.found

    @property
    def record_trouble(self) -> str | None:
        """Why the pose could not be written down, if it could not."""
        return self._record.trouble

    def close(self) -> None:
        """Halts any motion and frees the port. The board goes on holding the cube."""
        self.board.close()

    def stop(self) -> None:
        self.states.stop(self.board.stop)

    @property
    def lamp_is_for_pictures(self) -> bool:
        return any(board.lamp_off_in_motion for board in self.machine.boards.values())

    def light(self, on: bool) -> None:
        changed, self._lit = self._lit != on, on
        if changed:
            self.board.lamp(on)
            self.lamp_switched_at = self.states.clock.now()

    def as_played(self, plan: Plan) -> Plan:
        return plan if self.board.overlaps else plan.without_overlap()

    @contextmanager
    def paced_by(self, pace: Pace) -> Iterator[None]:
        """Meanwhile, plans that have passed the rules get their times from `pace`, and not from the config."""
        self._pace = pace
        try:
            yield
        finally:
            self._pace = None

    def timeline(self, plan: Plan) -> Timeline:
        """The plan's steps, judged afresh by the machine's rules, if the joints are at its start and the board can."""
        here, there = self.mechanism.reduced(self.pose), self.mechanism.reduced(plan.start)
        if astray := [name for name, *both in zip(self.machine.joints, here, there, strict=True) if both[0] != both[1]]:
            raise DriveError(f"The plan starts with {', '.join(astray)} elsewhere than they are. Home the machine.")
        checked = self.as_played(check_steps(self.mechanism, plan.start, plan.steps))
        timeline = self._pace(checked) if self._pace else schedule(checked, self.speed)
        self.board.check(timeline)
        return timeline

    def run(self, plan: Plan, on_step: Callable[[int], None] = lambda index: None, enough: Event | None = None) -> Plan:
        """Carries out a plan, and calls `on_step(i)` as step i completes.

        Once `enough` is set, the machine soon comes to rest between two steps. Returns the part that was made.
        """

        def step_done(index: int) -> None:
            if not self.board.remembers:
                self._record.note_progress(index + 1)
            on_step(index)

        with self.states.busy():
            timeline = self.timeline(plan)
            self._spare_the_supply()
            self._record.note_plan(plan, timeline, self.board)
            self.states.pose = None
            try:
                self.board.play(timeline._replace(enough=enough), step_done)
            except BaseException:
                self._record.note_progress(self.board.steps_done, self.board.steps_begun)
                raise
            made = plan.between(0, self.board.steps_done)
            self._arrive(made.end)
        return made

    def home(self, *, confirming: bool = False, aligned: bool = False, empty: bool = False) -> Homing:
        """Reaches a known rest pose, or moves nothing and says what a person must do.

        It may turn the cube, and it ends at the home pose only if it had to go that far. `confirming` is for a home
        job, by which a person answers an invitation to put the joints in place. `aligned` is that word given outright,
        and `empty` is the word that there is no cube to drop.
        """
        with self.states.busy():
            self._resume()
            if aligned:
                self._help.hands = Hands.ALL_AT_HOME
            spans, way = self._help.safe_way(self._record, confirming=confirming, empty=empty)
            homing = Homing(self.mechanism, spans, self._record.steps_done, way, self._record.likely_pose)
            self._help.hands = Hands.COUNTED
            if homing.may_turn_cube(self.machine.size):
                self.states.cube.lose()
            for move, under_way in way.legs:
                self._record.note_spans(under_way)
                self.board.home(move, self.speed)
            self.board.rest_at(way.end)
            self._arrive(way.end)
        return homing

    def jog(
        self,
        joint: str,
        *,
        pulse_us: int | None = None,
        steps: int | None = None,
        stroke: tuple[Position, Position] | None = None,
    ) -> None:
        """Moves a servo to a pulse, or a stepper by some steps clockwise, with no regard for the other joints.

        It goes slowly; or else as a solve would make the `stroke`, from one position to another, that ends there.
        """
        if joint not in self.machine.joints:
            raise InputError(f"There is no joint {quoted(joint)}. The joints are {', '.join(self.machine.joints)}.")
        amount = self.board.jog_amount(joint, pulse_us, steps)
        with self.states.busy():
            others = {name: us for name in self.machine.joints if name != joint and (us := self.pulse_us(name))}
            self._resume()
            self._jogged_us = others
            self._record.spans(self.board)  # the board's memory of an interrupted step will not outlast the jog
            before = 0 if steps is None else self._record.jogged(joint)
            self._record.note_jog(joint, None)
            self.states.cube.lose()
            self._help.note_jog(self._record, stepper=steps is not None)
            if stroke is None:
                self.board.jog(joint, amount)
            else:
                motion = JointMotion(joint, *stroke, 0.0, self.board.joints[joint].seconds(*stroke), turns_layer=True)
                self.board.play(Timeline((motion,)), lambda index: None)
            self._record.note_jog(joint, None if before is None else before + amount)
            if pulse_us is not None:
                self._jogged_us[joint] = pulse_us

    def pulse_us(self, joint: str) -> int | None:
        """About where a servo stands, if that is known."""
        servo, pose = self.machine.joints[joint].servo, self.states.pose
        return servo.pulse_us[pose[joint]] if servo and pose else self._jogged_us.get(joint)

    def rest_motors(self) -> None:
        """For drivers that run hot. The cube's own friction keeps the steppers in place, so their count stands."""
        if self.machine.steppers_off_between_jobs and self.states.pose is not None:
            with suppress(DriveError):  # a board that has just gone drives nothing
                self.board.free_steppers()

    def relax(self) -> None:
        """Switches every motor off, so that the joints can be moved by hand. The cube may drop."""
        with self.states.busy():
            self.states.pose, self._jogged_us = None, {}
            self.states.cube.lose()
            self._help.free_the_joints(self._record, self._record.spans(self.board), asked=self._record.asked)
            self.board.relax_servos()

    def _resume(self) -> None:
        self.states.pose, self._jogged_us = None, {}
        self.states.check_not_stopped()
        self._spare_the_supply()
        self.board.resume()
        if self.states.stopping.is_set():  # it came just then, and may have been lifted
            self.board.stop()
            raise StoppedError("The job was stopped.")

    def _spare_the_supply(self) -> None:
        if self.lamp_is_for_pictures:
            self.light(False)

    def _arrive(self, pose: Pose) -> None:
        self._record.note_rest(pose)
        self.states.arrive(pose)

    def _toggle(self) -> None:
        self.stop() if self.states.is_busy else self.on_start_button()

    def _lost(self, error: RobotdError) -> None:
        self.states.fire(Trigger.LOSE, str(error))
