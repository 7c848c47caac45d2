"""Reading text as people save it, and writing files whole or not at all."""

import codecs
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from solver.errors import InputError, JobError


def decode_text(data: bytes) -> str:
    """Text from UTF-8, UTF-16 or Windows-1252, without a BOM and with plain line ends."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_stream(stream: BinaryIO, name: str, limit_bytes: int) -> str:
    data = stream.read(limit_bytes + 1)
    if len(data) > limit_bytes:
        raise InputError(f"{name} is larger than the limit of {limit_bytes:,} bytes. Is it the right file?")
    text = decode_text(data)
    if "\0" in text:
        raise InputError(f"{name} is not a text file. Save it as plain text (UTF-8).")
    return text


def read_text(path: Path, limit_bytes: int) -> str:
    try:
        with path.open("rb") as stream:
            return read_stream(stream, str(path), limit_bytes)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the name and the folder.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name a file in it.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the name and its permissions.") from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content replaces the file only once all of it is on disk."""
    target = Path(os.path.realpath(path))  # a symlinked config stays a symlink
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"Cannot write {path}: it is a folder or a device. Name an ordinary file.")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise JobError(f"Cannot write {path}: {error.strerror}. Check the folder and its free space.") from None


def write_atomically(path: Path, content: bytes | str) -> None:
    with replacing(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)
