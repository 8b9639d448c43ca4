"""Large values that checkpoints and writes share: each once for its thread, under the digest of its bytes.

A value that resembles an earlier one is stored as its difference from that one. Bytes are compared, not objects, so
this holds for any type and any depth, and nothing that a caller does to a value later can change what is stored.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from langgraph.checkpoint.serde.base import SerializerProtocol

from branchline.errors import StorageUnavailable
from branchline.storage import splices
from branchline.storage.database import Database
from branchline.storage.recent import Recent

_CACHED_BYTES = 32_000_000
# A value is stored whole again once reading its differences would cost this many times its length.
_MOST_READ = 4
# What reading one more row counts for, in bytes.
_ROW_COST = 64
_CHAIN = """
WITH RECURSIVE chain (digest, base, body, depth) AS (
    SELECT digest, base, body, 1 FROM shared_values WHERE thread = ? AND digest = ?
    UNION ALL
    SELECT v.digest, v.base, v.body, chain.depth + 1 FROM chain, shared_values v
    WHERE v.thread = ? AND v.digest = chain.base AND chain.depth < ?
) SELECT digest, base, body FROM chain ORDER BY depth
"""


class Packed(NamedTuple):
    digest: str
    data: bytes


def pack(encoding: str, body: bytes) -> Packed:
    data = encoding.encode() + b"\0" + body
    return Packed(hashlib.sha256(data).hexdigest()[:32], data)


class SharedValues:
    def __init__(self, db: Database, serde: SerializerProtocol) -> None:
        self._db, self._serde = db, serde
        self._data: Recent[tuple[str, str], bytes] = Recent(_CACHED_BYTES, weigh=lambda data: len(data) + 4096)

    def save(self, thread: str, value: Packed, like: str | None) -> None:
        """In the transaction of whatever refers to it. `like` is a guess at a similar value, which need not exist."""
        query = "SELECT digest, cost FROM shared_values WHERE thread = ? AND digest IN (?, ?)"
        costs = dict(self._db.tuples(query, thread, value.digest, like or value.digest))
        if value.digest not in costs:
            form = self._form(thread, value.data, like, costs.get(like))
            self._db.execute(
                "INSERT INTO shared_values (thread, digest, base, cost, body) VALUES (?, ?, ?, ?, ?) "
                "ON CONFLICT DO NOTHING",
                *(thread, value.digest, *form),
            )
        self._data.put((thread, value.digest), value.data)

    def _form(self, thread: str, data: bytes, base: str | None, cost: int | None) -> tuple[str | None, int, bytes]:
        """A row's `base`, `cost` and `body`."""
        if base is not None and cost is not None:
            body = splices.difference(self._read(thread, base), data)
            cost += len(body) + _ROW_COST
            if len(body) < 0.9 * len(data) and cost <= _MOST_READ * len(data):
                return base, cost, body
        return None, len(data), data

    def load(self, thread: str, digest: str) -> Any:
        encoding, _, body = self._read(thread, digest).partition(b"\0")
        return self._serde.loads_typed((encoding.decode(), body))

    def _read(self, thread: str, digest: str) -> bytes:
        # Twice, because pruning may give a value another base while it is being read.
        if data := self._assemble(thread, digest) or self._assemble(thread, digest):
            return data
        raise StorageUnavailable(f"a value of thread {thread!r} is no longer in the database. Read the thread again")

    def _assemble(self, thread: str, digest: str) -> bytes | None:
        chain: list[tuple[str, bytes]] = []
        rows: list[Any] = []
        while (data := self._data.find((thread, digest))) is None:
            # In growing batches, since a value nearby is often cached.
            rows = rows or self._db.tuples(_CHAIN, thread, digest, thread, 1 + 8 * len(chain))[::-1]
            if not rows:
                return None
            _, base, body = rows.pop()
            if base is None:
                data = self._data.put((thread, digest), bytes(body))
                break
            chain.append((digest, bytes(body)))
            digest = base
        value = bytearray(data if chain else b"")
        for distance in reversed(range(len(chain))):
            digest, body = chain[distance]
            splices.apply(value, body)
            # Those at a distance of 0, 1, 2, 4, 8 and so on make it cheap to go on backwards, as a history does.
            if distance & (distance - 1) == 0:
                data = self._data.put((thread, digest), bytes(value))
        return data

    def keep_only(self, thread: str, wanted: Collection[str]) -> None:
        """Deletes the others. A value that was built on one of them is stored anew, so nothing of theirs stays."""
        with self._db.transaction():
            rows = self._db.tuples("SELECT digest, base, cost FROM shared_values WHERE thread = ?", thread)
            costs = {digest: cost for digest, _, cost in rows}
            built_on = defaultdict(list)
            for digest, base, _ in rows:
                built_on[base].append(digest)
            # Depth first, so that the last one kept is a near relative, and is never built on the one at hand.
            unvisited, relative = [(digest, None) for digest in built_on[None]], None
            while unvisited:
                digest, base = unvisited.pop()
                unvisited += [(each, digest) for each in built_on[digest]]
                if digest not in wanted:
                    continue
                if base is not None and base not in wanted:
                    data = self._read(thread, digest)
                    base, costs[digest], body = self._form(thread, data, relative, costs.get(relative))
                    where = {"thread": thread, "digest": digest}
                    self._db.update("shared_values", where, base=base, cost=costs[digest], body=body)
                relative = digest
            doomed = [(thread, digest) for digest in costs if digest not in wanted]
            self._db.execute_many("DELETE FROM shared_values WHERE thread = ? AND digest = ?", doomed)
