"""Going on with a thread: by a decision, by the clock, or after a failure."""

from typing import Any

from branchline.errors import Conflict, NotFound, Refused, suggestion
from branchline.records import Decision, Pause, View
from branchline.service.backend import Backend
from branchline.service.names import checked_id
from branchline.service.reviews.decisions import EXPIRED, fit, is_overdue, parse_decisions
from branchline.service.reviews.inbox import require_settled
from branchline.service.runs.leases import after_crash, holding
from branchline.service.runs.runner import launch, mark_running
from branchline.service.team.access import Access
from branchline.storage import audit
from branchline.storage.database import Row

CLOCK = "(clock)"
# An answer to one pause waits its turn while the answer to another is being carried out.
_TURN_SECONDS = 600


def resume(access: Access, thread: str, sent: Any, named: list[str], *, wait: bool) -> View:
    """`named` holds the ids of the pauses that are being decided. Without it, all that are open are."""
    backend = access.backend
    row = access.thread(thread)
    decisions = None if sent is None else parse_decisions(sent)
    # Before anything can move the thread on: a decision is never for a pause that opened after it was sent.
    meant = named or [pause.id for pause in backend.pauses.open_at(thread, row["head"])]
    expire(backend, thread, wait=wait)

    def meant_pauses() -> list[Pause]:
        return [_open(access, thread, pause_id) for pause_id in meant]

    with (
        holding(backend, thread, patience=_TURN_SECONDS, still_wanted=meant_pauses)
        if named
        else holding(backend, thread) as hold
    ):
        access.thread(thread)
        row = after_crash(backend, thread)
        if decisions is not None:
            answers = _paired(row, meant_pauses(), decisions)
        else:
            answers = [] if row["status"] == "failed" and not named else _passing(row, meant_pauses())
        for pause, _ in answers:
            access.require_decider(pause)
        if not answers:
            access.own(thread)
        if any(is_overdue(pause) for pause, _ in answers):
            raise Conflict("the pause has just expired, and can no longer be decided")
        _record(backend, row, answers, access.user, run_on=True)
        return launch(backend, hold, access.user, access.listener, wait=wait)


def expire(backend: Backend, thread: str, *, wait: bool) -> None:
    """Reject the thread's overdue pauses and run on. A thread that is running is left for the next look."""

    def overdue(row: Row | None) -> list[Pause]:
        return [pause for pause in backend.pauses.open_at(thread, row["head"]) if is_overdue(pause)] if row else []

    if not overdue(backend.threads.find(thread)):
        return
    try:
        with holding(backend, thread) as hold:
            row = after_crash(backend, thread)
            if late := overdue(row):
                # The clock does not restart a run that failed or that someone stopped.
                _record(backend, row, [(pause, EXPIRED) for pause in late], CLOCK, run_on=row["status"] == "paused")
                if row["status"] == "paused":
                    launch(backend, hold, CLOCK, wait=wait)
    except Conflict:
        return


def _open(access: Access, thread: str, pause_id: str) -> Pause:
    pauses = access.backend.pauses
    waiting = {pause.id: pause for pause in pauses.open_at(thread, access.thread(thread)["head"])}
    if pause_id in waiting:
        return waiting[pause_id]
    row = pauses.find(thread, checked_id("pause id", pause_id))
    if row is None:
        require_settled(access.backend, thread)
        raise NotFound(f"thread {thread!r} has no pause {pause_id!r}{suggestion(pause_id, waiting)}")
    reasons = {
        "answered": f"it was already answered by {row['decided_by']}",
        "expired": "it expired",
        "withdrawn": "things changed since it was asked",
        "open": "it is on another branch, and only the current branch can be resumed",
    }
    raise Conflict(f"pause {pause_id} is no longer open: {reasons[row['status']]}")


def _passing(row: Row, pauses: list[Pause]) -> list[tuple[Pause, Decision]]:
    if not pauses:
        raise Conflict(f"thread {row['id']!r} is done, so there is nothing to resume. Send it a message, or fork it")
    if any(pause.kind != "breakpoint" for pause in pauses):
        raise Refused(f"thread {row['id']!r} needs a decision: {describe_waiting(pauses)}")
    return [(pause, Decision("approve")) for pause in pauses]


def _paired(row: Row, pauses: list[Pause], decisions: list[Decision]) -> list[tuple[Pause, Decision]]:
    if not pauses and row["status"] == "paused":
        raise Conflict(f"thread {row['id']!r} paused only after this decision was sent. Look at the pause first")
    if not pauses:
        advice = ". Resume it with no decision first" if row["status"] == "failed" else ""
        raise Conflict(
            f"thread {row['id']!r} is not paused (it is {row['status']}), so there is nothing to decide{advice}"
        )
    if len(decisions) > len(pauses):
        raise Refused(f"{len(decisions)} decisions were sent for {len(pauses)}: {describe_waiting(pauses)}")
    if len(decisions) < len(pauses):
        raise Refused(f"{len(pauses)} pauses are open, so name one by its id (--id): {describe_waiting(pauses)}")
    return [(pause, fit(decision, pause)) for pause, decision in zip(pauses, decisions, strict=True)]


def describe_waiting(pauses: list[Pause]) -> str:
    return "; ".join(f"{pause.node} asks {pause.message!r} (id {pause.id})" for pause in pauses)


def _record(backend: Backend, row: Row, answers: list[tuple[Pause, Decision]], user: str, *, run_on: bool) -> None:
    with backend.db.transaction(durable=True):
        for pause, decision in answers:
            if not backend.pauses.answer(pause, decision, user):
                raise Conflict(f"pause {pause.id} was already answered")
            seen = {"pause": pause.id, "kind": pause.kind, "question": pause.message, "impact": pause.impact}
            said = {"show": pause.show, "message": decision.message, "again": decision.again}
            audit.record(
                backend.db,
                row["id"],
                user,
                "expire" if decision.expired else decision.type,
                branch=row["branch"],
                subject=pause.tool_name or pause.node,
                args={**(pause.current_args or {}), **decision.args},
                result={key: value for key, value in (seen | said).items() if value},
            )
        if run_on:
            mark_running(backend, row["id"], row["head"])
