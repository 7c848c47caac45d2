"""Puts the routes and the page together."""

import mimetypes
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from core.errors import RobotdError
from robotd.server.access import Access, Gate
from robotd.server.api import bring_up, by_hand, control, cube, equipment, records
from robotd.server.api.problems import Problem, explain, explain_invalid
from robotd.server.supervisor import Supervisor

PAGE = Path(__file__).resolve().parents[2] / "page"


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
        exception_handlers={RobotdError: explain, RequestValidationError: explain_invalid},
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
