"""How requests travel to a model server, and which of the environment's OPENAI_ variables may go with them."""

import os
import weakref
from typing import TYPE_CHECKING, Any

from pydantic import SecretStr

from branchline.errors import ModelError
from branchline.graph.models.connection import OPENAI_URL, Connection

if TYPE_CHECKING:
    from httpx2 import URL, Request

# From OPENAI_ORG_ID (or OPENAI_ORGANIZATION) and OPENAI_PROJECT_ID.
_ACCOUNT_HEADERS = ("OpenAI-Organization", "OpenAI-Project")


def client_options(connection: Connection) -> dict[str, Any]:
    """Everything is explicit: langchain-openai would otherwise send OPENAI_API_KEY to any server."""
    import httpx2

    from branchline.network import AsyncTransport, Transport, Unreachable, route_to

    if not connection.key and connection.base_url == OPENAI_URL:
        raise ModelError(f"no API key for {OPENAI_URL}: set OPENAI_API_KEY, or save a key in Settings")
    try:
        url = httpx2.URL(connection.base_url)
        route_to(url, _proxy_variable(url))
    except (Unreachable, httpx2.InvalidURL) as error:
        raise ModelError(f"cannot reach {connection.base_url}: {error}") from None
    # The client insists on a key, even for a local server that wants none.
    key = connection.key or "none"

    def withhold(request: "Request") -> None:
        _withhold_foreign_headers(request, key)

    async def withhold_async(request: "Request") -> None:
        withhold(request)

    transport = Transport(_proxy_variable)
    client = httpx2.Client(transport=transport, follow_redirects=True, event_hooks={"request": [withhold]})
    weakref.finalize(client, transport.close)
    return {
        "base_url": connection.base_url,
        "api_key": SecretStr(key),
        "timeout": connection.timeout,
        "max_retries": connection.retries,
        "openai_proxy": None,
        "http_client": client,
        "http_async_client": httpx2.AsyncClient(
            transport=AsyncTransport(_proxy_variable), follow_redirects=True, event_hooks={"request": [withhold_async]}
        ),
    }


def _withhold_foreign_headers(request: "Request", key: str) -> None:
    """The SDK adds these to every request, and langchain-openai has no way to tell it not to."""
    ambient = _custom_headers()
    if _is_the_environments_server(request.url):
        allowed = ambient
    else:
        allowed = {}
        for name, value in ambient.items():
            if name != "content-type" and request.headers.get(name) == value:
                del request.headers[name]
                if name == "authorization":
                    # It took the place of the connection's own key.
                    request.headers[name] = f"Bearer {key}"
    if not _is_openai(request.url):
        for name in _ACCOUNT_HEADERS:
            if name.lower() not in allowed:
                request.headers.pop(name, None)


def _custom_headers() -> dict[str, str]:
    lines = (line.partition(":") for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n"))
    return {name.strip().lower(): value.strip() for name, colon, value in lines if colon}


def _proxy_variable(url: "URL") -> str | None:
    return "OPENAI_PROXY" if _is_openai(url) or _is_the_environments_server(url) else None


def _is_openai(url: "URL") -> bool:
    """Its regions too, such as eu.api.openai.com."""
    return f".{url.host}".endswith(".api.openai.com")


def _is_the_environments_server(url: "URL") -> bool:
    from httpx2 import URL, InvalidURL

    named = os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE") or OPENAI_URL
    try:
        server = URL(named.strip())
    except InvalidURL:
        return False
    return (url.scheme, url.host, url.port) == (server.scheme, server.host, server.port)
