"""A thread that says `running` while nobody holds its lease has lost its process.

Readers report that and store nothing. It is stored by whoever takes the lease next, or by `settle`.
"""

from contextlib import suppress

from branchline.errors import Conflict
from branchline.service.backend import Backend
from branchline.service.runs import status
from branchline.service.runs.leases import holding, lease_name
from branchline.storage.threads import ThreadRow


def unattended(backend: Backend, thread: str) -> bool:
    """Whether nobody holds the thread's lease. Nothing is read under it, or a slow query would turn a writer away."""
    if thread in backend.running:
        return False
    with backend.probing:
        if (lease := backend.db.try_lease(lease_name(thread))) is not None:
            lease.release()
    return lease is not None


def reported(backend: Backend, row: ThreadRow) -> ThreadRow:
    """The row as it is going to be once a crash has been settled."""
    if row.status != "running" or not unattended(backend, row.id):
        return row
    # The run may have ended properly a moment ago, and another may have begun.
    now = backend.threads.get(row.id)
    return status.as_crashed(now) if (now.status, now.run) == ("running", row.run) else now


def settle(backend: Backend, row: ThreadRow) -> None:
    if reported(backend, row).crash_pending:
        with suppress(Conflict), holding(backend, row.id, patience=0.05):
            pass


def settle_all(backend: Backend, owner: str | None) -> None:
    for row in backend.threads.running():
        if owner in (None, row.owner):
            settle(backend, row)
