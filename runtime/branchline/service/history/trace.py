"""What went into a thread's steps and came out of them, in enough detail to play it again."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from branchline.graph.state import GOING, STEPS
from branchline.records import Decision, Json, Pause
from branchline.service.team.access import Access
from branchline.storage.memory.history import History
from branchline.storage.memory.paths import to_namespace
from branchline.storage.saver import checkpoint_config


@dataclass(frozen=True)
class TracedTask:
    id: str
    # A timeline step as plain data, with its `model_call`.
    step: dict[str, Any]
    writes: dict[str, Any]

    @property
    def node(self) -> str:
        return str(self.step["node"])

    @property
    def going(self) -> list[str]:
        return list(self.writes.get(GOING, []))


@dataclass(frozen=True)
class TracedQuestion:
    task: str
    pause: Pause
    decision: Decision | None
    decided_by: str


@dataclass(frozen=True)
class TracedRecall:
    namespace: list[str]
    key: str
    value: dict[str, Json]
    # The checkpoints that its reader and its writer started from. A person writes from none.
    read_from: str
    written_from: str | None


class Trace:
    """`workspace.trace(thread)`. It holds the owner's memories, so an approver who may read the thread gets none."""

    def __init__(self, access: Access, thread: str) -> None:
        self._backend, self._thread = access.backend, access.own(thread).id

    def tasks(self, checkpoint: str) -> list[TracedTask]:
        """The tasks that started at this checkpoint and have finished, by node name."""
        stored = self._backend.saver.get_tuple(checkpoint_config(self._thread, checkpoint))
        writes: dict[str, dict[str, Any]] = defaultdict(dict)
        for task, channel, value in (stored.pending_writes if stored else None) or []:
            writes[task][channel] = value
        tasks = [TracedTask(task, written[STEPS][0], written) for task, written in writes.items() if STEPS in written]
        return sorted(tasks, key=lambda task: task.node)

    def questions(self, checkpoint: str) -> list[TracedQuestion]:
        """All that was asked at this checkpoint and not withdrawn, in order."""
        rows = self._backend.pauses.every_form(self._thread, checkpoint)
        return [TracedQuestion(row.task, row.pause, row.decision, row.decided_by or "") for row in rows]

    def recalls(self, branch: str) -> list[TracedRecall]:
        """The memories that a branch has read, the oldest first."""
        return [
            TracedRecall(
                to_namespace(row.path), row.key, row.value, read_from, row.step.checkpoint if row.step else None
            )
            for read_from, row in History(self._backend.db).read_on(self._thread, branch)
            if row.value is not None
        ]

    def runs_again(self, branch: str) -> bool:
        """Whether the branch was forked with `again`, and has had no message since."""
        return self._backend.threads.runs_again(self._thread, branch)
