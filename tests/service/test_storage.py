"""The stored format: its size, its version stamp, and that LangGraph's own interface reads it."""

import gc
import sqlite3
import weakref
from contextlib import closing

import pytest

from branchline import Refused, Workspace
from branchline.cli import main
from branchline.storage import migrations
from branchline.storage.connect import connect
from branchline.storage.saver import CompactSaver, checkpoint_config
from support.running_app import wait_until
from support.world import PARROT, said

FAIL_ON_THE_SECOND_WRITE = {
    "sqlite": "CREATE TRIGGER fail BEFORE INSERT ON writes WHEN NEW.idx BEGIN SELECT RAISE(FAIL, 'one_write'); END",
    "postgresql": "ALTER TABLE checkpoint_writes ADD CONSTRAINT one_write CHECK (idx = 0)",
}


def test_a_long_chat_grows_the_file_in_proportion(world, tmp_path):
    flow, path, sizes = world.flow(PARROT), tmp_path / "chat.db", []
    for _ in range(3):
        with Workspace(path, flows=world.folder) as ws:
            for _ in range(30):
                ws.run(flow, "x" * 1000, thread="t")
        sizes.append(path.stat().st_size)
    assert sizes[2] - sizes[1] < 1.2 * (sizes[1] - sizes[0])


def test_a_finished_run_lets_go_of_its_copy_of_the_conversation(ws, world):
    gc.disable()
    try:
        view = weakref.ref(ws.run(world.flow(PARROT), "hello"))
        wait_until(lambda: view() is None, "the view to be freed")
    finally:
        gc.enable()


def test_a_new_process_reads_every_checkpoint_through_the_saver_interface(world, shared_db):
    flow = world.flow(PARROT)
    with Workspace(shared_db, flows=world.folder) as ws:
        for word in "abcd":
            ws.run(flow, word, thread="t")
        ws.fork("t", ws.history("t")[4].id)
        ws.run(flow, "e", thread="t")
        expected = {point.id: said(ws.state("t", point.id)) for point in ws.history("t")}
    db = connect(shared_db)
    stored = {
        each.checkpoint["id"]: [message.content for message in each.checkpoint["channel_values"]["messages"]]
        for each in CompactSaver(db).list(checkpoint_config("t"))
    }
    db.close()
    assert stored == expected


def test_a_tasks_writes_are_stored_whole_or_not_at_all(shared_db):
    """LangGraph takes a task with any stored write for finished, so half of them would lose the rest for good."""
    with closing(connect(shared_db)) as db:
        saver, table = CompactSaver(db), "writes" if db.dialect == "sqlite" else "checkpoint_writes"
        db.execute(FAIL_ON_THE_SECOND_WRITE[db.dialect])
        with pytest.raises(Exception, match="one_write"):
            saver.put_writes(checkpoint_config("t", "c"), [("first", 1), ("second", 2)], "task")
        assert db.rows(f"SELECT * FROM {table}") == []


def test_deleting_a_thread_removes_its_text(world, tmp_path):
    flow, path = world.flow(PARROT), tmp_path / "chat.db"
    with Workspace(path, flows=world.folder) as ws:
        for _ in range(4):
            ws.run(flow, "confidential", thread="t")
        ws.delete("t")
    dumped = "".join(sqlite3.connect(path).iterdump())
    assert "confidential" not in dumped
    assert b"confidential".hex().upper() not in dumped


def test_a_database_from_a_newer_release_is_refused(shared_db):
    db = connect(shared_db)
    db.insert("branchline_migrations", version=9999)
    db.close()
    with pytest.raises(Refused, match="Upgrade Branchline"):
        connect(shared_db)


def test_copying_never_upgrades_its_source(shared_db, tmp_path, monkeypatch, capsys):
    connect(shared_db).close()
    (later := tmp_path / "later.sql").write_text("CREATE TABLE later (id TEXT PRIMARY KEY)")
    with monkeypatch.context() as next_release:
        next_release.setattr(migrations, "_scripts", lambda known=migrations._scripts: known() | {99: later})
        assert main(["migrate", shared_db, str(tmp_path / "copy.db")]) == 2
    assert "reading it would upgrade it" in capsys.readouterr().err
    connect(shared_db).close()


def test_a_file_that_is_no_database_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("dear diary " * 100)
    with pytest.raises(Refused, match=r"notes\.txt"):
        connect(path)
    assert path.read_text() == "dear diary " * 100


def test_a_durable_transaction_asks_sqlite_for_a_flush_that_macos_honours(tmp_path):
    with closing(connect(tmp_path / "data.db")) as db, db.transaction(durable=True):
        assert (db.tuples("PRAGMA synchronous"), db.tuples("PRAGMA fullfsync")) == ([(2,)], [(1,)])
