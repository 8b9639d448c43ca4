"""Edits of any YAML mapping, by the path of keys and list positions that leads to a value.

An edit where an anchor is defined reaches its aliases, which is what the anchor is for. An edit through an alias or
an inherited key changes that one place.
"""

from collections.abc import Callable, Sequence
from typing import Any

from branchline.language.document import YamlNode
from branchline.language.edits.matching import Items, match_items
from branchline.language.edits.rewriting import editable, read, rewrite
from branchline.language.edits.source import EditError, is_merge, walk
from branchline.language.flow import Flow
from branchline.language.problems import dotted
from branchline.language.shapes import keys_of
from branchline.language.values import plain, same

Path = Sequence[str | int]

ABSENT: Any = object()


def value_at(data: Any, path: Path) -> Any:
    """The value, or ABSENT."""
    for step in path:
        is_position = isinstance(data, list) and isinstance(step, int) and 0 <= step < len(data)
        if not (is_position or (isinstance(data, dict) and step in data)):
            return ABSENT
        data = data[step]
    return data


def with_value(data: Any, path: Path, value: Any, _depth: int = 0) -> Any:
    """A copy of `data` that shares all that is off the path. ABSENT removes the entry."""
    if _depth == len(path):
        return value
    step = path[_depth]
    if data is ABSENT or data is None:
        data = {} if isinstance(step, str) else []
    item = with_value(value_at(data, [step]), path, value, _depth + 1)
    if isinstance(data, dict) and isinstance(step, str):
        mapping = {**data, step: item} if _depth or step in data else _with_section(data, step, item)
        return {key: entry for key, entry in mapping.items() if entry is not ABSENT}
    if isinstance(data, list) and isinstance(step, int) and 0 <= step <= len(data):
        items = Items(data)
        if step == len(data):
            items.put(step, item)
        items[step] = item
        if item is ABSENT:
            items.take(step)
        return items
    raise EditError(f"{_place(path[:_depth])} has no place for {step!r}")


def _with_section(data: dict[str, Any], name: str, value: Any) -> dict[str, Any]:
    """A new top-level key goes where the format lists it, so that `state` does not land below 200 nodes."""
    order, entries = list(keys_of(Flow)), list(data.items())
    later = order[order.index(name) :] if name in order else []
    entries.insert(next((place for place, key in enumerate(data) if key in later), len(data)), (name, value))
    return dict(entries)


def with_key(mapping: dict[str, Any], old: str, new: str) -> dict[str, Any]:
    if new != old and new in mapping:
        raise EditError(f"there is already a {new!r} here; choose another name")
    return {new if key == old else key: item for key, item in mapping.items()}


def set_value(text: str, path: Path, value: Any) -> str:
    """Missing parents are created. A mapping or a list changes only in the parts that differ."""
    return _change(text, plain(list(path)), lambda _: plain(value))


def delete(text: str, path: Path) -> str:
    return text if value_at(read(text), path) is ABSENT else _change(text, path, lambda _: ABSENT)


def insert(text: str, path: Path, value: Any, index: int | None = None) -> str:
    """Into the list at `path`, which is created if absent. With no index, at the end."""

    def inserted(items: Any) -> list[Any]:
        changed = Items([] if items is ABSENT or items is None else _require(list, items, path))
        changed.put(len(changed) if index is None else index, plain(value))
        return changed

    return _change(text, path, inserted)


def move(text: str, path: Path, index: int) -> str:
    """Move the list item at `path` to `index`."""
    _require_present(text, path)

    def moved(items: Any) -> list[Any]:
        changed = Items(_require(list, items, path[:-1]))
        changed.put(index, changed.take(int(path[-1])))
        return changed

    return _change(text, path[:-1], moved)


def rename_key(text: str, path: Path, new: str) -> str:
    _require_present(text, path)
    return _change(text, path[:-1], lambda it: with_key(_require(dict, it, path[:-1]), str(path[-1]), plain(new)))


def _place(path: Path) -> str:
    return dotted(tuple(path)) or "the file"


def _require(kind: type, value: Any, path: Path) -> Any:
    if not isinstance(value, kind):
        raise EditError(f"{_place(path)} is not a {'list' if kind is list else 'mapping'}")
    return value


def _require_present(text: str, path: Path) -> None:
    if not path or value_at(read(text), path) is ABSENT:
        raise EditError(f"there is no entry at {_place(path)}")


def _change(text: str, path: Path, change: Callable[[Any], Any]) -> str:
    root, old = editable(text).root, read(text)
    data = _require(dict, with_value(old, path, change(value_at(old, path))), ())
    has_aliases = root and "*" in text and any(node.target for node in walk(root))
    return rewrite(text, _shared(root, data, {}) if root and has_aliases else data)


def _shared(node: YamlNode, value: Any, changed: dict[YamlNode, Any]) -> Any:
    """`value`, which is wanted for `node`, with what changes under an anchor passed on to its aliases."""
    if node.target:
        return changed.get(node.target, value) if same(node.value, value) else value
    if node.kind == "sequence" and isinstance(value, list):
        parts = match_items(node.value, value)
        passed_on: Any = [
            part.value if part.old is None else _shared(node.items[part.old], part.value, changed) for part in parts
        ]
    elif node.kind == "mapping" and isinstance(value, dict):
        passed_on = _shared_entries(node, value, changed)
    else:
        passed_on = value
    changed[node] = value if same(value, passed_on) else passed_on
    return changed[node]


def _shared_entries(node: YamlNode, value: dict[str, Any], changed: dict[YamlNode, Any]) -> dict[str, Any]:
    result, inherited = dict(value), dict[str, Any]()
    for key, child in node.entries:
        if is_merge(key):
            for source in child.items or [child]:
                merged = changed.get(source.resolved)
                inherited = (merged if isinstance(merged, dict) else source.value) | inherited
        elif key.text in value:
            result[key.text] = _shared(child, value[key.text], changed)
    written = {key.text for key, _ in node.entries}
    for name in {**node.value, **inherited}:
        if name not in written and same(node.value.get(name, ABSENT), value.get(name, ABSENT)):
            result = with_value(result, [name], inherited.get(name, ABSENT))
    return result
