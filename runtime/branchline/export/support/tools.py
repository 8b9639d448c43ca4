"""Tools, their approvals, and an agent's tool step."""

import json
import math
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.errors import GraphBubbleUp
from langgraph.func import task
from langgraph.graph.message import add_messages
from w3lib.encoding import html_to_unicode

from branchline.export.support.running import (
    Halt,
    UnknownOutcome,
    decision_on,
    idempotency_key,
    in_words,
    names_in_file,
)
from branchline.export.support.values import as_text, checked


class ToolError(Exception):
    """The call failed, and did not happen."""


@dataclass
class Approval:
    """Each function takes the state, the arguments and the quote. `quote` is given the one seen last."""

    message: Callable[..., str]
    allow: list[str]
    impact: Callable[..., str] | None = None
    only_if: Callable[..., Any] | None = None
    quote: Callable[..., Any] | None = None


@dataclass
class Tool:
    """`run` and `inject` take the state and the arguments."""

    name: str
    description: str
    parameters: dict[str, Any]
    run: Callable[..., Any] = field(repr=False)
    inject: Callable[..., dict[str, Any]] | None = None
    approval: Approval | None = None
    effect: bool = False
    return_direct: bool = False

    def all_args(self, state: Any, args: dict[str, Any]) -> dict[str, Any]:
        return args | (self.inject(state, args) if self.inject else {})

    def look_up(self, state: Any, args: dict[str, Any]) -> Any:
        return self.run(state, self.all_args(state, checked(self.parameters, args)))

    def call(self, state: Any, args: dict[str, Any], node: str) -> dict[str, Any]:
        """The decision (`type`, `message`), the `args` that count, and the `result` unless it was rejected."""
        decision = self.review(state, checked(self.parameters, args), node)
        if decision["type"] in ("reject", "respond"):
            return decision | {"result": decision["message"]}
        args = self.all_args(state, decision["args"])
        try:
            return decision | {"result": self.run(state, args)}
        except Exception as error:
            if self.effect and type(error).__name__ != "ToolError":
                raise UnknownOutcome(f"nobody knows whether {self.name} happened: {in_words(error)}") from error
            raise

    def review(self, state: Any, args: dict[str, Any], node: str) -> dict[str, Any]:
        gate, go_ahead = self.approval, {"type": "approve", "args": args}
        if gate is None:
            return go_ahead

        # A node runs from the top after each pause. A task's result is stored, so each quote is taken once.
        @task
        def take_quote(args: dict[str, Any], last: Any) -> Any:
            return gate.quote(state, self.all_args(state, args), last) if gate.quote else None

        price = take_quote(args, None).result() if gate.quote else None
        if gate.only_if and not gate.only_if(state, self.all_args(state, args), price):
            return go_ahead
        while True:
            seen = (state, self.all_args(state, args), price)
            card = {"kind": "tool", "node": node, "tool_name": self.name, "current_args": args, "quote": price}
            card |= {"message": gate.message(*seen), "impact": gate.impact and gate.impact(*seen)}
            decision = decision_on(card, gate.allow, self.parameters)
            args, last = args | decision["args"], None if args | decision["args"] != args else price
            if gate.quote and decision["type"] in ("approve", "edit"):
                price = take_quote(args, last).result()
            if price == seen[2]:
                return decision | {"args": args}


def own_description(file: Path, name: str, injected: list[str]) -> tuple[str, dict[str, Any]]:
    """The description and the parameters that a LangChain tool brings. A plain function brings none."""
    target = names_in_file(file)[name]
    about = convert_to_openai_tool(target)["function"] if hasattr(target, "invoke") else {}
    schema = about.get("parameters", {})
    properties = {key: rule for key, rule in schema.get("properties", {}).items() if key not in injected}
    required = [key for key in schema.get("required", ()) if key in properties]
    return about.get("description", ""), {**schema, "type": "object", "properties": properties, "required": required}


def handoff(node: str, about: str) -> Tool:
    nothing = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
    return Tool(f"transfer_to_{node}", about, nothing, lambda state, args: f"Transferred to {node}.")


def answer_call(state: Any, tools: list[Tool], node: str) -> dict[str, Any]:
    """Run the one call that this task was sent. An ordinary failure goes back to the model."""
    asked, by_name = state["_call"], {tool.name: tool for tool in tools}
    reply: dict[str, Any] = {"status": "error"}
    try:
        if asked["name"] not in by_name:
            raise ToolError(f"unknown tool {asked['name']!r}")
        done = by_name[asked["name"]].call(state, asked["args"], node)
    except (GraphBubbleUp, Halt):
        raise
    except Exception as error:
        reply["content"] = f"Error: {in_words(error)}"
    else:
        if done["type"] == "reject":
            reply["content"] = f"The reviewer rejected this call: {done['message'] or 'no reason was given.'}"
        else:
            reply = {"content": as_text(done["result"])}
        if done["args"] != checked(by_name[asked["name"]].parameters, asked["args"]):
            reply["artifact"] = {"edited_args": done["args"]}
    return {"messages": [ToolMessage(tool_call_id=asked["id"], name=asked["name"], **reply)]}


def with_edits(current: Any, update: Any) -> Any:
    """`add_messages`, after which a call that a reviewer edited shows the arguments that ran."""
    messages: Any = add_messages(current, update)
    notes = {it.tool_call_id: it.artifact for it in messages if isinstance(it, ToolMessage) and it.artifact}
    for place, message in enumerate(messages):
        if isinstance(message, AIMessage) and any(it["id"] in notes for it in message.tool_calls):
            calls = [
                {**it, "args": notes.get(it["id"] or "", {}).get("edited_args", it["args"])}
                for it in message.tool_calls
            ]
            messages[place] = message.model_copy(update={"tool_calls": calls})
    return messages


def tools_that_ran(state: Any, node: str) -> list[str]:
    """The tools that answered this agent's latest request without an error."""
    request = [it for it in state["messages"] if it.response_metadata.get("node") == node][-1]
    results = {it.tool_call_id: it for it in state["messages"] if isinstance(it, ToolMessage)}
    return [asked["name"] for asked in request.tool_calls if results[asked["id"]].status != "error"]


def url_part(value: Any) -> str:
    if as_text(value) in (".", ".."):
        raise ToolError("'.' and '..' cannot be part of a url")
    return quote(as_text(value), safe="")


def named_values(values: dict[str, Any]) -> dict[str, list[str]]:
    """For a query or a form. A list repeats its name, and None leaves it out."""
    lists = {name: it if isinstance(it, list) else [it] for name, it in values.items() if it is not None}
    return {name: [as_text(item) for item in items] for name, items in lists.items()}


def stays_on_server(old: httpx.URL, new: httpx.URL) -> bool:
    upgraded = (old.scheme, old.port, new.scheme, new.port) == ("http", None, "https", None)
    return new.host == old.host and (upgraded or (new.scheme, new.port) == (old.scheme, old.port))


def read_answer(answer: httpx.Response) -> Any:
    """Its JSON, with integers past 64 bits as text and NaN as None, else its text."""
    kind = answer.headers.get("Content-Type", "").lower()
    is_page = not kind or kind.partition(";")[0].strip().endswith(("html", "xml"))
    text = html_to_unicode(kind if is_page else f"{kind}; charset=utf-8", answer.content)[1]
    if "json" in kind:
        with suppress(ValueError):
            return json.loads(
                text,
                parse_int=lambda it: int(it) if len(it) <= 20 and -(2**63) <= int(it) < 2**63 else it,
                parse_float=lambda it: float(it) if math.isfinite(float(it)) else None,
                parse_constant=lambda it: None,
            )
    return text


def send_request(method: str, url: str, timeout: float, effect: bool = False, **parts: Any) -> Any:
    """The answer's JSON, else its text. Errors leave out the address, which may hold a secret."""
    query, form = named_values(parts.get("query", {})), named_values(parts.get("form", {}))
    headers = {"Idempotency-Key": idempotency_key()} if effect else {}
    headers |= {name: as_text(value) for name, value in parts.get("headers", {}).items()}
    address = httpx.URL(url).copy_merge_params(query) if query else httpx.URL(url)
    # Once an effect has been redirected, a later failure does not say that nothing happened.
    refusal: type[Exception] = ToolError
    for _ in range(11):
        try:
            answer = httpx.request(method, address, headers=headers, json=parts.get("json"), data=form, timeout=timeout)
        except httpx.ConnectError:
            raise refusal(f"cannot reach {address.host}") from None
        if effect and answer.status_code == 303:
            value = read_answer(answer)
            return value if isinstance(value, dict | list) else answer.headers.get("Location", "")
        if method != "GET" or not answer.next_request or not stays_on_server(address, answer.next_request.url):
            break
        address, refusal = answer.next_request.url, OSError if effect else ToolError
    if not answer.is_success:
        failure = refusal if answer.is_client_error else OSError
        raise failure(f"HTTP {answer.status_code} from {address.host}: {as_text(read_answer(answer))[:500]}")
    return read_answer(answer)


def secret(name: str) -> str:
    if not os.environ.get(name):
        raise ToolError(f"set the environment variable {name}")
    return os.environ[name].strip()
