"""Errors reach the page as plain messages, never as tracebacks."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from branchline.errors import BranchlineError
from branchline.ui import theme
from branchline.ui.text import escape
from branchline.ui.words import t


@contextmanager
def shown(*, toast: bool = False) -> Iterator[None]:
    """Show a refusal here and carry on after the block. In a widget's callback, ask for a toast."""
    try:
        yield
    except BranchlineError as error:
        if toast:
            st.toast(escape(error), icon=theme.ERROR.icon, duration="long")
        else:
            st.error(escape(error), icon=theme.ERROR.icon)


def show_uncaught(error: Exception) -> bool:
    """The last resort. Streamlit has already written the traceback to the terminal."""
    if isinstance(error, BranchlineError):
        message = escape(error)
    else:
        message = t("Something went wrong on this page. Reload it; the details are in the terminal that runs the app.")
    st.error(message, icon=theme.ERROR.icon)
    return True
