"""Routes that start, stop and watch the robot."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from robotd.daemon.events import MOST_CLIENTS
from robotd.daemon.requests import JobRequest
from robotd.daemon.status import Status
from robotd.daemon.supervisor import Supervisor
from robotd.daemon.turnstile import TooManyError
from robotd.history import JobRecord
from solver.cube.patterns import NAMED_PATTERNS


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


def routes(supervisor: Supervisor) -> APIRouter:
    router = APIRouter(tags=["control"])
    # Threads of its own: the shared ones may all be serving other clients.
    stoppers = ThreadPoolExecutor(4, thread_name_prefix="stop")

    @router.get("/status")
    async def read_status() -> Status:
        return supervisor.status()

    @router.post("/jobs", status_code=202)
    def start_job(request: JobRequest) -> JobRecord:
        """Queues a job. Follow it at /api/jobs/{job} or on the event stream."""
        return supervisor.history.job(supervisor.submit(request, "api"))

    @router.post("/stop")
    async def stop() -> Status:
        """Halts the machine and drops the waiting jobs. The cube stays held."""
        await asyncio.wrap_future(stoppers.submit(supervisor.stop, "api"))
        return supervisor.status()

    @router.get("/events", response_class=EventStream)
    async def follow_events() -> EventStream:
        """Server-sent events, beginning with the status: status, job, step, recovery and config."""
        if supervisor.events.full:
            raise TooManyError(f"{MOST_CLIENTS} clients follow the events already. Close one.")
        stream = supervisor.events.stream(lambda: {"type": "status", **vars(supervisor.status())})
        return EventStream(stream, headers={"X-Accel-Buffering": "no"})

    @router.get("/patterns")
    async def list_patterns() -> list[str]:
        """The names that a pattern job takes on this machine."""
        return list(NAMED_PATTERNS) if supervisor.robot.machine.size == 3 else []

    return router
