"""Questions and their answers. A decision is stored before anything acts on it, so that a crash cannot lose it."""

import json
import time
import uuid
from typing import Any

from branchline.records import Decision, Pause, to_json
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


def to_pause(row: Row) -> Pause:
    place = {column: row[column] for column in (*_COLUMNS, "flow", "owner")}
    return Pause(**json.loads(row["question"]), **place, instruction=_INSTRUCTIONS[row["kind"]])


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

    def checkpoints(self, thread: str, status: str | None = None) -> set[str]:
        where, values = filters({"thread = ?": thread, "status = ?": status})
        return {row["checkpoint"] for row in self._db.rows(f"SELECT checkpoint FROM pauses WHERE {where}", *values)}

    def waiting(self, conditions: dict[str, Any], limit: int | None, offset: int) -> list[Pause]:
        where, values = filters(conditions)
        query = f"{_SELECT} WHERE {_WAITING} AND {where} ORDER BY p.created_at {page(limit, offset)}"
        return [to_pause(row) for row in self._db.rows(query, *values)]

    def count_waiting(self, conditions: dict[str, Any]) -> int:
        where, values = filters(conditions)
        query = f"SELECT COUNT(*) AS n FROM pauses p JOIN threads t ON t.id = p.thread WHERE {_WAITING} AND {where}"
        return int(self._db.rows(query, *values)[0]["n"])

    def overdue_threads(self, owner: str | None) -> list[str]:
        where, values = filters({"p.expires_at <= ?": time.time(), "t.owner = ?": owner})
        query = f"SELECT DISTINCT p.thread FROM pauses p JOIN threads t ON t.id = p.thread WHERE {_WAITING} AND {where}"
        return [row["thread"] for row in self._db.rows(query, *values)]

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
