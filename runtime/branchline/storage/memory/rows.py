"""The rows of the memories' history."""

import json
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

from branchline.records import restored
from branchline.storage.database import Row

# "outside" is a change that another program made in the store.
Action: TypeAlias = Literal["write", "import", "restore", "revert", "delete", "expire", "outside"]


class FlowStep(NamedTuple):
    """The step of a run that wrote or read a memory. `checkpoint` is the one that it started from."""

    thread: str
    branch: str
    checkpoint: str
    node: str
    task: str


@dataclass(frozen=True)
class VersionRow:
    """One change to a memory."""

    id: int
    path: str
    key: str
    # None is a deletion.
    value: dict[str, Any] | None
    action: Action
    author: str
    at: float
    expires_at: float | None
    step: FlowStep | None


@dataclass(frozen=True)
class CurrentRow(VersionRow):
    """The version that a memory has now."""

    created_at: float


@dataclass(frozen=True)
class ReadRow:
    version: int
    reader: str
    at: float
    step: FlowStep


_Version = TypeVar("_Version", bound=VersionRow)


def to_step(row: Row) -> FlowStep:
    return FlowStep(row["thread"], row["branch"], row["checkpoint"], row["node"], row["task"])


def to_version(kind: type[_Version], row: Row) -> _Version:
    row["value"] = None if row["value"] is None else json.loads(row["value"])
    row["step"] = to_step(row) if row["thread"] else None
    return restored(kind, row)


def value_of(version: VersionRow | None) -> dict[str, Any] | None:
    return version.value if version else None
