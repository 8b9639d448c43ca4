"""How many pages are open, counted by Streamlit's WebSockets. The desktop app stops when there are none."""

from starlette.types import ASGIApp, Receive, Scope, Send


class Presence:
    open_pages = 0

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_page = scope["type"] == "websocket" and not scope["path"].startswith("/api/")
        Presence.open_pages += is_page
        try:
            await self._app(scope, receive, send)
        finally:
            Presence.open_pages -= is_page
