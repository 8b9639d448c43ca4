"""Asking a server which models it has."""

from typing import Any

import openai
from langchain_openai import ChatOpenAI

from branchline.errors import ModelError
from branchline.graph.models.connection import Connection
from branchline.graph.models.failures import explain
from branchline.graph.models.presets import Listing, Preset
from branchline.graph.models.transport import client_options


def list_models(connection: Connection, preset: Preset) -> list[str]:
    """The names, sorted. Raises ModelError when there are none."""
    url, listing = connection.base_url, preset.listing
    if listing is None:
        raise ModelError(f"{preset.title} does not list your deployments: type the name that you gave yours")
    no_list = ModelError(f"{url} has no list of models: type the model's name, or check the /v1 of the base URL")
    # Built as for a run, so that the same proxy and certificates apply.
    client = ChatOpenAI(**client_options(connection.model_copy(update={"retries": 0}))).root_client
    options = {
        "headers": _headers(listing, connection.key),
        "params": listing.query,
        # On a redirect to another server, only `Authorization` is held back.
        "follow_redirects": not listing.key_header,
    }
    try:
        answer = client.get("/models", cast_to=object, options=options)
    except Exception as error:
        status = error.status_code if isinstance(error, openai.APIStatusError) else None
        if status == 403:
            raise ModelError(f"{url} does not allow this key to list models: type the model's name") from None
        raise (no_list if status in (404, 405, 501) else explain(error, connection)) from None
    # Some servers answer with the bare list.
    rows = answer.get("data", answer) if isinstance(answer, dict) else answer
    # Ollama says null when it has none.
    if rows is None or rows == []:
        raise ModelError(f"{url} has no models yet: download or load one there")
    ids = [row.get("id") for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []
    names = {name.removeprefix(listing.prefix) for name in ids if isinstance(name, str) and name.isprintable()} - {""}
    if not names:
        raise no_list
    return sorted(names, key=lambda name: (name.casefold(), name))


def _headers(listing: Listing, key: str) -> dict[str, Any]:
    own_key = {"Authorization": openai.Omit(), listing.key_header: key} if listing.key_header else {}
    return {**listing.headers, **own_key}
