"""The shape of a message in `View.state`, spelt out so that the front end's type can be generated from it."""

from typing import NotRequired

# Before Python 3.12, pydantic can describe only this one.
from typing_extensions import TypedDict

from branchline.records import Json


class ToolCall(TypedDict):
    id: str
    name: str
    args: dict[str, Json]


class Message(TypedDict):
    role: str
    content: str
    id: NotRequired[str]
    tool_calls: NotRequired[list[ToolCall]]
    tool_call_id: NotRequired[str]
    name: NotRequired[str]
    scripted: NotRequired[bool]
    # Its model saw only part of the conversation.
    cut: NotRequired[bool]
    # A tool's result that is the answer.
    direct: NotRequired[bool]
    error: NotRequired[Json]
    decision: NotRequired[str]
    reused: NotRequired[bool]
