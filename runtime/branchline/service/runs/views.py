"""A thread at one checkpoint, as users see it."""

from dataclasses import replace

from branchline.errors import NotFound
from branchline.records import Pause, Status, View
from branchline.service.backend import Backend
from branchline.service.runs import crashes, status
from branchline.service.runs.events import plain_state
from branchline.storage.points import PointRow
from branchline.storage.threads import ThreadRow


def view_of(backend: Backend, thread: str, at: str | None = None) -> View:
    """A named checkpoint always shows the same state. The head also shows what finished while a sibling waits."""
    # A view takes several queries, and a reader holds no lock. If the thread moved meanwhile, they are made again.
    row = backend.threads.get(thread)
    while True:
        try:
            view = _read(backend, crashes.reported(backend, row), at)
        except Exception:
            if _standing(now := backend.threads.get(thread)) == _standing(row):
                raise
        else:
            if _standing(now := backend.threads.get(thread)) == _standing(row):
                return replace(view, state=plain_state(view.state))
        row = now


def _standing(row: ThreadRow) -> object:
    """The steps of one run do not count: a view of an earlier step is still true, and a quick run never holds still."""
    return row.run if row.status == "running" else row


def _read(backend: Backend, row: ThreadRow, at: str | None) -> View:
    thread = row.id
    if not row.has_history:
        raise NotFound(f"unknown thread {thread!r}")
    if (point := backend.points.find(thread, at or row.head)) is None:
        raise NotFound(f"thread {thread!r} has no checkpoint {at or row.head!r}. Its history lists those that it has")
    current = point.id == row.head
    plan = backend.programs.at(point.flow_version).plan
    state = backend.saver.position(thread, point.id, plan, with_finished=at is None).values
    pauses = backend.pauses
    asked = pauses.open_at(thread, point.id) if current else [each.pause for each in pauses.asked(thread, point.id)]
    return View(
        thread=thread,
        status=row.shown_status if current else status_at(point, paused=bool(asked)),
        checkpoint=point.id,
        state=state,
        pending=asked,
        error=status.CRASHED if current and row.crash_pending else point.error,
        flow=plan.root.loaded.source.id,
        flow_version=point.flow_version,
        branch=point.branch,
        next=point.next,
        current=current,
        interrupted=current and row.interrupted,
        scripted=plan.uses_model and backend.scripted(),
    )


def status_at(point: PointRow, *, paused: bool) -> Status:
    """How the thread stood at a point that is not its head."""
    if point.error:
        return "failed"
    return "paused" if paused else "running" if point.next else "done"


def describe_waiting(pauses: list[Pause]) -> str:
    return "; ".join(f"{pause.node} asks {pause.message!r} (id {pause.id})" for pause in pauses)
