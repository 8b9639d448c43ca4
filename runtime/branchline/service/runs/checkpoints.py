"""The saver that runs use: it follows the thread's head, and indexes each checkpoint for the timeline.

A new message and a fork are the same move: write a checkpoint with the state and the nodes to run, then let LangGraph
carry on from it. New task ids make every pause ask afresh, and no old row changes.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import ChannelVersions, Checkpoint, CheckpointMetadata, CheckpointTuple
from langgraph.checkpoint.base.id import uuid6
from langgraph.types import Send

from branchline.graph.plan import Plan
from branchline.graph.state import EFFECTS, ERROR, GOING, MESSAGES, STEPS, apply_write
from branchline.records import Json, Step, to_json
from branchline.service.history.labels import is_routine
from branchline.storage.database import Database, Row, dump
from branchline.storage.points import Points
from branchline.storage.saver import CompactSaver, checkpoint_config
from branchline.storage.threads import Threads

# LangGraph's names for the channels that schedule work, and the checkpoint format that they belong to.
_SENDS = "__pregel_tasks"
_TRIGGER = "branch:to:"
_FORMAT = 4
# In a run's config: its token. The two underscores keep it out of checkpoint metadata.
RUN = "__branchline_run"


@dataclass
class Position:
    """All that a checkpoint says about a run: the state, and what is to run next."""

    values: dict[str, Any]
    going: list[str] = field(default_factory=list)
    sends: list[Send] = field(default_factory=list)
    # The targets that each node's conditions chose on the way here. The key of a `start` is its flow's prefix.
    judged: dict[str, list[str]] = field(default_factory=dict)


def run_config(thread: str, branch: str, version: str, parent: str | None = None) -> RunnableConfig:
    # LangGraph copies these into each checkpoint's metadata, so nothing secret belongs here.
    return {
        "configurable": checkpoint_config(thread, parent)["configurable"] | {"branch": branch, "flow_version": version}
    }


class TimelineSaver(CompactSaver):
    def __init__(self, db: Database, plan_of: Callable[[str], Plan]) -> None:
        super().__init__(db)
        self._threads, self._points, self._plan_of = Threads(db), Points(db), plan_of

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        """With no checkpoint named, the head of the current branch, which need not be the newest."""
        address = config["configurable"]
        if address.get("checkpoint_id") or address.get("checkpoint_ns"):
            return super().get_tuple(config)
        thread = self._threads.find(address["thread_id"])
        return super().get_tuple(checkpoint_config(thread["id"], thread["head"])) if thread and thread["head"] else None

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        values = dict(checkpoint["channel_values"])
        records = values.pop(STEPS, [])
        checkpoint = {**checkpoint, "channel_values": values}
        # A graph inside a flow's own Python code saves under a namespace, and is not on the timeline.
        if config["configurable"].get("checkpoint_ns"):
            return super().put(config, checkpoint, metadata, new_versions)
        steps = [{k: v for k, v in each.items() if k not in ("judged", "model_call")} for each in records]
        judged = {
            each["node"] + "/" * (each["kind"] == "subflow"): each["judged"] for each in records if "judged" in each
        }
        calls = [each["model_call"] for each in records if "model_call" in each]
        point = self._point(config, checkpoint, steps, judged, calls)
        return self._put_as_head(config, checkpoint, metadata, new_versions, point)

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        self._fence(config)
        super().put_writes(config, writes, task_id, task_path)

    def _fence(self, config: RunnableConfig) -> None:
        if run := config["configurable"].get(RUN):
            self._threads.fence(config["configurable"]["thread_id"], run)

    def position(self, thread: str, checkpoint: str, plan: Plan, *, with_finished: bool = False) -> Position:
        """`with_finished` adds the writes of the tasks that have ended while the rest of their step has not."""
        stored = self.get_tuple(checkpoint_config(thread, checkpoint))
        assert stored is not None
        channels = stored.checkpoint["channel_values"]
        values = {name: channels[name] if name in channels else spec.initial() for name, spec in plan.fields.items()}
        values |= {
            MESSAGES: channels.get(MESSAGES, []),
            EFFECTS: channels.get(EFFECTS, []),
            ERROR: channels.get(ERROR, ""),
        }
        for _, channel, value in (stored.pending_writes or []) if with_finished else []:
            apply_write(plan.fields, values, channel, value)
        return Position(values, list(channels.get(GOING, [])), list(channels.get(_SENDS, [])))

    def start_from(self, config: RunnableConfig, position: Position, step: Step, also: Callable[[str], None]) -> None:
        """Write a checkpoint that runs on from `position`. It becomes the head in one transaction with `also`."""
        sent = {send.node for send in position.sends}
        values = position.values | {GOING: position.going} | ({_SENDS: position.sends} if sent else {})
        values |= {_TRIGGER + node: None for node in position.going if node not in sent}
        parent = super().get_tuple(config) if config["configurable"].get("checkpoint_id") else None
        latest = max(parent.checkpoint["channel_versions"].values()) if parent else None
        versions: ChannelVersions = dict.fromkeys(values, self.get_next_version(cast(str | None, latest), None))
        number = parent.metadata["step"] + 1 if parent else 0
        checkpoint = Checkpoint(
            v=_FORMAT,
            id=str(uuid6(clock_seq=number)),
            ts=datetime.now(UTC).isoformat(),
            channel_values=values,
            channel_versions=versions,
            versions_seen={},
            updated_channels=None,
        )
        metadata = CheckpointMetadata(source="fork" if step.kind == "fork" else "update", step=number, parents={})
        point = self._point(config, checkpoint, [to_json(step)], position.judged, [])
        self._put_as_head(config, checkpoint, metadata, versions, point, also)

    def _point(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        steps: list[dict[str, Json]],
        judged: dict[str, list[str]],
        model_calls: list[Json],
    ) -> Row:
        address = config["configurable"]
        going = checkpoint["channel_values"].get(GOING, [])
        return {
            "thread": address["thread_id"],
            "id": checkpoint["id"],
            "parent": address.get("checkpoint_id"),
            "branch": address["branch"],
            "routine": int(is_routine([Step(**step) for step in steps])),
            "flow_version": address["flow_version"],
            "created_at": time.time(),
            "next": dump(self._plan_of(address["flow_version"]).running(going)),
            "steps": dump(steps),
            "judged": dump(judged),
            "model_calls": dump(model_calls),
        }

    def _put_as_head(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        versions: ChannelVersions,
        point: Row,
        also: Callable[[str], None] | None = None,
    ) -> RunnableConfig:
        """Until the point is committed the head has not moved, so a crash just before that only repeats the saving."""
        compacted = self._compacted(config, checkpoint)
        with self._db.with_saver():
            saved = self._inner.put(config, compacted, metadata, versions)
            with self._db.transaction():
                if also:
                    also(point["id"])
                self._fence(config)
                self._points.add(**point)
                self._threads.advance(point["thread"], point["branch"], point["id"])
        return saved
