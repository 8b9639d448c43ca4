"""Assistants: one for each flow in the folder, under the flow's id."""

from pathlib import Path

from branchline.api import shapes
from branchline.api.routing import ApiRequest, Page, route
from branchline.errors import NotFound, Refused, suggestion
from branchline.language.flow import Flow
from branchline.language.loading import load_file
from branchline.language.outline import outline
from branchline.language.values import json_schema
from branchline.records import Json
from branchline.service.workspace import Workspace


class _Search(Page):
    graph_id: str | None = None
    name: str | None = None


def flow_path(workspace: Workspace, assistant: str) -> Path:
    """By id only: a caller must not get to name any other file on the server."""
    flows = workspace.files.all()
    if assistant not in flows:
        raise NotFound(f"unknown assistant {assistant!r}{suggestion(assistant, flows)}")
    return flows[assistant]


def _flow(request: ApiRequest) -> Flow:
    return load_file(flow_path(request.workspace, request["assistant"])).flow


def _assistant(path: Path) -> dict[str, Json]:
    name, description, notes = path.stem, None, {}
    try:
        flow = load_file(path).flow
        name, description = flow.name or name, flow.description or None
    except Refused as error:
        notes = {"error": str(error)}
    changed = shapes.moment(path.stat().st_mtime)
    identity = {"assistant_id": path.stem, "graph_id": path.stem, "name": name, "description": description}
    return identity | {
        "config": {},
        "context": {},
        "metadata": notes,
        "version": 1,
        "created_at": changed,
        "updated_at": changed,
    }


def _matching(request: ApiRequest) -> list[dict[str, Json]]:
    wanted = request.read(_Search)
    found = [
        _assistant(path) for flow, path in request.workspace.files.all().items() if wanted.graph_id in (None, flow)
    ]
    return [each for each in found if (wanted.name or "").casefold() in each["name"].casefold()]


def _search(request: ApiRequest) -> Json:
    page = request.read(_Search)
    return _matching(request)[page.offset : page.offset + page.limit]


def _graph(request: ApiRequest) -> Json:
    drawn = outline(_flow(request))
    names = [node.name for node in drawn.nodes]
    edges = [
        {"source": edge.source, "target": edge.target}
        | {"data": edge.label or None, "conditional": edge.kind != "next" or bool(edge.label)}
        for edge in drawn.edges
    ]
    return {"nodes": [{"id": name, "type": "runnable", "data": {"name": name}} for name in names], "edges": edges}


def _schemas(request: ApiRequest) -> Json:
    fields = json_schema(_flow(request).state)["properties"] | {"messages": {"type": "array"}}
    schemas = {f"{part}_schema": {"type": "object", "properties": fields} for part in ("input", "output", "state")}
    return {"graph_id": request["assistant"], "config_schema": None, "context_schema": None} | schemas


ROUTES = [
    route("POST", "/assistants/search", _search),
    route("POST", "/assistants/count", lambda request: len(_matching(request))),
    route(
        "GET", "/assistants/{assistant}", lambda request: _assistant(flow_path(request.workspace, request["assistant"]))
    ),
    route("GET", "/assistants/{assistant}/graph", _graph),
    route("GET", "/assistants/{assistant}/schemas", _schemas),
]
