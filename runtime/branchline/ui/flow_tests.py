"""Save as test: the form that adds a branch of a thread to its flow's test file."""

from typing import TYPE_CHECKING

import streamlit as st

from branchline.records import View
from branchline.ui import refusals
from branchline.ui.text import escape
from branchline.ui.words import t

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace


def save_test_dialog(workspace: "Workspace", view: View) -> None:
    st.dialog(t("Save as test"))(_form)(workspace, view)


def _form(workspace: "Workspace", view: View) -> None:
    from branchline.service.flow_tests import save_as_test

    with refusals.shown():
        names = {branch.id: branch.name for branch in workspace.branches(view.thread)}
        st.write(t("Records the messages, decisions, model replies and tool results. The test then runs offline."))
        with st.form("save-as-test", border=False):
            name = st.text_input(t("Test name"), placeholder=workspace.thread(view.thread).title, max_chars=120)
            branch = view.branch
            if len(names) > 1:
                ids = list(names)
                branch = st.selectbox(t("Branch to save"), ids, ids.index(view.branch), format_func=names.__getitem__)
            st.caption(t("The file will hold this conversation, so read it before you commit it."))
            wanted = st.form_submit_button(t("Save the test"), type="primary", icon=":material/science:")
        if wanted:
            with st.spinner(t("Playing the branch again…")):
                saved = save_as_test(workspace, view.thread, branch, name)
            st.success(
                t(
                    "Added “{name}” to {file}. Run it with `branchline test`.",
                    name=escape(saved.name),
                    file=escape(saved.file.name),
                )
            )
