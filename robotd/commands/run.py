"""`robotd run`"""

from contextlib import closing
from typing import Annotated

import typer

from robotd import options
from robotd.output import show_outcome, warn
from solver.errors import InputError, RobotdError


def command(
    port: options.Port = None,
    config: options.Config = None,
    once: Annotated[bool, typer.Option("--once", help="Solve one cube now, and exit.")] = False,
    listen: Annotated[
        str | None,
        typer.Option(
            metavar="HOST:PORT", envvar="ROBOTD_LISTEN", show_default="127.0.0.1:7333", help="For page and API."
        ),
    ] = None,
    token: Annotated[
        str | None, typer.Option(envvar="ROBOTD_TOKEN", help="What clients must show. Needed off loopback.")
    ] = None,
    speed: options.Speed = 1.0,
    step: Annotated[bool, typer.Option("--step", help="Ask before each step. Implies --once.")] = False,
    load: options.Load = False,
    aligned: options.Aligned = False,
    puzzle: options.Puzzle = None,
    method: options.Method = None,
    to: options.Target = None,
    seconds: options.Seconds = None,
    threads: options.Threads = None,
    record: options.Record = None,
    as_json: options.Json = False,
) -> None:
    """Drive the robot: a job for each start from its button, the keyboard, the page or the API."""
    size = options.puzzle_size(puzzle)
    machine = options.user_machine(config)
    if size not in (None, machine.size):
        raise InputError(f"{machine.name} takes a {machine.puzzle}. Leave out --puzzle, or use another --config.")
    once = once or step
    if not once and (load or to is not None):
        raise InputError("--load and --to go with --once. The daemon takes loading and patterns as jobs.")

    from robot.cycle import Job, Robot, RunOptions
    from robotd.attended import confirm_step, run_attended

    for flag, given in (("--step", step), ("--load", load)):
        if given:
            options.require_terminal(flag)
    job = Job("solve" if to is None else "pattern", target=to, method=method)
    chosen = RunOptions(speed, threads, method, seconds, confirm_step if step else None, record, aligned)
    with closing(Robot(machine, port, options=chosen)) as robot:
        robot.check(job)
        if not once:
            from robotd.daemon import serve

            serve(robot, listen=listen, token=token, as_json=as_json)
            return
        outcome = run_attended(robot, job, load)

    from robotd.history import record_job

    try:
        job_id = record_job(machine, job, outcome)
    except RobotdError as error:
        job_id = None
        warn(f"The job is not in the history. {error}")
    show_outcome(outcome, as_json, id=job_id, machine=str(machine.path))
    if outcome.status != "done":
        raise typer.Exit(1)
