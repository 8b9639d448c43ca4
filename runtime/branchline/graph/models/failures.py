"""Turning what goes wrong with a model server into one sentence that names the cause and never holds the key."""

import json

import openai
from langchain_core.exceptions import ContextOverflowError, IncompleteStreamError

from branchline.errors import ModelError
from branchline.graph.models.connection import Connection
from branchline.graph.secrets import redact

MAX_QUOTED_CHARACTERS = 300


def explain(error: Exception, connection: Connection) -> ModelError:
    said = " ".join(redact(_server_words(error), [connection.key]).split())[:MAX_QUOTED_CHARACTERS]
    return ModelError(_cause(error, connection) + (f" ({said})" if said else ""))


def _cause(error: Exception, connection: Connection) -> str:
    url = connection.base_url
    if isinstance(error, ContextOverflowError) or getattr(error, "code", None) == "context_length_exceeded":
        return f"the conversation is too long for {connection.model}: set `history` on the node, or start a new thread"
    if isinstance(error, openai.APIStatusError):
        return _refusal(error, connection)
    if isinstance(error, openai.APITimeoutError):
        return f"{url} sent nothing for {connection.timeout:g} s: try again, or raise the timeout in Settings"
    if isinstance(error, openai.APIConnectionError):
        if not any(type(cause).__name__ in ("RemoteProtocolError", "ReadError") for cause in _causes(error)):
            return f"cannot reach {url}: check the base URL, and that the server is running"
        return f"the connection to {url} broke, so the reply was cut off and not used"
    if isinstance(error, IncompleteStreamError):
        return f"the stream from {url} was cut off before the reply ended, so none of it was used"
    if isinstance(error, openai.APIError):
        return f"{url} failed in the middle of its reply"
    return f"{url} did not answer like an OpenAI-compatible server: check the base URL, which usually ends in /v1"


def _refusal(error: openai.APIStatusError, connection: Connection) -> str:
    url, status = connection.base_url, error.status_code
    if status == 401 and not connection.key:
        return f"{url} needs an API key: save one in Settings, or set both OPENAI_BASE_URL and OPENAI_API_KEY"
    if status == 401:
        return f"{url} refused the API key"
    if status == 403:
        return f"{url} does not allow this key to use {connection.model!r}"
    if status in (404, 405):
        return f"{url} has no such model or path: check the model {connection.model!r}, and the /v1 of the base URL"
    if status == 402 or error.code == "insufficient_quota":
        return f"the account at {url} has no credit left"
    if status == 429:
        return f"the rate limit of {url} was reached: wait, then continue the thread"
    if status >= 500:
        return f"{url} failed with HTTP {status}: try again later"
    return f"{url} refused the request with HTTP {status}"


def _server_words(error: Exception) -> str:
    if isinstance(error, openai.APIConnectionError):
        return str(_causes(error)[-1])
    if not isinstance(error, openai.APIError):
        return ""
    body = error.body
    if isinstance(body, dict):
        return str(body.get("message") or json.dumps(body, ensure_ascii=False))
    return "" if body is None or str(body).lstrip().startswith("<") else str(body)


def _causes(error: BaseException | None) -> list[BaseException]:
    return [error, *_causes(error.__cause__)] if error else []
