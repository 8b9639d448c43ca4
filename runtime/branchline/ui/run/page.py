"""The Run page."""

from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from branchline.errors import BranchlineError, NotFound, Refused
from branchline.language.flow import LoadedFlow
from branchline.language.loading import load_file
from branchline.service.programs.folders import list_flows
from branchline.ui import links, session, theme
from branchline.ui.run import place
from branchline.ui.run.conversation import Scene, conversation, scene_of
from branchline.ui.run.flow_names import flow_names
from branchline.ui.run.header import header
from branchline.ui.run.panes import panes
from branchline.ui.run.sidebar import sidebar
from branchline.ui.text import escape
from branchline.ui.words import t

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace

_HERE = Path(__file__).parent


def show_run() -> None:
    workspace, here = session.workspace(), place.current_place()
    st.html(_HERE / "run.css")
    if here.presenter:
        st.html(_HERE / "presenter.css")
    names = flow_names(workspace.flows)
    scene = _scene(workspace, here)
    flow_id = scene.view.flow if scene else here.flow or _likely_flow(workspace, names)
    if flow_id is None:
        _no_flows(workspace)
        return
    st.session_state[place.SHOWN_FLOW] = flow_id if flow_id in names else None
    if not here.presenter:
        sidebar(workspace, names, flow_id, scene.view.thread if scene else None)
    try:
        flow = workspace.flow_of(scene.view.thread, scene.view.checkpoint) if scene else _load(workspace, flow_id)
    except BranchlineError as error:
        _cannot_load(flow_id, error)
        return

    header(workspace, flow, scene.view if scene else None, presenter=here.presenter)
    with st.container(key="run-body"):
        left, right = st.columns([11, 10], gap="medium")
        with left:
            conversation(
                workspace,
                flow,
                scene,
                key="run-chat",
                height="var(--run-body-height)",
                show=place.open_thread,
                presenter=here.presenter,
            )
        with right:
            panes(workspace, flow, scene, presenter=here.presenter)


def _scene(workspace: "Workspace", here: place.Place) -> Scene | None:
    """What the address names. A link to something that is gone leads to the nearest thing that is not."""
    if here.thread is None:
        return None
    try:
        if here.at is not None:
            workspace.thread(here.thread)
            try:
                return scene_of(workspace, here.thread, here.at)
            except NotFound as refusal:
                _tell(refusal)
                place.open_thread(here.thread)
        return scene_of(workspace, here.thread)
    except Refused as refusal:
        _tell(refusal)
        place.forget()
        return None


def _tell(refusal: Refused) -> None:
    st.toast(escape(refusal), icon=theme.ERROR.icon, duration="long")


def _likely_flow(workspace: "Workspace", names: dict[str, str]) -> str | None:
    latest = [thread.flow for thread in workspace.threads(limit=1) if thread.flow in names]
    return next(iter([*latest, *names]), None)


def _load(workspace: "Workspace", flow_id: str) -> LoadedFlow:
    path = list_flows(workspace.flows).get(flow_id)
    if path is None:
        raise NotFound(t("There is no flow {flow} in {folder}.", flow=flow_id, folder=workspace.flows))
    return load_file(path)


def _no_flows(workspace: "Workspace") -> None:
    st.subheader(t("There are no flows yet"), anchor=False)
    st.write(t("Make one on the Design page, or put a .yaml file in {folder}.", folder=escape(workspace.flows)))
    links.page_link("design", t("Design a flow"), icon=":material/account_tree:")


def _cannot_load(flow_id: str, error: BranchlineError) -> None:
    st.subheader(t("This flow cannot run"), anchor=False)
    st.code(str(error), language=None, wrap_lines=True)
    st.caption(t("Threads that are waiting can still be answered: they keep the version that they started with."))
    if not isinstance(error, NotFound):
        links.page_link("design", t("Fix it on the Design page"), icon=":material/account_tree:", flow=flow_id)
