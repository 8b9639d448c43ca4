"""What a node asks of a model, whether a server or the flow's demo rules answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from langchain_core.messages import AIMessage, BaseMessage

from branchline.language.flow import Flow

DEMO_MODEL = "demo"


@dataclass(frozen=True)
class ModelRequest:
    flow: Flow
    # Its name within `flow`, without the prefix of a subflow.
    node: str
    # The node's model, else the flow's.
    model: str | None
    # Ready to send: the system prompt first, and one tool message after each tool call.
    messages: Sequence[BaseMessage]
    # The names that templates see, for demo rules.
    scope: Mapping[str, Any]
    # In OpenAI's function format.
    tools: Sequence[dict[str, Any]] = ()
    # A JSON Schema, when the reply must be structured.
    schema: dict[str, Any] | None = None
    # Gets each piece of text as it arrives. It raises when the run has been stopped.
    on_text: Callable[[str], None] = field(default=lambda text: None)


@dataclass(frozen=True)
class ModelReply:
    # Every tool call has an id that is unique in the conversation. Unreadable ones are in `invalid_tool_calls`.
    message: AIMessage
    model: str
    # The parsed object, when the request had a schema. The node validates it.
    values: dict[str, Any] | None = None
    tokens: int | None = None


class Model(Protocol):
    @property
    def scripted(self) -> bool: ...

    def complete(self, request: ModelRequest) -> ModelReply:
        """Answer the request, or raise `ModelError` with the cause."""
        ...
