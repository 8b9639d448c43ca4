"""The app's feed of changes, and the end of a browser's sockets when it signs out."""

from typing import TYPE_CHECKING

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from branchline.ui.session import has_sign_in, workspace_of
from branchline.ui.sign_in.door import SIGN_OUT
from branchline.ui.streamlit_compat import SIGN_IN_COOKIE
from branchline.web.feed import Feed

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace


def _trial_of(workspace: "Workspace", trial: str) -> "Workspace":
    from branchline.ui.run.trials import find_trial

    return find_trial(trial, workspace.user).workspace


feed = Feed(workspace_of, _trial_of)


class SignOuts:
    """Signing out only deletes a cookie, of which each open socket still has its copy."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)
        if scope["type"] == "http" and scope["path"] == SIGN_OUT and has_sign_in():
            cookie = HTTPConnection(scope).cookies.get(SIGN_IN_COOKIE)
            feed.turn_away(lambda socket: socket.cookies.get(SIGN_IN_COOKIE) == cookie)
