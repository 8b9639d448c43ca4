"""The conversation as a side panel, on a flow that need not be saved."""

from typing import TYPE_CHECKING

import streamlit as st

from branchline.errors import NotFound
from branchline.records import View
from branchline.ui import session
from branchline.ui.run.conversation import Scene, conversation, scene_of
from branchline.ui.run.trials import Trial
from branchline.ui.words import t

if TYPE_CHECKING:
    from branchline.language.flow import LoadedFlow
    from branchline.service.workspace import Workspace

_TOOLBAR = "2.75rem"


def try_panel(workspace: "Workspace", flow: "LoadedFlow", *, key: str, height: int | str = 520) -> View | None:
    """Chat with `flow`, and return the thread as it is now. Each new message runs the flow as it was last given."""
    trial: Trial | None = st.session_state.get(f"{key}-trial")
    if trial is None or trial.flow.source.path != flow.source.path:
        trial = st.session_state[f"{key}-trial"] = Trial(workspace, flow, session.user())
    trial.workspace, trial.flow = workspace, flow

    def show(thread: str | None) -> None:
        trial.thread = thread

    scene = _scene(trial)
    with st.container(key=f"{key}-panel", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(t("Replies are scripted.") if workspace.scripted else t("A model writes the replies."))
            st.button(
                t("Start over"),
                icon=":material/restart_alt:",
                type="tertiary",
                key=f"{key}-restart",
                disabled=scene is None,
                on_click=show,
                args=(None,),
            )
        length = f"{height}px" if isinstance(height, int) else height
        conversation(
            workspace, flow, scene, key=key, height=f"calc({length} - {_TOOLBAR})", show=show, trial=trial.token
        )
    return scene.view if scene else None


def _scene(trial: Trial) -> Scene | None:
    try:
        return scene_of(trial.workspace, trial.thread) if trial.thread else None
    except NotFound:
        trial.thread = None
        return None
