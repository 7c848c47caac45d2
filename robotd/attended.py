"""Running one job from a shell: questions at the keyboard, Ctrl-C, and leaving the machine ready for the next."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

import cv2

from robot.cycle import Job, Outcome, Robot
from robot.mechanisms import Step
from robot.mechanisms.plan import format_step
from robotd.output import notice, warn
from solver.errors import JobError, RobotdError
from solver.files import write_atomically
from solver.resources import data_dir

KEPT_FAILED_SCANS = 20
ENDINGS = (signal.SIGINT, signal.SIGTERM)


def ask(question: str) -> bool:
    """Enter is yes. Any text, Ctrl-C, SIGTERM or the end of input, is no."""
    _drop_typed_ahead()
    before = {ending: signal.signal(ending, signal.default_int_handler) for ending in ENDINGS}
    try:
        print(f"{question} [Enter: go on, q: stop] ", end="", file=sys.stderr, flush=True)
        return sys.stdin.readline() in ("\n", "\r\n")
    except KeyboardInterrupt:
        return False
    finally:
        for ending, handler in before.items():
            signal.signal(ending, handler)


def _drop_typed_ahead() -> None:
    """An Enter from before the question must not close the machine on the hand that loads it."""
    if sys.platform != "win32" and sys.stdin.isatty():
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)


def confirm_step(step: Step) -> bool:
    return ask(f"Next: {format_step(step)}")


def run_attended(robot: Robot, job: Job, load_first: bool) -> Outcome:
    """Ends at the home pose, from which the next run's homing turns no face."""
    robot.check(job)
    robot.connect()
    robot.prepare()
    cancel = threading.Event()
    with _stopped_by_signals(robot, cancel):
        if load_first:
            opened = robot.run(Job("load"), cancel=cancel)
            if opened.status != "done":
                return opened
            if not ask("Put the cube in."):
                raise JobError("Stopped before the job began.")
        outcome = robot.run(job, cancel=cancel)
        if outcome.status != "stopped" and robot.pose is not None:
            parked = robot.run(Job("home"), cancel=cancel)
            if parked.error:
                outcome.warnings.append(f"The machine did not return home: {parked.error}")
    _save_failed_scan(outcome)
    return outcome


@contextmanager
def _stopped_by_signals(robot: Robot, cancel: threading.Event) -> Iterator[None]:
    def stop(*_: object) -> None:
        cancel.set()
        # On a thread of its own, because the interrupted code may hold the link's lock.
        threading.Thread(target=robot.stop, name="stop", daemon=True).start()

    before = {ending: signal.signal(ending, stop) for ending in ENDINGS}
    try:
        yield
    finally:
        for ending, handler in before.items():
            signal.signal(ending, handler)


def _save_failed_scan(outcome: Outcome) -> None:
    if outcome.status != "failed" or not outcome.pictures:
        return
    folder = data_dir() / "failed-jobs"
    path = folder / f"{datetime.now():%Y-%m-%d-%H%M%S}.jpg"
    picture = outcome.pictures.get("verify", next(iter(outcome.pictures.values())))
    try:
        write_atomically(path, cv2.imencode(".jpg", picture)[1].tobytes())
    except RobotdError as error:
        warn(str(error))
        return
    for old in sorted(folder.glob("*.jpg"))[:-KEPT_FAILED_SCANS]:
        old.unlink(missing_ok=True)
    notice(f"What was sampled, and how it was read: {path}")
