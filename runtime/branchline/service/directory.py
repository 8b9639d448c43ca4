"""Threads as programs use them: made before their first message, and carrying the program's own notes."""

from collections.abc import Iterator, Mapping
from typing import Any

from branchline.errors import Conflict
from branchline.records import Thread
from branchline.service.runs import crashes, status
from branchline.service.runs.leases import holding
from branchline.service.team.access import Access
from branchline.storage.threads import ThreadRow

_BATCH = 200


class Directory:
    """`workspace.directory`. A thread that has had no message yet has an empty `head`, and shows only here."""

    def __init__(self, access: Access) -> None:
        self._access, self._backend = access, access.backend

    def create(self, thread: str, metadata: Mapping[str, Any]) -> None:
        notes = _checked(metadata)
        self._access.claimable(thread)
        with holding(self._backend, thread), self._backend.db.transaction():
            known = self._access.claimable(thread)
            if self.find(thread):
                raise Conflict(f"thread {thread!r} already exists")
            status.create(self._backend, thread, known.owner if known else self._access.user)
            self._backend.threads.set_notes(thread, notes)

    def find(self, thread: str) -> tuple[Thread, dict[str, Any]] | None:
        if "\0" in thread or self._backend.threads.find(thread) is None:
            return None
        row = self._access.thread(thread, or_empty=True)
        return None if row.status == "deleted" else (self._record(row), self._backend.threads.notes(thread))

    def annotate(self, thread: str, metadata: Mapping[str, Any]) -> None:
        """Lay these notes over the thread's."""
        threads = self._backend.threads
        crashes.settle(self._backend, self._access.own_or_new(thread))
        with self._backend.db.transaction():
            threads.touch(thread)
            threads.set_notes(thread, threads.notes(thread) | _checked(metadata))

    def entries(self) -> Iterator[tuple[Thread, dict[str, Any]]]:
        """This user's threads, the most recently active first."""
        threads, owner = self._backend.threads, self._access.only_owner
        first = threads.with_notes(owner, _BATCH)
        yield from ((self._record(row), notes) for row, notes in first)
        if len(first) == _BATCH:
            # The rest in one query: between two pages, a thread that became active would move to a page already read.
            seen = {row.id for row, _ in first}
            yield from (
                (self._record(row), notes) for row, notes in threads.with_notes(owner, None) if row.id not in seen
            )

    def _record(self, row: ThreadRow) -> Thread:
        return crashes.reported(self._backend, row).as_record()


def _checked(metadata: Mapping[str, Any]) -> Any:
    from branchline.language.values import plain  # Loads pydantic, which opening a workspace does not wait for.

    return plain(metadata)
