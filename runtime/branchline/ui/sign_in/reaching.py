"""Streamlit's requests to the sign-in provider, made to travel like all of ours. This leans on its internals."""

import logging
from functools import cache
from typing import Any

from streamlit.web.server.starlette import starlette_auth_routes

from branchline.network import AsyncTransport, Unreachable

# With one of these in [auth.client_kwargs], the administrator has chosen the way.
_OWN_WAY = {"verify", "cert", "proxy", "trust_env"}


@cache
def reach_provider_our_way() -> None:
    create = starlette_auth_routes._create_oauth_client

    def create_with_transport(provider: str) -> tuple[Any, str]:
        client, redirect_uri = create(provider)
        if _OWN_WAY.isdisjoint(client.client_kwargs):
            client.client_kwargs["transport"] = AsyncTransport()
        return client, redirect_uri

    starlette_auth_routes._create_oauth_client = create_with_transport
    starlette_auth_routes._LOGGER.addFilter(_in_one_line)


def _in_one_line(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(error := record.exc_info[1], Unreachable):
        record.msg, record.args, record.exc_info = "Cannot reach the sign-in provider: %s", (error,), None
    return True
