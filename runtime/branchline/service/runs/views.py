"""A thread at one checkpoint, as users see it."""

import json

from branchline.records import Status, View
from branchline.service.backend import Backend
from branchline.service.runs.events import plain_state
from branchline.storage.database import Row
from branchline.storage.pauses import to_pause


def view_of(backend: Backend, thread: str, at: str | None = None) -> View:
    """A named checkpoint always shows the same state. The head also shows what finished while a sibling waits."""
    row = backend.threads.find(thread)
    point = row and backend.points.find(thread, at or row["head"])
    assert row and point
    current = point["id"] == row["head"]
    plan = backend.programs.at(point["flow_version"]).plan
    state = plain_state(backend.saver.position(thread, point["id"], plan, with_finished=at is None).values)
    asked = [each for each in backend.pauses.asked(thread, point["id"]) if each["status"] == "open" or not current]
    return View(
        thread=thread,
        status=row["status"] if current else status_at(point, paused=bool(asked)),
        checkpoint=point["id"],
        state=state,
        pending=[to_pause(each) for each in asked],
        error=point["error"],
        flow=plan.root.loaded.source.id,
        flow_version=point["flow_version"],
        branch=point["branch"],
        next=json.loads(point["next"]),
        current=current,
        interrupted=current and bool(row["interrupted"]),
        scripted=plan.uses_model and backend.scripted(),
    )


def status_at(point: Row, *, paused: bool) -> Status:
    """How the thread stood at a point that is not its head."""
    if point["error"]:
        return "failed"
    return "paused" if paused else "running" if json.loads(point["next"]) else "done"
