"""The Settings page. A saved key is never sent back to the browser."""

from typing import Any

import streamlit as st

from branchline.graph.models.connection import DEFAULT_PROFILE, PROFILE_PREFIX, Connection
from branchline.records import ADMINISTRATOR
from branchline.service.settings import (
    ModelSettings,
    current_settings,
    overriding_variables,
    saved_settings,
    settings_path,
)
from branchline.ui import refusals, session
from branchline.ui.text import escape
from branchline.ui.words import t

_SAVES = "settings-saves"
_NOTICE = "settings-notice"
_PROFILE = "settings-profile"
# No profile can have this name.
_NEW = "+"


def show_settings() -> None:
    if session.user() != ADMINISTRATOR:
        st.info(t("Only the administrator may see or change the model settings."), icon=":material/lock:")
        return
    settings = ModelSettings(session.user())
    if notice := st.session_state.pop(_NOTICE, None):
        st.toast(notice, icon=":material/check:")
    form, side = st.columns([3, 2], gap="large")
    with form:
        _connection_form(settings)
    with side:
        _in_use(settings)
        _embeddings_form(settings)


def _connection_form(settings: ModelSettings) -> None:
    st.subheader(t("Connect a model"), anchor=False)
    profiles = saved_settings().profiles
    names = [DEFAULT_PROFILE, *sorted(profiles.keys() - {DEFAULT_PROFILE})]
    saves = st.session_state.get(_SAVES, 0)
    last = st.session_state.get(_PROFILE)
    labels = {_NEW: t("New profile"), DEFAULT_PROFILE: t("Default")}
    chosen = st.pills(
        t("Profile"),
        [*names, _NEW],
        default=last if last in names else DEFAULT_PROFILE,
        required=True,
        format_func=lambda name: labels.get(name) or escape(name),
        label_visibility="collapsed",
        key=f"settings-choice-{saves}",
    )
    saved = profiles.get(chosen)
    # A new key for each save empties the password field.
    with st.form(f"settings-form-{chosen}-{saves}"):
        name = chosen
        if chosen == _NEW:
            name = st.text_input(t("Profile name"), help=t("A flow or a node uses it with `model: profile:NAME`."))
        changes = _fields(saved or Connection())
        with st.container(horizontal=True):
            save = st.form_submit_button(t("Save"), type="primary")
            test = st.form_submit_button(t("Test connection"))
            remove = saved is not None and st.form_submit_button(t("Remove"), type="tertiary")
        with refusals.shown():
            if test:
                _test(settings, settings.draft(name, **changes))
            elif remove:
                settings.remove(name)
                _done(t("Removed."))
            elif save and chosen == _NEW and name.strip() in profiles:
                st.error(t("A profile with that name exists already."))
            elif save:
                key = settings.save(name.strip(), **changes).key
                st.session_state[_PROFILE] = name.strip()
                dropped = saved is not None and saved.key and not key
                _done(t("Saved. The old key was for another server, so it was removed.") if dropped else t("Saved."))
    st.caption(t("Settings are saved in {path}, which only you can read.", path=escape(settings_path())))


def _fields(shown: Connection) -> dict[str, Any]:
    changes: dict[str, Any] = {
        "base_url": st.text_input(
            t("Base URL"),
            shown.base_url,
            help=t(
                "Any OpenAI-compatible server. Ollama: `http://localhost:11434/v1`. "
                "llama.cpp: `http://localhost:8080/v1`."
            ),
        )
    }
    left, right = st.columns(2)
    changes["model"] = left.text_input(t("Model"), shown.model, placeholder=t("Its name on that server"))
    hint = t("Saved. Leave empty to keep it") if shown.key else t("A local server may need none")
    if key := right.text_input(t("API key"), type="password", placeholder=hint, autocomplete="off"):
        changes["api_key"] = key
    with st.expander(t("Limits")):
        left, right = st.columns(2)
        unset = t("The server's choice")
        changes["timeout"] = left.number_input(
            t("Timeout in seconds"), value=float(shown.timeout), format="%g", step=10.0
        )
        changes["retries"] = right.number_input(t("Retries"), value=shown.retries)
        changes["temperature"] = left.number_input(
            t("Temperature"), value=shown.temperature, step=0.1, placeholder=unset
        )
        changes["max_tokens"] = right.number_input(
            t("Most tokens in a reply"), value=shown.max_tokens, step=100, placeholder=unset
        )
    return changes


def _in_use(settings: ModelSettings) -> None:
    st.subheader(t("In use"), anchor=False)
    profiles = current_settings().profiles
    if session.workspace().scripted:
        cause = t("The app was started with --demo.") if profiles else t("No model is connected.")
        st.info(f"{cause} {t('Replies are scripted by the demo rules of each flow.')}", icon=":material/description:")
    for name, connection in sorted(profiles.items(), key=lambda entry: entry[0] != DEFAULT_PROFILE):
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
            if test:
                with refusals.shown():
                    _test(settings, connection)
    if variables := overriding_variables():
        names = ", ".join(f"`{name}`" for name in variables.values())
        st.warning(t("The environment overrides what is saved here: {names}.", names=names))


def _embeddings_form(settings: ModelSettings) -> None:
    st.subheader(t("Memory search"), anchor=False)
    with st.form("settings-embeddings"):
        setting = st.text_input(t("Embedding model"), saved_settings().embeddings, placeholder="keywords")
        st.caption(
            t("A model on the default server, `profile:NAME/MODEL`, `local` for one on this computer, or `keywords`.")
        )
        if st.form_submit_button(t("Save embedding model")):
            with refusals.shown():
                with st.spinner(t("Waiting for the model…")):
                    settings.save_embeddings(setting)
                _done(t("Saved."))


def _test(settings: ModelSettings, connection: Connection) -> None:
    with st.spinner(t("Waiting for the model…")):
        settings.test(connection)
    st.success(t("{model} answered.", model=escape(connection.model)), icon=":material/check_circle:")


def _done(notice: str) -> None:
    st.session_state[_NOTICE] = notice
    st.session_state[_SAVES] = st.session_state.get(_SAVES, 0) + 1
    st.rerun()
