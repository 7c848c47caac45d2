"""Cubes of every size on the command line."""

import random
from typing import Any

from core.errors import InputError
from robotd.cli import options
from robotd.cli.output import show_net
from robotd.cli.puzzles.kind import Answer, PuzzleKind, PuzzleOptions
from solver import methods
from solver.cube import format_moves, size_of
from solver.cube.listing import Cube
from solver.cube.notes import Notes
from solver.search import SearchOptions, available_cores, measure


class Cubes(PuzzleKind[Cube]):
    def __init__(self, given: PuzzleOptions) -> None:
        if given.top or given.bottom or given.picture:
            raise InputError("--top, --bottom and --picture are for --puzzle square1. Leave them out for a cube.")
        super().__init__(given)
        self._threads = given.threads or available_cores()
        self._targets: dict[int, tuple[str | None, Notes]] = {}

    def read(self) -> list[Cube]:
        given = self.given
        cubes = options.read_cubes(given.state, given.scramble, given.file, given.puzzle)
        sizes = sorted({size_of(cube.state) for cube in cubes})
        self._targets = {size: options.read_target(given.to, size) for size in sizes}
        return cubes

    def method(self, cube: Cube) -> methods.Method[Any]:
        return methods.method_for(size_of(cube.state), self.given.method)

    def solve(self, cube: Cube, seconds: float) -> Answer:
        state = cube.state
        given, size, metric = self.given, size_of(state), self.given.metric.lower()
        faces = "".join(dict.fromkeys(given.faces.upper().replace(",", "").replace(" ", "")))
        search = SearchOptions(seconds, self._threads, metric, faces, given.max_length)
        if size == 3 and self.method(cube).seeks_proof:
            from solver.twophase.sizes import insist_on_fast

            insist_on_fast()  # a proof takes 13 times longer on the small tables, and no robot is waiting here
        target, target_notes = self._targets[size]
        found = methods.solve(state, given.method, search, target)
        length, width = measure(found.moves, size, metric), max((len(each.name) for each in found.stages), default=0)
        stages, lines = [], []
        for name, moves, note in found.stages:
            stages.append({"name": name, "moves": format_moves(moves, size), "note": note})
            lines.append(f"  {name:<{width}}  {format_moves(moves, size) or '-'}")
            if note:
                lines.append(f"  {'':<{width}}  ({note})")
        row = {"state": state, "moves": str(found), "seconds": round(found.seconds, 6), "length": length}
        row |= {"metric": metric, "optimal": found.optimal, "stages": stages, "notes": cube.notes + target_notes}
        proven = ", shortest possible" if found.optimal else ""
        return Answer(row, lines, f"{found}  ({length} {metric}{proven}, {found.seconds:.3f} s)")

    def scramble(self, rng: random.Random, count: int) -> tuple[Cube, str]:
        size = options.puzzle_size(self.given.puzzle) or 3
        state, moves = methods.scramble(size, rng, self.given.seconds, self._threads)
        return Cube(state), moves

    def show(self, cube: Cube) -> None:
        show_net(cube.state)
