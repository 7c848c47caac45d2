"""Compiles the sketch, once for each version of its source."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from robot.drive.settings import BoardSettings
from robot.flashing.toolchains import Toolchain, run_tool
from solver.errors import JobError
from solver.files import write_atomically
from solver.resources import bundled, cache_dir

BUILD_SECONDS = 600


class Firmware(NamedTuple):
    board: BoardSettings
    program: Path  # Intel HEX


def cached_build(name: str, sources: Iterable[Path], recipe: str, build: Callable[[Path], Path]) -> Path:
    """The file that `build(scratch_folder)` makes. It is made again if a source has changed or it is damaged."""
    digest = hashlib.sha256(recipe.encode())
    for source in sorted(sources):
        digest.update(source.name.encode() + source.read_bytes())
    folder = cache_dir() / "firmware"
    product = folder / f"{digest.hexdigest()[:16]}-{name}"
    checksum = product.with_name(f"{product.name}.sha256")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / f"{name}.lock"):
            if not (product.is_file() and checksum.is_file() and checksum.read_bytes() == _checksum(product)):
                with tempfile.TemporaryDirectory(prefix="robotd-build-") as scratch:
                    write_atomically(product, build(Path(scratch)).read_bytes())
                write_atomically(checksum, _checksum(product))
    except OSError as error:
        raise JobError(f"Cannot build in {folder}: {error.strerror}. Set ROBOTD_CACHE_DIR to another folder.") from None
    return product


def _checksum(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).hexdigest().encode()


def compile_sketch(board: BoardSettings, toolchain: Toolchain, scratch: Path) -> str:
    """Leaves robotd.ino.hex and robotd.ino.elf in `scratch / "build"`, and returns the toolchain's output."""
    sketch = shutil.copytree(bundled("firmware/robotd"), scratch / "robotd") / "robotd.ino"
    (scratch / "build").mkdir()
    command = toolchain.build_command(board.type, sketch, scratch / "build", f"-DROBOTD_BAUD={board.baud}")
    return run_tool(command, BUILD_SECONDS, f"The firmware did not build. It needs {toolchain.how_to_install}.")


def build_firmware(board: BoardSettings, toolchain: Toolchain) -> Firmware:
    def build(scratch: Path) -> Path:
        compile_sketch(board, toolchain, scratch)
        return scratch / "build" / "robotd.ino.hex"

    sources = (path for path in bundled("firmware/robotd").iterdir() if path.is_file())
    return Firmware(board, cached_build(f"{board.type}-{board.baud}.hex", sources, toolchain.name, build))
