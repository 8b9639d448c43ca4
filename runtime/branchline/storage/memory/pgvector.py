"""Similarity computed inside PostgreSQL, where pgvector is installed, so that no vector has to leave the server."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from branchline.storage.database import Database, marks
from branchline.storage.memory.index import Subtree
from branchline.storage.memory.vectors import Vectors, unit

# Not a migration, because the extension can be installed at any time. Rows go when the plain vectors do.
_TABLE = """CREATE TABLE IF NOT EXISTS memory_pgvectors (
    version BIGINT NOT NULL, model TEXT NOT NULL, embedding vector NOT NULL, PRIMARY KEY (version, model),
    FOREIGN KEY (version, model) REFERENCES memory_vectors (version, model) ON DELETE CASCADE)"""


def has_pgvector(db: Database) -> bool:
    return db.dialect == "postgresql" and db.row("SELECT 1 WHERE to_regtype('vector') IS NOT NULL") is not None


class PgVectors(Vectors):
    def nearest(self, scope: Sequence[Subtree], query: Sequence[float], limit: int) -> list[tuple[int, float]]:
        inside = f"version IN (SELECT version FROM memory_members WHERE namespace IN ({marks(scope)})) AND model = ?"
        values = [*(tree.id for tree in scope), self._model]
        if not self._db.row("SELECT 1 WHERE to_regclass('memory_pgvectors') IS NOT NULL"):
            with self._db.setting_up():
                self._db.execute(_TABLE)
        while rows := self._db.rows(
            f"SELECT version, vector FROM memory_vectors v WHERE {inside} AND NOT EXISTS "
            "(SELECT 1 FROM memory_pgvectors p WHERE p.version = v.version AND p.model = v.model) LIMIT 1000",
            *values,
        ):
            self._db.execute_many(
                "INSERT INTO memory_pgvectors SELECT version, model, CAST(? AS vector) FROM memory_vectors "
                "WHERE version = ? AND model = ? FOR SHARE ON CONFLICT DO NOTHING",
                [(_text(np.frombuffer(row["vector"], "<f4")), row["version"], self._model) for row in rows],
            )
        rows = self._db.rows(
            f"SELECT version, -(embedding <#> CAST(? AS vector)) AS score FROM memory_pgvectors WHERE {inside} "
            "ORDER BY score DESC, version DESC LIMIT ?",
            *(_text(unit(query)), *values, limit),
        )
        return [(row["version"], row["score"]) for row in rows]


def _text(vector: NDArray[np.float32]) -> str:
    return str(vector.tolist())
