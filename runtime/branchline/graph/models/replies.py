"""Reading a streamed reply. LangChain repairs cut-off JSON into a valid call, so calls are assembled here."""

import json
import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk, InvalidToolCall, ToolCall
from langchain_core.messages.tool import ToolCallChunk, invalid_tool_call, tool_call

from branchline.errors import InvalidValue, ModelError
from branchline.language.values import brief, plain

MAX_REPLY_CHARACTERS = 1_000_000
_MAX_OBJECTS_TRIED = 100


def new_call_id() -> str:
    # Nine letters and digits is the only shape that every server takes.
    return secrets.token_hex(5)[:9]


@dataclass
class _Call:
    index: int | None
    id: str | None
    name: str = ""
    arguments: list[str] = field(default_factory=list)


class Transcript:
    """The pieces of one reply, as they arrive."""

    def __init__(self) -> None:
        self.tokens: int | None = None
        self._text: list[str] = []
        self._calls: list[_Call] = []
        self._size = 0
        self._finish = ""

    def add(self, chunk: AIMessageChunk) -> None:
        self._text.append(chunk.text)
        self._size += len(chunk.text)
        for piece in chunk.tool_call_chunks:
            call = self._call_for(piece)
            call.name = call.name or piece["name"] or ""
            call.arguments.append(piece["args"] or "")
            self._size += len(call.arguments[-1])
        if self._size > MAX_REPLY_CHARACTERS:
            raise ModelError(f"the model's reply is over {MAX_REPLY_CHARACTERS:,} characters")
        if chunk.usage_metadata:
            self.tokens = chunk.usage_metadata["total_tokens"]
        self._finish = chunk.response_metadata.get("finish_reason") or self._finish

    def _call_for(self, piece: ToolCallChunk) -> _Call:
        call = next((call for call in reversed(self._calls) if call.index == piece["index"]), None)
        if call is None or _starts_another(piece, call):
            call = _Call(piece["index"], piece["id"])
            self._calls.append(call)
        return call

    def message(self, used_ids: Collection[str]) -> AIMessage:
        if self._finish == "length":
            lost = "its tool call did not run" if self._calls else "it was not used"
            raise ModelError(f"the reply was cut off at the model's token limit, so {lost}: raise max_tokens")
        if self._finish == "content_filter":
            raise ModelError("the server's content filter stopped the reply")
        valid: list[ToolCall] = []
        invalid: list[InvalidToolCall] = []
        ids = set(used_ids)
        for call in self._calls:
            id_ = call.id if call.id and call.id not in ids else new_call_id()
            ids.add(id_)
            name, arguments = call.name or "unnamed", _mended("".join(call.arguments))
            try:
                valid.append(tool_call(name=name, args=_arguments(arguments), id=id_))
            except (ValueError, RecursionError, InvalidValue) as error:
                reason = f"the arguments are not a valid JSON object: {error}"
                invalid.append(invalid_tool_call(name=name, args=arguments, id=id_, error=reason))
        return AIMessage(_mended("".join(self._text)), tool_calls=valid, invalid_tool_calls=invalid)


def _starts_another(piece: ToolCallChunk, call: _Call) -> bool:
    """Some servers give every call the same index, or none. Others repeat the name in every piece of one call."""
    if not (piece["name"] and call.name):
        return False
    if piece["name"] != call.name or piece["id"] not in (None, "", call.id):
        return True
    try:
        json.loads("".join(call.arguments))
    except (ValueError, RecursionError):
        return False
    return bool(piece["args"])


def _mended(text: str) -> str:
    """Join the halves of an emoji that came in two pieces, and replace a half that has no partner."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _arguments(text: str) -> dict[str, Any]:
    value = json.loads(text.strip() or "{}")
    if isinstance(value, str):
        value = json.loads(value)
    if not isinstance(value, dict | None):
        raise ValueError(f"got {brief(value)}")
    return dict(plain(value or {}))


def read_values(text: str, schema: dict[str, Any]) -> dict[str, Any]:
    """The object in a structured reply, even when it is fenced, follows some thinking, or is one bare word."""
    text = text.rpartition("</think>")[2].strip()
    properties: dict[str, Any] = schema["properties"]
    found = _objects_in(text)
    if fitting := [value for value in found if value.keys() & properties.keys()] or found:
        return fitting[-1]
    if len(properties) == 1:
        [(name, rules)] = properties.items()
        word = text.strip("`'\"*.。 \n").casefold()
        for choice in rules.get("enum", ()):
            if str(choice).casefold() == word:
                return {name: choice}
        if word in ("", "null", "none") and '"null"' in json.dumps(rules):
            return {name: None}
    raise ModelError(f"the model was asked for JSON with {', '.join(properties)}, and answered {brief(text, 200)}")


def _objects_in(text: str) -> list[dict[str, Any]]:
    objects, end = [], 0
    for opening in islice(re.finditer(r"\{", text), _MAX_OBJECTS_TRIED):
        if opening.start() >= end:
            try:
                value, end = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
            except (ValueError, RecursionError):
                continue
            objects.append(value)
    return objects
