"""Single keys from the terminal that the daemon was started in."""

import os
import select
import sys
import termios
import threading
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

ESCAPE = "\x1b"


def _own_terminal() -> int | None:
    """Standard input, unless it is a file or a pipe, or the daemon runs in a shell's background."""
    try:
        terminal = sys.stdin.fileno()
        return terminal if os.tcgetpgrp(terminal) == os.getpgrp() else None
    except (AttributeError, OSError, ValueError):
        return None


@contextmanager
def listening(on_key: Callable[[str], None]) -> Iterator[bool]:
    """Calls `on_key` from a thread for each key pressed, and tells whether there is a keyboard at all."""
    terminal = _own_terminal()
    if terminal is None:
        yield False
        return
    settings = termios.tcgetattr(terminal)
    tty.setcbreak(terminal, termios.TCSAFLUSH)  # flushed, so that a stray Enter typed earlier starts nothing
    leaving = threading.Event()
    reader = threading.Thread(target=_read_keys, args=(terminal, on_key, leaving), name="keyboard", daemon=True)
    reader.start()
    try:
        yield True
    finally:
        leaving.set()
        reader.join()
        with suppress(termios.error):  # the terminal may be gone
            termios.tcsetattr(terminal, termios.TCSAFLUSH, settings)


def _read_keys(terminal: int, on_key: Callable[[str], None], leaving: threading.Event) -> None:
    with suppress(OSError):
        while not leaving.is_set():
            if not select.select([terminal], [], [], 0.1)[0]:
                continue
            typed = os.read(terminal, 4096).decode(errors="replace").lower()
            if not typed:
                return
            # Several characters at once are pasted text or an arrow key, and must not start anything.
            if len(set(typed)) == 1:
                on_key(typed[0])
            elif " " in typed:
                on_key(" ")
