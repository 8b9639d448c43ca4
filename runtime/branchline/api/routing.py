"""From an HTTP request to a handler that gets its caller's workspace and a validated body."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import unquote

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from branchline.api.callers import workspace_of
from branchline.service.workspace import Workspace
from branchline.web.payloads import converted
from branchline.web.requests import json_body
from branchline.web.workers import in_worker

Body = TypeVar("Body", bound=BaseModel)


class Page(BaseModel):
    limit: int = Field(default=10, ge=1, le=1000)
    offset: int = Field(default=0, ge=0, le=10**9)


@dataclass(frozen=True)
class ApiRequest:
    """A request whose caller is known. `request["thread"]` is that part of its path."""

    http: Request
    workspace: Workspace
    # The JSON body, or for a request without one the query.
    sent: dict[str, Any]

    def __getitem__(self, name: str) -> str:
        return unquote(self.http.path_params[name])

    def read(self, shape: type[Body]) -> Body:
        return converted(shape, {key: value for key, value in self.sent.items() if value is not None})


def route(method: str, path: str, handler: Callable[[ApiRequest], Any]) -> Route:
    """A plain handler runs in a worker thread. It returns JSON, a response, or None for no content."""

    def reply(result: Any) -> Response:
        if isinstance(result, Response):
            return result
        return Response(status_code=204) if result is None else JSONResponse(result)

    async def endpoint(http: Request) -> Response:
        workspace = await workspace_of(http)
        request = ApiRequest(http, workspace, await json_body(http) or dict(http.query_params))
        if inspect.iscoroutinefunction(handler):
            return reply(await handler(request))
        return await in_worker(lambda: reply(handler(request)))

    return Route(path, endpoint, methods=[method])
