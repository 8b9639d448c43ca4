"""The timeline's parts, for pages to place. The selected checkpoint lives in the URL, as `at`."""

import streamlit as st

from branchline.records import View
from branchline.ui import components, refusals, session
from branchline.ui.text import escape
from branchline.ui.timeline import replay_file
from branchline.ui.timeline.branch_map import branch_map
from branchline.ui.timeline.recording import declared_fields, refuse_if_too_long
from branchline.ui.words import t

_EDITS = "timeline_edits"


def timeline(view: View, *, key: str, presenter: bool = False, height: int | str = 330) -> str | None:
    """Show the branching timeline, and return the selected checkpoint, or None for the present.

    A click changes `at` in the URL before the page runs again. `height` is in pixels, or a CSS length.
    """
    acknowledged = f"{key}_acknowledged"

    def picked() -> None:
        pick = st.session_state[key].get("pick")
        if pick and pick["serial"] > st.session_state.get(acknowledged, 0):
            st.session_state[acknowledged] = pick["serial"]
            _look_at(pick["at"])

    def edited() -> None:
        st.session_state[_EDITS] = st.session_state.get(_EDITS, 0) + 1

    selected = None if view.current else view.checkpoint
    data = {
        **_thread_data(view.thread),
        "at": selected,
        "acknowledged": st.session_state.get(acknowledged, 0),
        "presenter": presenter,
        "height": height,
    }
    callbacks = {"on_pick_change": picked, "on_edited_change": edited, "on_switched_change": lambda: _look_at(None)}
    components.mount("timeline", "timeline", key=key, data=data, default=None, height="content", **callbacks)
    return selected


def state_panel(view: View, *, key: str = "state_panel", height: int | str = "auto") -> None:
    """Show what happened at a checkpoint: the changes, every field, and each model call."""
    data = {**_thread_data(view.thread), "at": view.checkpoint, "height": height}
    components.mount("timeline", "panel", key=key, data=data)


def compare(thread: str, *, at: str | None = None, key: str = "compare", presenter: bool = False) -> None:
    """Show the map of a thread's branches, and two of its points side by side, starting from `at`."""
    workspace = session.workspace()
    clicked = branch_map(workspace, thread)
    data = {**_thread_data(thread), "at": clicked or at or workspace.thread(thread).head, "presenter": presenter}
    components.mount("timeline", "compare", key=key, data=data)


@st.fragment
def replay_button(thread: str, *, key: str = "replay") -> None:
    """Offer the thread as one HTML file, with a choice of fields to leave out."""
    popover = st.popover(t("Replay"), icon=":material/download:", type="tertiary", key=key, on_change="rerun")
    if not popover.open:
        return
    workspace = session.workspace()
    with popover, refusals.shown():
        refuse_if_too_long(workspace, thread)
        st.caption(t("One file that replays every branch in any browser, with no server and no network."))
        left_out = st.multiselect(
            t("Leave out"),
            declared_fields(workspace.flow_of(thread)),
            key=f"{key}_left_out",
            placeholder=t("Nothing is left out"),
            help=t("Their values are masked everywhere, also in messages. A model's paraphrase of one is not."),
        )
        # The label names what is left out, so a click that comes before the choice has arrived cannot mislead.
        st.download_button(
            t("Download without {fields}", fields=escape(", ".join(left_out)))
            if left_out
            else t("Download everything"),
            lambda: replay_file.build(workspace, thread, left_out),
            file_name=f"{workspace.thread(thread).flow}-replay.html",
            mime="text/html",
            type="primary",
            on_click="ignore",
        )


def _thread_data(thread: str) -> dict[str, object]:
    record = session.workspace().thread(thread)
    revision = f"{record.head} {record.status} {record.updated_at} {st.session_state.get(_EDITS, 0)}"
    return {"thread": thread, "revision": revision, "running": record.status == "running"}


def _look_at(checkpoint: str | None) -> None:
    if checkpoint is None:
        st.query_params.pop("at", None)
    else:
        st.query_params["at"] = checkpoint
