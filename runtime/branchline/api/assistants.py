"""Assistants: one for each flow in the folder, under the flow's id."""

from pathlib import Path

from branchline.api import shapes
from branchline.api.routing import Call, Page, route
from branchline.errors import NotFound, Refused, suggestion
from branchline.language.flow import Flow
from branchline.language.loading import load_file
from branchline.language.outline import outline
from branchline.language.values import json_schema
from branchline.records import Json
from branchline.service.programs.folders import list_flows
from branchline.service.workspace import Workspace


class _Search(Page):
    graph_id: str | None = None
    name: str | None = None


def flow_path(workspace: Workspace, assistant: str) -> Path:
    """By id only: a caller must not get to name any other file on the server."""
    flows = list_flows(workspace.flows)
    if assistant not in flows:
        raise NotFound(f"unknown assistant {assistant!r}{suggestion(assistant, flows)}")
    return flows[assistant]


def _flow(call: Call) -> Flow:
    return load_file(flow_path(call.workspace, call["assistant"])).flow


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


def _matching(call: Call) -> list[dict[str, Json]]:
    wanted = call.read(_Search)
    found = [
        _assistant(path) for flow, path in list_flows(call.workspace.flows).items() if wanted.graph_id in (None, flow)
    ]
    return [each for each in found if (wanted.name or "").casefold() in each["name"].casefold()]


def _search(call: Call) -> Json:
    page = call.read(_Search)
    return _matching(call)[page.offset : page.offset + page.limit]


def _graph(call: Call) -> Json:
    drawn = outline(_flow(call))
    names = [node.name for node in drawn.nodes]
    edges = [
        {"source": edge.source, "target": edge.target}
        | {"data": edge.label or None, "conditional": edge.kind != "next" or bool(edge.label)}
        for edge in drawn.edges
    ]
    return {"nodes": [{"id": name, "type": "runnable", "data": {"name": name}} for name in names], "edges": edges}


def _schemas(call: Call) -> Json:
    fields = json_schema(_flow(call).state)["properties"] | {"messages": {"type": "array"}}
    schemas = {f"{part}_schema": {"type": "object", "properties": fields} for part in ("input", "output", "state")}
    return {"graph_id": call["assistant"], "config_schema": None, "context_schema": None} | schemas


ROUTES = [
    route("POST", "/assistants/search", _search),
    route("POST", "/assistants/count", lambda call: len(_matching(call))),
    route("GET", "/assistants/{assistant}", lambda call: _assistant(flow_path(call.workspace, call["assistant"]))),
    route("GET", "/assistants/{assistant}/graph", _graph),
    route("GET", "/assistants/{assistant}/schemas", _schemas),
]
