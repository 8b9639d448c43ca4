"""How every model node puts its request, and the note that lets the timeline show that request again."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolCall

from branchline.errors import InvalidValue
from branchline.graph.messages import recent_history, to_plain, valid_history
from branchline.graph.models.base import DEMO_MODEL, Form, Misfit, ModelReply, ModelRequest
from branchline.graph.models.outgoing import as_sent
from branchline.graph.task import Task
from branchline.language.fields import FieldSpec
from branchline.language.lenient import as_meant
from branchline.language.nodes import ModelNode
from branchline.language.templates import render_text
from branchline.language.values import json_schema, validate_all
from branchline.records import ModelCall

MAX_CORRECTIONS = 2
_LONGEST_MISFIT = 4000


def rendered(task: Task, template: str | None) -> str | None:
    return None if template is None else render_text(template, task.scope)


def ask_model(
    task: Task,
    node: ModelNode,
    system: str | None,
    prompt: str | None = None,
    *,
    tools: Sequence[dict[str, Any]] = (),
    schema: dict[str, Any] | None = None,
    check: Callable[[dict[str, Any]], dict[str, Any]] = dict,
) -> ModelReply:
    """`check` gives a structured reply's values as they are to be used, or raises InvalidValue."""
    planned, monitor = task.planned, task.host.monitor
    monitor.clear_text(planned.name)
    request = ModelRequest(
        flow=planned.within.flow,
        node=planned.local_name,
        model=node.model
        or planned.within.flow.model
        or next((m for c in planned.callers if (m := c.within.flow.model)), None),
        messages=_with_system(system, recent_history(task.messages, node.history) if prompt is None else prompt),
        scope=task.scope,
        tools=tools,
        schema=schema,
        on_text=(lambda _: monitor.check()) if schema else (lambda text: monitor.add_text(planned.name, task.id, text)),
        temperature=node.temperature,
        max_tokens=node.max_tokens,
    )
    # The conversation is in the checkpoint already, so its length stands in for it.
    note: dict[str, Any] = {"node": planned.name, "system": system, "prompt": prompt, "history": node.history}
    note |= {"conversation": len(task.messages), "tools": list(tools), "schema": schema}
    corrections: list[list[str]] = []
    spent = 0
    while True:
        reply, fault = _attempt(task, replace(request, corrections=_as_turns(corrections)))
        task.model_call = note | _noted_reply(reply) | ({"corrections": corrections} if corrections else {})
        spent += reply.tokens or 0
        if fault is None:
            try:
                values = None if schema is None else check(as_meant(reply.values or {}, schema))
                return replace(reply, values=values, tokens=spent or None)
            except InvalidValue as error:
                fault = str(error)
        if task.host.model.scripted or len(corrections) == MAX_CORRECTIONS:
            raise Misfit(fault, reply)
        corrections = [*corrections, [reply.message.text[:_LONGEST_MISFIT], fault]]


def ask_for_fields(
    task: Task, node: ModelNode, system: str | None, prompt: str | None, fields: Mapping[str, FieldSpec]
) -> ModelReply:
    """The reply's `values` has a valid value for each field."""

    def check(values: dict[str, Any]) -> dict[str, Any]:
        return validate_all(fields, {name: value for name, value in values.items() if name in fields}, what="field")

    return ask_model(task, node, system, prompt, schema=json_schema(fields), check=check)


def _attempt(task: Task, request: ModelRequest) -> tuple[ModelReply, str | None]:
    try:
        return task.wait_for(lambda: task.host.model.complete(request)), None
    except Misfit as misfit:
        return misfit.reply, misfit.fault


def _with_system(system: str | None, rest: list[BaseMessage] | str) -> list[BaseMessage]:
    opening: list[BaseMessage] = [SystemMessage(system)] if system else []
    return opening + ([HumanMessage(rest)] if isinstance(rest, str) else rest)


def _as_turns(corrections: Sequence[Sequence[str]]) -> list[BaseMessage]:
    turns: list[BaseMessage] = []
    for answer, fault in corrections:
        turns += [AIMessage(answer), HumanMessage(f"That does not fit: {fault}\nReply with only the corrected JSON.")]
    return turns


def _noted_reply(reply: ModelReply) -> dict[str, Any]:
    said = to_plain(reply.message) | ({} if reply.values is None else {"values": reply.values})
    form = reply.form and {**vars(reply.form), "quirks": sorted(map(str, reply.form.quirks))}
    return {
        "model": reply.model,
        "form": form,
        "reply": said | ({"reasoning": reply.reasoning} if reply.reasoning else {}),
    }


def noted_call(note: dict[str, Any], conversation: Sequence[BaseMessage]) -> ModelCall:
    """The request is put together again by the code that sent it, from the conversation as it was."""
    # Release 0.1 noted no form, and could drop the message being answered.
    recent = recent_history if "form" in note else valid_history
    said = recent(conversation[: note["conversation"]], note["history"]) if note["prompt"] is None else note["prompt"]
    messages, tools, schema = _with_system(note["system"], said), note["tools"], note["schema"]
    if note["model"] != DEMO_MODEL:
        form = Form(**stored | {"quirks": frozenset(stored["quirks"])}) if (stored := note.get("form")) else None
        sent = as_sent(messages, tools, schema, form, _as_turns(note.get("corrections", ())))
        messages, tools, schema = sent.messages, sent.tools, sent.schema
    return ModelCall(note["node"], note["model"], [to_plain(it) for it in messages], tools, schema, note["reply"])


def as_chat_message(task: Task, reply: ModelReply) -> AIMessage:
    """An unreadable tool call stays, so that it can get its answer."""
    message = reply.message
    unreadable = [ToolCall(id=c["id"], name=c["name"] or "unnamed", args={}) for c in message.invalid_tool_calls]
    marks = {"scripted": task.host.model.scripted, "cut": _was_cut(reply)}
    return AIMessage(
        message.content,
        id=task.id,
        tool_calls=[*message.tool_calls, *unreadable],
        additional_kwargs=message.additional_kwargs,
        response_metadata={"node": task.name} | {mark: True for mark, holds in marks.items() if holds},
    )


def usage(reply: ModelReply) -> dict[str, Any]:
    """What a step records of a reply."""
    return {"model": reply.model, "tokens": reply.tokens, "cut": _was_cut(reply) or None}


def _was_cut(reply: ModelReply) -> bool:
    return reply.form is not None and reply.form.budget is not None
