"""The text of every flow that has run, so that a thread can finish on the version that its reviewer saw."""

import json
from pathlib import Path

from branchline.language.flow import FlowSource
from branchline.storage.database import Database, dump


def pin(db: Database, source: FlowSource) -> None:
    db.execute(
        "INSERT INTO flow_versions (version, path, texts) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
        source.version,
        str(source.path),
        dump(source.texts),
    )


def pinned(db: Database, version: str) -> FlowSource:
    row = db.rows("SELECT path, texts FROM flow_versions WHERE version = ?", version)[0]
    return FlowSource(Path(row["path"].replace("\\", "/")), json.loads(row["texts"]))
