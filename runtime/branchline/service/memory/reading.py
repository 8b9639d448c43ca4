"""Finding memories: one, a page, a search, the tree of namespaces."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, TypeAlias

from branchline.errors import InvalidValue, NotFound, suggestion
from branchline.service.memory.access import NamespaceAccess
from branchline.service.memory.filters import matcher
from branchline.service.memory.names import checked_key, labels_of, spell
from branchline.service.memory.ranking import OnProgress, rank
from branchline.service.memory.records import Matches, Memory, MemoryPage, Namespace
from branchline.storage.database import Database
from branchline.storage.memory.history import History
from branchline.storage.memory.index import Index, Subtree
from branchline.storage.memory.paths import ROOT, SHARED, USERS, to_namespace
from branchline.storage.memory.rows import CurrentRow, VersionRow, value_of
from branchline.storage.memory.writer import BATCH, Writer, agree

# Labels, or the text `a/b/c`.
Labels: TypeAlias = str | Sequence[str]

LARGEST_PAGE = 1_000


class MemoryReader:
    def __init__(self, db: Database, user: str) -> None:
        self.user = user
        self._db = db
        self._access = NamespaceAccess(user)
        self._index = Index(db)
        self._writer = Writer(db)
        self._history = History(db)

    def get(self, namespace: Labels, key: str) -> Memory:
        path = self._access.path(namespace)
        if row := self._current(path, checked_key(key)):
            return self._memories([row])[0]
        raise self._not_found(path, key)

    def page(
        self,
        namespace: Labels = (),
        *,
        limit: int = 50,
        offset: int = 0,
        where: dict[str, Any] | None = None,
        abandoned: bool = False,
    ) -> MemoryPage:
        """Memories in or under a namespace, newest first. `abandoned` keeps only the flagged ones."""
        _check_page(limit, offset)
        scope = self._scope(namespace)
        if abandoned or where:
            rows = self._abandoned(scope) if abandoned else self._scan(scope)
            matches = matcher(where or {})
            versions = [row.id for row in rows if matches(row.value or {})]
            return MemoryPage(self._load(versions[offset : offset + limit]), len(versions))
        return MemoryPage(self._load(self._index.newest(scope, limit, offset)), sum(tree.total for tree in scope))

    def all(self, namespace: Labels = (), *, where: dict[str, Any] | None = None) -> Iterator[Memory]:
        """Every memory in or under a namespace, newest first."""
        matches = matcher(where or {})
        rows = (row for row in self._scan(self._scope(namespace)) if matches(row.value or {}))
        while batch := list(islice(rows, BATCH)):
            yield from self._memories(self._as_stored(batch))

    def search(
        self,
        namespace: Labels,
        query: str,
        *,
        limit: int = 10,
        where: dict[str, Any] | None = None,
        keywords: bool = False,
        progress: OnProgress | None = None,
    ) -> Matches:
        """The best matches in or under a namespace. `progress` follows the embedding of memories that lack a vector."""
        _check_page(limit, 0)
        if not query.strip():
            raise InvalidValue("the query is empty. Say what to look for")
        query = query.encode(errors="replace").decode()  # A terminal can pass bytes that are not text.
        matches = matcher(where or {})
        ranking = rank(self._db, self._scope(namespace), query, LARGEST_PAGE if where else limit, keywords, progress)
        ranked = [row for row in self._index.still_current(list(ranking.scores)) if matches(row.value or {})]
        rows = self._as_stored(ranked[:limit])
        return Matches(self._memories(rows, ranking.scores), "meaning" if ranking.model else "keywords", ranking.model)

    def count(self, namespace: Labels = ()) -> int:
        return sum(tree.total for tree in self._scope(namespace))

    def namespaces(self, under: Labels = (), *, limit: int = 100, offset: int = 0) -> list[Namespace]:
        """The namespaces one level below, by name; at the top, `users` comes first."""
        _check_page(limit, offset)
        labels, scope = labels_of(under), self._scope(under)
        if not labels:
            users = [Namespace([USERS], count)] if (count := self.count([USERS])) else []
            shared = self._index.children(SHARED, limit + offset, 0)
            return (users + _namespaces(shared))[offset : offset + limit]
        if labels == [USERS] and not self._access.everything:
            return _namespaces(scope[offset:])
        return _namespaces(self._index.children(scope[0].path, limit, offset) if scope else [])

    def _scope(self, namespace: Labels) -> list[Subtree]:
        paths = self._access.scope(namespace)
        self._writer.settle()
        scope = self._index.subtrees(paths)
        if not scope and not self._index.subtrees([ROOT]) and self._adopt([ROOT]):
            return self._index.subtrees(paths)  # The store was filled before we first saw it.
        return scope

    def _adopt(self, paths: Sequence[str]) -> int:
        names = [name for path in paths for name in self._writer.names(path)]
        adopted = 0
        for start in range(0, len(names), BATCH):
            with self._writer.writing():
                adopted += self._writer.adopt(names[start : start + BATCH])
        return adopted

    def _current(self, path: str, key: str) -> CurrentRow | None:
        self._writer.settle()
        row = self._index.current(path, key)
        if agree(self._writer.stored([(path, key)])[0], value_of(row)):
            return row
        with self._writer.writing():
            self._writer.adopt([(path, key)])
        return self._index.current(path, key)

    def _as_stored(self, rows: Sequence[CurrentRow]) -> list[CurrentRow]:
        """The store is the truth: where another program changed it, the index follows."""
        stored = self._writer.stored([(row.path, row.key) for row in rows])
        checked = (
            row if agree(value, row.value) else self._current(row.path, row.key)
            for row, value in zip(rows, stored, strict=True)
        )
        return [row for row in checked if row]

    def _scan(self, scope: Sequence[Subtree]) -> Iterator[CurrentRow]:
        before = None
        while versions := self._index.older(scope, BATCH, before):
            before = versions[-1]
            yield from self._index.still_current(versions)

    def _abandoned(self, scope: Sequence[Subtree]) -> Iterator[VersionRow]:
        rows = self._history.off_branch([tree.path for tree in scope]) if scope else []
        flagged = self._history.abandoned(rows)
        return (row for row in rows if row.id in flagged)

    def _load(self, versions: Sequence[int]) -> list[Memory]:
        return self._memories(self._as_stored(self._index.still_current(versions)))

    def _memories(self, rows: Sequence[CurrentRow], scores: dict[int, float] | None = None) -> list[Memory]:
        flagged = self._history.abandoned(rows)
        return [
            Memory(
                namespace=to_namespace(row.path),
                key=row.key,
                value=row.value or {},
                version=row.id,
                created_at=row.created_at,
                updated_at=row.at,
                abandoned=row.id in flagged,
                expires_at=row.expires_at,
                score=(scores or {}).get(row.id),
            )
            for row in rows
        ]

    def _not_found(self, path: str, key: str) -> NotFound:
        nearby = self._index.still_current(self._index.newest(self._index.subtrees([path]), 200))
        known = [row.key for row in nearby if row.path == path]
        return NotFound(f"no memory {key!r} in {spell(to_namespace(path))}{suggestion(key, known)}")


def _namespaces(trees: Sequence[Subtree]) -> list[Namespace]:
    return [Namespace(to_namespace(tree.path), tree.total) for tree in trees]


def _check_page(limit: int, offset: int) -> None:
    if not 1 <= limit <= LARGEST_PAGE:
        raise InvalidValue(f"the limit must be from 1 to {LARGEST_PAGE:,}, not {limit}")
    if not 0 <= offset < 2**62:
        raise InvalidValue(f"the offset must be a count of memories to skip, not {offset}")
