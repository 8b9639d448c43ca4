"""Leases as locks on files, in a folder that holds a file only while its lease is taken."""

import hashlib
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from branchline.storage.database import Lease, NotPermitted


@dataclass(frozen=True)
class FileLeases:
    folder: Path

    def take(self, name: str) -> Lease | None:
        try:
            self.folder.mkdir(exist_ok=True)
            return _locked(self.folder / hashlib.sha256(name.encode()).hexdigest()[:32])
        except OSError as error:
            raise NotPermitted(
                f"cannot keep the database's locks in {self.folder}: {error.strerror}. "
                "Make it a folder that you can write to, or name another file with --db"
            ) from error

    def sweep(self) -> None:
        """Remove the files that a crash or an earlier release left behind."""
        with suppress(OSError):
            for file in self.folder.glob("[0-9a-f]" * 32):
                if lease := _locked(file):
                    lease.release()


def _locked(file: Path) -> Lease | None:
    lock = FileLock(file, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return _FileLease(lock)


@dataclass(frozen=True)
class _FileLease:
    lock: BaseFileLock

    def release(self) -> None:
        # Only while it is locked. Whoever has it open then wins a file with no name, which filelock counts as a miss.
        # On Windows filelock removes the file itself, which the system refuses while anyone has it open.
        if self.lock.is_locked and sys.platform != "win32":
            with suppress(OSError):
                Path(self.lock.lock_file).unlink()
        self.lock.release()
