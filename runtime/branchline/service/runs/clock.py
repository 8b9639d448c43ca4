"""What a server does unasked: it settles crashes, expires pauses, and tells the webhook of new ones."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

TICK_SECONDS = 2.0
_USUAL_URL = "http://127.0.0.1:8501"
_log = logging.getLogger(__name__)


class Chores(Protocol):
    """The part of a `Workspace` that the clock calls."""

    def expire_due(self) -> None: ...

    def announce_due(self, app_url: str) -> None: ...


@contextmanager
def ticking(workspace: Callable[[], Chores], app_url: str | None = None, every: float = TICK_SECONDS) -> Iterator[None]:
    """Links lead to BRANCHLINE_PUBLIC_URL, else to `app_url`."""
    links = os.environ.get("BRANCHLINE_PUBLIC_URL") or app_url or _USUAL_URL
    jobs = {
        "expire the pauses that are due": lambda: workspace().expire_due(),
        "call the webhook": lambda: workspace().announce_due(links),
    }
    stopped = threading.Event()
    # One thread each, so that a slow webhook never holds up an expiry.
    clocks = [threading.Thread(target=_repeat, args=(*job, stopped, every), daemon=True) for job in jobs.items()]
    for clock in clocks:
        clock.start()
    try:
        yield
    finally:
        stopped.set()
        for clock in clocks:
            clock.join(timeout=5)


def _repeat(purpose: str, job: Callable[[], None], stopped: threading.Event, every: float) -> None:
    """A failure, such as a database that is restarting, is logged once and tried again."""
    last_failure = None
    while not stopped.wait(every):
        try:
            job()
            last_failure = None
        except Exception as error:
            if str(error) != last_failure:
                _log.warning("could not %s: %s", purpose, error)
            last_failure = str(error)
