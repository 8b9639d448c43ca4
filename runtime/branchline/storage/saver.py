"""LangGraph's own saver, with long lists stored beside the checkpoints and not in each of them."""

import builtins
import json
import os
from collections.abc import Iterator, Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
)

from branchline.storage.database import Database
from branchline.storage.lists import SharedLists
from branchline.storage.recent import Recent

# In a stored checkpoint: JSON that gives the segment of each channel that was moved out.
_LISTS = "_lists"
_SHORTEST_SHARED = 4


def checkpoint_config(thread: str, checkpoint: str | None = None, namespace: str = "") -> RunnableConfig:
    address = {"thread_id": thread, "checkpoint_ns": namespace}
    return {"configurable": address | ({"checkpoint_id": checkpoint} if checkpoint else {})}


class CompactSaver(BaseCheckpointSaver[str]):
    """Reads and writes ordinary checkpoints. What it returns shares objects with other reads: do not change them."""

    def __init__(self, db: Database) -> None:
        super().__init__(serde=db.saver.serde)
        self._db, self._inner = db, db.saver
        self._lists = SharedLists(db, self.serde)
        self._references: Recent[tuple[str, str], dict[str, int]] = Recent(256)

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        stored = self._inner.get_tuple(config)
        return stored and self._expand(stored)

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        # Read to the end first: the inner saver holds its connection until then.
        for stored in builtins.list(self._inner.list(config, filter=filter, before=before, limit=limit)):
            yield self._expand(stored)

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return self._inner.put(config, self._compacted(config, checkpoint), metadata, new_versions)

    def _compacted(self, config: RunnableConfig, checkpoint: Checkpoint) -> Checkpoint:
        """Stores its long lists. Not inside a transaction: a rollback would free numbers that are already cached."""
        address = config["configurable"]
        thread, parent = str(address["thread_id"]), address.get("checkpoint_id")
        bases = self._references_of(thread, parent, address.get("checkpoint_ns", "")) if parent else {}
        values = {channel: _storable(value) for channel, value in checkpoint["channel_values"].items()}
        references = {
            channel: self._lists.save(thread, values.pop(channel), bases.get(channel))
            for channel, value in checkpoint["channel_values"].items()
            if isinstance(value, builtins.list) and len(value) >= _SHORTEST_SHARED and not channel.startswith("__")
        }
        if references:
            values[_LISTS] = json.dumps(references)
        self._references.put((thread, checkpoint["id"]), references)
        return {**checkpoint, "channel_values": values}

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        self._inner.put_writes(config, writes, task_id, task_path)

    def get_next_version(self, current: str | None, channel: None) -> str:
        # Ordered like LangGraph's, at half the length: every checkpoint holds several for each node.
        return f"{int(str(current or 0).partition('.')[0]) + 1:09}.{os.urandom(6).hex()}"

    def delete_thread(self, thread_id: str) -> None:
        self._inner.delete_thread(thread_id)
        self._lists.keep_only(thread_id, [])

    def delete_checkpoints(self, thread: str, doomed: Sequence[str], kept: Sequence[str]) -> None:
        self._db.delete_checkpoints(thread, doomed)
        self._lists.keep_only(thread, [ref for each in kept for ref in self._references_of(thread, each).values()])

    def _references_of(self, thread: str, checkpoint: str, namespace: str = "") -> dict[str, int]:
        def read() -> dict[str, int]:
            stored = self._inner.get_tuple(checkpoint_config(thread, checkpoint, namespace))
            return _references_in(stored.checkpoint) if stored else {}

        return self._references.get((thread, checkpoint), read)

    def _expand(self, stored: CheckpointTuple) -> CheckpointTuple:
        thread, checkpoint = str(stored.config["configurable"]["thread_id"]), stored.checkpoint
        references = self._references.put((thread, checkpoint["id"]), _references_in(checkpoint))
        values = {name: _restored(value) for name, value in checkpoint["channel_values"].items() if name != _LISTS}
        checkpoint["channel_values"] = values | {name: self._lists.load(thread, n) for name, n in references.items()}
        return stored


def _references_in(checkpoint: Checkpoint) -> dict[str, int]:
    return dict(json.loads(checkpoint["channel_values"].get(_LISTS, "{}")))


def _storable(value: Any) -> Any:
    """PostgreSQL's saver keeps text in JSONB, which refuses NUL. State is plain data, so bytes are free to stand in."""
    return value.encode() if isinstance(value, str) and "\0" in value else value


def _restored(value: Any) -> Any:
    return value.decode() if isinstance(value, bytes) else value
