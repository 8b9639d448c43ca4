"""With sign-in on, only members get past here: to pages, routes, downloads and the WebSocket alike."""

from typing import get_args
from urllib.parse import quote, unquote

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from branchline.errors import BranchlineError
from branchline.ui import backend
from branchline.ui.links import PageName
from branchline.ui.sign_in.door import SIGN_IN, SIGN_OUT, door
from branchline.ui.sign_in.identity import SignedOut, member_of
from branchline.ui.streamlit_compat import login_url
from branchline.web.requests import status_of
from branchline.web.workers import in_worker

_OPEN = ("/auth/login", SIGN_OUT, "/oauth2callback", "/_stcore/health", "/icon.svg")
_PAGES = [f"/{page}" for page in get_args(PageName)]
# Streamlit ends every login at /, so this remembers the link that the visitor followed.
_RETURN_COOKIE = "branchline_return"
_RETURN_SECONDS = 600
_POLICY_VIOLATION = 1008


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if backend.served.sign_in_origin is None or scope["type"] == "lifespan" or scope["path"] in _OPEN:
            await self._app(scope, receive, send)
            return
        visitor = HTTPConnection(scope)

        async def receive_while_member() -> Message:
            # A widget's callback runs before the page asks who the user is.
            message = await receive()
            if message["type"] == "websocket.receive" and await _refusal(visitor):
                return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}
            return message

        if scope["path"] == SIGN_IN:
            answer: ASGIApp = _to_provider()
        elif error := await _refusal(visitor):
            answer = _turn_away(visitor, error)
        else:
            answer = _back_to_link(visitor) or self._app
        await answer(scope, receive_while_member, send)


async def _refusal(visitor: HTTPConnection) -> BranchlineError | None:
    try:
        await in_worker(member_of, visitor.cookies)
    except BranchlineError as error:
        return error
    return None


def _to_provider() -> RedirectResponse:
    return RedirectResponse(login_url(), 302)


def _turn_away(visitor: HTTPConnection, error: BranchlineError) -> ASGIApp:
    if visitor.scope["type"] == "websocket":
        return WebSocketClose(_POLICY_VIOLATION)
    status, path = 401 if isinstance(error, SignedOut) else status_of(error), visitor.scope["path"]
    if path not in ("/", *_PAGES):
        return JSONResponse({"error": str(error)}, status)
    response = door(visitor, error, status)
    if path in _PAGES:
        link = quote(f"{path}?{visitor.url.query}".removesuffix("?"), safe="")
        response.set_cookie(_RETURN_COOKIE, link, max_age=_RETURN_SECONDS, httponly=True)
    return response


def _back_to_link(visitor: HTTPConnection) -> RedirectResponse | None:
    link = unquote(visitor.cookies.get(_RETURN_COOKIE, ""))
    if visitor.scope["path"] != "/" or link.partition("?")[0] not in _PAGES:
        return None
    response = RedirectResponse(link, 302)
    response.delete_cookie(_RETURN_COOKIE)
    return response
