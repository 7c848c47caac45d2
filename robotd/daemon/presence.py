"""One daemon for each serial port, and a note by which `robotd status` and `robotd stop` find it."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from robotd.daemon.address import Address
from solver.errors import InputError, JobError
from solver.resources import data_dir


class Contact(NamedTuple):
    address: Address
    token: str | None


def _folder() -> Path:
    return data_dir() / "daemons"


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True


@contextmanager
def claim(port: str, contact: Contact) -> Iterator[None]:
    """Holds the serial port's name, which works even while nothing is plugged in."""
    from filelock import FileLock, Timeout  # slow to import, and `robotd stop` does not need it

    # A board has several names (/dev/serial/by-id/...), all links to one device.
    device = os.path.realpath(port) if os.sep in port else port
    note = _folder() / f"{hashlib.sha256(os.fsencode(device)).hexdigest()[:16]}.json"
    lock = FileLock(note.with_suffix(".lock"), timeout=0)
    try:
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)  # the note holds the token
        lock.acquire()
        note.write_text(json.dumps({"pid": os.getpid(), "address": str(contact.address), "token": contact.token}))
    except Timeout:
        raise InputError(
            f"Another robotd is already running on port {port}. Use that one (see `robotd status`), or end it first."
        ) from None
    except OSError as error:
        raise JobError(f"Cannot write in {_folder()}: {error.strerror}. Check the folder and its free space.") from None
    try:
        yield
    finally:
        note.unlink(missing_ok=True)
        Path(lock.lock_file).unlink(missing_ok=True)
        lock.release()


def running_daemons() -> list[Contact]:
    """This user's daemons."""
    contacts = []
    for path in sorted(_folder().glob("*.json")):
        try:
            note = json.loads(path.read_text())
            if _is_running(note["pid"]):
                contacts.append(Contact(Address.parse(note["address"]), note["token"]))
        except (OSError, ValueError, KeyError):
            continue  # it is just starting or ending
    return list(dict.fromkeys(contacts))
