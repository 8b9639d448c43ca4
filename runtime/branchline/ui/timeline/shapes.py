"""What the timeline's components read, from a route or from inside a replay file.

These are dicts and not models, since a long thread has many and they go straight to JSON.
"""

from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from branchline.language.outline import Outline
from branchline.records import EffectStatus, Json, Status
from branchline.service.plain import Change, Mark, Phrase
from branchline.ui.display import Message, ToolCall

Filter: TypeAlias = Mark | Literal["pinned", ""]


class Branch(TypedDict):
    id: str
    name: str
    head: int
    current: bool
    pinned: bool


# The shape of a whole thread, in columns. A point is its position in them, oldest first; -1 is no point.
class Overview(TypedDict):
    ids: list[str]
    parents: list[int]
    branchOf: list[int]
    routine: list[int]
    branches: list[Branch]


class EffectUse(TypedDict):
    id: int
    action: str
    result: Json
    status: EffectStatus
    reused: bool
    canUndo: bool


class Row(TypedDict):
    id: str
    phrases: list[Phrase]
    marks: list[Mark]
    seconds: float
    tokens: int
    # A model saw only part of the conversation.
    cut: bool
    name: str | None
    pinned: bool
    effects: list[EffectUse]


class Point(TypedDict):
    row: Row
    # Every field but the conversation.
    fields: dict[str, Json]
    changes: list[Change]
    newMessages: int
    calledModel: bool


class ModelReply(TypedDict):
    content: str
    tool_calls: NotRequired[list[ToolCall]]
    reasoning: NotRequired[str]


class ShownModelCall(TypedDict):
    node: str
    model: str
    messages: list[Message]
    tools: list[dict[str, Json]]
    schema: dict[str, Json] | None
    reply: ModelReply


class Side(TypedDict):
    points: int
    # The decisions and edits that made this side what it is.
    choices: list[Phrase]
    messages: list[Message]
    effects: list[EffectUse]


class Comparison(TypedDict):
    partedAt: Row | None
    sharedMessages: int
    left: Side
    right: Side
    changes: list[Change]


class WholeWrite(TypedDict):
    value: Json


# How many leading items of the field's list stay, and those added after them.
class ListWrite(TypedDict):
    keep: int
    add: list[Json]


class Question(TypedDict):
    message: str
    impact: str
    values: dict[str, Json]


class Frame(TypedDict):
    row: Row
    # None for a field that is gone.
    writes: dict[str, WholeWrite | ListWrite | None]
    ran: list[str]
    next: list[str]
    status: Status
    questions: list[Question]
    error: str | None
    # A position in the recording's `outlines`.
    outline: int
    # Whether the point's first phrase is a person's decision or edit.
    choice: bool


class Recording(TypedDict):
    title: str
    flow: str
    scripted: bool
    leftOut: list[str]
    overview: Overview
    frames: list[Frame]
    outlines: list[Outline]
