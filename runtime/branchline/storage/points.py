"""The timeline's index: one small row for each checkpoint."""

from typing import Any

from branchline.storage.database import Database, Row, page


class Points:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, **columns: Any) -> None:
        self._db.insert("points", **columns)

    def find(self, thread: str, checkpoint: str) -> Row | None:
        return self._db.row("SELECT * FROM points WHERE thread = ? AND id = ?", thread, checkpoint)

    def in_order(self, thread: str, columns: str, limit: int | None = None, offset: int = 0) -> list[Row]:
        return self._db.rows(
            f"SELECT {columns} FROM points WHERE thread = ? ORDER BY number {page(limit, offset)}", thread
        )

    def skeleton(self, thread: str) -> list[tuple[str, str | None, str, bool]]:
        routine = (
            "routine = 1 AND pinned = 0 AND name IS NULL AND error IS NULL "
            "AND id NOT IN (SELECT checkpoint FROM pauses WHERE thread = ?)"
        )
        query = f"SELECT id, parent, branch, {routine} FROM points WHERE thread = ? ORDER BY number"
        rows = self._db.tuples(query, thread, thread)
        # In place, so that the count of objects does not grow and set off the garbage collector.
        for index, (point, parent, branch, flag) in enumerate(rows):
            rows[index] = point, parent, branch, flag == 1
        return rows

    def update(self, thread: str, checkpoint: str, **columns: Any) -> None:
        self._db.update("points", {"thread": thread, "id": checkpoint}, **columns)

    def remove(self, thread: str, doomed: dict[str, str | None]) -> None:
        """Drop these points, given with their parents. What hung from one now hangs from its nearest kept ancestor."""
        heirs: dict[str | None, str | None] = {}
        for point, parent in doomed.items():
            heirs[point] = heirs.get(parent, parent)
        with self._db.transaction():
            for table, column in (("points", "id"), ("pauses", "checkpoint"), ("branches", "head")):
                self._db.execute_many(
                    f"DELETE FROM {table} WHERE thread = ? AND {column} = ?", [(thread, point) for point in doomed]
                )
            for table, column in (("points", "parent"), ("branches", "forked_from")):
                for row in self._db.rows(f"SELECT id, {column} FROM {table} WHERE thread = ?", thread):
                    if row[column] in heirs:
                        self._db.update(table, {"thread": thread, "id": row["id"]}, **{column: heirs[row[column]]})
