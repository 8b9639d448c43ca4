"""The Design page's routes. A handler's parameters, after the drafts, are the query or the body that it takes."""

import base64
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from pydantic import ValidationError, validate_call
from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from branchline.errors import Conflict, NotFound, Refused
from branchline.service.drafts import Draft, Drafts
from branchline.service.drafts.lines import with_newlines
from branchline.ui.design import editing
from branchline.ui.design.catalog import catalog
from branchline.ui.design.draft_view import DraftView, view_of
from branchline.ui.design.permission import require_designer
from branchline.ui.routing import get_json, post_json, required, workspace_of

Edits = Sequence[dict[str, Any]]


def _drafts(request: Request) -> Drafts:
    workspace = workspace_of(request)
    require_designer(workspace)
    return Drafts(workspace.flows, workspace.user)


def _checked(handler: Callable[..., object]) -> Callable[[Request, Mapping[str, Any]], object]:
    call = validate_call(config={"arbitrary_types_allowed": True, "defer_build": True})(handler)

    def respond(request: Request, given: Mapping[str, Any]) -> object:
        try:
            return call(_drafts(request), **{name: value for name, value in given.items() if name != "as"})
        except ValidationError as error:
            raise editing.explain(error) from None

    return respond


def _get(name: str, handler: Callable[..., object]) -> Route:
    respond = _checked(handler)
    return get_json(f"/design/{name}", lambda request: respond(request, request.query_params))


def _post(name: str, handler: Callable[..., object]) -> Route:
    return post_json(f"/design/{name}", _checked(handler))


def _draft(drafts: Drafts, flow: str, unless: str | None = None) -> DraftView | None:
    return view_of(drafts, drafts.open(flow), unless)


def _changes(drafts: Drafts, flow: str) -> dict[str, object]:
    return {
        "unsaved": drafts.open(flow).difference,
        "against_head": drafts.against_head(flow),
        "set_aside": [
            {"when": version.when.isoformat(), "what": version.what, "text": with_newlines(version.text)}
            for version in drafts.set_aside(flow)
        ],
    }


def _edit(_: Drafts, text: str, edits: Edits = ()) -> Response:
    """This answers every keystroke, and pydantic writes it several times faster than the usual way."""
    return Response(to_json(editing.show(text, edits)), media_type="application/json")


def _names(_: Drafts, text: str, path: tuple[str | int, ...]) -> list[str]:
    return editing.names_at(text, path)


def _kept(drafts: Drafts, flow: str, text: str, base: str) -> Draft:
    return drafts.open(flow) if text == base else drafts.edit(flow, text, base)


def _keep(drafts: Drafts, flow: str, text: str, base: str, edits: Edits = ()) -> DraftView | None:
    return view_of(drafts, _kept(drafts, flow, editing.edited_where_possible(text, edits), base))


def _save(drafts: Drafts, flow: str, text: str, base: str, overwrite: bool = False) -> DraftView | None:
    """A conflict is an answer and not a refusal: the page then shows both versions."""
    try:
        draft = _kept(drafts, flow, text, base)
    except NotFound:
        # The file went away before there was a draft of it, so the page holds the only copy.
        return view_of(drafts, drafts.open(drafts.upload(f"{flow}.yaml", text.encode())))
    with suppress(Conflict):
        draft = drafts.save(flow, overwrite=overwrite)
    return view_of(drafts, draft)


def _discard(drafts: Drafts, flow: str, text: str, base: str) -> DraftView | None:
    _kept(drafts, flow, text, base)
    return view_of(drafts, drafts.discard(flow))


def _upload(drafts: Drafts, name: str, content: str) -> str:
    try:
        return drafts.upload(name, base64.b64decode(content, validate=True))
    except ValueError:
        raise Refused("content: it must be the file's bytes in base64") from None


def _download(request: Request) -> Response:
    name, content = _drafts(request).download(required(request, "flow"))
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, media_type="application/yaml", headers={"Content-Disposition": disposition})


ROUTES = [
    _get("catalog", catalog),
    _get("draft", _draft),
    _get("changes", _changes),
    _post("edit", _edit),
    _post("names", _names),
    _post("keep", _keep),
    _post("save", _save),
    _post("discard", _discard),
    _post("place", Drafts.place),
    _post("create", Drafts.create),
    _post("duplicate", Drafts.duplicate),
    _post("rename", Drafts.rename),
    _post("delete", Drafts.delete),
    _post("upload", _upload),
    Route("/design/download", _download),
]
