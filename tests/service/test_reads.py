"""Reads only read, even of a thread whose process has died or whose pause is overdue."""

from contextlib import contextmanager
from dataclasses import replace

import pytest

from branchline import Workspace
from branchline.errors import Forbidden, StorageUnavailable
from branchline.service.no_database import copy_everything
from branchline.service.runs.leases import lease_name
from branchline.storage import ledger
from support.running_app import wait_until
from support.world import PAY, PAY_UNASKED, PUBLISH


@pytest.fixture
def db(shared_db, world, tmp_path):
    """A copy taken in the middle of a payment is what a crash there leaves: a run whose lease nobody holds."""
    with Workspace(tmp_path / "alive.db", flows=world.folder) as alive:
        alive.run(world.flow(PAY), "ann", thread="t")
        world.set("hang")
        try:
            alive.resume("t", "approve", wait=False)
            wait_until(world.paid, "the payment")
            copy_everything(str(tmp_path / "alive.db"), shared_db, lambda _: None)
        finally:
            world.clear("hang")
    return shared_db


@contextmanager
def refusing_writes(ws):
    db = ws._backend.db
    if db.dialect == "sqlite":
        db.execute("PRAGMA query_only = ON")
        try:
            yield
        finally:
            db.execute("PRAGMA query_only = OFF")
    else:
        with db.transaction():
            db.execute("SET TRANSACTION READ ONLY")
            yield


def all_reads(ws, thread):
    """Without the times that settling a crash sets."""
    head = ws.thread(thread).head
    return {
        "view": ws.view(thread),
        "at the head": ws.view(thread, head),
        "threads": {replace(each, updated_at=0) for each in (*ws.threads(), ws.thread(thread))},
        "directory": {each.id: each.status for each, _ in (*ws.directory.entries(), ws.directory.find(thread))},
        "runs": [replace(run, ended_at=run.ended_at is not None) for run in ws.runs(thread)],
        "waiting": (ws.waiting(), ws.inbox_count()),
        "progress": ws.progress(thread),
        "history": (ws.history(thread), ws.checkpoint(thread, head), ws.skeleton(thread), ws.branches(thread)),
        "journal": (ws.journal(thread), ws.journal_at(thread, head)),
        "records": (ws.effects(thread), ws.audit(thread), ws.model_calls(thread, head), ws.flow_of(thread).source),
        "comparison": ws.compare(thread, ws.history(thread)[0].id, head),
    }


def stored_status(ws):
    return ws._backend.threads.get("t").status


def test_a_crash_is_reported_with_no_write_just_as_it_is_stored_later(ws, world):
    ws.flow_of("t")  # LangGraph's saver sets its tables up on first use.
    with refusing_writes(ws):
        seen = all_reads(ws, "t")
    view, (waiting, count) = seen["view"], seen["waiting"]
    assert (view.status, view.interrupted, stored_status(ws)) == ("failed", True, "running")
    assert "its process ended" in view.error
    assert ([pause.kind for pause in waiting], count) == (["unknown_outcome"], 1)
    assert (ws.state("t"), stored_status(ws)) == (view, "failed")
    assert (all_reads(ws, "t"), world.paid()) == (seen, ["ann"])


def test_the_inbox_the_clock_and_a_write_each_settle_a_crash(ws):
    row = ws._backend.threads.get("t")
    for step in (ws.inbox, ws.expire_due, lambda: ws.label("t", "main", pinned=True), lambda: ws.switch("t", "main")):
        ws._backend.db.update("threads", {"id": "t"}, status="running", run=row.run)
        step()
        assert stored_status(ws) == "failed"


def test_a_reader_whose_queries_are_slow_keeps_no_writer_out(ws, monkeypatch):
    db, was_free = ws._backend.db, []

    def rows(*query, real=db.rows):
        if lease := db.try_lease(lease_name("t")):
            lease.release()
        was_free.append(lease is not None)
        return real(*query)

    monkeypatch.setattr(db, "rows", rows)
    assert (ws.thread("t").status, len(ws.waiting()), set(was_free)) == ("failed", 1, {True})


def test_an_effect_that_ends_while_the_inbox_is_read_is_not_in_doubt(ws, world, monkeypatch):
    world.set("hang")
    ws.run(world.flow(PAY_UNASKED, "unasked"), "bob", thread="live", wait=False)
    wait_until(lambda: "bob" in world.paid(), "the payment")

    def read_just_before_the_end(*query, real=ledger.all_unsettled):
        found = real(*query)
        world.clear("hang")
        ws.wait("live")
        return found

    monkeypatch.setattr(ledger, "all_unsettled", read_just_before_the_end)
    assert [pause.thread for pause in ws.waiting()] == ["t"]


def test_an_overdue_pause_stays_until_state_expires_it(ws, world):
    [pause] = ws.run(world.flow(PUBLISH, "publish"), "owls", thread="late").pending
    ws._backend.pauses.make_overdue(pause)
    with refusing_writes(ws):
        assert all_reads(ws, "late")["view"].status == "paused"
    with pytest.raises(StorageUnavailable), refusing_writes(ws):
        ws.state("late")
    assert ws.state("late").status == "done"


def test_an_approver_may_read_a_thread_but_not_its_trace(ws, world):
    ws.as_user("ann").run(world.flow(PUBLISH.replace("edit:", "by: [bob]\n    edit:"), "kept"), "owls", thread="hers")
    assert ws.as_user("bob").view("hers").status == "paused"
    with pytest.raises(Forbidden):
        ws.as_user("bob").trace("hers")
