"""The journal's entries. A large value is kept beside them under its digest, once for each thread."""

import hashlib
import json
from collections.abc import Iterable, Sequence

from branchline.records import Json
from branchline.records.journal import Entry
from branchline.storage.database import Database, Row, dump, filters, marks
from branchline.storage.forms import decode_entry, encode_entry

# In characters of JSON. A shorter value costs less than its row and its references would.
_SHORTEST_SHARED = 160
_BATCH = 500


class Entries:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, entry: Entry) -> None:
        """Inside the transaction of whatever the entry belongs to."""
        body, shared = encode_entry(entry), {}
        for key, value in list(body.items()):
            if len(text := _text(value)) >= _SHORTEST_SHARED:
                del body[key]
                shared[key] = hashlib.sha256(text.encode()).hexdigest()[:32]
                self._db.execute(
                    "INSERT INTO journal_values (thread, digest, body) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                    *(entry.thread, shared[key], text),
                )
        self._db.insert(
            "journal",
            thread=entry.thread,
            checkpoint=entry.checkpoint,
            pending=int(entry.pending),
            kind=entry.kind,
            node=entry.node,
            task=entry.task,
            position=entry.position,
            at=entry.at,
            body=_text(body),
            shared=dump(shared),
        )

    def move_on(self, thread: str, started_from: str, led_to: str) -> None:
        where = {"thread": thread, "checkpoint": started_from, "pending": 1}
        self._db.update("journal", where, checkpoint=led_to, pending=0)

    def place_of(self, thread: str, task: str) -> tuple[str, bool] | None:
        """The checkpoint that has a task's entries, and whether they are pending there."""
        row = self._db.row(
            "SELECT checkpoint, pending FROM journal WHERE thread = ? AND task = ? LIMIT 1", thread, task
        )
        return (row["checkpoint"], bool(row["pending"])) if row else None

    def at(self, thread: str, checkpoints: Sequence[str]) -> list[Entry]:
        """Those of each checkpoint come in the order in which they were written."""
        rows = self._rows("SELECT * FROM journal", thread, "checkpoint", checkpoints)
        rows.sort(key=lambda row: row["number"])
        references = [json.loads(row["shared"]) for row in rows]
        digests = list({digest for shared in references for digest in shared.values()})
        found = self._rows("SELECT digest, body FROM journal_values", thread, "digest", digests)
        values = {row["digest"]: row["body"] for row in found}
        return [
            decode_entry(row, json.loads(row["body"]) | {key: json.loads(values[it]) for key, it in shared.items()})
            for row, shared in zip(rows, references, strict=True)
            # Pruning may have come between the two queries.
            if all(digest in values for digest in shared.values())
        ]

    def remove(self, thread: str, checkpoints: Iterable[str]) -> None:
        """Also the values that no other entry uses."""
        doomed = [(thread, checkpoint) for checkpoint in checkpoints]
        self._db.execute_many("DELETE FROM journal WHERE thread = ? AND checkpoint = ?", doomed)
        unused = {digest for (digest,) in self._db.tuples("SELECT digest FROM journal_values WHERE thread = ?", thread)}
        for (shared,) in self._db.tuples("SELECT shared FROM journal WHERE thread = ?", thread):
            unused.difference_update(json.loads(shared).values())
        query = "DELETE FROM journal_values WHERE thread = ? AND digest = ?"
        self._db.execute_many(query, [(thread, digest) for digest in unused])

    def _rows(self, select: str, thread: str, column: str, wanted: Sequence[str]) -> list[Row]:
        rows = []
        for start in range(0, len(wanted), _BATCH):
            batch = tuple(wanted[start : start + _BATCH])
            where, values = filters({"thread = ?": thread, f"{column} IN ({marks(batch)})": batch})
            rows += self._db.rows(f"{select} WHERE {where}", *values)
        return rows


def _text(value: Json) -> str:
    """Half a character, which a model can send and no database takes, becomes its JSON escape."""
    return dump(value).encode(errors="backslashreplace").decode()
