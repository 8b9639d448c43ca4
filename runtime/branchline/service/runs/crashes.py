"""A thread that says `running` while nobody holds its lease has lost its process.

Readers report that and store nothing. It is stored by whoever takes the lease next, or by `settle`.
"""

from contextlib import suppress

from branchline.errors import Conflict
from branchline.service.backend import Backend
from branchline.service.runs import status
from branchline.service.runs.leases import holding, lease_name
from branchline.storage.threads import ThreadRow


def unattended(backend: Backend, thread: str) -> ThreadRow | None:
    """The thread's row as stored, or None if some process holds its lease."""
    with backend.probing:
        if (lease := backend.db.try_lease(lease_name(thread))) is None:
            return None
        try:
            # Under the lease, since a run may have ended properly a moment ago.
            return backend.threads.get(thread)
        finally:
            lease.release()


def reported(backend: Backend, row: ThreadRow) -> ThreadRow:
    """The row as it is going to be once a crash has been settled."""
    if row.status != "running" or row.id in backend.running:
        return row
    now = unattended(backend, row.id)
    return row if now is None else status.as_crashed(now) if now.status == "running" else now


def settle(backend: Backend, row: ThreadRow) -> None:
    if reported(backend, row).crash_pending:
        with suppress(Conflict), holding(backend, row.id, patience=0.05):
            pass


def settle_all(backend: Backend, owner: str | None) -> None:
    for row in backend.threads.running():
        if owner in (None, row.owner):
            settle(backend, row)
