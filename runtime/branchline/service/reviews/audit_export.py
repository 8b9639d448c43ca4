"""The audit trail as CSV that a spreadsheet opens as text."""

import csv
import io
import json
from collections.abc import Iterable
from datetime import UTC, datetime

from branchline.records import AuditEntry, Json

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def to_csv(entries: Iterable[AuditEntry]) -> str:
    # The byte order mark tells Excel that this is UTF-8.
    text = io.StringIO("\ufeff", newline="")
    text.seek(1)
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(["id", "at", "thread", "user", "action", "branch", "subject", "args", "result"])
    for entry in entries:
        at = datetime.fromtimestamp(entry.at, UTC).isoformat(timespec="seconds")
        cells = [
            entry.id,
            at,
            entry.thread,
            entry.user,
            entry.action,
            entry.branch,
            entry.subject,
            entry.args,
            entry.result,
        ]
        writer.writerow([_cell(value) for value in cells])
    return text.getvalue()


def _cell(value: Json) -> str:
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r", "\n")) else text
