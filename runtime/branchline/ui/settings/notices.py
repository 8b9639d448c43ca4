"""What the page says after a change, and after a test."""

from typing import NoReturn

import streamlit as st

from branchline.service.no_database import ModelSettings
from branchline.service.plain import TITLES, Check, Connection
from branchline.ui import refusals, theme
from branchline.ui.text import escape
from branchline.ui.words import t

_NOTICE = "settings-notice"
_LAST_TEST = "settings-last-test"
_MARKS = {
    "passed": theme.Mark("green", ":material/check_circle:"),
    "doubtful": theme.Mark("orange", ":material/warning:"),
    "failed": theme.ERROR,
    "skipped": theme.Mark("gray", ":material/remove:"),
}


def done(notice: str) -> NoReturn:
    st.session_state[_NOTICE] = notice
    st.rerun()


def show_notice() -> None:
    if notice := st.session_state.pop(_NOTICE, None):
        st.toast(notice, icon=":material/check:")


def show_test(settings: ModelSettings, connection: Connection, place: str, *, start: bool) -> None:
    """Run the test, or show the last one for as long as it is about this connection."""
    last = st.session_state.get(_LAST_TEST)
    if not (start or (last and last[:2] == (place, connection))):
        return
    with st.container(gap="xsmall", key=f"settings-checks-{place}"), refusals.shown():
        if not start:
            for check in st.session_state[_LAST_TEST][2]:
                _show_check(check)
            return
        st.session_state.pop(_LAST_TEST, None)
        lines, checks = st.container(gap="xsmall"), []
        with st.spinner(t("Waiting for the model…")):
            for check in settings.test(connection):
                checks.append(check)
                with lines:
                    _show_check(check)
        st.session_state[_LAST_TEST] = (place, connection, checks)


def _show_check(check: Check) -> None:
    title = t(TITLES[check.name])
    said = {
        "passed": t("{check} works.", check=title),
        "doubtful": t("{check} works in part.", check=title),
        "failed": t("{check} failed.", check=title),
        "skipped": t("{check} was not tried.", check=title),
    }
    lines = [f"{_MARKS[check.outcome].label()} {said[check.outcome]} {t(check.advice)}"]
    lines += [f":small[{escape(line)}]" for line in check.problem.splitlines()]
    st.markdown("  \n".join(lines))
