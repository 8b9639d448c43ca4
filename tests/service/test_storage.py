"""The stored format: its size, its version stamp, and that LangGraph's own interface reads it."""

import sqlite3

import pytest

from branchline import Refused, Workspace
from branchline.storage.connect import connect
from branchline.storage.saver import CompactSaver, checkpoint_config
from support.world import PARROT, said


def test_a_long_chat_grows_the_file_in_proportion(world, tmp_path):
    flow, path, sizes = world.flow(PARROT), tmp_path / "chat.db", []
    for _ in range(3):
        with Workspace(path, flows=world.folder) as ws:
            for _ in range(30):
                ws.run(flow, "x" * 1000, thread="t")
        sizes.append(path.stat().st_size)
    assert sizes[2] - sizes[1] < 1.2 * (sizes[1] - sizes[0])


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


def test_a_file_that_is_no_database_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("dear diary " * 100)
    with pytest.raises(Refused, match=r"notes\.txt"):
        connect(path)
    assert path.read_text() == "dear diary " * 100
