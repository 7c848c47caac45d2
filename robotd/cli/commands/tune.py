"""`robotd tune`"""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from core.errors import InputError, RobotdError
from robotd.cli import options

if TYPE_CHECKING:
    from robot.control.tuning import Tuner

KEYS = """\
Only this joint moves, and no rule is checked. Take the cube out, and keep the other joints clear.
A servo's first move is a jump, at full speed, to about its home pulse.
  left, right  jog (also - and +)          up, down  larger or smaller jogs
  n, p         next or previous position, at full speed with the overshoot
  Enter        servo or slide: keep this place for the position; other stepper: the jogs so far are a quarter turn
  r            reverse the direction       t, T      less or more time for a move
  o, O         less or more overshoot, towards longer pulses or clockwise;  u, U  the other way
  s            save                        q         quit (Ctrl-C stops the joint and quits)"""
ARROWS = {"left": "-", "right": "+"}


def command(
    joint: Annotated[str | None, typer.Argument(help="The joint, as named in the config.")] = None,
    port: options.Port = None,
    config: options.Config = None,
    measure: Annotated[
        bool, typer.Option("--measure", help="With the cube in: time every servo by camera, and propose its times.")
    ] = False,
    accept: Annotated[bool, typer.Option("--accept", help="With --measure: save the times without asking.")] = False,
    load: options.Load = False,
    aligned: options.Aligned = False,
    as_json: options.Json = False,
) -> None:
    """Jog one joint from the keyboard and save its settings, or measure the servos' times."""
    if measure:
        if joint is not None:
            raise InputError("--measure times every servo. Leave out the joint's name.")
        from robotd.cli.measuring import measure_times

        measure_times(options.user_machine(config), port, accept=accept, load=load, aligned=aligned, as_json=as_json)
        return
    if accept or load or aligned or as_json:
        raise InputError("--accept, --load, --aligned and --json are for --measure. Add that, or leave them out.")
    from robot.control.drive import Drive
    from robot.control.tuning import Tuner, joint_named

    machine = options.user_machine(config)
    if joint is None:
        raise InputError(f"Name the joint to tune: {', '.join(machine.joints)}. Or add --measure.")
    name = joint_named(machine, joint)
    options.require_terminal("robotd tune")
    assert machine.path is not None
    with closing(Drive(machine, port)) as drive, tempfile.TemporaryDirectory() as folder:
        drive.connect()
        print(KEYS)
        try:
            _follow_keys(Tuner(drive, name, machine.path, Path(folder, machine.path.name)), machine.path)
        except BaseException:
            drive.stop()
            raise


def _actions(tuner: Tuner) -> dict[str, Callable[[], str | None]]:
    """Each may give a warning."""
    return {
        "-": lambda: tuner.jog(-1),
        "+": lambda: tuner.jog(1),
        "up": lambda: tuner.change_jog_size(1),
        "down": lambda: tuner.change_jog_size(-1),
        "n": lambda: tuner.stroke(1),
        "p": lambda: tuner.stroke(-1),
        "enter": tuner.keep_place,
        "r": tuner.reverse,
        "t": lambda: tuner.change_time(-1),
        "T": lambda: tuner.change_time(1),
        "o": lambda: tuner.change_overshoot(True, -1),
        "O": lambda: tuner.change_overshoot(True, 1),
        "u": lambda: tuner.change_overshoot(False, -1),
        "U": lambda: tuner.change_overshoot(False, 1),
        "s": tuner.save,
    }


def _follow_keys(tuner: Tuner, path: Path) -> None:
    from robotd.keys import END_OF_INPUT, key_presses

    actions, warned = _actions(tuner), False
    with key_presses() as next_key:
        while True:
            print(f"\r\x1b[K{tuner.describe()}{', unsaved' if tuner.unsaved else ''}", end="", flush=True)
            key = next_key()
            if key in ("q", END_OF_INPUT):
                if warned or key == END_OF_INPUT or not tuner.unsaved:
                    print()
                    return
                print("\nThere are unsaved changes: s saves them, q again drops them.")
            elif action := actions.get(ARROWS.get(key, key)):
                try:
                    warning = action()
                except RobotdError as error:  # also the stop button or a lost board: `s` must still save
                    print(f"\n{error}", file=sys.stderr)
                else:
                    if warning:
                        print(f"\n{warning}", file=sys.stderr)
                    if key == "s":
                        print(f"\nSaved to {path}")
            warned = key == "q"
