"""Stopping what is at work on a thread, in whichever process: a run, or an undo."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from branchline.errors import Conflict
from branchline.service.backend import Backend
from branchline.storage import audit
from branchline.storage.threads import ThreadRow

_POLL_SECONDS = 0.05


def stop(backend: Backend, row: ThreadRow, user: str) -> None:
    """Returns once an undo has ended. A run may take a moment longer."""
    undoing = row.status != "running" and _undo_at_work(backend, row.id)
    if row.status != "running" and not undoing:
        raise Conflict(f"thread {row.id!r} is not running: it is {row.status}")
    with backend.db.transaction():
        backend.threads.request_stop(row.id)
        audit.record(backend.db, row.id, user, "stop", branch=row.branch)
    if run := backend.running.get(row.id):
        run.monitor.stop()
    while undoing and backend.threads.get(row.id).stop_requested and _undo_at_work(backend, row.id):
        time.sleep(_POLL_SECONDS)


@contextmanager
def stoppable_undo(backend: Backend, thread: str) -> Iterator[Callable[[], bool]]:
    """Under the thread's lease. An undo leaves the status alone, so a second lease shows that it is at work."""
    backend.threads.request_stop(thread, wanted=False)
    lease = backend.db.wait_for_lease(_lease_name(thread), float("inf"))
    assert lease is not None
    try:
        yield lambda: backend.threads.get(thread).stop_requested
    finally:
        lease.release()


def _undo_at_work(backend: Backend, thread: str) -> bool:
    with backend.probing:
        if lease := backend.db.try_lease(_lease_name(thread)):
            lease.release()
    return lease is None


def _lease_name(thread: str) -> str:
    return f"undo {thread}"
