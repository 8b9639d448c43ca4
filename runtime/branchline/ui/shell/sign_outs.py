"""Signing out only deletes a cookie, of which each open socket still has its copy. This closes those sockets."""

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from branchline.ui.session import has_sign_in
from branchline.ui.sign_in.door import SIGN_OUT
from branchline.ui.streamlit_compat import SIGN_IN_COOKIE


class SignOuts:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)
        if scope["type"] == "http" and scope["path"] == SIGN_OUT and has_sign_in():
            from branchline.ui.shell.feed import feed

            cookie = HTTPConnection(scope).cookies.get(SIGN_IN_COOKIE)
            feed.turn_away(lambda socket: socket.cookies.get(SIGN_IN_COOKIE) == cookie)
