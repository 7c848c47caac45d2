"""Finds a machine's file and turns it into a checked `Machine`."""

import glob
from pathlib import Path

from robot.config.document import LARGEST_FILE_BYTES, read_document
from robot.config.errors import ConfigError, SettingError, suggestion
from robot.config.models import Machine
from robot.config.validation import validate
from robot.drive.pins import wiring_problems
from solver.errors import InputError, quoted
from solver.files import read_text
from solver.resources import bundled, config_dir


def preset_names() -> list[str]:
    return sorted(path.stem for path in bundled("config/machines").glob("*.yaml"))


def preset_text(name: str) -> str:
    if name not in preset_names():
        raise InputError(f"There is no preset {quoted(name)}; {suggestion(name, preset_names())}")
    return read_text(bundled("config/machines") / f"{name}.yaml", LARGEST_FILE_BYTES)


def user_config_path() -> Path:
    return config_dir() / "robot.yaml"


def load_machine(name_or_path: str | Path) -> Machine:
    """A preset by its name, or the machine in a file."""
    if isinstance(name_or_path, str):
        name = name_or_path.strip().lower().replace("_", "-")
        if name in preset_names():
            return parse_machine(preset_text(name), source=f"preset {name}")
        if not any(mark in name for mark in "./\\") and (len(name) > 200 or not Path(name_or_path).is_file()):
            raise InputError(f"There is no preset or file {quoted(name_or_path)}; {suggestion(name, preset_names())}")
    path = Path(name_or_path)
    path = Path.home().joinpath(*path.parts[1:]) if path.parts[:1] == ("~",) else path
    return parse_machine(read_text(path, LARGEST_FILE_BYTES), source=str(path), path=path)


def parse_machine(text: str, *, source: str = "machine file", path: Path | None = None) -> Machine:
    """The machine that a text describes, if it can be wired, and can scan and solve its puzzle."""
    from robot.mechanisms.abilities import check_abilities  # mechanisms are built on this package's models

    document = read_document(text, source)
    machine = validate(document)
    try:
        check_abilities(machine)
    except SettingError as error:
        raise ConfigError(source, document.problem(error.key, error.message)) from None
    if wiring := wiring_problems(machine):
        raise ConfigError(source, *(document.problem(problem.key, problem.message) for problem in wiring))
    return machine if path is None else _placed(machine, path)


def _placed(machine: Machine, path: Path) -> Machine:
    """Notes the file, and finds pictures that a camera names relative to it."""
    cameras = dict(machine.cameras)
    for name, camera in cameras.items():
        if isinstance(camera.source, str) and next(glob.iglob(camera.source, root_dir=path.parent), None):
            cameras[name] = camera.model_copy(update={"source": str(path.parent / camera.source)})
    return machine.model_copy(update={"path": path, "cameras": cameras})
