"""A thread's status: the moves that it can make, and how the last format's threads get theirs."""

from contextlib import closing

import pytest

from branchline import Workspace
from branchline.errors import Conflict, NotFound
from branchline.service.no_database import copy_everything
from branchline.service.runs import status
from branchline.storage import audit, migrations
from branchline.storage.connect import connect
from support.world import PARROT

STATUSES = ("new", "running", "paused", "done", "failed", "deleted")
AT_REST = ("paused", "done", "failed")
# What is done, the statuses that allow it, and the status that it gives.
MOVES = [
    (lambda backend: status.create(backend, "t", "ann"), ["deleted"], "new"),
    (lambda backend: status.take_first_message(backend, "t", "ann", "flow", "hi"), ["new", "deleted"], "done"),
    (lambda backend: status.begin_run(backend, "t"), AT_REST, "running"),
    (lambda backend: status.end_run(backend, "t", "r", None, stopped=False), ["running"], "done"),
    (lambda backend: status.end_run(backend, "t", "r", "boom", stopped=True), ["running"], "failed"),
    (lambda backend: status.change_branch(backend, "t", "paused"), AT_REST, "paused"),
    (lambda backend: status.change_branch(backend, "t", "running"), AT_REST, "failed"),
    (lambda backend: status.delete(backend, "t"), ["new", *AT_REST], "deleted"),
]


def test_each_move_is_made_from_its_own_statuses_and_refused_from_all_others(ws):
    backend = ws._backend
    status.create(backend, "t", "ann")
    for move, sources, target in MOVES:
        for before in STATUSES:
            backend.db.update("threads", {"id": "t"}, status=before)
            if before in sources:
                move(backend)
            else:
                with pytest.raises(Conflict, match=f"is {before}, so it cannot"):
                    move(backend)
            assert backend.threads.get("t").status == (target if before in sources else before)


def test_a_run_that_ended_just_before_its_crash_was_stored_keeps_its_outcome(ws, world):
    done = ws.run(world.flow(PARROT), "hi", thread="t")
    status.record_crash(ws._backend, ws._backend.threads.get("t"))
    assert (ws.view("t"), ws.runs("t")[0].status) == (done, "done")


def test_a_thread_that_waits_for_its_first_message_is_new_and_shows_only_in_the_directory(ws, world):
    ws.directory.create("t", {"for": "ann"})
    assert (ws._backend.threads.get("t").status, ws.threads()) == ("new", [])
    with pytest.raises(NotFound):
        ws.view("t")
    ws.run(world.flow(PARROT), "hi", thread="t")
    assert list(ws.directory.entries()) == [(ws.thread("t"), {"for": "ann"})]
    ws.delete("t")
    assert (ws.directory.find("t"), list(ws.directory.entries())) == (None, [])


def test_a_branch_id_is_given_out_once_whatever_is_pruned_or_deleted(ws, world):
    flow = world.flow(PARROT)
    ws.fork("t", ws.run(flow, "a", thread="t").checkpoint)
    ws.switch("t", "main")
    ws.prune(keep=1)
    ws._backend.db.execute("DELETE FROM audit")
    assert [branch.id for branch in ws.branches("t")] == ["main"]
    assert ws.fork("t", ws.thread("t").head).branch == "fork-2"
    ws.delete("t")
    assert ws.fork("t", ws.run(flow, "b", thread="t").checkpoint).branch == "fork-3"


def test_format_3_is_converted_and_then_copied_whole(shared_db, world, tmp_path, monkeypatch):
    scripts = {version: path for version, path in migrations._scripts().items() if version <= 3}
    with monkeypatch.context() as released:
        released.setattr(migrations, "_scripts", lambda: scripts)
        with closing(connect(shared_db)) as db:
            common = {"owner": "ann", "flow": "", "title": "", "created_at": 1, "updated_at": 1}
            for thread, was, deleted in [("live", "paused", 0), ("unstarted", "done", 1), ("gone", "done", 1)]:
                db.insert("threads", id=thread, status=was, deleted=deleted, **common)
            for thread in ("live", "unstarted"):
                db.insert("thread_metadata", thread=thread, metadata="{}")
            for thread, action in [("live", "fork"), ("live", "approve"), ("live", "fork"), ("gone", "fork")]:
                audit.record(db, thread, "ann", action)
    connect(shared_db).close()
    copy_everything(shared_db, str(tmp_path / "copy.db"), lambda _: None)
    for location in (shared_db, tmp_path / "copy.db"):
        with Workspace(location, flows=world.folder) as ws:
            stored = ws._backend.db.tuples("SELECT id, status, forks FROM threads ORDER BY id")
            assert stored == [("gone", "deleted", 1), ("live", "paused", 2), ("unstarted", "new", 0)]
            assert sorted(thread.id for thread, _ in ws.directory.entries()) == ["live", "unstarted"]
