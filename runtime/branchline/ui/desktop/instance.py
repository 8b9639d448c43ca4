"""One desktop app for each set of data. The lock is the system's, so a crash leaves nothing to clean up."""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from branchline.errors import Conflict
from branchline.service.no_database import user_folder, writing
from branchline.ui.server import is_serving

_STARTUP_SECONDS = 60


class Instance:
    def __init__(self, *identity: object) -> None:
        digest = hashlib.sha256(json.dumps(identity, default=str).encode()).hexdigest()
        folder = user_folder() / "desktop" / digest[:16]
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        self.profile = folder / "profile"
        self._lock = FileLock(folder / "lock")
        self._port = folder / "port"

    @contextmanager
    def claim(self) -> Iterator[int | None]:
        """Yield the port of the launch that came first, or None when this one is the first."""
        with writing(self._port.parent):
            running = self._wait_for_turn()
        try:
            yield running
        finally:
            self._lock.release()

    def publish(self, port: int) -> None:
        self._port.write_text(str(port), encoding="ascii")

    def _wait_for_turn(self) -> int | None:
        # The holder of the lock may still be starting, or already stopping.
        deadline = time.monotonic() + _STARTUP_SECONDS
        while time.monotonic() < deadline:
            try:
                self._lock.acquire(timeout=0.2)
            except Timeout:
                port = self._port.read_text(encoding="ascii") if self._port.exists() else ""
                if port.isdigit() and is_serving(int(port)):
                    return int(port)
            else:
                self._port.write_text("", encoding="ascii")
                return None
        raise Conflict("Branchline is already running on these flows, but does not answer. Stop it and try again")
