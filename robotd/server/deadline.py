"""Refuses a start that a stalled link delivers late or after a stop, when nobody expects the robot to move any more.

A deadline is on the daemon's own clock, so a client's may be wrong by any amount.
"""

import time
from typing import Annotated

from fastapi import Query

from core.errors import JobError

Deadline = Annotated[
    float | None,
    Query(allow_inf_nan=False, description="Refuse the request once the status's `clock_seconds` has passed this"),
]
Stops = Annotated[int | None, Query(description="Refuse the request unless the status's `stops` is still this")]


def clock_seconds() -> float:
    """Not the time of day, which jumps when a Pi first reaches a time server."""
    return round(time.monotonic(), 3)


def refuse_if_late(deadline: Deadline = None) -> None:
    if deadline is not None and clock_seconds() > deadline:
        raise JobError("The request reached the robot too late, so nothing was started. Check the connection.")
