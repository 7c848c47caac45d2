"""Gives every error one shape: a status, and a plain sentence in `detail`."""

from dataclasses import dataclass
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from core.errors import InputError, RobotdError, quoted
from robotd.history import HistoryError, NotFoundError
from robotd.server.job_queue import TooManyError
from solver.cube import ImpossibleStateError

_STATUSES = {NotFoundError: 404, InputError: 422, TooManyError: 429, HistoryError: 503, RobotdError: 409}
_DEMANDS = {
    "missing": "is missing",
    "extra_forbidden": "does not belong in this request",
    "literal_error": "must be {expected}",
    "greater_than": "must be more than {gt:,}",
    "greater_than_equal": "must be at least {ge:,}",
    "less_than": "must be less than {lt:,}",
    "less_than_equal": "must be at most {le:,}",
    "finite_number": "must be a finite number",
    "string_too_long": "is too long. The limit is {max_length:,} characters",
    "too_long": "has too many entries. The limit is {max_length:,}",
    "value_error": "is refused: {error}",
    "int": "must be a whole number",
    "float": "must be a number",
    "bool": "must be true or false",
    "string": "must be text",
}
"""By Pydantic's type of error, or else its first word."""
_NAMES = {
    "pulse_us": "The pulse",
    "count": "The count of cycles",
    "moves": "The list of moves",
    "state": "The cube's state",
}
"""For the keys that a person types on the page. Any other is named as it was sent."""


@dataclass
class Problem:
    """What is wrong, and how to mend it. For an impossible cube, its `stickers` and the places that `detail` names."""

    detail: str
    stickers: str | None = None
    sticker_indexes: tuple[int, ...] = ()


async def explain(_: Request, error: RobotdError) -> JSONResponse:
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    if isinstance(error, ImpossibleStateError):
        return _problem(str(error), status, stickers=error.state, sticker_indexes=error.facelets)
    return _problem(str(error), status)


async def explain_invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    return _problem(" ".join(map(_sentence, error.errors()[:3])), 422)


def _problem(detail: str, status: int, **more: object) -> JSONResponse:
    # JSON can carry half a surrogate pair in, which UTF-8 cannot carry out.
    return JSONResponse({"detail": detail.encode(errors="backslashreplace").decode(), **more}, status)


def _sentence(problem: dict[str, Any]) -> str:
    kind, keys = problem["type"], [str(key) for key in problem["loc"][1:]]
    if kind == "json_invalid":
        return f"The body is not JSON: {problem['ctx']['error']}."
    if not keys:
        return "Send a JSON object, with the header 'Content-Type: application/json'."
    name = quoted(".".join(keys))
    if keys[0] in _NAMES and kind not in ("missing", "extra_forbidden"):
        name = " at ".join([_NAMES[keys[0]], *map(quoted, keys[1:])])
    demand = _DEMANDS.get(kind) or _DEMANDS.get(kind.partition("_")[0], "is not of the kind that is needed here")
    return f"{name} {demand.format(**problem.get('ctx', {}))}."
