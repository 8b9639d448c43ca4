"""Nothing new starts on a thread while nobody knows whether one of its effects happened."""

from branchline.errors import Conflict
from branchline.records import Effect
from branchline.service.backend import Backend
from branchline.storage import ledger


def require_settled(backend: Backend, thread: str) -> None:
    for effect in ledger.unsettled(backend.db, thread):
        raise Conflict(
            f"nobody knows whether {effect.tool} (effect {effect.id}) happened: unknown_outcome. "
            + how_to_settle(thread, effect)
        )


def how_to_settle(thread: str, effect: Effect) -> str:
    if effect.undo_of is None:
        return f"Resume thread {thread!r} to settle it first."
    return f"Check the other system, then undo effect {effect.undo_of} again with --happened or --not-happened."
