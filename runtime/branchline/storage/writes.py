"""Some of the writes that wait at a checkpoint. LangGraph's savers can only read them all, and a wide step has many."""

from collections.abc import Collection
from typing import Literal, TypeAlias

from langgraph.checkpoint.base import PendingWrite, writes_sort_key

from branchline.storage.database import Database, marks

Column: TypeAlias = Literal["task_id", "channel"]
_TABLES = {"sqlite": "value FROM writes", "postgresql": "blob FROM checkpoint_writes"}


def pending_writes(
    db: Database, thread: str, checkpoint: str, column: Column, among: Collection[str]
) -> list[PendingWrite]:
    """Those of some tasks, or to some channels, in the order in which LangGraph applies them."""
    load = db.saver.serde.loads_typed
    rows = db.tuples(
        f"SELECT task_path, task_id, idx, channel, type, {_TABLES[db.dialect]} "
        f"WHERE thread_id = ? AND checkpoint_ns = '' AND checkpoint_id = ? AND {column} IN ({marks(among)})",
        *(thread, checkpoint, *among),
    )
    rows.sort(key=lambda row: writes_sort_key(*row[:3]))
    return [(task, channel, load((encoding, bytes(body)))) for _, task, _, channel, encoding, body in rows]
