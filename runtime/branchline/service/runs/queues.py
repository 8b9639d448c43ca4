"""The requests of this process that wait for a busy thread, in the order in which they came."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from branchline.errors import Conflict

MAX_WAITING = 500
# However long a queue is, those behind its head together look this often at whether they are still wanted.
_LOOKS_PER_SECOND = 20


class Queues:
    """Only the head of a queue tries the lease. Hundreds who all did would leave no time for anything else."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._queues: dict[str, list[threading.Event]] = {}
        self._closed = False

    @contextmanager
    def at_the_head(self, thread: str, deadline: float, still_wanted: Callable[[], object]) -> Iterator[None]:
        """Enters once all who came earlier have left, or at the deadline. `still_wanted` may raise to give up."""
        turn = threading.Event()
        with self._lock:
            queue = self._queues.setdefault(thread, [])
            if len(queue) >= MAX_WAITING:
                raise Conflict(
                    f"{MAX_WAITING} decisions are already waiting for thread {thread!r}. "
                    "Send this one when its run has ended, or stop the run"
                )
            queue.append(turn)
            queue[0].set()
        try:
            while not turn.is_set() and (left := deadline - time.monotonic()) > 0:
                still_wanted()
                turn.wait(min(left, len(queue) / _LOOKS_PER_SECOND))
            self.require_open()
            yield
        finally:
            with self._lock:
                queue.remove(turn)
                if queue:
                    queue[0].set()
                else:
                    del self._queues[thread]

    def require_open(self) -> None:
        if self._closed:
            raise Conflict("Branchline is shutting down, and has not taken this decision. Send it again later")

    def close(self) -> None:
        """Turn away all who wait. They would start runs on a database that is about to close."""
        self._closed = True
