"""The pickers: a flow, and one of its threads."""

from typing import TYPE_CHECKING

import streamlit as st

from branchline.ui import components
from branchline.ui.run import place
from branchline.ui.run.conversation import on_trigger
from branchline.ui.words import t

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace

THREADS_AT_A_TIME = 30


def sidebar(workspace: "Workspace", names: dict[str, str], flow: str, thread: str | None) -> None:
    with st.sidebar:
        st.session_state["run-flow"] = flow
        st.selectbox(
            t("Flow"),
            # A thread outlives its flow's file.
            list(names | {flow: flow}),
            format_func=lambda choice: names.get(choice, choice),
            key="run-flow",
            on_change=lambda: place.new_thread(st.session_state["run-flow"]),
        )
        st.button(
            t("New thread"),
            icon=":material/add:",
            width="stretch",
            key="run-new",
            on_click=place.new_thread,
            args=(flow,),
        )
        _threads(workspace, flow, thread)


def _threads(workspace: "Workspace", flow: str, selected: str | None) -> None:
    limit_key = f"run-thread-limit-{flow}"
    limit = st.session_state.get(limit_key, THREADS_AT_A_TIME)
    threads = workspace.threads(flow, limit + 1)

    def show_more() -> None:
        st.session_state[limit_key] = limit * 2

    components.mount(
        "chat",
        "threads",
        key="run-threads",
        data={"threads": threads[:limit], "more": len(threads) > limit, "selected": selected, "user": workspace.user},
        on_open_change=on_trigger("run-threads", "open", place.open_thread),
        on_more_change=show_more,
    )
