"""Threads and their branches. A thread's head is the checkpoint that its next run starts from."""

import time
from typing import Any

from branchline.errors import Halt
from branchline.records import Branch
from branchline.storage.database import Database, Row, filters, page

MAIN = "main"


class Threads:
    def __init__(self, db: Database) -> None:
        self._db = db

    def find(self, thread: str) -> Row | None:
        return self._db.row("SELECT * FROM threads WHERE id = ?", thread)

    def recent(self, owner: str | None, flow: str | None, limit: int | None = None, offset: int = 0) -> list[Row]:
        where, values = filters({"owner = ?": owner, "flow = ?": flow})
        order = f"ORDER BY updated_at DESC {page(limit, offset)}"
        return self._db.rows(f"SELECT * FROM threads WHERE deleted = 0 AND {where} {order}", *values)

    def create(self, thread: str, owner: str, flow: str, title: str) -> None:
        now = time.time()
        self._db.execute("DELETE FROM threads WHERE id = ? AND deleted = 1", thread)
        self._db.insert(
            "threads", id=thread, owner=owner, flow=flow, title=title, status="done", created_at=now, updated_at=now
        )

    def update(self, thread: str, **columns: Any) -> None:
        self._db.update("threads", {"id": thread}, **columns, updated_at=time.time())

    def fence(self, thread: str, run: str) -> None:
        """Raise unless this is still the thread's run. In a transaction, it stays so until the commit."""
        if self._db.leases_can_lapse and not self._db.update("threads", {"id": thread, "run": run}, run=run):
            raise Halt("The run lost its hold on the thread, and another instance has taken over.")

    def advance(self, thread: str, branch: str, head: str) -> None:
        self.update_branch(thread, branch, head=head)
        self.update(thread, head=head, branch=branch)

    def erase(self, thread: str) -> None:
        for table in ("points", "branches", "pauses", "pause_approvers", "pause_notices", "thread_metadata", "runs"):
            self._db.execute(f"DELETE FROM {table} WHERE thread = ?", thread)
        self.update(thread, deleted=1, title="", head="", branch="", status="done")

    def next_branch(self, thread: str) -> str:
        """Counted from the audit trail, so that the id of a pruned branch is never given out again."""
        forks = self._db.rows("SELECT COUNT(*) AS n FROM audit WHERE thread = ? AND action = 'fork'", thread)
        return f"fork-{forks[0]['n'] + 1}"

    def add_branch(self, thread: str, branch: str, forked_from: str | None, *, again: bool = False) -> None:
        self._db.insert(
            "branches",
            thread=thread,
            id=branch,
            head="",
            forked_from=forked_from,
            again=int(again),
            created_at=time.time(),
        )

    def runs_again(self, thread: str, branch: str) -> bool:
        return bool(self._db.row("SELECT 1 FROM branches WHERE thread = ? AND id = ? AND again = 1", thread, branch))

    def update_branch(self, thread: str, branch: str, **columns: Any) -> None:
        self._db.update("branches", {"thread": thread, "id": branch}, **columns)

    def branches(self, thread: str) -> list[Branch]:
        rows = self._db.rows(
            "SELECT b.*, t.branch AS current_branch FROM branches b JOIN threads t ON t.id = b.thread "
            "WHERE b.thread = ? ORDER BY b.created_at",
            thread,
        )
        return [
            Branch(
                id=row["id"],
                name=row["name"] or row["id"],
                head=row["head"],
                forked_from=row["forked_from"],
                current=row["id"] == row["current_branch"],
                pinned=bool(row["pinned"]),
                created_at=row["created_at"],
            )
            for row in rows
        ]
