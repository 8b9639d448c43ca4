"""From the value of --db to an open, migrated database."""

from pathlib import Path

from branchline.errors import Refused
from branchline.storage.database import Database
from branchline.storage.migrations import migrate
from branchline.storage.sqlite import SqliteDatabase


def connect(location: str | Path) -> Database:
    if "://" in str(location):
        raise Refused("--db takes a SQLite path or 'memory'")
    db = SqliteDatabase(None if location == "memory" else Path(location).expanduser().resolve())
    try:
        migrate(db)
    except BaseException:
        db.close()
        raise
    return db
