"""Testing a connection with the three things that flows ask of a model, by the path that runs take.

The prompts are short and plain, so that a small local model can pass.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage

from branchline.errors import ModelError
from branchline.graph.models.base import ModelReply, ModelRequest
from branchline.graph.models.checks import Advice, Check, CheckName
from branchline.graph.models.connection import DEFAULT_PROFILE, Connection
from branchline.graph.models.server import ServerModel
from branchline.graph.secrets import redact
from branchline.language.flow import Flow
from branchline.language.values import brief

# A model that never stops would else hold the test until its context is full.
MAX_CHARACTERS = 20_000
TOOL_NAME = "count_stock"
STOCK = "731"
_TOOL = {
    "type": "function",
    "function": {
        "name": TOOL_NAME,
        "description": "Count how many of an item are in stock.",
        "parameters": {"type": "object", "properties": {"item": {"type": "string"}}, "required": ["item"]},
    },
}
_SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "city": {"type": "string"}},
    "required": ["name", "city"],
    "additionalProperties": False,
}
# By the words of the server's refusal. The first that fits counts.
_TOOL_REFUSALS = {
    "tool-choice|tool-call-parser": Advice.VLLM_TOOLS,
    "--jinja": Advice.LLAMA_TOOLS,
    r"(not support|unsupported|no endpoints).{0,40}(tool|function)|(tool|function).{0,40}not (supported|enabled)": (
        Advice.OTHER_MODEL
    ),
}


def try_connection(connection: Connection) -> Iterator[Check]:
    """Each check as it ends. Without a reply, the others are skipped."""
    # Only the first goes without retries: a wrong address is told at once, and a tight rate limit fails nothing.
    reply = _attempt("reply", _reply, connection.model_copy(update={"retries": 0}))
    yield reply
    if reply.outcome == "failed":
        yield from (Check("tools", "skipped"), Check("structured", "skipped"))
    else:
        yield _attempt("tools", _tools, connection)
        yield _attempt("structured", _structured, connection)


def _attempt(name: CheckName, check: Callable[[Connection], Check], connection: Connection) -> Check:
    try:
        return check(connection)
    except ModelError as error:
        problem = redact(str(error), [connection.key])
        return Check(name, "failed", problem, _advice(name, problem, connection))


def _advice(name: CheckName, problem: str, connection: Connection) -> str:
    """Where nothing is known, none: the error has its own, such as waiting for a rate limit."""
    if name == "tools":
        for words, advice in _TOOL_REFUSALS.items():
            if re.search(words, problem, re.IGNORECASE):
                return advice
    if any(field in problem for field in connection.extra):
        return Advice.EXTRA
    return Advice.STRUCTURE if name == "structured" and "json" in problem.lower() else ""


def _reply(connection: Connection) -> Check:
    if not _ask(connection, [HumanMessage("Reply with the word OK.")]).message.text.strip():
        return Check("reply", "failed", "the reply was empty: check that this is a chat model")
    return Check("reply", "passed")


def _tools(connection: Connection) -> Check:
    question = HumanMessage("How many apples are in stock? Use the tool.")
    said = _ask(connection, [question], tools=[_TOOL]).message
    if said.invalid_tool_calls or any(call["name"] != TOOL_NAME for call in said.tool_calls):
        return Check("tools", "failed", "the model's tool call could not be read", Advice.IGNORES_TOOLS)
    if not said.tool_calls:
        written = re.search(rf'<tool_call|"{TOOL_NAME}"|={TOOL_NAME}|{TOOL_NAME}[(\[{{]', said.text)
        problem = f"the model called no tool, and answered {_quoted(said.text, connection)}"
        return Check("tools", "failed", problem, Advice.CALL_AS_TEXT if written else Advice.IGNORES_TOOLS)
    results = [ToolMessage(f"{STOCK} in stock", tool_call_id=call["id"], name=TOOL_NAME) for call in said.tool_calls]
    answer = _ask(connection, [question, said, *results], tools=[_TOOL]).message
    if STOCK in answer.text:
        return Check("tools", "passed")
    did = "called the tool again" if answer.tool_calls else f"answered {_quoted(answer.text, connection)}"
    return Check("tools", "doubtful", f"the tool said {STOCK}, and the model {did}", Advice.IGNORES_RESULTS)


def _structured(connection: Connection) -> Check:
    reply = _ask(connection, [HumanMessage("Ann lives in Paris. Give her name and her city.")], schema=_SCHEMA)
    if all(isinstance((reply.values or {}).get(field), str) for field in _SCHEMA["required"]):
        return Check("structured", "passed")
    problem = f"the model was asked for JSON with name, city, and answered {_quoted(reply.message.text, connection)}"
    return Check("structured", "failed", problem, Advice.STRUCTURE)


def _ask(
    connection: Connection,
    messages: Sequence[BaseMessage],
    tools: Sequence[dict[str, Any]] = (),
    schema: dict[str, Any] | None = None,
) -> ModelReply:
    received = 0

    def count(text: str) -> None:
        nonlocal received
        received += len(text)
        if received > MAX_CHARACTERS:
            raise ModelError("the model did not stop writing: check that it is a chat model with its own template")

    flow = Flow.model_validate({"nodes": {"test": {"type": "llm"}}})
    request = ModelRequest(
        flow=flow, node="test", model=None, messages=messages, scope={}, tools=tools, schema=schema, on_text=count
    )
    return ServerModel({DEFAULT_PROFILE: connection}).complete(request)


def _quoted(text: str, connection: Connection) -> str:
    return brief(redact(text, [connection.key]), 120)
