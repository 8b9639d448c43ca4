"""LangGraph's SQLite saver, on a connection that it shares with our tables."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager

from langgraph.checkpoint.sqlite import SqliteSaver

from branchline.storage.database import Database, checkpoint_serializer


class SharingSqliteSaver(SqliteSaver):
    def __init__(self, db: Database, connection: sqlite3.Connection, lock: AbstractContextManager[None]) -> None:
        super().__init__(connection, serde=checkpoint_serializer())
        self._db = db
        # One connection needs one lock; an in-memory database cannot have a second connection.
        self.lock = lock  # type: ignore[assignment]

    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[sqlite3.Cursor]:
        """Writes in our transactions. Left alone, this connection would commit a task's writes one row at a time."""
        with self._db.transaction() if transaction else self.lock, closing(self.conn.cursor()) as cursor:
            yield cursor
