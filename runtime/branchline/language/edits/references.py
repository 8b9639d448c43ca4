"""Changing or dropping one place where a flow's data names a node, a field or a tool."""

from typing import Any

from branchline.language.edits.paths import ABSENT, value_at, with_key, with_value
from branchline.language.problems import KeyPath
from branchline.language.shapes import Marked

Data = dict[str, Any]


def section(data: Any, *path: str | int) -> Data:
    """The mapping at `path`. A draft may hold anything there, which counts as empty."""
    value = value_at(data, path)
    return value if isinstance(value, dict) else {}


def listed(value: Any) -> list[Any]:
    """One name, or a list, as a list."""
    return [] if value is ABSENT or value is None else list(value) if isinstance(value, list) else [value]


def pointing_at(data: Data, mark: Marked, name: str) -> Data:
    if mark.is_key:
        return dict(with_value(data, mark.path[:-1], with_key(value_at(data, mark.path[:-1]), mark.value, name)))
    return dict(with_value(data, mark.path, name))


def without(data: Data, path: KeyPath) -> Data:
    """Drop the entry, and with it a route that leads nowhere and a list that is left empty."""
    if path[-1] == "to" and isinstance(path[-2], int):
        return without(data, path[:-1])
    data = dict(with_value(data, path, ABSENT))
    rest = value_at(data, path[:-1])
    if rest == []:
        return without(data, path[:-1])
    if isinstance(rest, list) and len(rest) == 1 and path[-2] in ("next", "start", "to"):
        only = rest[0].get("to") if isinstance(rest[0], dict) and rest[0].keys() == {"to"} else rest[0]
        if not isinstance(only, dict):
            return dict(with_value(data, path[:-1], only))
    return data
