"""One run at a time on a thread, across processes. A lease dies with its process, so a crash never blocks anyone."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from branchline.errors import Conflict
from branchline.service.backend import Backend
from branchline.service.runs import status
from branchline.storage.database import Lease

# A reader holds a lease for an instant, to learn whether a run is alive. That must not turn a writer away.
_GRACE_SECONDS = 0.3


@dataclass
class HeldLease:
    thread: str
    lease: Lease | None

    def hand_over(self) -> Lease:
        """The caller now has to release the lease."""
        lease, self.lease = self.lease, None
        assert lease is not None
        return lease


def lease_name(thread: str) -> str:
    return f"thread {thread}"


@contextmanager
def holding(
    backend: Backend, thread: str, *, patience: float = _GRACE_SECONDS, still_wanted: Callable[[], object] | None = None
) -> Iterator[HeldLease]:
    """Take the thread's lease, or refuse. With `still_wanted`, which may raise to give up early, wait in the queue.

    The holder never finds the thread `running`: whatever ran it has died, and that is stored first.
    """
    if still_wanted:
        lease = _in_turn(backend, thread, time.monotonic() + patience, still_wanted)
    else:
        lease = backend.db.wait_for_lease(lease_name(thread), patience)
    if lease is None:
        raise Conflict(f"thread {thread!r} is running. Wait for it to finish, or stop it")
    held = HeldLease(thread, lease)
    try:
        if (row := backend.threads.find(thread)) and row.status == "running":
            with backend.db.transaction():
                status.record_crash(backend, row)
        yield held
    finally:
        if held.lease:
            held.lease.release()


def _in_turn(backend: Backend, thread: str, deadline: float, still_wanted: Callable[[], object]) -> Lease | None:
    def look() -> None:
        backend.queues.require_open()
        still_wanted()

    with backend.queues.at_the_head(thread, deadline, look):
        return backend.db.wait_for_lease(lease_name(thread), deadline - time.monotonic(), look)
