"""A thread's history, read from the index alone."""

import json
from collections import defaultdict

from branchline.errors import Refused
from branchline.records import Checkpoint, Json, ModelCall, Step, restored
from branchline.service.history.branches import find_branch
from branchline.service.names import checked_id
from branchline.service.team.access import Access
from branchline.storage.database import Row, load_column

_COLUMNS = ("id", "parent", "branch", "next", "steps", "created_at", "flow_version", "error", "name", "pinned")
_PAUSE_KEYS = ("kind", "node", "message", "tool_name", "current_args")


def history(access: Access, thread: str, offset: int, limit: int | None) -> list[Checkpoint]:
    access.thread(thread)
    rows = access.backend.points.in_order(thread, ", ".join(_COLUMNS), limit, offset)
    return _with_pauses(rows, access.backend.pauses.asked(thread))


def checkpoint(access: Access, thread: str, at: str) -> Checkpoint:
    point = access.point(thread, at)
    return _with_pauses([{name: point[name] for name in _COLUMNS}], access.backend.pauses.asked(thread, at))[0]


def skeleton(access: Access, thread: str) -> list[tuple[str, str | None, str, bool]]:
    access.thread(thread)
    return access.backend.points.skeleton(thread)


def _with_pauses(rows: list[Row], asked: list[Row]) -> list[Checkpoint]:
    wanted = {row["id"] for row in rows}
    pauses: dict[str, list[dict[str, Json]]] = defaultdict(list)
    for pause in asked:
        if pause["checkpoint"] in wanted:
            question = json.loads(pause["question"])
            brief = {key: question.get(key) for key in _PAUSE_KEYS}
            pauses[pause["checkpoint"]].append(brief | {"open": pause["status"] == "open"})
    for row, steps, upcoming in zip(rows, load_column(rows, "steps"), load_column(rows, "next"), strict=True):
        row["steps"], row["next"] = [restored(Step, step) for step in steps], upcoming
        row["changed"] = list({name: None for step in steps for name in step["changed"]})
        row["pauses"], row["pinned"] = pauses[row["id"]], bool(row["pinned"])
    return [restored(Checkpoint, row) for row in rows]


def label(access: Access, thread: str, target: str, name: str | None, pinned: bool | None) -> None:
    backend = access.backend
    access.own(thread)
    columns: dict[str, Json] = {} if pinned is None else {"pinned": int(pinned)}
    if name is not None:
        columns["name"] = checked_id("name", name.strip()) if name.strip() else None
    if not columns:
        raise Refused("give a name, or say whether to pin")
    branches = backend.threads.branches(thread)
    if branch := find_branch(branches, target):
        if any(columns.get("name") in (other.id, other.name) for other in branches if other is not branch):
            raise Refused(f"another branch is already called {name!r}")
        backend.threads.update_branch(thread, branch.id, **columns)
    else:
        backend.points.update(thread, access.point(thread, target)["id"], **columns)
    backend.threads.update(thread)


def model_calls(access: Access, thread: str, at: str) -> list[ModelCall]:
    from branchline.graph.asking import noted_call

    backend, point = access.backend, access.point(thread, at)
    conversation = backend.saver.position(thread, at, backend.programs.at(point["flow_version"]).plan).values[
        "messages"
    ]
    return [noted_call(note, conversation) for note in json.loads(point["model_calls"])]
