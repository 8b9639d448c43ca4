"""Small readings that differ whenever what a page shows does. They are only ever compared for equality.

No writer has to announce anything, and no two clocks have to agree.
"""

import json
from typing import NamedTuple

from branchline.storage.database import Database, filters, page
from branchline.storage.pauses import Viewer

_VERSION = {
    # The first counts the commits of other connections, and the second the rows that ours has changed.
    "sqlite": "SELECT data_version, total_changes() FROM pragma_data_version",
    # Which transactions have ended. Each one that wrote, in any database of the server, changes it.
    "postgresql": "SELECT txid_current_snapshot()::text",
}
_UNSETTLED = "e.status IN ('started', 'unknown')"
_PARTS_OF_A_THREAD = (
    "SELECT * FROM threads WHERE id = ?",
    "SELECT * FROM branches WHERE thread = ? ORDER BY id",
    "SELECT MAX(number) FROM points WHERE thread = ?",
    "SELECT MAX(id) FROM audit WHERE thread = ?",
    "SELECT status, COUNT(*), MAX(number) FROM pauses WHERE thread = ? GROUP BY status ORDER BY status",
    "SELECT status, SUM(id), SUM(attempts) FROM effects WHERE thread = ? GROUP BY status ORDER BY status",
)


class Stored(NamedTuple):
    stamp: object
    # The threads that look different once no process holds their lease, which no table shows.
    at_work: frozenset[str] = frozenset()


def version(db: Database) -> object:
    """Differs after any write, by any process. It reads no table."""
    return db.tuples(_VERSION[db.dialect])


def thread(db: Database, thread: str) -> Stored:
    at_work = db.tuples(
        "SELECT id FROM threads WHERE id = ? AND status = 'running' "
        f"UNION SELECT thread FROM effects e WHERE thread = ? AND {_UNSETTLED}",
        thread,
        thread,
    )
    return Stored([db.tuples(part, thread) for part in _PARTS_OF_A_THREAD], frozenset(id for (id,) in at_work))


def nodes_due(db: Database, thread: str) -> list[str] | None:
    """What follows the head of a running thread."""
    query = "SELECT p.next FROM threads t JOIN points p ON p.thread = t.id AND p.id = t.head WHERE t.id = ?"
    found = db.tuples(f"{query} AND t.status = 'running'", thread)
    return list(json.loads(found[0][0])) if found else None


def recent_threads(db: Database, owner: str | None, flow: str | None, limit: int) -> Stored:
    """A running thread's time is left out, or each of its steps would change the list."""
    where, values = filters({"owner = ?": owner, "flow = ?": flow})
    rows = db.tuples(
        "SELECT id, status, title, flow, CASE WHEN status <> 'running' THEN updated_at END FROM threads "
        f"WHERE status NOT IN ('new', 'deleted') AND {where} ORDER BY updated_at DESC {page(limit, 0)}",
        *values,
    )
    return Stored(rows, frozenset(id for id, status, *_ in rows if status == "running"))


def inbox(db: Database, viewer: Viewer | None) -> Stored:
    """Two sums over the waiting pauses stand for their list, which may be long."""
    mine, values = filters({"t.owner = ?": viewer and viewer.user})
    unsettled = f"SELECT e.thread FROM effects e JOIN threads t ON t.id = e.thread WHERE {_UNSETTLED} AND {mine}"
    at_work = frozenset(id for (id,) in db.tuples(unsettled, *values))
    if viewer and viewer.names:
        named = f"a.thread = p.thread AND a.pause = p.id AND a.name IN ({', '.join('?' * len(viewer.names))})"
        mine, values = f"({mine} OR EXISTS (SELECT 1 FROM pause_approvers a WHERE {named}))", [*values, *viewer.names]
    waiting = db.tuples(
        "SELECT SUM(p.number), SUM(p.number * p.number % 1000003) FROM pauses p JOIN threads t ON t.id = p.thread "
        f"WHERE p.status = 'open' AND p.checkpoint = t.head AND {mine}",
        *values,
    )
    return Stored(waiting, at_work)
