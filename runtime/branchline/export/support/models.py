"""Calling the model."""

import functools
import os
import re
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_openai import ChatOpenAI

from branchline.export.support.running import read_memory, write_memory
from branchline.export.support.tools import Tool
from branchline.export.support.values import as_text
from branchline.language.templates.shaping import json_in


@functools.cache
def chat_model(name: str | None) -> Any:
    """Any OpenAI-compatible server, by OPENAI_API_KEY and OPENAI_BASE_URL. Return another chat model to switch."""
    name = name or os.environ.get("OPENAI_MODEL")
    if not name:
        raise ValueError("the flow names no model, so set OPENAI_MODEL")
    return ChatOpenAI(model=name, streaming=True, use_responses_api=False)


def conversation(state: Any, limit: int | None) -> list[Any]:
    """The latest messages, each tool call followed by its result, and always the message being answered."""
    results = {it.tool_call_id: it for it in state["messages"] if isinstance(it, ToolMessage)}
    recent: list[Any] = []
    for message in reversed([it for it in state["messages"] if not isinstance(it, ToolMessage)]):
        if limit is None or len(recent) < limit:
            ids = [asked["id"] for asked in getattr(message, "tool_calls", ())]
            recent[:0] = [message, *(results.get(it) or ToolMessage("Not run.", tool_call_id=it) for it in ids)]
    if not any(isinstance(it, HumanMessage) for it in recent):
        recent[:0] = [it for it in state["messages"] if isinstance(it, HumanMessage)][-1:]
    return recent


def ask_model(
    state: Any,
    *,
    system: str | None = None,
    prompt: str | None = None,
    history: int | None = None,
    model: str | None = None,
    **options: Any,
) -> Any:
    messages = conversation(state, history) if prompt is None else [HumanMessage(prompt)]
    reply = chat_model(model).invoke([SystemMessage(system), *messages] if system else messages, **options)
    if isinstance(reply.content, str):
        reply.content = re.sub(r"(?s)\A\s*<think>.*?</think>\s*", "", reply.content)
    return reply


def ask_agent(state: Any, node: str, tools: list[Tool], **request: Any) -> AIMessage:
    offers = [{"name": it.name, "description": it.description, "parameters": it.parameters} for it in tools]
    request |= {"tools": [{"type": "function", "function": offer} for offer in offers]} if tools else {}
    reply = ask_model(state, **request)
    if reply.invalid_tool_calls or (reply.tool_calls and reply.response_metadata.get("finish_reason") == "length"):
        raise ValueError("the model's tool call is cut short or is not valid JSON")
    return AIMessage(reply.content, tool_calls=reply.tool_calls, response_metadata={"node": node})


def ask_for_values(state: Any, schema: dict[str, Any], system: str | None = None, **request: Any) -> dict[str, Any]:
    wish = "Reply with one JSON object that fits this JSON Schema: " + as_text(schema)
    body = {"response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}}
    reply = ask_model(state, system="\n\n".join(filter(None, [system, wish])), extra_body=body, **request)
    return {name: value for name, value in json_in(reply.text).items() if name in schema["properties"]}


def choose_route(state: Any, routes: dict[str, str], system: str | None = None, **request: Any) -> str:
    lines = ['Choose the route that best fits the conversation. Answer in JSON: {"route": NAME}.']
    lines += [f"- {name}: {when}" for name, when in routes.items()]
    properties = {"route": {"type": "string", "enum": list(routes)}}
    schema = {"type": "object", "properties": properties, "required": ["route"], "additionalProperties": False}
    system = "\n\n".join(filter(None, [system, "\n".join(lines)]))
    route = ask_for_values(state, schema, system, **request).get("route")
    if route not in list(routes):
        raise ValueError(f"the model chose the unknown route {route!r}")
    return str(route)


def extract_memory(state: Any, namespace: list[str], key: str, instruction: str, **request: Any) -> None:
    lines = [instruction, 'Answer in JSON: {"memory": TEXT}, or {"memory": null} if the conversation adds nothing.']
    if known := read_memory(namespace, key):
        lines.append(f"Your answer replaces this, so keep what still holds: {as_text(known)}")
    properties = {"memory": {"type": ["string", "null"], "description": "What to remember, or null for nothing."}}
    schema = {"type": "object", "properties": properties, "required": ["memory"], "additionalProperties": False}
    memory = ask_for_values(state, schema, "\n".join(lines), **request).get("memory")
    if memory and as_text(memory).strip(" .").lower() not in ("null", "none"):
        write_memory(namespace, key, memory)
