"""The routes that our components call. A feature adds its own as `ROUTES` in ui/<feature>/routes.py, under /api."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from branchline.errors import BranchlineError, NotFound, Refused
from branchline.records import to_json
from branchline.ui import index_page, words
from branchline.ui.components import STATIC
from branchline.ui.session import workspace_of
from branchline.web.requests import json_body, status_of

__all__ = ["EXCEPTION_HANDLERS", "all_routes", "get_json", "post_json", "required", "workspace_of"]


def get_json(path: str, handler: Callable[[Request], object]) -> Route:
    """A GET route. The handler runs in a worker thread, and may return records or a Response, or raise a refusal."""
    return Route(path, lambda request: _response(handler(request)))


def post_json(path: str, handler: Callable[[Request, dict[str, Any]], object]) -> Route:
    """Like `get_json`, for a POST. The handler also gets the body, a JSON object."""

    async def endpoint(request: Request) -> Response:
        body = await json_body(request)
        return await run_in_threadpool(lambda: _response(handler(request, body)))

    return Route(path, endpoint, methods=["POST"])


def required(request: Request, name: str) -> str:
    """A query parameter. Ids belong there and not in the path, since they may hold slashes."""
    if name not in request.query_params:
        raise Refused(f"the query parameter {name!r} is missing")
    return request.query_params[name]


def _response(result: object) -> Response:
    return result if isinstance(result, Response) else JSONResponse(to_json(result))


def _refusal(_request: Request, error: Exception) -> Response:
    return JSONResponse({"error": str(error)}, status_of(error))


def _catalog(request: Request) -> dict[str, str]:
    code = required(request, "language")
    if code not in words.LANGUAGES:
        raise NotFound(f"no language {code!r}")
    return words.catalog(code)


def all_routes() -> list[BaseRoute]:
    routes: list[BaseRoute] = [
        get_json("/words", _catalog),
        get_json("/inbox-count", lambda request: workspace_of(request).inbox_count()),
    ]
    for file in sorted(Path(__file__).parent.glob("*/routes.py")):
        routes += import_module(f"branchline.ui.{file.parent.name}.routes").ROUTES
    return [Mount("/api", routes=routes), Mount("/ui", StaticFiles(directory=STATIC)), *index_page.ROUTES]


EXCEPTION_HANDLERS = {BranchlineError: _refusal}
