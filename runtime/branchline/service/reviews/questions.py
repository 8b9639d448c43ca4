"""The questions that a run's nodes ask. Answers come from our table, not from LangGraph's memory."""

import json
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace

from langgraph.types import interrupt

from branchline.records import Answer, Decision, Pause, to_json
from branchline.storage.pauses import Pauses, to_pause


@dataclass
class StoredQuestions:
    pauses: Pauses
    thread: str
    # Around each write: refuses it if the lease has been lost.
    fenced: Callable[[], AbstractContextManager[None]] = nullcontext

    def recall(self, task: str, topic: str) -> Answer | None:
        row = self.pauses.latest(self.thread, task, topic)
        if row is None or row["status"] == "withdrawn":
            return None
        if row["status"] == "open":
            return self.wait(task, to_pause(row))
        return Answer(to_pause(row), Decision(**json.loads(row["decision"])))

    def ask(self, task: str, topic: str, pause: Pause, position: int) -> Answer:
        earlier = self.pauses.latest(self.thread, task, topic)
        if earlier and earlier["status"] == "withdrawn":
            # Only the card changed, so the clock runs on.
            pause = replace(pause, expires_at=earlier["expires_at"])
        with self.fenced():
            pause = self.pauses.add(self.thread, task, topic, pause, position)
        return self.wait(task, pause)

    def wait(self, task: str, pause: Pause) -> Answer:
        interrupt(to_json(pause))
        raise AssertionError("the service never resumes with a value, so interrupt() does not return")
