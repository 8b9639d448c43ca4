"""The one Workspace of the app's process, and the clock that expires its pauses."""

import logging
import threading
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace

_TICK_SECONDS = 2.0
_log = logging.getLogger(__name__)
_opening = threading.Lock()
_opened_here = ExitStack()
_workspace: "Workspace | None" = None


def use(workspace: "Workspace") -> None:
    """Serve this workspace. Without one, as under `streamlit run`, the default one opens on first use."""
    global _workspace
    _workspace = workspace


def shared_workspace() -> "Workspace":
    """The workspace of whoever started the app. Pages and routes get theirs from `ui.session`."""
    global _workspace
    with _opening:
        if _workspace is None:
            from branchline.service.workspace import Workspace

            _workspace = _opened_here.enter_context(Workspace())
        return _workspace


def expire_pauses(stopped: threading.Event, every: float = _TICK_SECONDS) -> None:
    """Tick until stopped. A failure, such as a database that is restarting, is logged once and tried again."""
    last_failure = None
    while not stopped.wait(every):
        try:
            shared_workspace().expire_due()
            last_failure = None
        except Exception as error:
            if str(error) != last_failure:
                _log.warning("could not expire the pauses that are due: %s", error)
            last_failure = str(error)


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    stopped = threading.Event()
    clock = threading.Thread(target=expire_pauses, args=(stopped,), name="branchline-clock", daemon=True)
    clock.start()
    try:
        yield
    finally:
        stopped.set()
        clock.join(timeout=5)
        _opened_here.close()
