"""A database that does not let us write says so in words, and the fix that it names works."""

import re
import shutil
import uuid
from pathlib import Path

import psycopg
import pytest
from streamlit.testing.v1 import AppTest

from branchline import Refused, Workspace
from branchline.cli import main
from branchline.errors import StorageUnavailable
from branchline.storage.connect import connect
from support.postgres import PostgresServer, find_binaries
from support.world import PARROT, said

LEARN = "nodes:\n  a: {type: remember, value: x, next: say}\n  say: {type: reply, text: noted}\n"


class Guest:
    """A role in a database that it does not own. Its name needs quoting."""

    def __init__(self, postgres):
        self.owner_url, name = postgres.new_database(), f"App-{uuid.uuid4().hex[:8]}"
        self.url = self.owner_url.replace("//postgres@", f"//{name}@")
        self.role, self.database = f'"{name}"', self.url.rpartition("/")[2]
        # The second is the default from PostgreSQL 15 on.
        self.administer("CREATE ROLE {role} LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC")

    def administer(self, sql):
        with psycopg.connect(self.owner_url, autocommit=True) as connection:
            connection.execute(sql.format(role=self.role, database=self.database))

    def follow(self, advice):
        self.administer(re.search(r"As a superuser, run[^:]*: (.*;)", str(advice))[1])


@pytest.fixture
def guest(postgres):
    return Guest(postgres)


def works(url, world):
    with Workspace(url, flows=world.folder) as ws:
        return said(ws.run(world.flow(LEARN), "hi"))[-1] == "noted"


@pytest.mark.parametrize("command", [["threads"], ["serve", "--port", "0"], ["app", "--no-browser", "--port", "0"]])
def test_each_front_end_names_the_grant(guest, world, capsys, command):
    assert main([*command, "--db", guest.url, "--flows", str(world.folder)]) == 2
    assert f"{guest.database}: GRANT CREATE ON SCHEMA public TO {guest.role};" in capsys.readouterr().err


def test_under_streamlits_own_command_the_page_names_the_grant(guest, world, monkeypatch):
    monkeypatch.chdir(world.folder.parent)
    monkeypatch.setenv("BRANCHLINE_DB", guest.url)
    monkeypatch.setattr("branchline.ui.backend.served.workspace", None)
    shutil.copytree(Path(__file__).parents[2] / "pages", world.folder / "pages")
    script = world.set("app.py", "from branchline.ui.frame import show_page; show_page()")
    page = AppTest.from_file(str(script), default_timeout=120).run()
    assert not page.exception
    assert "GRANT CREATE ON SCHEMA public" in page.error[0].value


@pytest.mark.parametrize(
    ("setup", "query"),
    [
        ("SELECT 1", ""),
        ("REVOKE ALL ON SCHEMA public FROM PUBLIC", ""),
        ("REVOKE CONNECT ON DATABASE {database} FROM PUBLIC; GRANT CREATE ON SCHEMA public TO {role}", ""),
        ("GRANT CREATE ON SCHEMA public TO {role}; ALTER ROLE {role} SET default_transaction_read_only = on", ""),
        ("SELECT 1", "?options=-csearch_path%3Dmissing"),
        ("CREATE SCHEMA closed", "?options=-csearch_path%3Dclosed"),
    ],
)
def test_the_named_fix_is_enough(guest, world, setup, query):
    guest.administer(setup)
    with pytest.raises(Refused) as refusal:
        connect(guest.url + query)
    guest.follow(refusal.value)
    assert works(guest.url + query, world)


def test_tables_that_another_role_made(guest, world):
    assert works(guest.owner_url, world)
    with pytest.raises(Refused, match="belong to postgres") as refusal:
        connect(guest.url)
    guest.follow(refusal.value)
    assert works(guest.url, world)


@pytest.mark.parametrize(("schema", "query"), [("{role}", ""), ("flows", "?options=-csearch_path%3Dflows")])
def test_a_schema_of_the_roles_own_needs_no_grant(guest, world, schema, query):
    guest.administer(f"CREATE SCHEMA {schema} AUTHORIZATION {{role}}")
    assert works(guest.url + query, world)


def test_a_schema_named_as_other_drivers_do_gets_our_spelling(guest):
    with pytest.raises(Refused, match="options=-csearch_path%3DSCHEMA"):
        connect(guest.url + "?currentSchema=flows")


@pytest.mark.parametrize("table", ["checkpoints", "threads"])
def test_a_right_that_is_taken_away_later(guest, world, table):
    guest.administer("GRANT CREATE ON SCHEMA public TO {role}")
    with Workspace(guest.url, flows=world.folder) as ws:
        ws.run(world.flow(PARROT), "hi")
        guest.administer(f"REVOKE INSERT ON {table} FROM {{role}}")
        with pytest.raises(StorageUnavailable, match=f"table {table}") as refusal:
            ws.run("flow", "hi")
        guest.follow(refusal.value)
        assert ws.run("flow", "hi").status == "done"


def test_search_by_meaning_needs_no_right_to_create_an_extension(guest, world, model, monkeypatch):
    guest.administer("GRANT CREATE ON SCHEMA public TO {role}")
    monkeypatch.setenv("BRANCHLINE_EMBEDDING_MODEL", "any")
    with Workspace(guest.url, flows=world.folder) as ws:
        ws.memory.put("notes", "food", "peanuts")
        assert ws.memory.search("notes", "peanuts").method == "meaning"


@pytest.mark.usefixtures("postgres")
def test_a_standby_is_named_as_one():
    with PostgresServer(find_binaries()) as server:
        server.become_standby()
        with pytest.raises(Refused, match="Name the primary"):
            connect(server.url())


def test_sqlite_locks_that_cannot_be_kept(tmp_path):
    (tmp_path / "data.db-locks").touch()
    with pytest.raises(Refused, match=r"data\.db-locks"):
        connect(tmp_path / "data.db")
