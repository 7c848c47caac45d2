"""The daemon as a process: its socket, its signals, its keyboard, and the order in which it ends."""

import errno
import logging
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import uvicorn

from robot.cycle import JobKind, Robot
from robotd.daemon import keyboard, presence
from robotd.daemon.access import Access
from robotd.daemon.address import Address
from robotd.daemon.api import build_app
from robotd.daemon.console import Console
from robotd.daemon.requests import JobRequest
from robotd.daemon.supervisor import Supervisor
from robotd.history import History
from solver.errors import InputError

JOB_KEYS: dict[str, JobKind] = {"\n": "solve", "\r": "solve", "s": "scramble", "c": "scan", "h": "home", "l": "load"}
KEYS_HELP = "keys: Enter solves, Space stops, S scrambles, C scans, H homes, L loads, Q quits"
EXIT_SECONDS = 1.0
THREAD_SWITCH_SECONDS = 0.001

log = logging.getLogger("robotd")


def access_for(listen: str | None, token: str | None) -> Access:
    return Access(Address.parse(listen or ""), (token or "").strip() or None)


def serve(
    robot: Robot,
    access: Access,
    *,
    as_json: bool,
    on_listening: Callable[[str], None] = lambda url: None,
) -> None:
    # Python's default lets a busy thread keep the one that carries a stop waiting for 5 ms at every turn.
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    ending: list[str] = []  # why; a signal handler may not take the lock inside an Event
    with ExitStack() as resources:
        listener = resources.enter_context(open_listener(access.address))
        address = access.address._replace(port=listener.getsockname()[1])
        resources.enter_context(
            presence.claim(robot.port, presence.Contact(address.from_this_computer(), access.token))
        )
        history = resources.enter_context(History())
        console = resources.enter_context(Console(as_json))
        supervisor = Supervisor(robot, history, console.show)
        resources.enter_context(_signals_noted_in(ending))
        resources.enter_context(web_server(supervisor, access, listener))
        log.info("listening on http://%s%s", address, " (with a token)" if access.token else "")
        on_listening(f"http://{address.from_this_computer()}")
        if resources.enter_context(keyboard.listening(lambda key: _press(supervisor, key, ending))):
            log.info(KEYS_HELP)
        supervisor.start()
        try:
            while not ending:
                time.sleep(0.02)
        finally:
            supervisor.close()
            robot.close()
        log.info("ending (%s)", ending[0])
    if any(thread.name in ("supervisor", "search") for thread in threading.enumerate()):
        # Python would wait for a table that is being built. It is written atomically, so only the work is lost.
        deadline = threading.Timer(EXIT_SECONDS, os._exit, [0])
        deadline.daemon = True
        deadline.start()


def open_listener(address: Address) -> socket.socket:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        return socket.create_server((str(address.ip), address.port), family=family, backlog=512)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"{address} is already in use, probably by another robotd (see `robotd status`). "
                "End that one, or choose another port with --listen."
            ) from None
        reason = os.strerror(error.errno) if error.errno else error
        raise InputError(f"Cannot listen on {address}: {reason}. Choose another address with --listen.") from None


@contextmanager
def web_server(supervisor: Supervisor, access: Access, listener: socket.socket) -> Iterator[None]:
    """Serves on a thread, so that signals stay with the main one and stop the machine before anything else ends."""
    # Accepted sockets inherit this. Without it a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        build_app(supervisor, access),
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(3)


@contextmanager
def _signals_noted_in(ending: list[str]) -> Iterator[None]:
    wanted = [signal.SIGTERM, signal.SIGINT]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # nohup is obeyed
        wanted.append(signal.SIGHUP)
    before = {each: signal.signal(each, lambda got, _: ending.append(signal.Signals(got).name)) for each in wanted}
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


def _press(supervisor: Supervisor, key: str, ending: list[str]) -> None:
    if key in (" ", keyboard.ESCAPE):
        supervisor.stop("keyboard")
    elif key == "q":
        ending.append("keyboard")
    elif key in JOB_KEYS:
        supervisor.start_if_free(JobRequest(kind=JOB_KEYS[key]), "keyboard")
