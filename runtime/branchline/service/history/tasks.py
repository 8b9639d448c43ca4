"""The finished tasks of a step, as LangGraph keeps their writes."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from branchline.graph.state import GOING, STEPS
from branchline.service.backend import Backend
from branchline.storage.saver import checkpoint_config


@dataclass(frozen=True)
class TracedTask:
    id: str
    # A timeline step as plain data.
    step: dict[str, Any]
    writes: dict[str, Any]

    @property
    def node(self) -> str:
        return str(self.step["node"])

    @property
    def going(self) -> list[str]:
        return list(self.writes.get(GOING, []))


def tasks_from(backend: Backend, thread: str, checkpoint: str) -> list[TracedTask]:
    """Those that started at this checkpoint, by node name."""
    stored = backend.saver.get_tuple(checkpoint_config(thread, checkpoint))
    writes: dict[str, dict[str, Any]] = defaultdict(dict)
    for task, channel, value in (stored.pending_writes if stored else None) or []:
        writes[task][channel] = value
    tasks = [TracedTask(task, written[STEPS][0], written) for task, written in writes.items() if STEPS in written]
    return sorted(tasks, key=lambda task: task.node)
