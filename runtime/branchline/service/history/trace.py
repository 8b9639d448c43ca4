"""What flow tests read of a thread: the journal of each point, and the tasks that ran from it."""

from branchline.records.journal import Entry
from branchline.service.history.journal import JournalReader
from branchline.service.history.tasks import TracedTask, tasks_from
from branchline.service.team.access import Access


class Trace:
    """`workspace.trace(thread)`. It holds the owner's memories, so an approver who may read the thread gets none."""

    def __init__(self, access: Access, thread: str) -> None:
        self._backend, self._thread = access.backend, access.own(thread).id
        self._journal = JournalReader(access, thread)

    def entries(self, checkpoint: str) -> list[Entry]:
        return self._journal.at(checkpoint, conversations=False)

    def tasks(self, checkpoint: str) -> list[TracedTask]:
        return tasks_from(self._backend, self._thread, checkpoint)
