"""The Settings page. A saved key never returns to the browser, and no server is asked until a button is pressed."""

import streamlit as st

from branchline.records import ADMINISTRATOR
from branchline.ui import session
from branchline.ui.settings.connection_form import connection_form
from branchline.ui.settings.in_use import embeddings_form, in_use
from branchline.ui.settings.notices import show_notice
from branchline.ui.words import t


def show_settings() -> None:
    if session.user() != ADMINISTRATOR:
        st.info(t("Only the administrator may see or change the model settings."), icon=":material/lock:")
        return
    settings = session.workspace().models
    show_notice()
    form, side = st.columns([3, 2], gap="large")
    # The side first, so that it does not fade while the form waits for a model.
    with side:
        in_use(settings)
        embeddings_form(settings)
    with form:
        connection_form(settings)
