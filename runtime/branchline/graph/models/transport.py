"""How requests travel to a model server."""

from typing import Any

from pydantic import SecretStr

from branchline.errors import ModelError
from branchline.graph.models.connection import OPENAI_URL, Connection


def client_options(connection: Connection) -> dict[str, Any]:
    """Everything is explicit: langchain-openai would otherwise send OPENAI_API_KEY to any server."""
    if not connection.key and connection.base_url == OPENAI_URL:
        raise ModelError(f"no API key for {OPENAI_URL}: set OPENAI_API_KEY, or save a key in Settings")
    return {
        "base_url": connection.base_url,
        # The client insists on a key, even for a local server that wants none.
        "api_key": SecretStr(connection.key or "none"),
        "timeout": connection.timeout,
        "max_retries": connection.retries,
    }
