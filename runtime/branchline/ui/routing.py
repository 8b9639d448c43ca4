"""The routes that our components call. A feature adds its own as `ROUTES` in ui/<feature>/routes.py, under /api."""

import json
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from branchline.errors import BranchlineError, Conflict, Forbidden, NotFound, Refused
from branchline.records import to_json
from branchline.ui import index_page, words
from branchline.ui.components import STATIC
from branchline.ui.session import workspace_of

__all__ = ["EXCEPTION_HANDLERS", "all_routes", "get_json", "post_json", "required", "workspace_of"]

MAX_BODY_BYTES = 8 * 1024 * 1024
_STATUSES = ((NotFound, 404), (Forbidden, 403), (Conflict, 409), (Refused, 400))


def get_json(path: str, handler: Callable[[Request], object]) -> Route:
    """A GET route. The handler runs in a worker thread, and may return records or raise a refusal."""
    return Route(path, lambda request: JSONResponse(to_json(handler(request))))


def post_json(path: str, handler: Callable[[Request, dict[str, Any]], object]) -> Route:
    """Like `get_json`, for a POST. The handler also gets the body, a JSON object."""

    async def endpoint(request: Request) -> Response:
        body = await _json_body(request)
        return await run_in_threadpool(lambda: JSONResponse(to_json(handler(request, body))))

    return Route(path, endpoint, methods=["POST"])


def required(request: Request, name: str) -> str:
    """A query parameter. Ids belong there and not in the path, since they may hold slashes."""
    if name not in request.query_params:
        raise Refused(f"the query parameter {name!r} is missing")
    return request.query_params[name]


async def _json_body(request: Request) -> dict[str, Any]:
    received = bytearray()
    async for chunk in request.stream():
        received += chunk
        if len(received) > MAX_BODY_BYTES:
            raise Refused(f"the request is larger than {MAX_BODY_BYTES // 2**20} MB")
    try:
        body = json.loads(received)
        # Python reads NaN and half characters, which could be neither stored nor sent back.
        json.dumps(body, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise Refused("the request's body must be a JSON object")
    return body


def _refusal(_request: Request, error: Exception) -> Response:
    status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)
    return JSONResponse({"error": str(error)}, status)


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
