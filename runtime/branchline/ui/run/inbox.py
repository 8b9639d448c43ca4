"""The Inbox page: its filters, and the pages of open questions that its component fetches."""

from typing import TYPE_CHECKING

import streamlit as st

from branchline.errors import NotFound
from branchline.records import Json, PauseKind
from branchline.ui import components, links, session
from branchline.ui.display import for_display
from branchline.ui.run.cards import card_of
from branchline.ui.run.flow_names import flow_names
from branchline.ui.words import phrase, t

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace

PAGE_SIZE = 10
_WIDTH = 900
_KINDS: dict[PauseKind, str] = {
    "tool": phrase("Actions to approve"),
    "approval": phrase("Reviews"),
    "ask": phrase("Questions"),
    "breakpoint": phrase("Breakpoints"),
    "unknown_outcome": phrase("Unknown outcomes"),
}


def inbox_page(workspace: "Workspace", flow: str | None, kind: str | None, page: int) -> Json:
    pauses = workspace.inbox(flow, kind, PAGE_SIZE + 1, (page - 1) * PAGE_SIZE)
    names = flow_names(workspace.flows)
    entries = [
        {
            "card": card_of(workspace, pause),
            "flow_name": names.get(pause.flow, pause.flow),
            "title": _title(workspace, pause.thread),
        }
        for pause in pauses[:PAGE_SIZE]
    ]
    return for_display({"entries": entries, "more": len(pauses) > PAGE_SIZE})


def _title(workspace: "Workspace", thread: str) -> str:
    try:
        return workspace.thread(thread).title
    except NotFound:
        # An undo can be in doubt after its thread was deleted.
        return thread


def show_inbox() -> None:
    names = flow_names(session.workspace().flows)
    with st.container(horizontal_alignment="center"), st.container(width=_WIDTH, key="inbox-page"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(t("Waiting for a decision"), anchor=False)
            flow = _filter("flow", t("Flow"), t("All flows"), names)
            kind = _filter("kind", t("Kind"), t("All kinds"), {kind: t(words) for kind, words in _KINDS.items()})
        result = components.mount(
            "chat", "inbox", key="inbox", data={"flow": flow, "kind": kind}, on_open_change=lambda: None
        )
    if thread := result.get("open"):
        links.go_to("run", thread=thread)


def _filter(name: str, label: str, everything: str, choices: dict[str, str]) -> str | None:
    """A choice that lives in the address, so that a filtered inbox can be bookmarked."""
    key, chosen = f"inbox-{name}", st.query_params.get(name) or None

    def choose() -> None:
        if st.session_state[key] is None:
            st.query_params.pop(name, None)
        else:
            st.query_params[name] = st.session_state[key]

    st.session_state[key] = chosen
    st.selectbox(
        label,
        [*choices, chosen] if chosen and chosen not in choices else list(choices),
        index=None,
        format_func=lambda choice: choices.get(choice, choice),
        placeholder=everything,
        label_visibility="collapsed",
        width=200,
        key=key,
        on_change=choose,
    )
    return chosen
