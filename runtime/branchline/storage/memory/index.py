"""The index of current memories: counts and pages of any subtree, at a cost that does not grow with it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from branchline.storage.database import Database, Row, marks
from branchline.storage.memory.paths import ancestry
from branchline.storage.memory.rows import CurrentRow, VersionRow, to_version
from branchline.storage.memory.words import memory_text, words_in

_CURRENT = "SELECT v.*, i.created_at FROM memory_index i JOIN memory_versions v ON v.id = i.version"


@dataclass(frozen=True)
class Subtree:
    """A namespace with all that lies under it."""

    id: int
    path: str
    lineage: bytes
    total: int

    @property
    def lineages(self) -> tuple[bytes, bytes]:
        """The first and the last lineage that can lie in it. No id starts with the byte 0xff."""
        return self.lineage, self.lineage + b"\xff"


class Index:
    def __init__(self, db: Database) -> None:
        self._db = db

    def subtrees(self, paths: Sequence[str]) -> list[Subtree]:
        """Those of the paths that hold any memory."""
        return self._subtrees(f"path IN ({marks(paths)})", *paths)

    def children(self, path: str, limit: int, offset: int) -> list[Subtree]:
        return self._subtrees(
            "parent = (SELECT id FROM memory_namespaces WHERE path = ?) ORDER BY path LIMIT ? OFFSET ?",
            *(path, limit, offset),
        )

    def _subtrees(self, condition: str, *values: Any) -> list[Subtree]:
        rows = self._db.rows(f"SELECT * FROM memory_namespaces WHERE {condition}", *values)
        return [Subtree(row["id"], row["path"], bytes(row["lineage"]), row["total"]) for row in rows]

    def newest(self, scope: Sequence[Subtree], limit: int, offset: int = 0) -> list[int]:
        left = sum(tree.total for tree in scope) - offset
        if left >= offset:
            return self._members(scope, "DESC", limit, offset)
        # Skipping rows is the only cost that grows, so a late page is counted from the other end.
        return self._members(scope, "ASC", min(limit, left), max(left - limit, 0))[::-1]

    def older(self, scope: Sequence[Subtree], limit: int, before: int | None) -> list[int]:
        """The next page of a walk that writes in between do not disturb."""
        return self._members(scope, "DESC", limit, 0, before)

    def _members(
        self, scope: Sequence[Subtree], order: str, limit: int, offset: int, before: int | None = None
    ) -> list[int]:
        if not scope or limit <= 0:
            return []
        older = "" if before is None else f" AND version < {before:d}"
        members = " UNION ALL ".join([f"SELECT version FROM memory_members WHERE namespace = ?{older}"] * len(scope))
        rows = self._db.rows(
            f"{members} ORDER BY version {order} LIMIT ? OFFSET ?", *(tree.id for tree in scope), limit, offset
        )
        return [row["version"] for row in rows]

    def current(self, path: str, key: str) -> CurrentRow | None:
        row = self._db.row(f"{_CURRENT} WHERE i.path = ? AND i.key = ?", path, key)
        return to_version(CurrentRow, row) if row else None

    def still_current(self, versions: Sequence[int]) -> list[CurrentRow]:
        """Those of the versions that are, in the order given."""
        if not versions:
            return []
        found = {
            row["id"]: to_version(CurrentRow, row)
            for row in self._db.rows(f"{_CURRENT} WHERE i.version IN ({marks(versions)})", *versions)
        }
        return [found[version] for version in versions if version in found]

    def apply(self, versions: Sequence[VersionRow]) -> None:
        """Make these versions, of different memories, the current ones. Call it in a transaction."""
        trees: dict[str, Subtree] = {}
        growth: Counter[int] = Counter()
        members, postings = [], []
        for version in versions:
            path, key = version.path, version.key
            line = self._line(path, trees)
            old = self._db.row("SELECT * FROM memory_index WHERE path = ? AND key = ?", path, key)
            if old:
                self._remove(old, line)
            for tree in line:
                growth[tree.id] += (version.value is not None) - (old is not None)
            if version.value is None:
                continue
            words = words_in(memory_text(key, version.value))
            self._db.insert(
                "memory_index",
                version=version.id,
                path=path,
                key=key,
                words=" ".join(words),
                created_at=old["created_at"] if old else version.at,
                expires_at=version.expires_at,
            )
            members += [(tree.id, version.id) for tree in line]
            postings += [(word, line[-1].lineage, version.id) for word in set(words)]
        self._db.execute_many("INSERT INTO memory_members (namespace, version) VALUES (?, ?)", members)
        self._db.execute_many("INSERT INTO memory_words (word, lineage, version) VALUES (?, ?, ?)", sorted(postings))
        self._db.execute_many(
            "UPDATE memory_namespaces SET total = total + ? WHERE id = ?",
            [(change, tree) for tree, change in growth.items() if change],
        )
        self._db.execute_many(
            "DELETE FROM memory_namespaces WHERE id = ? AND total = 0",
            [(tree,) for tree, change in growth.items() if change <= 0],
        )

    def _remove(self, old: Row, line: Sequence[Subtree]) -> None:
        version = old["version"]
        self._db.execute_many(
            "DELETE FROM memory_words WHERE word = ? AND lineage = ? AND version = ?",
            [(word, line[-1].lineage, version) for word in set(old["words"].split())],
        )
        self._db.execute_many(
            "DELETE FROM memory_members WHERE namespace = ? AND version = ?", [(tree.id, version) for tree in line]
        )
        self._db.execute("DELETE FROM memory_vectors WHERE version = ?", version)
        self._db.execute("DELETE FROM memory_index WHERE version = ?", version)

    def _line(self, path: str, known: dict[str, Subtree]) -> list[Subtree]:
        """The namespaces from the root down to this one, created where they are missing."""
        line: list[Subtree] = []
        for step in ancestry(path):
            if step not in known:
                found = self.subtrees([step])
                known[step] = found[0] if found else self._create(step, line[-1] if line else None)
            line.append(known[step])
        return line

    def _create(self, path: str, parent: Subtree | None) -> Subtree:
        number = self._db.insert_numbered(
            "memory_namespaces", parent=parent.id if parent else None, path=path, lineage=b"", total=0
        )
        lineage = parent.lineage + number.to_bytes(4) if parent else b""
        self._db.execute("UPDATE memory_namespaces SET lineage = ? WHERE id = ?", lineage, number)
        return Subtree(number, path, lineage, 0)
