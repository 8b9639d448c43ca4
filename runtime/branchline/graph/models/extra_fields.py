"""Further request fields as people type them: a JSON object, or NAME=VALUE, which no shell mangles."""

import json
import re
from collections.abc import Iterable
from typing import Any

from branchline.errors import InvalidValue
from branchline.language.values import brief

_ASSIGNMENT = re.compile(r"([\w-]+(?:\.[\w-]+)*)\s*=\s*(.+)")
_FORMS = "write a JSON object, or NAME=VALUE such as enable_thinking=false or thinking.type=disabled"


def read_extra(entries: Iterable[str]) -> dict[str, Any]:
    """Each entry is one object, or assignments, one a line. A dot in a name goes into an object."""
    fields: dict[str, Any] = {}
    for entry in map(str.strip, entries):
        if entry.startswith("{"):
            fields |= _json(entry)
        else:
            for line in filter(None, map(str.strip, entry.splitlines())):
                _assign(fields, line)
    return fields


def _assign(fields: dict[str, Any], line: str) -> None:
    if not (assignment := _ASSIGNMENT.fullmatch(line)):
        raise InvalidValue(f"extra: cannot read {brief(line)}; {_FORMS}")
    *parents, name = assignment[1].split(".")
    for parent in parents:
        fields = fields.setdefault(parent, {})
        if not isinstance(fields, dict):
            raise InvalidValue(f"extra: {parent} has a value already, so it cannot hold {assignment[1]}")
    fields[name] = _value(assignment[2])


def _value(text: str) -> Any:
    if text.startswith(("{", "[", '"')):
        return _json(text)
    try:
        # Providers' Python samples, and PowerShell, write False.
        return json.loads(text.lower())
    except ValueError:
        return text


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidValue(f"extra: {brief(text)} is not valid JSON ({error}); {_FORMS}") from None
