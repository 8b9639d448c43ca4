"""The right half of the Run page: the graph, the state and the records above, and the timeline below."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import streamlit as st

from branchline.records import View
from branchline.ui import components
from branchline.ui.design.graph_view import flow_graph
from branchline.ui.display import for_display
from branchline.ui.run.conversation import Scene
from branchline.ui.timeline import state_panel, timeline
from branchline.ui.words import t

if TYPE_CHECKING:
    from branchline.language.flow import LoadedFlow
    from branchline.service.workspace import Workspace

_NEWEST_ROWS = 200
_TRAIL_POINTS = 50
_UPPER = "var(--run-upper-height)"
_LOWER = "var(--run-lower-height)"


def panes(workspace: "Workspace", flow: "LoadedFlow", scene: Scene | None, *, presenter: bool) -> None:
    if scene is None or presenter:
        _graph(workspace, flow, scene, "calc(var(--run-upper-height) + var(--run-tabs-height))")
    else:
        _tabs(workspace, flow, scene)
    if scene is None:
        _empty_timeline()
    else:
        timeline(scene.view, key="run-timeline", presenter=presenter, height=_LOWER)


def _tabs(workspace: "Workspace", flow: "LoadedFlow", scene: Scene) -> None:
    view = scene.view
    labels = [t("Graph"), t("State"), t("Effects"), t("Audit")]
    graph, state, effects, audit = st.tabs(labels, key="run-tabs", on_change="rerun")
    if graph.open:
        with graph:
            _graph(workspace, flow, scene, _UPPER)
    elif state.open:
        with state:
            state_panel(view, key="run-state", height=_UPPER)
    elif effects.open:
        with effects:
            _records(workspace, view, "effects", workspace.effects(view.thread))
    else:
        with audit:
            _records(workspace, view, "audit", workspace.audit(view.thread))


def _graph(workspace: "Workspace", flow: "LoadedFlow", scene: Scene | None, height: str) -> None:
    if scene is None:
        flow_graph(flow.flow, key="run-graph", height=height)
        return
    view = scene.view
    working = scene.pulse.nodes if view.current else []
    active = working or [pause.node for pause in view.pending] or view.next
    visited = _visited(workspace, view)
    flow_graph(flow.flow, active=active, visited=visited, status=view.status, key="run-graph", height=height)


def _visited(workspace: "Workspace", view: View) -> set[str]:
    """The nodes that ran since the latest message."""
    nodes: set[str] = set()
    at: str | None = view.checkpoint
    for _ in range(_TRAIL_POINTS):
        if at is None:
            break
        point = workspace.checkpoint(view.thread, at)
        nodes |= {step.node for step in point.steps if step.node}
        at = None if any(step.kind == "message" for step in point.steps) else point.parent
    return nodes


def _records(workspace: "Workspace", view: View, export: str, rows: Sequence[object]) -> None:
    data = {
        "thread": view.thread,
        "rows": for_display(list(rows[::-1][:_NEWEST_ROWS])),
        "total": len(rows),
        "branches": {branch.id: branch.name for branch in workspace.branches(view.thread)},
        "height": _UPPER,
    }
    components.mount("chat", export, key=f"run-{export}", data=data, on_redraw_change=lambda: None)


def _empty_timeline() -> None:
    with st.container(key="run-no-timeline", border=True, vertical_alignment="center"):
        st.markdown(f"**{t('The timeline appears here')}**", text_alignment="center")
        st.caption(
            t("Every step is kept. Click one to see the conversation as it was, and fork it to try something else."),
            text_alignment="center",
        )
