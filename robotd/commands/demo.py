"""`robotd demo`"""

import random
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from robotd import options
from robotd.output import emit
from solver.cube import random_state
from solver.errors import InputError

DEFAULT_MACHINE = "six-motor"
SLOWEST_SPEED = 0.05
WATCHABLE_SPEED = 0.25


def command(
    machine_name: options.MachineName = None,
    scramble: options.Scramble = None,
    speed: Annotated[
        float | None,
        typer.Option(show_default="0.25 with a motor on each face, else 1", help="A share of the machine's speed."),
    ] = None,
    firmware: options.Firmware = "virtual",
    listen: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", show_default="127.0.0.1:7333", help="Where to serve the page.")
    ] = None,
    token: Annotated[
        str | None, typer.Option(envvar="ROBOTD_TOKEN", help="Required on any address but loopback.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Serve the page and the API on a virtual robot with a scrambled cube in it."""
    from robot.config import preset_text, update_config
    from robot.cycle import Robot, RunOptions
    from robotd.daemon import process
    from sim.bench import Bench

    access = process.access_for(listen, token)
    if speed is not None and not SLOWEST_SPEED <= speed <= 1:
        raise InputError(f"--speed is {speed:g}. Give a share of the machine's speed from {SLOWEST_SPEED} to 1.")
    original = options.machine_for(machine_name or DEFAULT_MACHINE, None)
    if scramble is None:
        state = random_state(original.size, random.Random())
    else:
        (state,) = options.read_cubes(None, scramble, None, original.size)

    def announce(url: str) -> None:
        if as_json:
            emit({"url": url})
        else:
            print(f"Open {url} in a browser. Ctrl-C ends the demonstration.", flush=True)

    # Set up saves into a copy of the config, and the name keeps these times apart from a real robot's.
    with tempfile.TemporaryDirectory(prefix="robotd-demo-") as folder:
        copy = Path(folder, "robot.yaml")
        copy.write_bytes(original.path.read_bytes() if original.path else preset_text(original.name).encode())
        machine = update_config(copy, {("name",): f"{original.name[:56]} (demo)"})
        pace = RunOptions(speed=speed or (WATCHABLE_SPEED if machine.family == "motors" else 1.0))
        with Bench(machine, state, firmware, speed=1.0, forgiving=True) as bench:
            robot = Robot(machine, bench.port, cameras=bench.cameras, options=pace)
            process.serve(robot, access, as_json=as_json, on_listening=announce)
