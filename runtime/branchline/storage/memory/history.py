"""Earlier values of memories, the steps that wrote and read them, and whether those steps still stand."""

import time
from collections.abc import Sequence

from branchline.storage.database import Database, Row
from branchline.storage.memory.paths import within


class History:
    def __init__(self, db: Database) -> None:
        self._db = db

    def versions(self, path: str, key: str, limit: int, offset: int = 0) -> list[Row]:
        """Newest first."""
        return self._db.rows(
            "SELECT * FROM memory_versions WHERE path = ? AND key = ? ORDER BY id DESC LIMIT ? OFFSET ?",
            *(path, key, limit, offset),
        )

    def written_by(self, path: str, key: str, origin: dict[str, str]) -> Row | None:
        """What this very task last wrote here, when it runs a second time."""
        return self._db.row(
            "SELECT * FROM memory_versions WHERE thread = ? AND branch = ? AND task = ? AND path = ? AND key = ? "
            "ORDER BY id DESC LIMIT 1",
            *(origin["thread"], origin["branch"], origin["task"], path, key),
        )

    def last_written_in(self, thread: str, author: str | None) -> list[tuple[str, str]]:
        """The path and key of each memory whose current value the thread wrote; for anyone when `author` is None."""
        rows = self._db.rows(
            "SELECT v.path, v.key FROM memory_versions v JOIN memory_index i ON i.version = v.id "
            "WHERE v.thread = ? AND v.author = coalesce(?, v.author)",
            *(thread, author),
        )
        return [(row["path"], row["key"]) for row in rows]

    def deletions(self, paths: Sequence[str], limit: int) -> list[Row]:
        """The latest deletions of memories that have not come back."""
        inside, values = within(paths)
        return self._db.rows(
            f"SELECT * FROM memory_versions v WHERE value IS NULL AND {inside} AND NOT EXISTS "
            "(SELECT 1 FROM memory_versions later WHERE later.path = v.path AND later.key = v.key AND later.id > v.id) "
            "ORDER BY id DESC LIMIT ?",
            *(*values, limit),
        )

    def record_reads(self, versions: Sequence[int], reader: str, origin: dict[str, str]) -> None:
        step = [origin[name] for name in ("thread", "task", "branch", "checkpoint", "node")]
        self._db.execute_many(
            "INSERT INTO memory_reads (version, thread, task, branch, checkpoint, node, reader, at) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            [(version, *step, reader, time.time()) for version in versions],
        )

    def reads(self, path: str, key: str, reader: str | None, limit: int) -> list[Row]:
        """Newest first; everyone's when `reader` is None."""
        return self._db.rows(
            "SELECT r.* FROM memory_versions v JOIN memory_reads r ON r.version = v.id "
            "WHERE v.path = ? AND v.key = ? AND r.reader = coalesce(?, r.reader) ORDER BY r.at DESC LIMIT ?",
            *(path, key, reader, limit),
        )

    def title_of(self, step: Row) -> str | None:
        # A deleted thread's id may since have gone to another thread.
        row = self._db.row("SELECT title FROM threads WHERE id = ? AND created_at <= ?", step["thread"], step["at"])
        return row["title"] if row else None

    def point_of(self, step: Row) -> str | None:
        """The checkpoint that shows a step's result, else the one that it started from; None when both are gone."""
        point = self._db.row(
            "SELECT p.id FROM points p JOIN threads t ON t.id = p.thread WHERE t.id = ? AND t.deleted = 0 "
            "AND p.id >= ? AND (p.id = ? OR (p.parent = ? AND p.branch = ?)) ORDER BY p.id DESC LIMIT 1",
            *(step["thread"], step["checkpoint"], step["checkpoint"], step["checkpoint"], step["branch"]),
        )
        return point["id"] if point else None

    def off_branch(self, paths: Sequence[str]) -> list[Row]:
        """Current memories that were written on another branch than their thread is on now, newest first."""
        inside, values = within(paths)
        return self._db.rows(
            "SELECT v.* FROM branches b JOIN threads t ON t.id = b.thread AND t.branch <> b.id "
            "CROSS JOIN memory_versions v WHERE v.thread = b.thread AND v.branch = b.id "
            f"AND {inside} AND EXISTS (SELECT 1 FROM memory_index WHERE version = v.id) ORDER BY v.id DESC",
            *values,
        )

    def abandoned(self, versions: Sequence[Row]) -> set[int]:
        """Those written by a step that is not in the past of their thread's current branch.

        Pruning moves fork points, so nothing is said of a step whose own checkpoint is gone.
        """
        lines = {thread: self._line(thread) for thread in {row["thread"] for row in versions} if thread}
        return {
            row["id"]
            for row in versions
            if row["thread"]
            and not _stands(row["branch"], row["checkpoint"], lines[row["thread"]])
            and self._db.row("SELECT 1 FROM points WHERE thread = ? AND id = ?", row["thread"], row["checkpoint"])
        }

    def _line(self, thread: str) -> dict[str, str | None]:
        """The current branch and those it grew from, each with the checkpoint at which the line left it."""
        current = self._db.row("SELECT branch FROM threads WHERE id = ? AND deleted = 0", thread)
        if current is None:
            return {}
        rows = self._db.rows(
            "SELECT b.id, b.forked_from, p.branch AS parent FROM branches b "
            "JOIN points p ON p.thread = b.thread AND p.id = b.forked_from WHERE b.thread = ?",
            thread,
        )
        forks = {row["id"]: row for row in rows}
        line: dict[str, str | None] = {current["branch"]: None}
        fork = forks.get(current["branch"])
        while fork:
            line[fork["parent"]] = fork["forked_from"]
            fork = forks.get(fork["parent"])
        return line


def _stands(branch: str, started_from: str, line: dict[str, str | None]) -> bool:
    # Checkpoint ids rise with time. A step that started from the fork point itself came after it.
    return branch in line and ((left_at := line[branch]) is None or started_from < left_at)
