"""The tasks of one step, kept out of each other's way: map items, a model's tool calls, parallel nodes."""

from collections.abc import Callable
from dataclasses import dataclass, field

from branchline.graph.task import Task


@dataclass(frozen=True)
class Decided:
    """The only tasks that a run is for, while others of their step still wait for a person."""

    checkpoint: str
    tasks: frozenset[str]
    # Why another of them failed earlier. This run leaves that one alone, so the thread goes on saying so.
    error: str | None = None


@dataclass
class StepSiblings:
    only: Decided | None
    store_failure: Callable[[Task, Exception], None]
    _failures: dict[tuple[str, int], Exception] = field(default_factory=dict)

    def is_due(self, task: str, checkpoint: str) -> bool:
        return self.only is None or checkpoint != self.only.checkpoint or task in self.only.tasks

    def hold_failure(self, task: Task, error: Exception) -> None:
        self.store_failure(task, error)
        self._failures[task.name, task.position] = error

    @property
    def failure(self) -> Exception | None:
        """The same one whichever task was quickest."""
        return self._failures[min(self._failures)] if self._failures else None
