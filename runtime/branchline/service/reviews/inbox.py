"""What waits for a person: open pauses, and effects that a crash or a stop left in doubt. No thread is opened."""

import json

from branchline.errors import Conflict
from branchline.records import Pause
from branchline.service.backend import Backend
from branchline.service.names import doubt_id
from branchline.service.runs.leases import is_held, noticing_crash
from branchline.service.team.access import Access
from branchline.storage import ledger
from branchline.storage.database import Row


def inbox(access: Access, flow: str | None, kind: str | None, limit: int | None, offset: int) -> list[Pause]:
    """Effects in doubt first, then the oldest pause first."""
    doubts = _doubts(access, flow) if kind in (None, "unknown_outcome") else []
    shown = doubts[offset : None if limit is None else offset + limit]
    conditions = {"t.flow = ?": flow, "p.kind = ?": kind}
    rest = None if limit is None else limit - len(shown)
    return shown + access.backend.pauses.waiting(access.viewer, conditions, rest, offset - len(doubts))


def inbox_count(access: Access) -> int:
    return len(_doubts(access, None)) + access.backend.pauses.count_waiting(access.viewer)


def require_settled(backend: Backend, thread: str) -> None:
    """Nothing new starts while nobody knows whether an effect happened."""
    for effect in ledger.unsettled(backend.db, thread):
        advice = _advice(thread, effect.undo_of)
        raise Conflict(f"nobody knows whether {effect.tool} (effect {effect.id}) happened: unknown_outcome. {advice}")


def _advice(thread: str, undo_of: int | None) -> str:
    if undo_of is None:
        return f"Resume thread {thread!r} to settle it first."
    return f"Check the other system, then undo effect {undo_of} again with --happened or --not-happened."


def _doubts(access: Access, flow: str | None) -> list[Pause]:
    backend, found = access.backend, []
    for effect in ledger.all_unsettled(backend.db, access.only_owner, flow):
        thread = noticing_crash(backend, access.thread(effect["thread"], or_deleted=True))
        asked = any(pause.kind == "unknown_outcome" for pause in backend.pauses.open_at(thread["id"], thread["head"]))
        if (effect["undo_of"] or not asked) and not is_held(backend, thread["id"]):
            found.append(_as_pause(effect, thread))
    return found


def _as_pause(effect: Row, thread: Row) -> Pause:
    return Pause(
        "unknown_outcome",
        effect["node"],
        f"Nobody knows whether {effect['tool']} happened. {effect['error'] or 'Its process ended while it ran.'}",
        [],
        id=doubt_id(effect["id"]),
        thread=thread["id"],
        flow=thread["flow"],
        owner=thread["owner"],
        checkpoint=thread["head"],
        instruction=_advice(thread["id"], effect["undo_of"]),
        created_at=effect["created_at"],
        tool_name=effect["tool"],
        current_args=json.loads(effect["args"]),
    )
