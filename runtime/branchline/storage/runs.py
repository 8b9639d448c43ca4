"""Runs: each stretch of work from a message, a decision or a fork to the next stop."""

import time
import uuid

from branchline.records import Run, RunStatus
from branchline.storage.database import Database, filters, page


def begin(db: Database, thread: str) -> str:
    run = str(uuid.uuid4())
    db.insert("runs", thread=thread, id=run, status="running", created_at=time.time())
    return run


def end(db: Database, thread: str, run: str, status: RunStatus, checkpoint: str) -> None:
    db.update("runs", {"thread": thread, "id": run}, status=status, checkpoint=checkpoint, ended_at=time.time())


def find(db: Database, thread: str, run: str | None, limit: int | None, offset: int) -> list[Run]:
    where, values = filters({"thread = ?": thread, "id = ?": run})
    query = f"SELECT id, thread, status, checkpoint, created_at, ended_at FROM runs WHERE {where}"
    return [Run(*row) for row in db.tuples(f"{query} ORDER BY created_at DESC {page(limit, offset)}", *values)]
