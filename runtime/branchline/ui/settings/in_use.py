"""The connections that runs use, and how memories are searched."""

import streamlit as st

from branchline.service.no_database import (
    ModelSettings,
    current_settings,
    overriding_variables,
    saved_settings,
)
from branchline.service.plain import DEFAULT_PROFILE, PROFILE_PREFIX, Connection, Settings
from branchline.ui import refusals, session
from branchline.ui.settings.notices import done, show_test
from branchline.ui.text import escape
from branchline.ui.words import t


def in_use(settings: ModelSettings) -> None:
    st.subheader(t("In use"), anchor=False)
    current = current_settings()
    _what_flows_use(current)
    for name in sorted(current.profiles, key=lambda name: name != DEFAULT_PROFILE):
        can_be_default = DEFAULT_PROFILE not in current.profiles and name != current.default_profile
        _card(settings, name, current.profiles[name], can_be_default)
    if variables := overriding_variables():
        names = ", ".join(f"`{name}`" for name in variables.values())
        st.warning(t("The environment overrides what is saved here: {names}.", names=names))


def _what_flows_use(current: Settings) -> None:
    default = current.connections.get(DEFAULT_PROFILE)
    if session.workspace().scripted:
        cause = t("The app was started with --demo.") if current.profiles else t("No model is connected.")
        st.info(f"{cause} {t('Replies are scripted by the demo rules of each flow.')}", icon=":material/description:")
    elif default is None:
        st.warning(t("Flows that name no model fail until you make a profile the default."))
    elif not default.model:
        st.warning(t("Flows that name no model fail until you choose one for the default connection."))
    elif current.default_profile:
        model, profile = escape(default.model), escape(current.default_profile)
        st.markdown(
            t("Flows that name no model use {model}, from the profile {profile}.", model=model, profile=profile)
        )
    else:
        st.markdown(t("Flows that name no model use {model}.", model=escape(default.model)))


def _card(settings: ModelSettings, name: str, connection: Connection, can_be_default: bool) -> None:
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            title = t("Default") if name == DEFAULT_PROFILE else escape(PROFILE_PREFIX + name)
            key = t("with a key") if connection.key else t("no key")
            st.markdown(
                f"**{title}** · {escape(connection.model) or t('no model named')}  \n"
                f":small[{escape(connection.base_url)} · {key}]",
                width="stretch",
            )
            test = st.button(t("Test"), key=f"settings-test-{name}")
        if can_be_default and st.button(t("Make it the default"), key=f"settings-default-{name}"):
            with refusals.shown():
                settings.make_default(name)
                done(t("Saved."))
        show_test(settings, connection, f"card-{name}", start=test)


def embeddings_form(settings: ModelSettings) -> None:
    st.subheader(t("Memory search"), anchor=False)
    saved = saved_settings().embeddings
    with st.container(border=True):
        setting = st.text_input(
            t("Embedding model"),
            saved,
            placeholder="keywords",
            key=f"settings-embeddings-{saved}",
            persist_state="session",
        )
        st.caption(
            t("A model on the default server, `profile:NAME/MODEL`, `local` for one on this computer, or `keywords`.")
        )
        if st.button(t("Save embedding model")):
            with refusals.shown():
                with st.spinner(t("Waiting for the model…")):
                    settings.save_embeddings(setting)
                st.session_state.pop(f"settings-embeddings-{saved}")
                done(t("Saved."))
