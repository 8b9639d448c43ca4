"""A database that is damaged, or whose locks cannot be kept, gives an error in words."""

import json
import sqlite3
from contextlib import closing

import psycopg
import pytest

from branchline import Workspace
from branchline.cli import main
from branchline.errors import BranchlineError, StorageUnavailable
from support.world import PAY, said

NOTES = ["users", "local"]
USES = {
    "threads": lambda ws: ws.threads(),
    "pauses": lambda ws: ws.state("t"),
    "checkpoints": lambda ws: ws.state("t"),
    "writes": lambda ws: ws.resume("t", "approve"),
    "points": lambda ws: ws.history("t"),
    "audit": lambda ws: ws.resume("t", "approve"),
    "store": lambda ws: ws.memory.put(NOTES, "other", "tea"),
    "checkpoint_of_a_message": lambda ws: ws.run("flow", "bob", thread="u"),
}


@pytest.fixture
def file(world, tmp_path):
    with Workspace(tmp_path / "data.db", flows=world.folder) as ws:
        ws.run(world.flow(PAY), "ann", thread="t")
        ws.memory.put(NOTES, "drink", "coffee")
    return tmp_path / "data.db"


def overwrite_pages_of(table, file):
    with closing(sqlite3.connect(file)) as db:
        [(size,)] = db.execute("PRAGMA page_size")
        pages = db.execute("SELECT rootpage FROM sqlite_master WHERE tbl_name = ?", [table]).fetchall()
    with file.open("r+b") as raw:
        for (page,) in pages:
            raw.seek((page - 1) * size)
            raw.write(b"\xff" * size)


@pytest.mark.parametrize("table", USES)
def test_a_damaged_page_is_named_with_the_way_out(file, world, table):
    overwrite_pages_of(table.replace("checkpoint_of_a_message", "checkpoints"), file)
    with (
        Workspace(file, flows=world.folder) as ws,
        pytest.raises(StorageUnavailable, match="restore a backup") as error,
    ):
        USES[table](ws)
    assert str(file) in str(error.value)
    assert world.paid() == []


@pytest.mark.parametrize(
    "change",
    [
        "checkpoints SET checkpoint = x'c1c1'",
        "checkpoints SET metadata = x'0000'",
        "threads SET title = CAST(x'fffe' AS TEXT)",
    ],
)
def test_a_value_that_cannot_be_read_is_damage_too(file, world, change):
    with closing(sqlite3.connect(file)) as db, db:
        db.execute(f"UPDATE {change}")
    with Workspace(file, flows=world.folder) as ws, pytest.raises(StorageUnavailable, match="damaged"):
        ws.state("t")


@pytest.mark.parametrize("table", ["threads", "branchline_migrations"])
def test_the_command_line_reports_damage_as_json(file, world, capsys, table):
    overwrite_pages_of(table, file)
    assert main(["threads", "--json", "--db", str(file), "--flows", str(world.folder)]) == 1
    assert "damaged" in json.loads(capsys.readouterr().out)["error"]


@pytest.mark.parametrize("table", ["threads", "checkpoints"])
def test_damage_that_postgresql_reports(postgres, world, table):
    url = postgres.new_database()
    with Workspace(url, flows=world.folder) as ws, psycopg.connect(url, autocommit=True) as db:
        ws.run(world.flow(PAY), "ann", thread="t")
        db.execute(
            "CREATE FUNCTION broken() RETURNS bool LANGUAGE plpgsql AS "
            "$$ BEGIN RAISE 'invalid page in block 0' USING ERRCODE = 'data_corrupted'; END $$;"
            f"ALTER TABLE {table} RENAME TO whole; CREATE VIEW {table} AS SELECT * FROM whole WHERE broken()"
        )
        with pytest.raises(StorageUnavailable, match=r"damaged.*invalid page"):
            ws.state("t")


def test_a_lock_folder_that_is_lost_while_a_server_runs_refuses_and_loses_nothing(file, world):
    locks = file.with_name("data.db-locks")
    with Workspace(file, flows=world.folder) as ws:
        locks.rmdir()
        locks.touch()
        with pytest.raises(BranchlineError, match=r"data\.db-locks.*write to"):
            ws.resume("t", "approve")
        locks.unlink()
        assert said(ws.resume("t", "approve"))[-1] == "paid ann"


def test_saving_a_test_names_a_lock_that_it_cannot_take(file, world, tmp_path):
    (tmp_path / ".branchline" / "tests.lock").mkdir(parents=True)
    with Workspace(file, flows=world.folder) as ws, pytest.raises(BranchlineError, match=r"cannot write .*tests\.lock"):
        ws.save_as_test("t")
