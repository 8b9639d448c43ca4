"""A real model: any OpenAI-compatible server, through langchain-openai. It is slow to import, so only on use."""

import json
import re
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from functools import lru_cache
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, HumanMessage, SystemMessage

from branchline.graph.models.base import ModelReply, ModelRequest
from branchline.graph.models.connection import OPENAI_URL, Connection, choose
from branchline.graph.models.replies import Transcript, read_values
from branchline.graph.models.transport import client_options

_FORMAT_COMPLAINT = re.compile("response_format|json|schema", re.IGNORECASE)


class ServerModel:
    scripted = False

    def __init__(self, profiles: Mapping[str, Connection]) -> None:
        self._profiles = profiles

    def complete(self, request: ModelRequest) -> ModelReply:
        connection = choose(self._profiles, request.model)
        transcript = Transcript()
        with closing(_client(connection).stream(request.messages, request.tools, request.schema)) as chunks:
            for chunk in chunks:
                transcript.add(chunk)
                # Empty pieces too: a long tool call has no text, and must be stoppable.
                request.on_text(chunk.text)
        message = transcript.message(_call_ids(request))
        values = None if request.schema is None else read_values(message.text, request.schema)
        return ModelReply(message, connection.model, values, transcript.tokens)


def greet(connection: Connection) -> None:
    """Make the smallest request that proves the URL, the key and the model. Raises ModelError."""
    client = _Client(connection.model_copy(update={"retries": 0, "timeout": min(connection.timeout, 60)}))
    with closing(client.stream([HumanMessage("Reply with the word OK.")], (), None)) as chunks:
        next((chunk for chunk in chunks if chunk.text), None)


def _call_ids(request: ModelRequest) -> set[str]:
    """From the whole conversation, of which `history` may have sent only the end."""
    sent = {call["id"] or "" for said in request.messages if isinstance(said, AIMessage) for call in said.tool_calls}
    return sent | {call["id"] for said in request.scope.get("messages", ()) for call in said.get("tool_calls", ())}


class _Client:
    """One model on one server. It remembers which optional features the server turned down."""

    def __init__(self, connection: Connection) -> None:
        from langchain_openai import ChatOpenAI

        self._connection = connection
        self._refused: set[str] = set()
        self._chat = ChatOpenAI(
            model=connection.model,
            temperature=connection.temperature,
            use_responses_api=False,
            require_finish_signal=True,
            **client_options(connection),
        )

    def stream(
        self, messages: Sequence[BaseMessage], tools: Sequence[dict[str, Any]], schema: dict[str, Any] | None
    ) -> Generator[AIMessageChunk, None, None]:
        from branchline.graph.models.failures import explain

        messages, tools, schema = as_sent(messages, tools, schema)
        refused = set(self._refused)
        while True:
            body = self._body(tools, schema, refused)
            try:
                yield from self._chat.stream(messages, stream_usage="stream_options" not in refused, extra_body=body)
            except Exception as error:
                feature = _feature_at_fault(error, body)
                if feature is None or feature in refused:
                    raise explain(error, self._connection) from None
                refused.add(feature)
            else:
                self._refused = refused
                return

    def _body(self, tools: Sequence[dict[str, Any]], schema: dict[str, Any] | None, refused: set[str]) -> Any:
        body: dict[str, Any] = {"tools": tools} if tools else {}
        if limit := self._connection.max_tokens:
            # OpenAI's newer models refuse the old name, and several other servers ignore the new one.
            body["max_completion_tokens" if self._connection.base_url == OPENAI_URL else "max_tokens"] = limit
        if schema is not None and "json_schema" not in refused:
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        elif schema is not None and "json_object" not in refused:
            body["response_format"] = {"type": "json_object"}
        return body


def _client(connection: Connection) -> _Client:
    return _kept(connection.model_dump_json(), connection.key)


@lru_cache(maxsize=32)
def _kept(settings: str, key: str) -> _Client:
    return _Client(Connection.checked(json.loads(settings) | {"api_key": key}))


def _feature_at_fault(error: Exception, body: dict[str, Any]) -> str | None:
    if getattr(error, "status_code", None) not in (400, 422, 501):
        return None
    if "stream_options" in str(error):
        return "stream_options"
    if "response_format" in body and _FORMAT_COMPLAINT.search(str(error)):
        return str(body["response_format"]["type"])
    return None


def as_sent(
    messages: Sequence[BaseMessage], tools: Sequence[dict[str, Any]], schema: dict[str, Any] | None
) -> tuple[list[BaseMessage], list[dict[str, Any]], dict[str, Any] | None]:
    """A request in the form that goes to a server."""
    asking = list(messages) if schema is None else _asking_for(schema, messages)
    return asking, _patterns_in_words(list(tools)), _patterns_in_words(schema)


def _patterns_in_words(schema: Any) -> Any:
    """llama.cpp refuses a whole request over a pattern that is not anchored. The engine checks the values anyway."""
    if isinstance(schema, list):
        return [_patterns_in_words(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    rules = {key: _patterns_in_words(value) for key, value in schema.items()}
    if isinstance(rules.get("pattern"), str):
        rules["description"] = f"{rules.get('description', '')} (must match {rules.pop('pattern')})".strip()
    return rules


def _asking_for(schema: dict[str, Any], messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """Many servers enforce a schema without showing it to the model, and some take only one system message."""
    wish = f"Reply with one JSON object that fits this JSON Schema: {json.dumps(schema, ensure_ascii=False)}"
    if messages and isinstance(messages[0], SystemMessage):
        return [SystemMessage(f"{messages[0].text}\n\n{wish}"), *messages[1:]]
    return [SystemMessage(wish), *messages]
