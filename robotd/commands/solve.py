"""`robotd solve`"""

from typing import Annotated

import typer

from robotd import options
from robotd.output import emit, notice, show_net, with_progress
from solver import methods
from solver.cube import FACES, format_moves, size_of
from solver.errors import InputError
from solver.search import SearchOptions, available_cores, measure


def command(
    state: options.State = None,
    scramble: options.Scramble = None,
    file: options.File = None,
    puzzle: options.Puzzle = None,
    method: options.Method = None,
    metric: Annotated[str, typer.Option(metavar="NAME", help="htm, qtm, axial-htm or axial-qtm.")] = "htm",
    faces: Annotated[str, typer.Option(metavar="LETTERS", help="The faces that may turn, such as RFDLB.")] = FACES,
    max_length: Annotated[int | None, typer.Option(min=0, help="Accept no longer solution.")] = None,
    to: options.Target = None,
    seconds: options.Seconds = None,
    threads: options.Threads = None,
    top: options.Top = None,
    bottom: options.Bottom = None,
    picture: options.Picture = None,
    as_json: options.Json = False,
) -> None:
    """Find moves that solve a cube or a Square-1."""
    threads = threads or available_cores()
    if options.is_square1(puzzle, top, bottom):
        if (metric, faces, max_length, to) != ("htm", FACES, None, None):
            raise InputError("--metric, --faces, --max-length and --to are for cubes. Leave them out for a Square-1.")
        from robotd import square1_commands

        request = square1_commands.Request(state, scramble, file, top, bottom, method, seconds, picture)
        square1_commands.solve(request, as_json)
        return
    options.refuse_square1_options(top, bottom, picture)
    cubes = options.read_cubes(state, scramble, file, options.puzzle_size(puzzle))
    sizes = sorted({size_of(cube) for cube in cubes})
    budgets = {size: methods.default_seconds(size, method) for size in sizes}
    targets = {size: options.read_target(to, size) for size in sizes}
    metric, faces = metric.lower(), "".join(dict.fromkeys(faces.upper().replace(",", "").replace(" ", "")))
    for cube in with_progress(cubes, "Solving"):
        size = size_of(cube)
        search = SearchOptions(budgets[size] if seconds is None else seconds, threads, metric, faces, max_length)
        solution = methods.solve(cube, method, search, targets[size])
        if methods.method_name(size, method) == "optimal" and not solution.optimal:
            notice(f"The search did not finish in {search.seconds:g} s, so a shorter solution may exist. Raise --time.")
        if as_json:
            _emit(cube, solution, metric)
        else:
            _show(cube, solution, metric, with_net=len(cubes) == 1)


def _emit(cube: str, solution: methods.Solution, metric: str) -> None:
    size = size_of(cube)
    emit(
        {
            "state": cube,
            "moves": str(solution),
            "seconds": round(solution.seconds, 6),
            "length": measure(solution.moves, size, metric),
            "metric": metric,
            "optimal": solution.optimal,
            "stages": [
                {"name": stage.name, "moves": format_moves(stage.moves, size), "note": stage.note}
                for stage in solution.stages
            ],
        }
    )


def _show(cube: str, solution: methods.Solution, metric: str, with_net: bool) -> None:
    size = size_of(cube)
    if with_net:
        show_net(cube)
    width = max((len(stage.name) for stage in solution.stages), default=0)
    for stage in solution.stages:
        print(f"  {stage.name:<{width}}  {format_moves(stage.moves, size) or '-'}")
        if stage.note:
            print(f"  {'':<{width}}  ({stage.note})")
    if not solution.moves:
        print("No moves are needed.", flush=True)
        return
    proven = ", shortest possible" if solution.optimal else ""
    print(
        f"{solution}  ({measure(solution.moves, size, metric)} {metric}{proven}, {solution.seconds:.3f} s)", flush=True
    )
