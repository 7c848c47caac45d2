"""`robotd init`"""

from typing import Annotated

import typer

from core.errors import InputError
from core.files import write_atomically
from robotd.cli import options
from robotd.cli.output import emit


def command(
    machine: Annotated[
        str | None, typer.Option(metavar="NAME", show_default="four-gripper", help="The preset to start from.")
    ] = None,
    puzzle: options.Puzzle = None,
    config: options.Config = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a config, keeping the old one beside it.")] = False,
    list_presets: Annotated[bool, typer.Option("--list", help="List the presets, and write nothing.")] = False,
    as_json: options.Json = False,
) -> None:
    """Write a commented config for your robot, from a preset."""
    from robot.config import preset_names, preset_text, user_config_path

    if list_presets:
        for name in preset_names():
            summary = preset_text(name).partition("\n")[0].lstrip("# ")
            emit({"machine": name, "summary": summary}) if as_json else print(f"{name:<13} {summary}")
        return
    name = (machine or options.DEFAULT_MACHINES[options.puzzle_size(puzzle) or 3]).strip().lower().replace("_", "-")
    text, path = preset_text(name), config or user_config_path()
    options.machine_for(name, options.puzzle_size(puzzle))
    kept = None
    if path.is_file():
        if not force:
            raise InputError(f"{path} exists. Edit it, or add --force to replace it (the old one is kept).")
        copies = (path.with_name(f"{path.name}.old{number or ''}") for number in range(10_000))
        kept = next(copy for copy in copies if not copy.exists())
        write_atomically(kept, path.read_bytes())
    write_atomically(path, text)
    if as_json:
        emit({"config": str(path), "machine": name, "kept": kept and str(kept)})
        return
    print(f"Wrote {path} from the {name} preset." + (f" The old config is in {kept}." if kept else ""))
    print(
        "Check its pins and ports. Then: robotd flash (for an Arduino), robotd doctor, robotd tune. "
        "Or, once it is flashed, start `robotd run` and follow Set up in its page. "
        "`robotd init --list` shows all presets."
    )
