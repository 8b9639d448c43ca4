"""Embeddings of memories, and the nearest ones to a query.

Similarity is computed here with numpy, because many builds of Python's sqlite3 cannot load an extension.
A vector belongs to one version of a memory and one model, so a stale one is never compared.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from branchline.storage.database import Database, marks
from branchline.storage.memory.index import Subtree

_BATCH = 4_000


def unit(vector: Sequence[float]) -> NDArray[np.float32]:
    array = np.asarray(vector, dtype="<f4")
    return np.asarray(array / (np.linalg.norm(array) or 1), dtype="<f4")


class Vectors:
    def __init__(self, db: Database, model: str) -> None:
        self._db = db
        self._model = model

    def missing(self, scope: Sequence[Subtree]) -> list[int]:
        rows = self._db.rows(
            f"SELECT version FROM memory_members m WHERE namespace IN ({marks(scope)}) "
            "AND NOT EXISTS (SELECT 1 FROM memory_vectors WHERE version = m.version AND model = ?)",
            *(*(tree.id for tree in scope), self._model),
        )
        return [row["version"] for row in rows]

    def save(self, vectors: dict[int, Sequence[float]]) -> None:
        # A memory that was changed or forgotten while it was being embedded gets no vector.
        self._db.execute_many(
            "INSERT INTO memory_vectors (version, model, vector) "
            "SELECT version, ?, ? FROM memory_index WHERE version = ? ON CONFLICT DO NOTHING",
            [(self._model, unit(vector).tobytes(), version) for version, vector in vectors.items()],
        )

    def drop_other_models(self) -> None:
        self._db.execute("DELETE FROM memory_vectors WHERE model <> ?", self._model)

    def drop(self) -> None:
        self._db.execute("DELETE FROM memory_vectors WHERE model = ?", self._model)

    def nearest(self, scope: Sequence[Subtree], query: Sequence[float], limit: int) -> list[tuple[int, float]]:
        """Versions and their cosine similarity, best first."""
        target = unit(query)
        best: list[tuple[int, float]] = []
        for tree in scope:
            after = 0
            while rows := self._db.rows(
                "SELECT v.version, v.vector FROM memory_members m JOIN memory_vectors v ON v.version = m.version "
                "WHERE m.namespace = ? AND m.version > ? AND v.model = ? ORDER BY m.version LIMIT ?",
                *(tree.id, after, self._model, _BATCH),
            ):
                after = rows[-1]["version"]
                matrix = np.frombuffer(b"".join(row["vector"] for row in rows), dtype="<f4").reshape(len(rows), -1)
                scores = matrix @ target
                best += [(rows[at]["version"], float(scores[at])) for at in np.argsort(scores, kind="stable")[-limit:]]
        return sorted(best, key=lambda match: (-match[1], -match[0]))[:limit]
