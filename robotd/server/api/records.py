"""Routes that read the history."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from core.errors import JobError
from robotd.history import JobRecord, Statistics, replay_of
from robotd.history.export import csv_lines, json_lines
from robotd.history.store import EXPORT_BATCH, LARGEST_ID
from robotd.server.supervisor import Supervisor
from sim.replay import replay
from solver.cube import format_moves

MachineName = Annotated[str | None, Query(description="Only the jobs of this machine")]


class Jpeg(Response):
    media_type = "image/jpeg"


@dataclass
class Replayed:
    """What a job's steps do to its cube, by the rules of the machine as it was then. `moves` include rotations."""

    state: str
    moves: str
    final: str
    motion_seconds: float


def routes(supervisor: Supervisor) -> APIRouter:
    router, history = APIRouter(tags=["history"]), supervisor.history

    @router.get("/jobs", response_model=list[JobRecord])
    def list_jobs(
        limit: Annotated[int, Query(ge=1, le=500)] = 50,
        before: Annotated[int | None, Query(ge=1, le=LARGEST_ID, description="Only jobs with a lower id")] = None,
        kind: Annotated[str | None, Query(max_length=40)] = None,
        machine: MachineName = None,
    ) -> Response:
        """Newest first."""
        jobs = history.latest(limit, before=before or LARGEST_ID, kind=kind, machine=machine)
        # Written a job at a time: one call for the whole list would hold up every thread, a stop's among them.
        return Response("".join(json_lines(jobs)), media_type="application/json")

    @router.get("/jobs/{job}")
    def read_job(job: int) -> JobRecord:
        record = history.job(job)
        # Its result is stored a moment before the robot is free, and whoever sees it ended may count on both.
        return replace(record, status="running") if supervisor.running == job else record

    @router.get("/jobs/{job}/pictures/{name}", response_class=Jpeg)
    def read_picture(job: int, name: str) -> Jpeg:
        """What a scan sampled, and how it was read."""
        return Jpeg(history.picture(history.job(job), name))

    @router.get("/jobs/{job}/replay")
    def replay_job(job: int) -> Replayed:
        """Nothing moves."""
        saved = replay_of(history, history.job(job))
        result = replay(saved.machine, saved.state, saved.steps, saved.pose)
        if result.problem:
            raise JobError(result.problem)
        moves = format_moves(result.plan.moves, saved.machine.size)
        return Replayed(saved.state, moves, result.final, result.plan.seconds)

    @router.get("/statistics")
    def read_statistics(machine: MachineName = None) -> Statistics:
        """Of this machine, unless another is named."""
        return history.statistics(machine or supervisor.robot.machine.name)

    @router.get("/history.csv", response_class=StreamingResponse, responses={200: {"content": {"text/csv": {}}}})
    def export_csv() -> StreamingResponse:
        return StreamingResponse(_in_batches(csv_lines(history.everything())), media_type="text/csv")

    @router.get("/history.json", response_model=list[JobRecord])
    def export_json() -> StreamingResponse:
        return StreamingResponse(_in_batches(json_lines(history.everything())), media_type="application/json")

    return router


def _in_batches(lines: Iterator[str]) -> Iterator[str]:
    """Each piece of a streamed reply costs a trip between threads."""
    while batch := "".join(islice(lines, EXPORT_BATCH)):
        yield batch
