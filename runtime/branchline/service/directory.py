"""Threads as programs use them: made before their first message, and carrying the program's own notes."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from branchline.errors import Conflict
from branchline.records import Thread
from branchline.service.runs.leases import holding, noticing_crash
from branchline.service.team.access import Access
from branchline.storage.database import Row, dump, filters, page

_SELECT = "SELECT t.*, m.metadata FROM threads t LEFT JOIN thread_metadata m ON m.thread = t.id"
_BATCH = 200


def to_thread(row: Row) -> Thread:
    return Thread(**{name: row[name] for name in Thread.__dataclass_fields__})


class Directory:
    """`workspace.directory`. A thread that has had no message yet has an empty `head`, and shows only here."""

    def __init__(self, access: Access) -> None:
        self._access, self._backend = access, access.backend

    def create(self, thread: str, metadata: Mapping[str, Any]) -> None:
        notes = dump(_checked(metadata))
        self._access.claimable(thread)
        with holding(self._backend, thread), self._backend.db.transaction():
            known = self._access.claimable(thread)
            if self.find(thread):
                raise Conflict(f"thread {thread!r} already exists")
            self._backend.threads.create(thread, known["owner"] if known else self._access.user, "", "")
            self._backend.threads.update(thread, deleted=1)
            self._backend.db.insert("thread_metadata", thread=thread, metadata=notes)

    def find(self, thread: str) -> tuple[Thread, dict[str, Any]] | None:
        row = self._backend.db.row(f"{_SELECT} WHERE t.id = ?", thread) if "\0" not in thread else None
        if row:
            self._access.thread(thread, or_deleted=True)
        return self._entry(row) if row and (row["metadata"] or not row["deleted"]) else None

    def annotate(self, thread: str, metadata: Mapping[str, Any]) -> None:
        """Lay these notes over the thread's."""
        self._access.own(thread, or_deleted=self.find(thread) is not None)
        with self._backend.db.transaction():
            self._backend.threads.update(thread)
            found = self.find(thread)
            self._backend.db.execute("DELETE FROM thread_metadata WHERE thread = ?", thread)
            notes = (found[1] if found else {}) | _checked(metadata)
            self._backend.db.insert("thread_metadata", thread=thread, metadata=dump(notes))

    def entries(self) -> Iterator[tuple[Thread, dict[str, Any]]]:
        """This user's threads, the most recently active first."""
        where, values = filters({"t.owner = ?": self._access.only_owner})
        query = f"{_SELECT} WHERE (t.deleted = 0 OR m.thread IS NOT NULL) AND {where} ORDER BY t.updated_at DESC"
        offset = 0
        while rows := self._backend.db.rows(f"{query} {page(_BATCH, offset)}", *values):
            yield from map(self._entry, rows)
            offset += len(rows)

    def _entry(self, row: Row) -> tuple[Thread, dict[str, Any]]:
        return to_thread(noticing_crash(self._backend, row)), json.loads(row["metadata"] or "{}")


def _checked(metadata: Mapping[str, Any]) -> Any:
    from branchline.language.values import plain  # Loads pydantic, which opening a workspace does not wait for.

    return plain(metadata)
