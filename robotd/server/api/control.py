"""Routes that start, stop and watch the robot."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.responses import StreamingResponse

from robotd.history import JobRecord
from robotd.server.deadline import Deadline, Stops
from robotd.server.events import MOST_CLIENTS
from robotd.server.job_queue import TooManyError
from robotd.server.requests import JobRequest
from robotd.server.status import Status
from robotd.server.supervisor import Supervisor
from solver.cube.named_patterns import named_patterns
from solver.cube.notes import Notes

IfFree = Annotated[bool, Query(description="Refuse the job, in place of queueing it, if the robot is busy")]


class EventStream(StreamingResponse):
    """Takes events that are framed already. FastAPI's EventSourceResponse would frame each again for every client."""

    media_type = "text/event-stream"


@dataclass(frozen=True, kw_only=True)
class StartedJob(JobRecord):
    """`notes` say how the request's texts were read, where they could mean something else."""

    notes: Notes


def routes(supervisor: Supervisor) -> APIRouter:
    router = APIRouter(tags=["control"])
    # Threads of its own: the shared ones may all be serving other clients.
    stoppers = ThreadPoolExecutor(4, thread_name_prefix="stop")

    @router.get("/status")
    async def read_status() -> Status:
        return supervisor.status()

    @router.post("/jobs", status_code=202)
    def start_job(
        request: JobRequest, deadline: Deadline = None, stops: Stops = None, if_free: IfFree = False
    ) -> StartedJob:
        """Queues a job. Follow it at /api/jobs/{job} or on the event stream."""
        record = supervisor.history.job(supervisor.submit(request, "api", deadline, stops=stops, if_free=if_free))
        return StartedJob(**vars(record), notes=request.notes(supervisor.robot.machine.size))

    @router.post("/stop")
    async def stop() -> Status:
        """Halts the machine and drops the waiting jobs. The cube stays held."""
        await asyncio.wrap_future(stoppers.submit(supervisor.stop, "api"))
        return supervisor.status()

    async def admitted() -> AsyncIterator[AsyncIterator[bytes]]:
        """Nothing is awaited between counting the clients and joining them, so the limit holds in a rush too."""
        if supervisor.events.full:
            raise TooManyError(f"{MOST_CLIENTS} clients follow the events already. Close one.")
        with supervisor.events.following(lambda: {"type": "status", **vars(supervisor.status())}) as stream:
            yield stream

    @router.get("/events", response_class=EventStream)
    async def follow_events(stream: Annotated[AsyncIterator[bytes], Depends(admitted)]) -> EventStream:
        """Server-sent events, beginning with the status: status, job, step, recovery, config and checklist."""
        return EventStream(stream, headers={"X-Accel-Buffering": "no"})

    @router.get("/patterns")
    async def list_patterns() -> list[str]:
        """The names that a pattern job takes on this machine."""
        return list(named_patterns(supervisor.robot.machine.size))

    return router
