"""The open questions, a page at a time."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from branchline.errors import NotFound
from branchline.ui.run.cards import Card, card_of

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace

PAGE_SIZE = 10


@dataclass(frozen=True)
class InboxEntry:
    card: Card
    title: str


@dataclass(frozen=True)
class InboxPage:
    entries: list[InboxEntry]
    more: bool


def inbox_page(workspace: "Workspace", flow: str | None, kind: str | None, page: int) -> InboxPage:
    pauses = workspace.waiting(flow, kind, PAGE_SIZE + 1, (page - 1) * PAGE_SIZE)
    entries = [InboxEntry(card_of(workspace, pause), _title(workspace, pause.thread)) for pause in pauses[:PAGE_SIZE]]
    return InboxPage(entries, more=len(pauses) > PAGE_SIZE)


def _title(workspace: "Workspace", thread: str) -> str:
    try:
        return workspace.thread(thread).title
    except NotFound:
        # An undo can be in doubt after its thread was deleted.
        return thread
