"""The order of turns that servers insist on."""

from collections.abc import Sequence
from itertools import takewhile

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from branchline.language.templates import holds

OPENING = "(The conversation starts here.)"
GO_ON = "(No new message. Follow your instructions.)"
GO_ON_ZH = "（没有新消息，请按你的指示继续。）"
NO_OUTPUT = "(no output)"
AFTER_RESULT = "(The tool's result is above.)"


def between_user_turns(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """No message is empty, a user's turn comes first, and a user's or a tool's comes last."""
    said = [
        message.model_copy(update={"content": NO_OUTPUT}) if _is_empty(message) else message
        for message in messages
        if message.type == "tool" or not _is_empty(message)
    ]
    first = len(list(takewhile(lambda message: message.type == "system", said)))
    if not said or said[-1].type not in ("human", "tool"):
        # A model answers in the language of the last turn.
        chinese = bool(said) and holds("text is chinese", {"text": str(said[-1].text)[:200]})
        said.append(HumanMessage(GO_ON_ZH if chinese else GO_ON))
    if said[first].type != "human":
        said.insert(first, HumanMessage(OPENING))
    return said


def with_one_system_message(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    system = "\n\n".join(message.text for message in messages if message.type == "system")
    return [SystemMessage(system)] * bool(system) + [message for message in messages if message.type != "system"]


def alternating(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """Neighbours of one role are joined, and the assistant speaks between a tool and the user."""
    turns: list[BaseMessage] = []
    for message in messages:
        before = turns[-1].type if turns else None
        if before == message.type != "tool":
            message = message.model_copy(update={"content": _joined(turns.pop(), message)})
        elif (before, message.type) == ("tool", "human"):
            turns.append(AIMessage(AFTER_RESULT))
        turns.append(message)
    return turns


def _joined(first: BaseMessage, second: BaseMessage) -> str | list[object]:
    if isinstance(first.content, str) and isinstance(second.content, str):
        return f"{first.content}\n\n{second.content}".strip()
    return [*_blocks(first), *_blocks(second)]


def _blocks(message: BaseMessage) -> list[object]:
    return [{"type": "text", "text": message.content}] if isinstance(message.content, str) else list(message.content)


def _is_empty(message: BaseMessage) -> bool:
    content = message.content.strip() if isinstance(message.content, str) else message.content
    return not (content or getattr(message, "tool_calls", None))
