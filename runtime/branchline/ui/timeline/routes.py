"""What the timeline components fetch and post. Bulk data comes this way, so that a rerun of the page sends none."""

from collections.abc import Callable
from typing import Any, TypeVar

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from branchline.errors import Refused
from branchline.ui.display import for_display
from branchline.ui.routing import get_json, post_json, required, workspace_of
from branchline.ui.timeline import payloads

_MOST_ROWS = 1000
_Value = TypeVar("_Value")


def _get_shown(path: str, handler: Callable[[Request], object]) -> Route:
    """A GET route whose answer holds values from a run."""
    return get_json(path, lambda request: JSONResponse(for_display(handler(request))))


def _overview(request: Request) -> Response:
    # Already plain data, and long: `get_json` would walk all of it looking for records.
    return JSONResponse(payloads.overview(workspace_of(request), required(request, "thread")))


def _rows(request: Request) -> object:
    workspace, thread = workspace_of(request), required(request, "thread")
    offset, limit = _count(request, "offset"), min(_count(request, "limit"), _MOST_ROWS)
    return payloads.rows(workspace, thread, workspace.history(thread, offset=offset, limit=limit))


def _find(request: Request) -> object:
    return payloads.find(workspace_of(request), *_parameters(request, "thread", "text", "filter"))


def _point(request: Request) -> object:
    return payloads.point(workspace_of(request), *_parameters(request, "thread", "at"))


def _compare(request: Request) -> object:
    return payloads.side_by_side(workspace_of(request), *_parameters(request, "thread", "left", "right"))


def _model_calls(request: Request) -> object:
    return workspace_of(request).model_calls(required(request, "thread"), required(request, "at"))


def _label(request: Request, body: dict[str, Any]) -> None:
    name = _member(body, "name", str) if "name" in body else None
    pinned = _member(body, "pinned", bool) if "pinned" in body else None
    workspace_of(request).label(_member(body, "thread", str), _member(body, "id", str), name=name, pinned=pinned)


def _switch(request: Request, body: dict[str, Any]) -> None:
    workspace_of(request).switch(_member(body, "thread", str), _member(body, "branch", str))


def _undo(request: Request, body: dict[str, Any]) -> None:
    workspace_of(request).undo(_member(body, "thread", str), _member(body, "effect", int))


def _parameters(request: Request, *names: str) -> list[str]:
    return [required(request, name) for name in names]


def _count(request: Request, name: str) -> int:
    text = required(request, name)
    if not text.isdecimal() or len(text) > 9:
        raise Refused(f"{name!r} must be a whole number below a billion")
    return int(text)


def _member(body: dict[str, Any], name: str, kind: type[_Value]) -> _Value:
    if not isinstance(value := body.get(name), kind):
        raise Refused(f"the request needs {name!r}, of type {kind.__name__}")
    return value


ROUTES = [
    Route("/timeline/overview", _overview),
    _get_shown("/timeline/rows", _rows),
    get_json("/timeline/find", _find),
    _get_shown("/timeline/point", _point),
    _get_shown("/timeline/compare", _compare),
    _get_shown("/timeline/model-calls", _model_calls),
    post_json("/timeline/label", _label),
    post_json("/timeline/switch", _switch),
    post_json("/timeline/undo", _undo),
]
