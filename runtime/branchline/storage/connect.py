"""From the value of --db to an open, migrated database."""

from pathlib import Path

from branchline.errors import Refused
from branchline.storage.database import Database, NotPermitted
from branchline.storage.migrations import migrate
from branchline.storage.sqlite import SqliteDatabase


def connect(location: str | Path, *, upgrade: bool = True) -> Database:
    db = _open(str(location))
    try:
        migrate(db, upgrade=upgrade)
    except NotPermitted as error:
        db.close()
        raise Refused(str(error)) from None
    except BaseException:
        db.close()
        raise
    return db


def _open(location: str) -> Database:
    if "://" not in location:
        return SqliteDatabase(None if location == "memory" else Path(location).expanduser().resolve())
    if not location.startswith(("postgresql://", "postgres://")):
        raise Refused("--db takes a SQLite path, 'memory', or a URL that starts with postgresql://")
    try:
        from branchline.storage.postgres import PostgresDatabase
    except ImportError as error:
        raise Refused(f'PostgreSQL needs the `postgres` extra ({error}): pip install ".[postgres]"') from None
    return PostgresDatabase(location)
