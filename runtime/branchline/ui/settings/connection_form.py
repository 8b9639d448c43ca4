"""The form that connects a model.

Each profile keeps what was typed for each provider, so a key typed for one is never sent to the next one picked.
"""

import json
from contextlib import suppress
from typing import Any, NoReturn

import streamlit as st

from branchline.errors import InvalidValue
from branchline.service.no_database import ModelSettings, saved_settings, settings_path
from branchline.service.plain import (
    AZURE_EXAMPLE,
    DEFAULT_PROFILE,
    OTHER,
    PRESETS,
    Connection,
    Preset,
    preset_at,
    read_extra,
)
from branchline.ui import refusals
from branchline.ui.settings.notices import done, show_test
from branchline.ui.text import escape
from branchline.ui.words import t

_PROFILE = "settings-profile"
# For each profile, how often its form was emptied. It is part of the fields' keys.
_RESETS = "settings-resets"
# No profile can have this name.
_NEW = "+"
_PROVIDERS = {preset.title: preset for preset in (*PRESETS.values(), OTHER)}


def connection_form(settings: ModelSettings) -> None:
    st.subheader(t("Connect a model"), anchor=False)
    stored = saved_settings()
    chosen = _choose_profile(sorted(stored.profiles.keys() - {DEFAULT_PROFILE}), stored.default_profile)
    resets = st.session_state.setdefault(_RESETS, {}).get(chosen, 0)
    saved = stored.profiles.get(chosen)
    # A change made elsewhere starts the form afresh, so that Save does not undo it unseen.
    version = hash(saved.model_dump_json()) if saved else 0
    with st.container(border=True):
        _Form(settings, chosen, saved, f"settings-{chosen}-{resets}-{version}").show()
    st.caption(t("Settings are saved in {path}, which only you can read.", path=escape(settings_path())))


def _choose_profile(named: list[str], first: str) -> str:
    names = [DEFAULT_PROFILE, *named, _NEW]
    last = st.session_state.get(_PROFILE)
    labels = {_NEW: t("New profile"), DEFAULT_PROFILE: t("Default")}
    chosen: str = st.pills(
        t("Profile"),
        names,
        default=last if last in names else first or DEFAULT_PROFILE,
        required=True,
        format_func=lambda name: labels.get(name) or escape(name),
        label_visibility="collapsed",
        key=f"settings-choice-{' '.join(names)}-{sum(st.session_state.get(_RESETS, {}).values())}",
    )
    st.session_state[_PROFILE] = chosen
    return chosen


class _Form:
    def __init__(self, settings: ModelSettings, chosen: str, saved: Connection | None, prefix: str) -> None:
        self._settings, self._chosen, self._saved, self._prefix = settings, chosen, saved, prefix
        self._name = chosen
        self._changes: dict[str, Any] = {}
        self._extra = ""

    def show(self) -> None:
        if self._chosen == _NEW:
            help_ = t("A flow or a node uses it with `model: profile:NAME`.")
            self._name = st.text_input(t("Profile name"), help=help_, **self._kept("name")).strip()
        left, right = st.columns([2, 3])
        saved_preset = preset_at(self._saved.base_url) if self._saved else PRESETS["openai"]
        titles = list(_PROVIDERS)
        title = left.selectbox(
            t("Provider"), titles, titles.index(saved_preset.title), format_func=t, **self._kept("provider")
        )
        preset = _PROVIDERS[title]
        own = self._saved if preset == saved_preset else None
        self._prefix += f"-{titles.index(title)}"
        self._changes["base_url"] = right.text_input(
            t("Base URL"),
            own.base_url if own else preset.base_url,
            placeholder=AZURE_EXAMPLE if preset == PRESETS["azure"] else preset.base_url or "http://HOST:PORT/v1",
            **self._kept("url"),
        )
        if preset.note:
            st.markdown(f":small[{t(preset.note)}]")
        self._key_and_model(preset, own or Connection())
        self._advanced(own or Connection())
        self._actions(preset)

    def _kept(self, field: str) -> dict[str, Any]:
        return {"key": f"{self._prefix}-{field}", "persist_state": "session"}

    def _key_and_model(self, preset: Preset, shown: Connection) -> None:
        left, right = st.columns([2, 3])
        if shown.key and self._changes["base_url"].strip().rstrip("/") == shown.base_url:
            hint = t("Saved. Leave empty to keep it")
        else:
            hint = t("Paste it here") if preset.needs_key else t("A local server may need none")
        key = left.text_input(t("API key"), type="password", placeholder=hint, autocomplete="off", **self._kept("key"))
        if key.strip():
            self._changes["api_key"] = key
        with right:
            row = st.container(horizontal=True, vertical_alignment="bottom")
            field = row.container()
            if preset.listing and row.button(t("List models")):
                self._fetch_models(preset)
            hint = t("Its name on that server") if preset.listing else t("The name of your deployment")
            # Set here and not as the default, since the list writes to it too.
            st.session_state.setdefault(f"{self._prefix}-model", shown.model)
            self._changes["model"] = field.text_input(t("Model"), placeholder=hint, **self._kept("model"))
            self._offer_models()

    def _fetch_models(self, preset: Preset) -> None:
        st.session_state.pop(f"{self._prefix}-models", None)
        with refusals.shown(), st.spinner(t("Asking the server…")):
            names = self._settings.models(self._draft(), preset)
            st.session_state[f"{self._prefix}-models"] = (self._changes["base_url"], names)
            if len(names) == 1 and not st.session_state.get(f"{self._prefix}-model"):
                st.session_state[f"{self._prefix}-model"] = names[0]

    def _offer_models(self) -> None:
        url, names = st.session_state.get(f"{self._prefix}-models", (None, []))
        if url != self._changes["base_url"]:
            return
        picked = f"{self._prefix}-picked"

        def take() -> None:
            st.session_state[f"{self._prefix}-model"], st.session_state[picked] = st.session_state[picked], None

        st.selectbox(
            t("The server's models"),
            names,
            None,
            placeholder=t("Choose from the server's list ({count})", count=len(names)),
            label_visibility="collapsed",
            key=picked,
            on_change=take,
        )

    def _advanced(self, shown: Connection) -> None:
        with st.expander(t("Limits and further request fields")):
            first, second, third, fourth = st.columns(4)
            unset = t("Not set")
            self._changes |= {
                "timeout": first.number_input(
                    t("Timeout in seconds"), value=float(shown.timeout), format="%g", step=10.0, **self._kept("timeout")
                ),
                "retries": second.number_input(t("Retries"), value=shown.retries, **self._kept("retries")),
                "temperature": third.number_input(
                    t("Temperature"), value=shown.temperature, step=0.1, placeholder=unset, **self._kept("temperature")
                ),
                "max_tokens": fourth.number_input(
                    t("Tokens in a reply"), value=shown.max_tokens, step=100, placeholder=unset, **self._kept("tokens")
                ),
            }
            self._extra = st.text_area(
                t("Further request fields"),
                json.dumps(shown.extra, ensure_ascii=False) if shown.extra else "",
                height=68,
                placeholder="enable_thinking=false",
                help=t("Sent with every chat request. A JSON object, or one `NAME=VALUE` a line."),
                **self._kept("extra"),
            )

    def _values(self) -> dict[str, Any]:
        if not self._changes["base_url"].strip():
            raise InvalidValue(t("Enter the server's base URL."))
        return self._changes | {"extra": read_extra([self._extra])}

    def _draft(self) -> Connection:
        return self._settings.draft(self._name, **self._values())

    def _actions(self, preset: Preset) -> None:
        with st.container(horizontal=True):
            save = st.button(t("Save"), type="primary")
            test = st.button(t("Test connection"))
            discard = st.button(t("Reset the form"), type="tertiary")
            st.space("stretch")
            remove = self._saved is not None and st.button(t("Remove"), type="tertiary")
        with refusals.shown():
            if discard:
                self._empty()
                st.rerun()
            elif remove:
                self._settings.remove(self._name)
                self._empty()
                done(t("Removed."))
            elif (save or test) and not self._draft().model:
                raise InvalidValue(t("Name the model: choose one from the server's list, or type it."))
            elif save:
                self._save(preset)
        # Until it is saved or tested, a half-filled form is no mistake.
        with suppress(InvalidValue):
            if (draft := self._draft()).model:
                show_test(self._settings, draft, "form", start=test)

    def _save(self, preset: Preset) -> NoReturn:
        if self._chosen == _NEW and self._name in saved_settings().profiles:
            raise InvalidValue(t("A profile with that name exists already."))
        key = self._settings.save_preset(self._name, preset, **self._values()).key
        self._empty()
        st.session_state[_PROFILE] = self._name
        dropped = self._saved is not None and self._saved.key and not key
        done(t("Saved. The old key was for another server, so it was removed.") if dropped else t("Saved."))

    def _empty(self) -> None:
        resets = st.session_state[_RESETS]
        for profile in {self._chosen, self._name} - {""}:
            resets[profile] = resets.get(profile, 0) + 1
