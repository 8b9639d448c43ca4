"""Deleting a thread and pruning old checkpoints. Both say what will go before anything does."""

from typing import TYPE_CHECKING

import streamlit as st

from branchline.records import Pruned
from branchline.ui import refusals
from branchline.ui.run import place
from branchline.ui.text import escape, shorten
from branchline.ui.words import t

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace

_LISTED_THREADS = 8


def delete_dialog(workspace: "Workspace", thread: str) -> None:
    st.dialog(t("Delete this thread?"))(_delete)(workspace, thread)


def prune_dialog(workspace: "Workspace") -> None:
    st.dialog(t("Prune old checkpoints"))(_prune)(workspace)


def _delete(workspace: "Workspace", thread_id: str) -> None:
    with refusals.shown():
        thread = workspace.thread(thread_id)
        st.markdown(f"**{escape(shorten(thread.title, 120) or t('Untitled'))}**")
        st.write(t("Its conversation and all its branches go for good. Its effects are not undone."))
        st.caption(t("Memories, the effects ledger and the audit trail are kept."))
        if st.button(t("Delete the thread"), type="primary", icon=":material/delete:"):
            workspace.delete(thread_id)
            place.new_thread(thread.flow)
            st.rerun()


def _prune(workspace: "Workspace") -> None:
    st.write(t("Removes old checkpoints from every thread, so that they can no longer be viewed or forked."))
    st.caption(t("Waiting questions, pinned checkpoints, effects, the audit trail and memories are always kept."))
    left, right = st.columns(2)
    keep = left.number_input(t("Keep the newest, per thread"), min_value=1, value=None, step=1, placeholder="100")
    days = right.number_input(t("Only if older than (days)"), min_value=1, value=None, step=1, placeholder="30")
    if keep is None and days is None:
        st.caption(t("Fill in either or both, and press Enter to see what would go."))
        return
    older_than = None if days is None else f"{days}d"
    with refusals.shown():
        planned = workspace.prune(keep=keep, older_than=older_than, dry_run=True)
        _show_plan(workspace, planned)
        if planned.removed and st.button(t("Remove them"), type="primary", icon=":material/delete_sweep:"):
            removed = workspace.prune(keep=keep, older_than=older_than).removed
            st.toast(t("Checkpoints removed: {count}", count=removed))
            st.query_params.pop("at", None)
            st.rerun()


def _show_plan(workspace: "Workspace", planned: Pruned) -> None:
    st.markdown(f"**{t('Checkpoints that would go: {count}', count=planned.removed)}**")
    largest = sorted(planned.threads.items(), key=lambda item: -item[1])
    lines = [
        f"- {escape(shorten(workspace.thread(thread).title or thread))}: {count}"
        for thread, count in largest[:_LISTED_THREADS]
    ]
    if len(largest) > _LISTED_THREADS:
        lines.append(f"- {t('Other threads: {count}', count=len(largest) - _LISTED_THREADS)}")
    if lines:
        st.markdown("\n".join(lines))
    if planned.skipped:
        st.caption(t("Running threads, which are left alone: {count}", count=len(planned.skipped)))
