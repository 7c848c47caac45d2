"""`robotd virtual-robot`"""

import random
import signal
import threading
from typing import Annotated

import typer

from robotd import options
from robotd.output import emit, show_net, warn
from solver.cube import is_solved, random_state
from solver.errors import JobError

WATCH_SECONDS = 0.2


def command(
    state: options.State = None,
    scramble: options.Scramble = None,
    puzzle: options.Puzzle = None,
    machine: options.MachineName = None,
    firmware: options.Firmware = "virtual",
    speed: Annotated[
        float | None,
        typer.Option(min=0.1, max=1000, show_default="as fast as it can", help="Board time over real time."),
    ] = None,
    bootloader: Annotated[
        bool, typer.Option("--bootloader", help="With avr: start as a real board, for `flash`.")
    ] = False,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Serve a virtual robot (a serial port, camera streams and a config) until Ctrl-C, for other commands to drive."""
    from sim.bench import Bench

    if state or scramble is not None:
        chosen, (cube,) = options.machine_and_cubes(machine, puzzle, state, scramble, None)
    else:
        chosen = options.machine_for(machine, options.puzzle_size(puzzle))
        cube = random_state(chosen.size, random.Random(seed))
    ended = threading.Event()
    for ending in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(ending, lambda *_: ended.set())
    with Bench(chosen, cube, firmware, speed, seed=seed or 0, bootloader=bootloader) as bench:
        config = bench.serve()
        if as_json:
            emit({"port": bench.port, "config": str(config), "start": cube})
        else:
            show_net(cube)
            print(f"A virtual {chosen.name} is on {bench.port}. Ctrl-C ends it. In another terminal:")
            print(f"  robotd run --once --config {config}", flush=True)
        while not ended.wait(WATCH_SECONDS) and bench.mechanism.failure is None:
            pass
        if not ended.is_set():
            warn(f"The mechanism jammed, and the cube no longer turns. {bench.mechanism.failure}")
            ended.wait()
    jam = bench.mechanism.failure
    if as_json:
        emit({"final": bench.state, "solved": jam is None and is_solved(bench.state), "error": jam})
    else:
        show_net(bench.state)
    if jam:
        raise JobError(f"The mechanism jammed. {jam}")
