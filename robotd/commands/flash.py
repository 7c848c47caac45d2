"""robotd flash: builds the firmware and uploads it."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from robotd import options
from robotd.output import emit, notice
from solver.errors import InputError, quoted


def command(
    port: Annotated[
        str | None, typer.Option("--port", show_default="the config's", help="The board's port, or auto.")
    ] = None,
    config: Annotated[Path | None, typer.Option("--config", metavar="FILE", help="The machine's config.")] = None,
    board: Annotated[
        str | None, typer.Option("--board", metavar="TYPE", help="uno or mega. With this, no config is needed.")
    ] = None,
    toolchain: Annotated[
        str | None,
        typer.Option(
            "--toolchain", metavar="NAME", show_default="whichever is installed", help="debian or arduino-cli."
        ),
    ] = None,
    build_only: Annotated[bool, typer.Option("--build-only", help="Only name the built .hex file.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object on standard output.")] = False,
) -> None:
    """Build the firmware and upload it to the board."""
    from robot.config import user_config_path
    from robot.drive.settings import PIN_COUNT, BoardSettings
    from robot.flashing import build_firmware, choose_port, find_toolchain, upload_firmware

    if board is not None and board.lower() not in PIN_COUNT:
        raise InputError(f"There is no firmware for a board {quoted(board)}. Choose uno or mega.")
    settings, configured_port = BoardSettings(type="uno"), "auto"
    if config or not board or user_config_path().exists():
        machine = options.user_machine(config)
        settings, configured_port = machine.board, machine.port
    if board:
        settings = settings.model_copy(update={"type": board.lower()})

    tools = find_toolchain(toolchain)
    notice(f"building for the {settings.type.title()} at {settings.baud} baud, with the {tools.name} toolchain")
    firmware = build_firmware(settings, tools)
    row: dict[str, object] = {"board": settings.type, "baud": settings.baud, "toolchain": tools.name}
    row["file"] = str(firmware.program)
    summary = str(firmware.program)
    if not build_only:
        port = configured_port if port is None else port
        if port == "auto":
            port = choose_port(settings.baud, _may_erase)
        notice(f"uploading to {port}")
        identity = upload_firmware(firmware, tools, port)
        row |= {"port": port, "firmware": identity.firmware, "protocol": identity.protocol}
        summary = f"The {settings.type.title()} on {port} runs firmware {identity.firmware}. Next: `robotd doctor`."
    if as_json:
        emit(row)
    else:
        print(summary)


def _may_erase(port: object) -> bool:
    return sys.stdin.isatty() and typer.confirm(f"Replace the sketch on {port}?", err=True)
