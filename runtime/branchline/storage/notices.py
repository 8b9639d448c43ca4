"""Which pauses the webhook has been told of. `Pauses.unannounced` gives the others."""

import time

from branchline.records import Pause
from branchline.storage.database import Database


def claim(db: Database, pause: Pause) -> int:
    """The number of this attempt, or 0 if another instance is making it. The wait doubles each time."""
    now = time.time()
    claimed = db.row(
        "INSERT INTO pause_notices AS n (thread, pause, attempts, retry_at) VALUES (?, ?, 1, ?) "
        "ON CONFLICT (thread, pause) DO UPDATE SET attempts = n.attempts + 1, retry_at = ? + 30 * (1 << n.attempts) "
        "WHERE n.retry_at <= ? RETURNING attempts",
        *(pause.thread, pause.id, now + 30, now, now),
    )
    return claimed["attempts"] if claimed else 0


def close(db: Database, pause: Pause) -> None:
    """Make no further attempt."""
    db.update("pause_notices", {"thread": pause.thread, "pause": pause.id}, retry_at=None)
