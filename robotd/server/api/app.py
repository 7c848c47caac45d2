"""Puts the routes together, and gives every error one shape: a status, and a sentence in `detail`."""

import mimetypes
import re
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from core.errors import InputError, RobotdError, quoted
from robotd.history import HistoryError, NotFoundError
from robotd.server.access import Access, Gate
from robotd.server.api import bring_up, by_hand, control, cube, equipment, records
from robotd.server.job_queue import TooManyError
from robotd.server.supervisor import Supervisor

PAGE = Path(__file__).resolve().parents[2] / "page"
_STATUSES = {NotFoundError: 404, InputError: 422, TooManyError: 429, HistoryError: 503, RobotdError: 409}


@dataclass
class Problem:
    """What is wrong, and how to mend it."""

    detail: str


class _PageFiles(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        """Read at once: a streamed file stays open for as long as its client dawdles, and files are scarce."""
        reply = super().file_response(*arguments, **options)
        if isinstance(reply, FileResponse):
            return Response(Path(reply.path).read_bytes(), reply.status_code, reply.headers)
        return reply


def _markup(name: str) -> str:
    """A file of the page, with each `<!-- include FILE -->` replaced by that file."""
    return re.sub(r"<!-- include (\S+) -->", lambda found: _markup(found[1]), (PAGE / name).read_text("utf-8"))


def build_app(supervisor: Supervisor, access: Access) -> ASGIApp:
    app = FastAPI(
        title="robotd",
        summary="Drives a cube-solving robot.",
        version=version("robotd"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # FastAPI's documentation pages load their scripts from the internet
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={RobotdError: _explain, RequestValidationError: _explain_invalid},
    )
    token = HTTPBearer(auto_error=False, description="Required if the daemon was given one.")  # the Gate checks it
    api = APIRouter(prefix="/api", dependencies=[Depends(token)], responses={"4XX": {"model": Problem}})
    for module in (control, records, equipment, bring_up, cube, by_hand):
        api.include_router(module.routes(supervisor))
    app.include_router(api)

    @app.get("/", include_in_schema=False)
    def page() -> HTMLResponse:
        return HTMLResponse(_markup("index.html"))

    mimetypes.add_type("text/javascript", ".js")  # a system's own table may say otherwise, and modules then fail
    app.mount("/page", _PageFiles(directory=PAGE))
    app.url_path_for("stop")  # FastAPI builds routes on first use, which the first stop should not wait for
    return Gate(app, access)


async def _explain(_: Request, error: RobotdError) -> JSONResponse:
    return _problem(str(error), next(status for kind, status in _STATUSES.items() if isinstance(error, kind)))


async def _explain_invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    return _problem(" ".join(map(_sentence, error.errors()[:3])), 422)


def _problem(detail: str, status: int) -> JSONResponse:
    # JSON can carry half a surrogate pair in, which UTF-8 cannot carry out.
    return JSONResponse({"detail": detail.encode(errors="backslashreplace").decode()}, status)


def _sentence(problem: dict[str, Any]) -> str:
    if problem["type"] == "json_invalid":
        return f"The body is not JSON: {problem['ctx']['error']}."
    if tuple(problem["loc"]) == ("body",):
        return "Send a JSON object, with the header 'Content-Type: application/json'."
    return f"{quoted('.'.join(map(str, problem['loc'][1:])))}: {problem['msg']}."
