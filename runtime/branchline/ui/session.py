"""Who the user is. Pages and routes learn it here and nowhere else.

The person at the browser is whoever started the app. The administrator may act as any other user.
"""

from typing import TYPE_CHECKING

import streamlit as st
from starlette.requests import HTTPConnection

from branchline.errors import Forbidden
from branchline.records import ADMINISTRATOR
from branchline.ui import preferences
from branchline.ui.backend import shared_workspace

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace


def may_act_as_others() -> bool:
    return shared_workspace().user == ADMINISTRATOR


def user() -> str:
    """The user that this browser session acts as."""
    chosen = preferences.get("user") if may_act_as_others() else None
    return chosen or shared_workspace().user


def act_as(name: str) -> None:
    """Become another user, and forget what the pages held for the last one."""
    _workspace_for(name)
    preferences.put("user", name)
    for key in list(st.session_state):
        if not str(key).startswith(preferences.KEY_PREFIX):
            del st.session_state[key]
    st.query_params.clear()


def workspace() -> "Workspace":
    """The workspace of this browser session's user."""
    return _workspace_for(user())


def workspace_of(request: HTTPConnection) -> "Workspace":
    """The workspace for a request to one of our routes. Components name their tab's user in `?as=`."""
    return _workspace_for(request.query_params.get("as") or shared_workspace().user)


def _workspace_for(name: str) -> "Workspace":
    own = shared_workspace()
    if name == own.user:
        return own
    if not may_act_as_others():
        raise Forbidden(f"only the administrator may act as {name!r}")
    return own.as_user(name)
