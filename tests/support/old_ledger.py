"""Takes from a ledger all that release 0.1.0 did not write."""

import sqlite3
from contextlib import closing


def as_format_3(db):
    with closing(sqlite3.connect(db)) as connection, connection:
        own_calls = "undo_of IS NOT NULL AND key NOT LIKE '%-undo'"
        connection.execute(
            f"UPDATE effects SET status = 'done' WHERE id IN (SELECT undo_of FROM effects WHERE {own_calls})"
        )
        connection.execute(f"UPDATE effects SET undo_of = NULL WHERE {own_calls}")
        connection.execute(
            "UPDATE effects SET refused = '[]', turn = id, digest = '', likeness = '{}', takes_back = '[]', "
            "undo_tool = NULL, undo_digest = NULL, undo_likeness = NULL"
        )
