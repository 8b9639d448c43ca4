"""The records that are stored as JSON, and the key that each field is stored under.

A key is part of the stored format and never changes. A field is part of the Python interface, and can be renamed here
with no migration. A field that is not listed is not stored.
"""

from typing import Generic, TypeVar

from branchline.records import Decision, Json, Pause, Step, restored, to_json

_Record = TypeVar("_Record")


class StoredForm(Generic[_Record]):
    def __init__(self, record: type[_Record], *same: str, **renamed: str) -> None:
        """`same` are the fields that are stored under their own name. `renamed` gives the key of each other one."""
        self.record, self.keys = record, {name: name for name in same} | renamed
        self._fields = {key: name for name, key in renamed.items()}

    def encode(self, record: _Record) -> dict[str, Json]:
        return {key: to_json(value) for name, key in self.keys.items() if (value := getattr(record, name)) is not None}

    def decode(self, stored: dict[str, Json]) -> _Record:
        """The record takes the dict over."""
        if self._fields:
            stored = {self._fields.get(key, key): value for key, value in stored.items()}
        return restored(self.record, stored)


STEP = StoredForm(
    Step,
    *("node", "kind", "changed", "seconds", "text", "tool", "args", "calls", "decision", "edited", "reason"),
    *("effect", "reused", "error", "tokens", "model", "cut"),
)
# The rest of a pause has columns of its own, or comes from its thread.
QUESTION = StoredForm(
    Pause,
    *("kind", "node", "message", "allow", "tool_name", "current_args", "fields", "show", "impact", "quote"),
    *("previous", "recorded", "standing", "result_rule", "approvers", "excluded"),
)
DECISION = StoredForm(Decision, "type", "args", "message", "again", "expired", "result", "tool")
