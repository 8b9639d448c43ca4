"""Ranking memories against a query: by meaning when an embedding model is set, else by keywords.

Memories are embedded when they are first searched, so a write never waits for a model or fails with it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias
from weakref import WeakSet

from branchline.errors import ModelError
from branchline.service.memory.embeddings import Embedder, LocalModel, current_embedder
from branchline.storage.database import Database
from branchline.storage.memory.index import Index, Subtree
from branchline.storage.memory.keywords import best_matches
from branchline.storage.memory.paths import ROOT
from branchline.storage.memory.words import memory_text

if TYPE_CHECKING:
    from branchline.storage.memory.vectors import Vectors

# Called with how many are done, and how many there are.
OnProgress: TypeAlias = Callable[[int, int], None]

_BATCH = 64
# Fits the 8,192 tokens of the common hosted models even in Chinese.
_CHARACTERS = 2_000
_OFFLINE: WeakSet[Database] = WeakSet()


def rank_by_keywords_only(db: Database) -> None:
    """Keep searches of this database from calling any model, whatever the settings say. For flow tests."""
    _OFFLINE.add(db)


@dataclass(frozen=True)
class Ranking:
    scores: dict[int, float]
    # None when ranked by keywords.
    model: str | None


def rank(
    db: Database, scope: Sequence[Subtree], query: str, limit: int, keywords: bool, progress: OnProgress | None
) -> Ranking:
    embedder = None if keywords or db in _OFFLINE else current_embedder()
    if embedder is None or (isinstance(embedder, LocalModel) and not embedder.can_read(query)):
        return Ranking(dict(best_matches(db, scope, query, limit)), None)
    if not scope:
        return Ranking({}, embedder.name)
    target = embedder.embed([query[:_CHARACTERS]])[0]
    vectors = _vectors(db, embedder, len(target))
    _catch_up(db, embedder, vectors, len(target), scope, progress)
    return Ranking(dict(vectors.nearest(scope, target, limit)), embedder.name)


def embed_all(
    db: Database, embedder: Embedder, scope: Sequence[Subtree], afresh: bool, progress: OnProgress | None
) -> int:
    """Embed what lacks a vector of this model. Other models' vectors go once every memory has a new one."""
    size = len(embedder.embed(["size"])[0])
    vectors = _vectors(db, embedder, size)
    if afresh:
        vectors.drop()
    embedded = _catch_up(db, embedder, vectors, size, scope, progress) if scope else 0
    if any(tree.path == ROOT for tree in scope):
        vectors.drop_other_models()
    return embedded


def _vectors(db: Database, embedder: Embedder, size: int) -> "Vectors":
    from branchline.storage.memory.pgvector import PgVectors, has_pgvector
    from branchline.storage.memory.vectors import Vectors

    kind = PgVectors if has_pgvector(db) else Vectors
    # Some servers answer to any name with whichever model they have loaded, so the size is part of its identity.
    return kind(db, f"{embedder.name} ({size})")


def _catch_up(
    db: Database,
    embedder: Embedder,
    vectors: "Vectors",
    size: int,
    scope: Sequence[Subtree],
    progress: OnProgress | None,
) -> int:
    missing = vectors.missing(scope)
    for start in range(0, len(missing), _BATCH):
        if progress:
            progress(start, len(missing))
        rows = Index(db).still_current(missing[start : start + _BATCH])
        texts = [memory_text(row.key, row.value or {})[:_CHARACTERS] for row in rows]
        embedded = embedder.embed(texts) if texts else []
        if [len(vector) for vector in embedded] != [size] * len(rows):
            raise ModelError(f"{embedder.name} did not return one vector of {size} numbers for each text")
        vectors.save({row.id: vector for row, vector in zip(rows, embedded, strict=True)})
    if progress and missing:
        progress(len(missing), len(missing))
    return len(missing)
