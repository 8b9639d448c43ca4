"""Who the user is. Pages and routes learn it here and nowhere else.

With sign-in it is the member in the browser's cookie. Without, it is whoever started the app, and the administrator
may act as any other user.
"""

from typing import TYPE_CHECKING

import streamlit as st
from starlette.requests import HTTPConnection

from branchline.errors import Forbidden
from branchline.records import ADMINISTRATOR
from branchline.ui import preferences
from branchline.ui.backend import served, shared_workspace
from branchline.ui.sign_in.identity import member_of

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace


def has_sign_in() -> bool:
    return served.sign_in_origin is not None


def may_act_as_others() -> bool:
    return not has_sign_in() and shared_workspace().user == ADMINISTRATOR


def user() -> str:
    """The user that this browser session acts as."""
    if has_sign_in():
        return member_of(st.context.cookies)
    chosen = preferences.get("user") if may_act_as_others() else None
    return chosen or shared_workspace().user


def act_as(name: str) -> None:
    """Become another user, and forget what the pages held for the last one."""
    _workspace_for(user(), name)
    preferences.put("user", name)
    for key in list(st.session_state):
        if not str(key).startswith(preferences.KEY_PREFIX):
            del st.session_state[key]
    st.query_params.clear()


def workspace() -> "Workspace":
    """The workspace of this browser session's user."""
    return shared_workspace().as_user(user())


def workspace_of(request: HTTPConnection) -> "Workspace":
    """The workspace for a request to one of our routes. Components name their tab's user in `?as=`."""
    caller = member_of(request.cookies) if has_sign_in() else shared_workspace().user
    return _workspace_for(caller, request.query_params.get("as") or caller)


def _workspace_for(caller: str, name: str) -> "Workspace":
    if name != caller and not may_act_as_others():
        raise Forbidden(f"only the administrator may act as {name!r}")
    return shared_workspace().as_user(name)
