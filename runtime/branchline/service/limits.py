"""How long a message from outside may be, whichever way it comes in."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from branchline.errors import Refused

if TYPE_CHECKING:
    from langchain_core.messages import BaseMessage

MAX_MESSAGE_LENGTH = 200_000


def require_short(text: str, what: str) -> None:
    if len(text) > MAX_MESSAGE_LENGTH:
        raise Refused(f"{what} has {len(text):,} characters, and the limit is {MAX_MESSAGE_LENGTH:,}. Shorten it")


def require_short_messages(given: "Sequence[BaseMessage]", known: "Sequence[BaseMessage]") -> None:
    """Only text counts. What a model or a tool has already said in the thread may be sent back at any length."""
    for number, message in enumerate(given, 1):
        text = message.text
        if len(text) > MAX_MESSAGE_LENGTH and not any(old.text == text for old in known):
            require_short(text, f"message {number}")
