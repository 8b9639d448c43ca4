"""Where a growth benchmark keeps its data: new SQLite files, or new schemas of a PostgreSQL database."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from branchline import Workspace


class Site:
    """A temporary folder, and as many empty databases of one kind as a benchmark asks for."""

    name = "SQLite"

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._cleanup = ExitStack()

    def new_database(self) -> str:
        """What `--db` takes."""
        return str(self.folder / f"{uuid.uuid4().hex}.db")

    def megabytes(self, database: str) -> float:
        with closing(sqlite3.connect(database)) as db:
            return (
                db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0] / 1e6
            )

    def flows(self, text: str) -> Path:
        """A new folder that holds this flow, as `flow`."""
        folder = self.folder / uuid.uuid4().hex
        folder.mkdir()
        (folder / "flow.yaml").write_text(text)
        return folder

    def workspace(self, flow: str, database: str | None = None) -> Workspace:
        return Workspace(database or self.new_database(), flows=self.flows(flow), demo=True)

    def close(self) -> None:
        self._cleanup.close()


class PostgresSite(Site):
    name = "PostgreSQL"

    def __init__(self, folder: Path, url: str) -> None:
        super().__init__(folder)
        self._url = url

    def new_database(self) -> str:
        schema = f"benchmark_{uuid.uuid4().hex}"
        execute(self._url, f"CREATE SCHEMA {schema}")
        self._cleanup.callback(execute, self._url, f"DROP SCHEMA {schema} CASCADE")
        return f"{self._url}{'&' if '?' in self._url else '?'}options={quote(f'-csearch_path={schema}')}"

    def megabytes(self, database: str) -> float:
        tables = "pg_class WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace"
        return float(execute(database, f"SELECT SUM(pg_total_relation_size(oid)) FROM {tables}")[0][0]) / 1e6


def execute(url: str, sql: str) -> list[tuple]:
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else []


@contextmanager
def postgres_server(given: str | None) -> Iterator[str | None]:
    """The URL that was given, else that of a throw-away server, else None if this machine cannot start one."""
    if given:
        yield given
        return
    from support.postgres import PostgresServer, find_binaries

    if binaries := find_binaries():
        with PostgresServer(binaries) as server:
            yield server.url()
    else:
        yield None
