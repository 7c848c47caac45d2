"""The formula search beside a plain breadth-first search, each in a process of its own.

    python benchmarks/formula.py [--seconds 60]

The plain search keeps every state in a set, and looks at each for the wanted effect. robotd's time is the whole
command's, start-up included.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from solver.formula import Query, load_puzzle
from solver.formula.query import turns_for

# Puzzle, group, fewest and most pieces moved, depth.
CASES = (
    ("gear-cube", "EDGES", 2, 4, 30),
    ("2x3x3", "EDGES", 2, 2, 10),
    ("3x3x3", "CORNERS", 3, 3, 8),
    ("4x4x4", "WINGS", 3, 3, 8),
)
MOST_PLAIN_STATES = 10_000_000


def plain_search(name: str, group_name: str, fewest: int, most: int, depth: int, seconds: float) -> None:
    """A state is a byte for each sticker, which a turn rewrites in one call."""
    puzzle = load_puzzle(name)
    stickers = [
        (number, piece, twist)
        for number, group in enumerate(puzzle.groups)
        for piece in range(len(group.positions))
        for twist in range(group.orientations)
    ]
    turns = []
    for turn in turns_for(puzzle, Query(group_name, fewest, most)):
        sources = []
        for number, position, twist in stickers:
            change, orientations = turn.effect[number], puzzle.groups[number].orientations
            sources.append(
                stickers.index((number, change.sources[position], (twist + change.twists[position]) % orientations))
            )
        turns.append(bytes(sources).ljust(256))
    target = puzzle.group_number(group_name)
    inside = [index for index, sticker in enumerate(stickers) if sticker[0] == target]
    start, end, solved = inside[0], inside[-1] + 1, bytes(range(len(stickers)))
    pieces = inside[:: puzzle.groups[target].orientations]
    seen, frontier, deadline = {solved}, [solved], time.monotonic() + seconds
    for length in range(1, depth + 1):
        following = []
        for state in frontier:
            if time.monotonic() > deadline or len(seen) > MOST_PLAIN_STATES:
                print(f"gave up, complete to {length - 1} moves", file=sys.stderr)
                return
            for turn_table in turns:
                if (reached := state.translate(turn_table)) not in seen:
                    seen.add(reached)
                    following.append(reached)
                    others_solved = reached[:start] == solved[:start] and reached[end:] == solved[end:]
                    if others_solved and fewest <= sum(reached[each] != each for each in pieces) <= most:
                        print(json.dumps({"length": length}))
        frontier = following
    print("finished", file=sys.stderr)


def measure(label: str, command: list[str]) -> None:
    started = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        assert child.stdout and child.stderr
        formulas, ending = len(child.stdout.readlines()), child.stderr.read().strip()
        usage = os.wait4(child.pid, 0)[2]
    seconds = time.monotonic() - started
    print(f"  {label:<7}{formulas:5} formulas {seconds:6.2f} s {usage.ru_maxrss / 1000:6.0f} MB  {ending}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=60, help="when the plain search gives up")
    parser.add_argument("--plain", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.plain is not None:
        plain_search(*CASES[arguments.plain], arguments.seconds)
        return
    robotd = [str(Path(sys.executable).with_name("robotd")), "formula", "--json", "--limit", "100000"]
    subprocess.run([*robotd, "pyraminx-duo", "--group", "CENTRES", "--moved", "4"], capture_output=True, check=True)
    for number, (name, group, fewest, most, depth) in enumerate(CASES):
        print(f"{name}, {fewest} to {most} of {group}, up to {depth} moves")
        measure("robotd", [*robotd, name, "--group", group, "--moved", f"{fewest}..{most}", "--depth", str(depth)])
        measure("plain", [sys.executable, __file__, "--plain", str(number), "--seconds", str(arguments.seconds)])


if __name__ == "__main__":
    main()
