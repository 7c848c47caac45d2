"""Running one job from a shell: questions at the keyboard, Ctrl-C, and leaving the machine ready for the next."""

import threading
from contextlib import ExitStack
from datetime import datetime

from core.errors import JobError, RobotdError
from core.files import keep_newest, write_atomically
from core.resources import data_dir
from robot.control.jobs import Job, OnEvent, Outcome
from robot.control.robot import Robot
from robot.mechanisms import Step
from robot.mechanisms.plan import format_step
from robotd.cli.output import notice, warn
from robotd.history import History
from robotd.history.outcomes import jpeg_of
from robotd.job_runner import JobRunner
from robotd.keys import ask
from robotd.signals import on_ending

KEPT_FAILED_SCANS = 20


def confirm_step(step: Step) -> bool:
    return ask(f"Next: {format_step(step)}")


def run_once(robot: Robot, job: Job, load_first: bool, on_event: OnEvent | None = None) -> tuple[int | None, Outcome]:
    """The job's number in the history, and its outcome. Ends at the home pose, from which homing turns no face."""
    robot.check(job)
    robot.connect()
    if job.needs_preparing:
        robot.prepare()
    with robot.states.busy(), on_ending(lambda _: _stop_soon(robot), hang_up=False):
        if load_first:
            number, opened = _run_on_record(robot, Job("load"))
            if opened.status != "done":
                return number, opened
            if not ask("Put the cube in."):
                raise JobError("Stopped before the job began.")
        number, outcome = _run_on_record(robot, job, on_event)
        outcome.warnings += robot.return_home()
    _save_failed_scan(outcome)
    return number, outcome


def _run_on_record(robot: Robot, job: Job, on_event: OnEvent | None = None) -> tuple[int | None, Outcome]:
    with ExitStack() as opened:
        try:
            runner = JobRunner(robot, opened.enter_context(History()))
            asked = vars(job) | {"step": True if robot.options.confirm else None}
            number = runner.register({key: value for key, value in asked.items() if value is not None}, "command")
        except RobotdError as error:
            warn(f"The job is not in the history. {error}")
            return None, robot.run(job, on_event)
        return number, runner.run(number, job, on_event)


def _stop_soon(robot: Robot) -> None:
    """On a thread of its own, because the code that a signal interrupted may hold the link's lock."""
    threading.Thread(target=robot.stop, name="stop", daemon=True).start()


def _save_failed_scan(outcome: Outcome) -> None:
    if outcome.status != "failed" or not outcome.pictures:
        return
    folder = data_dir() / "failed-jobs"
    path = folder / f"{datetime.now():%Y-%m-%d-%H%M%S}.jpg"
    picture = outcome.pictures.get("verify", next(iter(outcome.pictures.values())))
    try:
        write_atomically(path, jpeg_of(picture))
    except RobotdError as error:
        warn(str(error))
        return
    keep_newest(folder, KEPT_FAILED_SCANS)
    notice(f"What was sampled, and how it was read: {path}")
