import asyncio
import socket
import struct
from contextlib import ExitStack

from robotd.daemon import events
from robotd.daemon.events import LONGEST_BACKLOG, EventHub


def test_a_client_that_falls_behind_is_dropped_and_the_others_miss_nothing():
    async def scenario():
        hub = EventHub()
        slow, quick = (hub.stream(lambda: {"type": "status"}) for _ in range(2))
        await anext(slow), await anext(quick)
        heard = b""
        for index in range(2 * LONGEST_BACKLOG):
            hub.publish({"type": "step", "index": index})
            heard += await anext(quick)
        return heard, b"".join([chunk async for chunk in slow])

    heard, left_behind = asyncio.run(scenario())
    assert heard.count(b"event: step") == 2 * LONGEST_BACKLOG
    assert left_behind.count(b"event: step") == LONGEST_BACKLOG


def test_clients_that_never_read_or_vanish_hold_nothing_up(daemon, monkeypatch, eventually):
    monkeypatch.setattr(events, "MOST_CLIENTS", 3)
    with ExitStack() as stuck:
        for _ in range(3):
            client = stuck.enter_context(socket.socket())
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))  # closes with a reset
            client.connect(("127.0.0.1", daemon.base_url.port))
            client.sendall(b"GET /api/events HTTP/1.1\r\nHost: localhost\r\n\r\n")
        eventually(lambda: daemon.supervisor.events.full)
        assert daemon.get("events").status_code == 429
        for _ in range(50):  # more than the sockets' buffers hold
            daemon.supervisor.events.publish({"type": "padding", "text": "x" * 100_000})
        assert daemon.run("solve")["solved"]
    eventually(lambda: not daemon.supervisor.events.full)
    assert daemon.run("scramble")["status"] == "done"
