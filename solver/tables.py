"""The per-user cache of solver tables: built once, checked on every load, and memory-mapped.

A file is a checksum, a JSON header and the arrays. A file that fails its checksum or has another version is rebuilt.
"""

import json
import mmap
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from core.errors import InputError, JobError
from core.files import replacing
from core.memory import release_free_memory
from core.resources import cache_dir
from solver.progress import Report as Report
from solver.progress import progress_bar

Tables = dict[str, NDArray[Any]]

CHECKSUM_BYTES = 8
HEADER_BYTES = 16384
ALIGNMENT = 64
SYNC_BYTES = 8 << 20
"""So much is written at a time. A whole file waiting for an SD card would hold up the daemon's own small writes."""
PURPOSES = {
    "twophase-small-axial": "the small 3x3x3 tables for turning opposite faces together",
    "twophase-small-five-faces": "the small 3x3x3 tables for turning five faces",
    "twophase-small": "the small 3x3x3 tables",
    "twophase-full": "the full 3x3x3 tables",
    "twophase-axial": "the fast 3x3x3 tables for turning opposite faces together",
    "twophase": "the fast 3x3x3 tables",
    "pocket": "the 2x2x2 table",
    "tsai": "the 4x4x4 tables",
    "professor": "the 5x5x5 tables",
    "square1-cube-shape": "the Square-1 table for the cube shape",
    "square1": "the Square-1 tables",
    "motion": "a machine's fastest motions",
    "prices": "a machine's time for each move",
}
"""By how a file's name starts."""


class TableFile(NamedTuple):
    name: str
    path: Path
    size_bytes: int
    sound: bool


def table_folder() -> Path:
    return cache_dir() / "tables"


def table_path(name: str) -> Path:
    return table_folder() / f"{name}.tables"


def purpose_of(name: str) -> str:
    return next((purpose for start, purpose in PURPOSES.items() if name.startswith(start)), f"the {name} tables")


def cached_names() -> list[str]:
    return sorted(path.stem for path in table_folder().glob("*.tables") if path.is_file())


def list_tables() -> list[TableFile]:
    """The cached files, each checked."""
    paths = {name: table_path(name) for name in cached_names()}
    return [TableFile(name, path, path.stat().st_size, _map_checked(path) is not None) for name, path in paths.items()]


def remove_tables(name: str) -> None:
    """A process that has the file open keeps its copy. One that is building it finishes first."""
    path = table_path(name)
    with _exclusively(path):
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            mend = "Check who owns it. On Windows, end every robotd that uses it."
            raise JobError(f"Cannot remove {path}: {error.strerror}. {mend}") from None


def remove_drafts() -> None:
    """Removes what interrupted builds left behind."""
    for name in {draft.name[1:].rpartition(".tables.")[0] for draft in table_folder().glob(".*.tables.*.tmp")}:
        with _exclusively(table_path(name)):
            _remove_drafts_of(table_path(name))


def load_tables(name: str, version: int | str, build: Callable[[Report], Tables]) -> Tables:
    """The named tables, read-only. `build` runs only if no sound file of this version is cached."""
    path = table_path(name)
    tables = read_tables(path, version)
    if tables is not None:
        return tables
    with _exclusively(path):
        tables = read_tables(path, version)  # another process may have built them while this one waited
        if tables is None:
            with progress_bar(f"Building {purpose_of(name)} (once)") as report:
                _write_tables(path, version, build(report))
            release_free_memory()
            tables = read_tables(path, version)
    if tables is None:
        raise JobError(f"{path} does not read back as it was written. Check the disk, or set ROBOTD_CACHE_DIR.")
    return tables


def read_tables(path: Path, version: int | str) -> Tables | None:
    """The tables in a file, or None if it is missing, damaged or of another version."""
    mapped = _map_checked(path)
    if mapped is None:
        return None
    header = json.loads(bytes(mapped[CHECKSUM_BYTES:HEADER_BYTES]))
    if header["version"] != version:
        return None
    return {
        key: np.frombuffer(mapped, dtype, int(np.prod(shape)), offset).reshape(shape)
        for key, (dtype, shape, offset) in header["arrays"].items()
    }


def _map_checked(path: Path) -> memoryview | None:
    try:
        with path.open("rb") as stream:
            mapping = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError):
        return None
    # Searches read at random, which takes several times longer in small pages. Not every system has large ones.
    with suppress(AttributeError, OSError):
        mapping.madvise(mmap.MADV_HUGEPAGE)
    mapped = memoryview(mapping)
    # Reading every byte also maps every page, so that the first search meets no page faults.
    checksum = xxhash.xxh3_64()
    checksum.update(mapped[CHECKSUM_BYTES:])  # unlike the one-call form, it lets other threads run, and carry a stop
    return mapped if checksum.digest() == mapped[:CHECKSUM_BYTES] else None


def _remove_drafts_of(path: Path) -> None:
    for abandoned in path.parent.glob(f".{path.name}.*.tmp"):
        abandoned.unlink(missing_ok=True)


def _write_tables(path: Path, version: int | str, tables: Tables) -> None:
    layout, offset = {}, HEADER_BYTES
    parts: list[Any] = []
    for key, array in tables.items():
        layout[key] = (array.dtype.str, array.shape, offset)
        padding = -array.nbytes % ALIGNMENT
        parts += [np.ascontiguousarray(array).reshape(-1).view(np.uint8), bytes(padding)]
        offset += array.nbytes + padding
    header = json.dumps({"version": version, "arrays": layout}).encode()
    parts.insert(0, header.ljust(HEADER_BYTES - CHECKSUM_BYTES))
    checksum = xxhash.xxh3_64()
    for part in parts:
        checksum.update(part)
    _remove_drafts_of(path)
    try:
        with replacing(path) as stream:
            stream.write(checksum.digest())
            for part in parts:
                for start in range(0, len(part), SYNC_BYTES):
                    if stream.write(part[start : start + SYNC_BYTES]) == SYNC_BYTES:
                        os.fsync(stream.fileno())
    except InputError:
        raise JobError(f"{path} is in the way of a table file. Remove it, or set ROBOTD_CACHE_DIR.") from None
    # Writing left the file cached in small pages. Read afresh, it comes in large ones.
    with suppress(AttributeError, OSError), path.open("rb") as written:
        os.posix_fadvise(written.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@contextmanager
def _exclusively(path: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(path.with_suffix(".lock"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print(f"Waiting for another robotd to build {purpose_of(path.stem)}...", file=sys.stderr)
            lock.acquire()
    except OSError as error:
        raise JobError(f"Cannot use {path.parent}: {error.strerror}. Set ROBOTD_CACHE_DIR to another folder.") from None
    try:
        yield
    finally:
        lock.release()
