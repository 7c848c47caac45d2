"""The live event stream.

The thread that moves the machine only hands an event to the web server's loop, whatever the number of clients.
Each client has a bounded backlog; one that falls behind is dropped, and gets a fresh status when it connects again.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from fastapi.sse import format_sse_event

from robotd.server.deadline import clock_seconds

MOST_CLIENTS = 100
LONGEST_BACKLOG = 500
KEEP_ALIVE_SECONDS = 1.0

Event = Mapping[str, Any]


def _encoded(event: Event) -> bytes:
    return format_sse_event(event=event["type"], data_str=json.dumps(event, default=vars))


class _Client:
    def __init__(self) -> None:
        self.backlog: list[bytes] = []
        self.woken = asyncio.Event()


class EventHub:
    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._clients: set[_Client] = set()

    @property
    def full(self) -> bool:
        return len(self._clients) >= MOST_CLIENTS

    def publish(self, event: Event) -> None:
        """From any thread; never waits."""
        self._soon(lambda: self._fan_out(event))

    def close(self) -> None:
        """Ends every stream, after what was published so far."""
        self._soon(lambda: self._drop(set(self._clients)))

    @contextmanager
    def following(self, greeting: Callable[[], Event]) -> Iterator[AsyncIterator[bytes]]:
        """Server-sent events for one client, which counts from now, and not from when its stream is first read."""
        self._loop = asyncio.get_running_loop()
        client = _Client()
        self._clients.add(client)
        try:
            yield self._stream(client, _encoded(greeting()))
        finally:
            self._clients.discard(client)

    async def _stream(self, client: _Client, greeting: bytes) -> AsyncIterator[bytes]:
        yield greeting
        while client in self._clients or client.backlog:
            with suppress(TimeoutError):
                async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                    await client.woken.wait()
            client.woken.clear()
            waiting, client.backlog = client.backlog, []
            yield b"".join(waiting) or format_sse_event(comment=f"clock_seconds {clock_seconds()}")

    def _soon(self, callback: Callable[[], None]) -> None:
        if self._loop is not None and self._clients:
            with suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(callback)

    def _fan_out(self, event: Event) -> None:
        message = _encoded(event)
        self._drop({client for client in self._clients if len(client.backlog) >= LONGEST_BACKLOG})
        for client in self._clients:
            client.backlog.append(message)
            client.woken.set()

    def _drop(self, clients: set[_Client]) -> None:
        self._clients -= clients
        for client in clients:
            client.woken.set()
