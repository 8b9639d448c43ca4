"""What is sent to a server. It depends only on its arguments, so the timeline can put a past request together again."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolMessage

from branchline.graph.messages import notes, turn_start
from branchline.graph.models import turns
from branchline.graph.models.base import KEPT, Form
from branchline.graph.models.cutting import cut_to
from branchline.graph.models.names import portable_id, wire_name
from branchline.graph.models.providers import NO_REASONING, NO_SIGNATURE, Quirk
from branchline.language.values import brief

_LONGEST_EDITED_VALUE = 200


@dataclass(frozen=True)
class Outgoing:
    # An assistant's message holds, under KEPT, just what goes back with it.
    messages: list[BaseMessage]
    tools: list[dict[str, Any]]
    schema: dict[str, Any] | None


def as_sent(
    messages: Sequence[BaseMessage],
    tools: Sequence[dict[str, Any]],
    schema: dict[str, Any] | None,
    form: Form | None,
    corrections: Sequence[BaseMessage] = (),
) -> Outgoing:
    """With no form, it is a call of release 0.1, which sent the conversation as it stood."""
    sent = list(messages) if schema is None else _asking_for(schema, messages)
    if form is None:
        return Outgoing(sent, _patterns_in_words(list(tools)), _patterns_in_words(schema))
    sent = [_telling_of_an_edit(message) if isinstance(message, ToolMessage) else message for message in sent]
    if form.budget is None:
        sent += corrections
    else:
        sent = cut_to(form.budget, [*sent, *corrections], turn_start(sent))
    if Quirk.ONE_SYSTEM_MESSAGE in form.quirks:
        sent = turns.with_one_system_message(sent)
    sent = turns.between_user_turns(sent)
    if Quirk.ALTERNATING_ROLES in form.quirks:
        sent = turns.alternating(sent)
    offered = [_offered(tool, form) for tool in _patterns_in_words(list(tools))]
    return Outgoing(_addressed(sent, form), offered, _patterns_in_words(schema))


def _asking_for(schema: dict[str, Any], messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """Many servers enforce a schema without showing it to the model, and some take only one system message."""
    wish = f"Reply with one JSON object that fits this JSON Schema: {json.dumps(schema, ensure_ascii=False)}"
    if messages and isinstance(messages[0], SystemMessage):
        return [SystemMessage(f"{messages[0].text}\n\n{wish}"), *messages[1:]]
    return [SystemMessage(wish), *messages]


def _telling_of_an_edit(result: ToolMessage) -> ToolMessage:
    """Changing the call is not enough: a model then reports what the user had asked for."""
    noted = notes(result)
    if noted.get("decision") != "edit":
        return result
    # Release 0.1 did not note which arguments had changed.
    values = noted.get("edited", noted["args"])
    changes = ", ".join(f"{name} to {brief(value, _LONGEST_EDITED_VALUE)}" for name, value in values.items())
    why = f" They said: {noted['reason']}" if noted.get("reason") else ""
    notice = f"The reviewer changed this call before it ran: {changes}.{why}\nReport the changed values. The result:"
    return result.model_copy(update={"content": f"{notice}\n{result.text}"})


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


def _offered(tool: dict[str, Any], form: Form) -> dict[str, Any]:
    function = _described(tool["function"]["name"], tool["function"]) | {"name": wire_name(tool["function"]["name"])}
    parameters = function.get("parameters", {})
    if Quirk.PLAIN_ARGUMENT_NAMES in form.quirks and "properties" in parameters:
        function["parameters"] = parameters | {
            "properties": {wire_name(name): _described(name, it) for name, it in parameters["properties"].items()},
            "required": [wire_name(name) for name in parameters.get("required", ())],
        }
    return tool | {"function": function}


def _described(name: str, rules: Any) -> Any:
    """A prompt speaks of a tool by its own name, so the model must still learn that."""
    if wire_name(name) == name or not isinstance(rules, dict):
        return rules
    return rules | {"description": f"{name}: {rules.get('description', '')}".removesuffix(": ")}


def _addressed(messages: Sequence[BaseMessage], form: Form) -> list[BaseMessage]:
    """With the names and ids that this server takes, and what it wants back of its own replies."""
    ids: dict[str, str] = {}
    sent: list[BaseMessage] = []
    for message in messages:
        if isinstance(message, AIMessage):
            reply = _reply_as_sent(message, form)
            ids = {
                str(was["id"]): str(now["id"]) for was, now in zip(message.tool_calls, reply.tool_calls, strict=True)
            }
            message = reply
        elif isinstance(message, ToolMessage) and (sent_id := ids.get(message.tool_call_id)):
            message = message.model_copy(update={"tool_call_id": sent_id})
        sent.append(message)
    return sent


def _reply_as_sent(message: AIMessage, form: Form) -> AIMessage:
    kept = message.additional_kwargs.get(KEPT) or {}
    own = kept.get("by") == form.connection
    back = kept if own and Quirk.NOTHING_BACK not in form.quirks else {}
    fields, beside_calls = dict(back.get("fields", {})), []
    if Quirk.REASONING_ON_EVERY_REPLY in form.quirks:
        fields.setdefault("reasoning_content", NO_REASONING)
    calls = []
    for call in message.tool_calls:
        call_id, args = str(call["id"]), call["args"]
        if Quirk.PLAIN_ARGUMENT_NAMES in form.quirks:
            args = {wire_name(name): value for name, value in args.items()}
        calls.append(
            {**call, "id": call_id if own else portable_id(call_id), "name": wire_name(call["name"]), "args": args}
        )
        beside_calls.append(back.get("calls", {}).get(call_id))
    # Of calls made together, Gemini signs only the first.
    if Quirk.SIGNATURE_ON_EVERY_CALL in form.quirks and calls and not beside_calls[0]:
        beside_calls[0] = NO_SIGNATURE
    sending = {"fields": fields, "calls": beside_calls, "items": back.get("items", []), "phase": back.get("phase")}
    return message.model_copy(update={"tool_calls": calls, "additional_kwargs": {KEPT: sending}})
