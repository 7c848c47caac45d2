"""What is known of the joints after motion was cut short."""

from dataclasses import dataclass, field

from robot.drive.commands import Motors, Pose
from robot.drive.connection import Progress
from robot.link.protocol import LastMove


@dataclass
class Whereabouts:
    """The rest pose that the machine is in or on its way to, and the steppers whose count was lost on the way.

    Each lost stepper has the direction in which it was turning: 1 for clockwise, or -1. `servos_under_way` is a step
    of the way home that was itself cut short.
    """

    goal: Pose | None = None
    lost: dict[str, int] = field(default_factory=dict)
    servos_under_way: Pose = field(default_factory=dict)


def after_interruption(motors: Motors, poses: list[Pose], progress: Progress, last: LastMove) -> Whereabouts:
    """Where a plan through these poses got to.

    The board may have run on after the host last heard from it, so its own record counts first. A board without one
    lost its power, and with that stopped at the moment when it fell silent.
    """
    done, recorded = progress.done, progress.count(last.done)
    trusted = last.source != "none" and last.session == progress.session and done <= recorded <= progress.sent
    if trusted:
        done = recorded
    if done == progress.sent or (trusted and last.source == "ram" and not last.moving):
        return Whereabouts(poses[done])
    before, goal = poses[done], poses[done + 1]
    turning = [name for name in motors.steppers if before[name] != goal[name]]
    return Whereabouts(goal, {name: 1 if int(goal[name]) > int(before[name]) else -1 for name in turning})


def from_board(motors: Motors, last: LastMove) -> Whereabouts:
    """A step that an earlier run of robotd left unfinished, if the board has had power ever since."""
    if last.source != "ram" or not last.moving:
        return Whereabouts()
    lost = {name: 1 for name in motors.steppers if last.steppers >> motors.number[name] & 1}
    positions = {name: motors.servo_position(name, last.pulses_us[motors.number[name]]) for name in motors.servos}
    if any(positions[name] is None and last.pulses_us[motors.number[name]] for name in positions):
        return Whereabouts(None, lost)  # a servo was jogged, or the config has changed
    goal = {name: position for name, position in positions.items() if position is not None}
    if len(goal) < len(positions) or not all(map(motors.any_quarter_will_do, motors.steppers)):
        return Whereabouts(None, lost, goal)
    return Whereabouts(goal | {name: motors.machine.joints[name].home for name in motors.steppers}, lost)
