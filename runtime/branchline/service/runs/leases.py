"""One run at a time on a thread, across processes. A lease dies with its process, so a crash never blocks anyone."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from branchline.errors import Conflict
from branchline.service.backend import Backend
from branchline.storage import runs
from branchline.storage.database import Lease, Row

# A reader holds a lease for an instant, to learn whether a run is alive. That must not turn a writer away.
_GRACE_SECONDS = 0.3


@dataclass
class Hold:
    thread: str
    lease: Lease | None

    def hand_over(self) -> Lease:
        """The caller now has to release the lease."""
        lease, self.lease = self.lease, None
        assert lease is not None
        return lease


@contextmanager
def holding(
    backend: Backend, thread: str, *, patience: float = _GRACE_SECONDS, still_wanted: Callable[[], object] | None = None
) -> Iterator[Hold]:
    """Take the thread's lease, or refuse. While it waits, `still_wanted` may raise to give up early."""
    deadline = time.monotonic() + patience
    while (lease := backend.db.try_lease(f"thread {thread}")) is None:
        if still_wanted:
            still_wanted()
        if time.monotonic() >= deadline:
            raise Conflict(f"thread {thread!r} is running. Wait for it to finish, or stop it")
        time.sleep(0.02)
    hold = Hold(thread, lease)
    try:
        yield hold
    finally:
        if hold.lease:
            hold.lease.release()


def is_held(backend: Backend, thread: str) -> bool:
    try:
        with holding(backend, thread, patience=0):
            return False
    except Conflict:
        return True


def noticing_crash(backend: Backend, row: Row) -> Row:
    """The thread's row, corrected if it says `running` and no process runs it."""
    if row["status"] != "running" or row["id"] in backend.running:
        return row
    try:
        with holding(backend, row["id"], patience=0):
            return after_crash(backend, row["id"])
    except Conflict:
        return row


def after_crash(backend: Backend, thread: str) -> Row:
    """The thread's row, for the holder of its lease: if that still says `running`, its process has died."""
    row = backend.threads.find(thread)
    assert row is not None
    if row["status"] != "running":
        return row
    with backend.db.transaction():
        # The thread first: a run whose lease has lapsed may still be moving the head, until this shuts it out.
        backend.threads.update(thread, status="failed", interrupted=1, run="")
        dead, row = row["run"], backend.threads.find(thread) or row
        runs.end(backend.db, thread, dead, "failed", row["head"])
        backend.points.update(thread, row["head"], error="The run was interrupted: its process ended.")
    return row
