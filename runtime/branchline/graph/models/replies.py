"""Reading a streamed reply. LangChain repairs cut-off JSON into a valid call, so calls are assembled here."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk, InvalidToolCall, ToolCall, merge_content
from langchain_core.messages.tool import ToolCallChunk, invalid_tool_call, tool_call

from branchline.errors import InvalidValue, ModelError
from branchline.graph.models.base import KEPT
from branchline.graph.models.names import is_numbered, new_call_id, wire_name
from branchline.graph.models.providers import LENGTH_ENDINGS, NORMAL_ENDINGS, REASONING_KEYS
from branchline.graph.models.thinking import ThinkingFilter
from branchline.language.lenient import MODEL_JSON, as_meant, lone_list_field
from branchline.language.values import brief, plain

MAX_REPLY_CHARACTERS = 1_000_000


@dataclass
class _StreamedCall:
    index: int | None
    id: str | None
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    signature: Any = None


class Transcript:
    """The pieces of one reply, as they arrive."""

    def __init__(self) -> None:
        self.tokens: int | None = None
        self.size = 0
        self._text = ThinkingFilter()
        self._calls: list[_StreamedCall] = []
        # What each delta held beside its text and calls, and the Responses API's blocks of content.
        self._beside: list[dict[str, Any]] = []
        self._blocks: list[dict[str, Any]] = []
        self._ending = ""

    def add(self, chunk: AIMessageChunk) -> str:
        """Returns the new text that people may see."""
        [beside] = chunk.additional_kwargs.get(KEPT, [{}])
        if beside:
            self._beside.append(beside)
        self._blocks += [block for block in chunk.content if isinstance(block, dict)]
        self.size += len(chunk.text) + sum(len(str(beside.get(key, ""))) for key in (*REASONING_KEYS, "refusal"))
        for piece, signature in zip_longest(chunk.tool_call_chunks, beside.get("calls", ())):
            call = self._call_for(piece)
            call.name = call.name or piece["name"] or ""
            call.signature = signature or call.signature
            call.arguments.append(piece["args"] or "")
            self.size += len(call.arguments[-1])
        if self.size > MAX_REPLY_CHARACTERS:
            raise ModelError(f"the model's reply is over {MAX_REPLY_CHARACTERS:,} characters")
        if chunk.usage_metadata:
            self.tokens = chunk.usage_metadata["total_tokens"]
        told = chunk.response_metadata
        ending = (told.get("incomplete_details") or {}).get("reason") or told.get("finish_reason")
        # Some gateways close even a cut reply with "stop".
        if ending and (not self._ending or self._ending in NORMAL_ENDINGS):
            self._ending = str(ending).lower()
        return self._text.add(chunk.text)

    def finish(self) -> str:
        """Returns the last of the text. Raises ModelError unless the reply ended normally."""
        refusal = self._joined("refusal") + "".join(block.get("refusal", "") for block in self._blocks)
        if refusal or self._ending == "refusal":
            raise ModelError(f"the model refused: {brief(_mended(refusal or self._text.answer), 500)}")
        lost = "its tool call did not run" if self._calls else "it was not used"
        if self._ending in LENGTH_ENDINGS:
            raise ModelError(
                f"the reply was cut off at the model's token limit ({self._ending}), so {lost}: raise max_tokens"
            )
        if self._ending == "content_filter":
            raise ModelError(f"the server's content filter stopped the reply (content_filter), so {lost}")
        if self._ending not in NORMAL_ENDINGS:
            raise ModelError(f"the server ended the reply with {brief(self._ending)}, so {lost}: try again")
        rest = self._text.finish()
        if self._text.inside and not self._calls:
            raise ModelError("the reply ended inside <think>, before any answer: try again")
        return rest

    @property
    def reasoning(self) -> str:
        told = next(filter(None, map(self._joined, REASONING_KEYS)), "")
        summaries = [part.get("text", "") for item in self._reasoning_items() for part in item.get("summary", ())]
        return _mended("\n\n".join(filter(None, [told, *summaries, self._text.reasoning]))).strip()

    def message(self, tools: Sequence[dict[str, Any]], used_ids: Collection[str], connection: str) -> AIMessage:
        """With the names that people gave to the tools and their arguments."""
        offered = {wire_name(tool["function"]["name"]): tool["function"] for tool in tools}
        valid: list[ToolCall] = []
        invalid: list[InvalidToolCall] = []
        ids, signatures = set(used_ids), {}
        for call in self._calls:
            id_ = call.id if call.id and call.id not in ids and not is_numbered(call.id) else new_call_id()
            ids.add(id_)
            if call.signature:
                signatures[id_] = call.signature
            function = offered.get(wire_name(_mended(call.name)), {"name": _mended(call.name) or "unnamed"})
            name, arguments = function["name"], _mended("".join(call.arguments))
            try:
                valid.append(tool_call(name=name, args=_arguments(arguments, function.get("parameters", {})), id=id_))
            except (ValueError, RecursionError, InvalidValue) as error:
                reason = f"the arguments are not a valid JSON object: {error}"
                invalid.append(invalid_tool_call(name=name, args=arguments, id=id_, error=reason))
        kept = {key: value for key, value in (self._wanted_back() | {"calls": signatures}).items() if value}
        return AIMessage(
            _mended(self._text.answer),
            tool_calls=valid,
            invalid_tool_calls=invalid,
            additional_kwargs={KEPT: kept | {"by": connection}} if kept or self._calls else {},
        )

    def _call_for(self, piece: ToolCallChunk) -> _StreamedCall:
        call = next((call for call in reversed(self._calls) if call.index == piece["index"]), None)
        if call is None or _starts_another(piece, call):
            call = _StreamedCall(piece["index"], piece["id"])
            self._calls.append(call)
        return call

    def _joined(self, key: str) -> str:
        return "".join(str(beside.get(key, "")) for beside in self._beside)

    def _reasoning_items(self) -> list[dict[str, Any]]:
        pieces: list[Any] = [[block] for block in self._blocks if block.get("type") == "reasoning"]
        return [item for item in merge_content([], *pieces) if isinstance(item, dict)]

    def _wanted_back(self) -> dict[str, Any]:
        fields = {
            "reasoning_content": _mended(self._joined("reasoning_content")),
            "reasoning_details": _whole([part for it in self._beside for part in it.get("reasoning_details", ())]),
            "extra_content": next((it["extra_content"] for it in self._beside[::-1] if "extra_content" in it), None),
        }
        return {
            "fields": {key: value for key, value in fields.items() if value},
            "items": [item for item in self._reasoning_items() if item.get("encrypted_content")],
            "phase": next((block["phase"] for block in self._blocks[::-1] if "phase" in block), None),
        }


def _whole(parts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """OpenRouter streams each reasoning detail in pieces, with its signature last, and wants it back in one."""
    details: list[dict[str, Any]] = []
    for part in parts:
        key = "summary" if "summary" in part else "text"
        if "data" not in part and details and all(details[-1].get(it) == part.get(it) for it in ("type", "index")):
            text = (details[-1].get(key) or "") + (part.get(key) or "")
            details[-1] |= {name: value for name, value in part.items() if value} | {key: text}
        else:
            details.append(dict(part))
    return details


def _starts_another(piece: ToolCallChunk, call: _StreamedCall) -> bool:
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


def _arguments(text: str, schema: dict[str, Any]) -> dict[str, Any]:
    value = MODEL_JSON.decode(text.strip() or "{}")
    if isinstance(value, str):
        value = MODEL_JSON.decode(value)
    if isinstance(value, list) and (lone := lone_list_field(schema)):
        value = {lone: value}
    if not isinstance(value, dict | None):
        raise ValueError(f"got {brief(value)}")
    own_names: dict[str, str] = {wire_name(name): name for name in schema.get("properties", ())}
    given: dict[str, Any] = value or {}
    return dict(plain(as_meant({own_names.get(name, name): item for name, item in given.items()}, schema)))
