"""The little that a page polls for: whether to redraw, and the reply that is being written."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from branchline.records import Status

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace


@dataclass(frozen=True)
class Pulse:
    # Differs whenever the page would, apart from `text`.
    stamp: str
    status: Status
    nodes: list[str]
    text: dict[str, str]


def pulse_of(workspace: "Workspace", thread_id: str) -> Pulse:
    """Take it before reading the view: a change in between then causes one more redraw, and is never missed."""
    progress = workspace.progress(thread_id)
    thread = workspace.thread(thread_id)
    nodes, text = (progress.nodes, progress.text) if progress else ([], {})
    return Pulse(f"{thread.status} {thread.head} {thread.updated_at} {sorted(nodes)}", thread.status, nodes, text)
