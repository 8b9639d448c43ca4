"""The errors that Branchline raises on purpose. Front ends show their message and never a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class BranchlineError(Exception):
    """An error whose message is written for the user."""

    # The seconds that a server asked to be left alone for. A retry waits that long.
    retry_after: float | None = None


class Refused(BranchlineError):
    """The request was wrong or not allowed. Nothing ran and nothing changed."""


class NotFound(Refused):
    """The request names something that does not exist."""


class Forbidden(Refused):
    """This user may not do that."""


class Outdated(Forbidden):
    """The thread's own version of its flow lacks a safeguard that today's has. Fork it at `at`, on today's."""

    def __init__(self, message: str, thread: str, at: str | None) -> None:
        super().__init__(message)
        # `at` is None when pruning has left no checkpoint that would do.
        self.thread, self.at = thread, at


class Conflict(Refused):
    """The thread is not in a state to take the request: it is running, paused or already answered."""


class InvalidValue(Refused):
    """A value does not fit its field."""


class Halt(BranchlineError):
    """Ends a run. It is not the node's fault, so neither `retry` nor `on_error` applies."""


class StorageUnavailable(Halt):
    """The database cannot be reached, or cannot take a write."""


class TemplateError(BranchlineError):
    """A template or condition could not be evaluated."""


class ModelError(BranchlineError):
    """The model could not be reached, or its reply cannot be used."""


class ToolError(BranchlineError):
    """Raised by a tool to say that its action did not happen, which makes it an ordinary failure."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of an "unknown name" message: the nearest known name, else a few of them."""
    names = list(known)
    if nearest := get_close_matches(name, names, n=1, cutoff=0.6):
        return f", did you mean {nearest[0]!r}?"
    if not names:
        return ""
    return f" (known: {', '.join(names[:8])}{', ...' if len(names) > 8 else ''})"
