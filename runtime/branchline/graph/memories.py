"""What `remember` and `recall` need from long-term memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class Origin:
    """The step that reads or writes. `checkpoint` is the one that the step started from."""

    thread: str
    branch: str
    checkpoint: str
    node: str
    # The same when the step runs again after a crash or a retry.
    task: str
    # Which item of a map.
    position: int = 0


class Memories(Protocol):
    """The memories that the thread's owner may use. Any text is a valid namespace label."""

    def read(self, namespace: Sequence[str], key: str, origin: Origin) -> dict[str, Any] | None: ...

    def find(
        self, namespace: Sequence[str], query: str | None, limit: int, origin: Origin
    ) -> list[tuple[str, dict[str, Any]]]:
        """Keys and values in or under the namespace: best first with a query, else newest first."""
        ...

    def write(self, namespace: Sequence[str], key: str, value: dict[str, Any], origin: Origin) -> None: ...

    def replace(
        self, namespace: Sequence[str], key: str, known: dict[str, Any] | None, value: dict[str, Any], origin: Origin
    ) -> bool:
        """Write only if the memory still holds `known`, or with None, still does not exist."""
        ...

    def written(self, namespace: Sequence[str], key: str, origin: Origin) -> dict[str, Any] | None:
        """What this very step wrote here, when it runs a second time."""
        ...


def as_memory(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {"value": value}
