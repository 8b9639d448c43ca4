"""The row above the conversation: what this is, and what can be done with the thread as a whole."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import streamlit as st

from branchline.graph.plan import Plan
from branchline.records import View
from branchline.ui import links, refusals
from branchline.ui.flow_tests import save_test_dialog
from branchline.ui.run import demos, housekeeping, place
from branchline.ui.text import escape, shorten
from branchline.ui.timeline import compare, replay_button
from branchline.ui.words import t

if TYPE_CHECKING:
    from branchline.language.flow import LoadedFlow
    from branchline.service.workspace import Workspace


def header(workspace: "Workspace", loaded: "LoadedFlow", view: View | None, *, presenter: bool) -> None:
    flow = loaded.source.id
    with st.container(key="run-header", horizontal=True, vertical_alignment="center", wrap=False):
        st.subheader(escape(shorten(loaded.flow.name or flow, 40)), anchor=False, width="content")
        if view.scripted if view else workspace.scripted and Plan(loaded).uses_model:
            _scripted_label(presenter)
        st.space("stretch")
        if view is not None and st.button(t("Compare"), icon=":material/compare_arrows:", type="tertiary"):
            st.dialog(t("Compare"), width="large")(_comparison)(view, presenter)
        if presenter:
            _presenter_buttons(workspace, flow, view)
            return
        if view is not None:
            with st.container(width="content"):
                replay_button(view.thread)
        st.button(t("Present"), icon=":material/co_present:", type="tertiary", on_click=place.present, args=(True,))
        _more(workspace, flow, view)


def _scripted_label(presenter: bool) -> None:
    why = t("No model is connected, so the flow's own demo rules write the replies. Connect one in Settings.")
    st.badge(t("Scripted replies"), icon=":material/theater_comedy:", color="gray", help=None if presenter else why)


def _comparison(view: View, presenter: bool) -> None:
    with refusals.shown():
        compare(view.thread, key="run-compare", presenter=presenter, at=None if view.current else view.checkpoint)


def _presenter_buttons(workspace: "Workspace", flow: str, view: View | None) -> None:
    def reset(thread: str) -> None:
        with refusals.shown(toast=True):
            demos.discard_demo(workspace, thread)
            place.new_thread(flow)

    if view is not None:
        st.button(t("Reset demo"), icon=":material/restart_alt:", type="tertiary", on_click=reset, args=(view.thread,))
    st.button(t("Exit"), icon=":material/close:", type="tertiary", on_click=place.present, args=(False,))


def _more(workspace: "Workspace", flow: str, view: View | None) -> None:
    items: dict[str, Callable[[], None]] = {t("Edit this flow"): lambda: links.go_to("design", flow=flow)}
    if view is not None:
        items[t("Save as test")] = lambda: save_test_dialog(workspace, view)
        items[t("Delete this thread…")] = lambda: housekeeping.delete_dialog(workspace, view.thread)
    items[t("Prune old checkpoints…")] = lambda: housekeeping.prune_dialog(workspace)
    if chosen := st.menu_button(t("More"), list(items), type="tertiary"):
        items[chosen]()
