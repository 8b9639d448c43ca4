"""How every model node puts its request, and the note that lets the timeline show that request again."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolCall

from branchline.graph.messages import to_plain, valid_history
from branchline.graph.models.base import ModelReply, ModelRequest
from branchline.graph.visit import Visit
from branchline.language.nodes import ModelNode
from branchline.language.templates import render_text


def request_messages(
    conversation: Sequence[BaseMessage], system: str | None, prompt: str | None, history: int | None
) -> list[BaseMessage]:
    opening: list[BaseMessage] = [SystemMessage(system)] if system else []
    return opening + ([HumanMessage(prompt)] if prompt is not None else valid_history(conversation, history))


def rendered(at: Visit, template: str | None) -> str | None:
    return None if template is None else render_text(template, at.scope)


def ask_model(
    at: Visit,
    node: ModelNode,
    system: str | None,
    prompt: str | None = None,
    *,
    tools: Sequence[dict[str, Any]] = (),
    schema: dict[str, Any] | None = None,
) -> ModelReply:
    site, monitor = at.site, at.host.monitor
    monitor.clear_text(site.name)
    request = ModelRequest(
        flow=site.part.flow,
        node=site.local_name,
        model=node.model or site.part.flow.model or next((m for c in site.callers if (m := c.part.flow.model)), None),
        messages=request_messages(at.messages, system, prompt, node.history),
        scope=at.scope,
        tools=tools,
        schema=schema,
        on_text=(lambda _: monitor.check()) if schema else (lambda text: monitor.add_text(site.name, at.task, text)),
    )
    reply = at.wait_for(lambda: at.host.model.complete(request))
    # The conversation is in the checkpoint already, so its length stands in for it.
    at.model_call = {
        "node": site.name,
        "model": reply.model,
        "system": system,
        "prompt": prompt,
        "history": node.history,
        "conversation": len(at.messages),
        "tools": list(tools),
        "schema": schema,
        "reply": to_plain(reply.message) | ({"values": reply.values} if schema else {}),
    }
    return reply


def as_chat_message(at: Visit, reply: ModelReply) -> AIMessage:
    """The reply without the provider's baggage. An unreadable tool call stays, so that it can get its answer."""
    message = reply.message
    unreadable = [ToolCall(id=c["id"], name=c["name"] or "unnamed", args={}) for c in message.invalid_tool_calls]
    return AIMessage(
        message.content,
        id=at.task,
        tool_calls=[*message.tool_calls, *unreadable],
        additional_kwargs={key: value for key, value in message.additional_kwargs.items() if key != "tool_calls"},
        response_metadata={"node": at.site.name} | ({"scripted": True} if at.host.model.scripted else {}),
    )


def usage(reply: ModelReply) -> dict[str, Any]:
    """What a step records of a reply."""
    return {"model": reply.model, "tokens": reply.tokens}
