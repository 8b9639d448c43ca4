"""The routes that our components call. A feature adds its own as `ROUTES` in ui/<feature>/routes.py, under /api."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route, Router, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket

from branchline.errors import BranchlineError, Refused
from branchline.records import to_json
from branchline.ui import index_page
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


def features() -> list[str]:
    return sorted(file.parent.name for file in Path(__file__).parent.glob("*/routes.py"))


def routes_of(feature: str) -> list[Any]:
    return list(import_module(f"branchline.ui.{feature}.routes").ROUTES)


class _Feature:
    """One feature's routes, imported when the first of them is called so that the app's start waits for none."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._router: Router | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._router = self._router or await run_in_threadpool(self._load)
        await self._router(scope, receive, send)

    def _load(self) -> Router:
        listed = routes_of(self._name)
        return Router([each if isinstance(each, Route) else each.route(workspace_of) for each in listed])


async def _serve_feed(socket: WebSocket) -> None:
    module = await run_in_threadpool(import_module, "branchline.ui.shell.feed")
    await module.feed.serve(socket)


def all_routes() -> list[BaseRoute]:
    routes: list[BaseRoute] = [WebSocketRoute("/feed", _serve_feed)]
    routes += [Route(f"/{name}/{{rest:path}}", _Feature(name)) for name in features()]
    return [Mount("/api", routes=routes), Mount("/ui", StaticFiles(directory=STATIC)), *index_page.ROUTES]


EXCEPTION_HANDLERS = {BranchlineError: _refusal}
