"""Keeps other web sites out of the app, and keeps the app's pages from calling out.

There is no login on loopback, so any page open in the browser could otherwise approve a payment, by a plain
request or through a host name that it points at 127.0.0.1. Streamlit checks only its WebSocket, and loosely.
"""

import re
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?")
_HEADERS = {
    # Streamlit loads components from blob: URLs, and Markdown would fetch any image that a model names.
    "Content-Security-Policy": (
        "default-src 'self'; script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' blob:; "
        "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
        "object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'self'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
}


def refusal(scope: Scope) -> str | None:
    """Why this request may not be served, if it may not."""
    headers = Headers(scope=scope)
    host = headers.get("host", "").lower()
    if not _LOOPBACK_HOST.fullmatch(host) or not _is_from_this_computer(scope):
        return "Branchline answers only at 127.0.0.1 and localhost."
    foreign_origin = headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}")
    # An <img> or a link sends no Origin. A link from elsewhere may open a page, but not a route.
    foreign_site = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    opens_a_page = headers.get("sec-fetch-dest") == "document" and not scope["path"].startswith("/api/")
    if foreign_origin or (foreign_site and not opens_a_page):
        return "Branchline refuses requests from other web sites."
    return None


def _is_from_this_computer(scope: Scope) -> bool:
    """`streamlit run` can be told to listen everywhere, and a program can write any Host header."""
    try:
        address = ip_address(scope["client"][0])
    except (KeyError, TypeError, ValueError):
        return False
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                # A bundle keeps its name from one release to the next.
                headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        app = self._app
        if scope["type"] != "lifespan" and (reason := refusal(scope)):
            app = WebSocketClose(1008) if scope["type"] == "websocket" else PlainTextResponse(reason, 403)
        await app(scope, receive, send_with_headers)
