"""Our tables, as numbered SQL files. A released file never changes: a change is a new file.

`branchline_migrations` is the database's version stamp: it lists the files that have been applied.
"""

from pathlib import Path

from branchline.errors import Refused
from branchline.storage.database import Database


def migrate(db: Database) -> None:
    scripts = {int(path.name[:4]): path for path in sorted(Path(__file__).parent.glob("[0-9]*.sql"))}
    db.execute("CREATE TABLE IF NOT EXISTS branchline_migrations (version INTEGER PRIMARY KEY)")
    if _applied(db) == scripts.keys():
        return
    with db.transaction(durable=True):
        applied = _applied(db)
        if unknown := applied - scripts.keys():
            raise Refused(
                f"this database has format {max(unknown)}, and this Branchline reads up to {max(scripts)}. "
                "Upgrade Branchline, or name another database with --db"
            )
        for version in sorted(scripts.keys() - applied):
            for statement in scripts[version].read_text("utf-8").format(**db.column_types).split(";\n"):
                if statement.strip():
                    db.execute(statement)
            db.insert("branchline_migrations", version=version)


def _applied(db: Database) -> set[int]:
    return {row["version"] for row in db.rows("SELECT version FROM branchline_migrations")}
