"""Single key presses from a terminal."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from solver.errors import InputError

_ESCAPE_SEQUENCE_SECONDS = 0.05


@contextmanager
def key_presses() -> Iterator[Callable[[], str]]:
    """Gives a function that waits for the next key: a character, an arrow's sequence, or "" at the end of input."""
    if sys.platform == "win32":
        raise InputError("Keys are read from a POSIX terminal. On Windows, use the page's Set up view.")
    import select
    import termios
    import tty

    terminal = sys.stdin.fileno()
    before = termios.tcgetattr(terminal)

    def next_key() -> str:
        key = os.read(terminal, 1)
        if key == b"\x1b" and select.select([terminal], [], [], _ESCAPE_SEQUENCE_SECONDS)[0]:
            key += os.read(terminal, 2).replace(b"O", b"[")  # some terminals send ESC O A for ESC [ A
        # A held key must not queue up motion that goes on after it is let go.
        termios.tcflush(terminal, termios.TCIFLUSH)
        return "" if key == b"\x04" else key.decode("latin-1")

    tty.setcbreak(terminal)
    try:
        yield next_key
    finally:
        termios.tcsetattr(terminal, termios.TCSAFLUSH, before)
