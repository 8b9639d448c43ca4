"""Questions and their answers. A decision is stored before anything acts on it, so that a crash cannot lose it."""

import json
import time
import uuid
from typing import Any, NamedTuple

from branchline.records import Decision, Pause, restored, to_json
from branchline.storage.database import Database, Row, dump, filters, page

_COLUMNS = ("id", "thread", "checkpoint", "created_at", "expires_at")
# A graph that runs without the service has pauses, but no row in `threads`.
_SELECT = "SELECT p.*, t.flow, t.owner FROM pauses p LEFT JOIN threads t ON t.id = p.thread"
# An open pause on another branch sleeps until that branch is current again.
_WAITING = "p.status = 'open' AND p.checkpoint = t.head"
_INSTRUCTIONS = {
    "tool": "Approve to run the call, edit its arguments, reject it with a reason, or respond in the tool's place.",
    "approval": "Approve or reject.",
    "ask": "Answer with a value for each field.",
    "breakpoint": "Resume to go on.",
    "unknown_outcome": (
        "Check the other system. If it happened, respond with its result. "
        "If not, approve to run it again, or reject to record that it failed."
    ),
}


class Viewer(NamedTuple):
    """A user who sees the pauses of their own threads, and those whose `by` holds one of these names."""

    user: str
    names: list[str]


def _seen_by(viewer: Viewer | None) -> dict[str, Any]:
    if viewer is None:
        return {}
    named = f"SELECT 1 FROM pause_approvers a WHERE a.thread = p.thread AND a.pause = p.id AND {_among(viewer.names)}"
    return {f"(t.owner = ? OR EXISTS ({named}))": (viewer.user, *viewer.names)}


def _among(names: list[str]) -> str:
    return f"name IN ({', '.join('?' * len(names))})" if names else "1 = 0"


def to_pause(row: Row) -> Pause:
    place = {column: row[column] for column in (*_COLUMNS, "flow", "owner")}
    return restored(Pause, json.loads(row["question"]) | place | {"instruction": _INSTRUCTIONS[row["kind"]]})


class Pauses:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, thread: str, task: str, topic: str, pause: Pause, position: int) -> Pause:
        question = to_json(pause)
        for key in (*_COLUMNS, "flow", "owner", "instruction"):
            question.pop(key, None)
        pause_id = uuid.uuid4().hex[:16]
        self._db.insert(
            "pauses",
            id=pause_id,
            thread=thread,
            checkpoint=pause.checkpoint,
            task=task,
            topic=topic,
            position=position,
            kind=pause.kind,
            status="open",
            created_at=time.time(),
            expires_at=pause.expires_at,
            question=dump(question),
        )
        for name in set(pause.approvers or ()):
            self._db.insert("pause_approvers", thread=thread, pause=pause_id, name=name)
        return to_pause(self._db.rows(f"{_SELECT} WHERE p.id = ?", pause_id)[0])

    def latest(self, thread: str, task: str, topic: str) -> Row | None:
        return self._db.row(
            f"{_SELECT} WHERE p.thread = ? AND p.task = ? AND p.topic = ? ORDER BY p.number DESC LIMIT 1",
            thread,
            task,
            topic,
        )

    def count_closed(self, thread: str, task: str) -> int:
        query = "SELECT COUNT(*) AS n FROM pauses WHERE thread = ? AND task = ? AND status <> 'open'"
        return int(self._db.rows(query, thread, task)[0]["n"])

    def find(self, thread: str, pause_id: str) -> Row | None:
        return self._db.row(f"{_SELECT} WHERE p.thread = ? AND p.id = ?", thread, pause_id)

    def open_at(self, thread: str, checkpoint: str) -> list[Pause]:
        return [to_pause(row) for row in self.asked(thread, checkpoint) if row["status"] == "open"]

    def asked(self, thread: str, checkpoint: str | None = None) -> list[Row]:
        """The last form of each question that was put at a checkpoint, or anywhere in the thread."""
        where, values = filters({"p.thread = ?": thread, "p.checkpoint = ?": checkpoint})
        rows = self._db.rows(f"{_SELECT} WHERE {where} ORDER BY p.position, p.number", *values)
        return list({(row["task"], row["topic"]): row for row in rows}.values())

    def open_checkpoints(self, thread: str) -> set[str]:
        rows = self._db.rows("SELECT checkpoint FROM pauses WHERE thread = ? AND status = 'open'", thread)
        return {row["checkpoint"] for row in rows}

    def waiting(self, viewer: Viewer | None, conditions: dict[str, Any], limit: int | None, offset: int) -> list[Pause]:
        where, values = filters(conditions | _seen_by(viewer))
        query = f"{_SELECT} WHERE {_WAITING} AND {where} ORDER BY p.created_at {page(limit, offset)}"
        return [to_pause(row) for row in self._db.rows(query, *values)]

    def count_waiting(self, viewer: Viewer | None) -> int:
        where, values = filters(_seen_by(viewer))
        query = f"SELECT COUNT(*) AS n FROM pauses p JOIN threads t ON t.id = p.thread WHERE {_WAITING} AND {where}"
        return int(self._db.rows(query, *values)[0]["n"])

    def overdue_threads(self, viewer: Viewer | None) -> list[str]:
        where, values = filters({"p.expires_at <= ?": time.time()} | _seen_by(viewer))
        # With DISTINCT, SQLite would read every pause there ever was, to have them sorted by thread.
        query = f"SELECT p.thread FROM pauses p JOIN threads t ON t.id = p.thread WHERE {_WAITING} AND {where}"
        return list(dict.fromkeys(row["thread"] for row in self._db.rows(query, *values)))

    def invites(self, thread: str, names: list[str]) -> bool:
        return bool(self._db.row(f"SELECT 1 FROM pause_approvers WHERE thread = ? AND {_among(names)}", thread, *names))

    def end_invitations(self, thread: str) -> None:
        """Those who were asked about an earlier turn do not get to read the next."""
        still_open = "SELECT id FROM pauses WHERE thread = ? AND status = 'open'"
        self._db.execute(
            f"DELETE FROM pause_approvers WHERE thread = ? AND pause NOT IN ({still_open})", thread, thread
        )

    def answer(self, pause: Pause, decision: Decision, user: str) -> bool:
        status = "expired" if decision.expired else "answered"
        query = "UPDATE pauses SET status = ?, decision = ?, decided_by = ? WHERE id = ? AND status = 'open'"
        return bool(self._db.execute(query, status, dump(to_json(decision)), user, pause.id))

    def withdraw(self, pauses: list[Pause]) -> None:
        """Close these unanswered. A node that still needs an answer asks again, under a new id."""
        query = "UPDATE pauses SET status = 'withdrawn' WHERE id = ? AND status = 'open'"
        self._db.execute_many(query, [(pause.id,) for pause in pauses])

    def reopen(self, pause: Pause) -> Pause:
        """Withdraw a pause, and put the same question under a new id."""
        row = self._db.rows("SELECT * FROM pauses WHERE id = ?", pause.id)[0]
        self.withdraw([pause])
        return self.add(row["thread"], row["task"], row["topic"], pause, row["position"])

    def forget(self, pause: Pause) -> None:
        self._db.execute("DELETE FROM pauses WHERE id = ?", pause.id)
