"""langchain-openai's chat model, taught the fields that it drops. It is slow to import, so only on use."""

import warnings
from collections.abc import Callable
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import ChatOpenAI

from branchline.graph.langgraph_compat import ChatHooks
from branchline.graph.models.base import KEPT
from branchline.graph.models.providers import REASONING_KEYS

# Mistral's reasoning models send a list where OpenAI's client expects text.
warnings.filterwarnings("ignore", r"Pydantic serializer warnings:\s.*field_name='content'", UserWarning)


class Chat(ChatHooks, ChatOpenAI):
    def write_request(
        self, messages: list[BaseMessage], usual: Callable[[list[BaseMessage]], dict[str, Any]]
    ) -> dict[str, Any]:
        if self.use_responses_api:
            return usual([_with_items(message) for message in messages])
        payload = usual(messages)
        for message, sent in zip(messages, payload["messages"], strict=True):
            if kept := message.additional_kwargs.get(KEPT):
                sent.update(kept["fields"])
                for call, extra in zip(sent.get("tool_calls", ()), kept["calls"], strict=False):
                    call.update({"extra_content": extra} if extra else {})
        return payload

    def read_chunk(
        self, chunk: dict[str, Any], usual: Callable[[dict[str, Any]], ChatGenerationChunk | None]
    ) -> ChatGenerationChunk | None:
        beside: dict[str, Any] = {}
        if choices := chunk.get("choices"):
            delta, beside = _split(choices[0].get("delta") or {})
            choices = [{**choices[0], "delta": delta}]
        converted = usual({**chunk, "choices": choices or []})
        if converted and beside:
            # In a list, because LangChain adds the chunks up and refuses values that it cannot add.
            converted.message.additional_kwargs[KEPT] = [beside]
        return converted


def _split(delta: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A delta as OpenAI would have sent it, and all the rest."""
    content, calls = delta.get("content"), delta.get("tool_calls") or []
    beside = {key: delta.get(key) for key in (*REASONING_KEYS, "reasoning_details", "extra_content", "refusal")}
    if isinstance(content, list):
        beside["reasoning"] = "".join(_text_of(part.get("thinking")) for part in content)
        content = _text_of(content)
    if any(call.get("extra_content") for call in calls):
        beside["calls"] = [call.get("extra_content") for call in calls]
    calls = [{**call, "index": call.get("index"), "function": call.get("function") or {}} for call in calls]
    usual = {"role": "assistant", "content": content, "tool_calls": calls}
    return usual, {key: value for key, value in beside.items() if value}


def _text_of(parts: Any) -> str:
    return "".join(part.get("text", "") for part in parts) if isinstance(parts, list) else parts or ""


def _with_items(message: BaseMessage) -> BaseMessage:
    """For the Responses API, where reasoning is an item of its own before the text."""
    if not isinstance(message, AIMessage):
        return message
    kept = message.additional_kwargs[KEPT]
    text = [{"type": "text", "text": str(message.text), "phase": kept["phase"]}] if message.text else []
    return AIMessage([*kept["items"], *text], tool_calls=message.tool_calls)
