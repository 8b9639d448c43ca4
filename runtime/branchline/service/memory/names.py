"""Namespaces as people write them, and the limits on what a memory may hold."""

import json
import re
import time
from collections.abc import Sequence
from typing import Any

from branchline.errors import InvalidValue
from branchline.language.values import MAX_DURATION_SECONDS, plain
from branchline.storage.database import dump
from branchline.storage.memory.paths import to_path

MOST_LABELS = 16
# PostgreSQL indexes a path and a key together, in at most 2,700 bytes.
NAME_BYTES = 1_000
VALUE_BYTES = 1_000_000
_NUL_IN_JSON = re.compile(r"(?<!\\)(?:\\\\)*\\u0000")


def labels_of(namespace: str | Sequence[str]) -> list[str]:
    """Read `a/b/c`, or a list of labels, or that list as JSON text (for labels that are empty or hold a slash)."""
    if not isinstance(namespace, str):
        labels = list(namespace)
    elif namespace.startswith("["):
        try:
            labels = json.loads(namespace)
        except (ValueError, RecursionError):
            raise InvalidValue(f'the namespace {namespace!r} is neither a/b/c nor a list such as ["a", "b"]') from None
    else:
        labels = [label for label in namespace.split("/") if label]
    if not all(isinstance(label, str) for label in labels):
        raise InvalidValue(f"each label of the namespace {labels!r} must be text")
    if len(labels) > MOST_LABELS:
        raise InvalidValue(f"the namespace has {len(labels)} labels, and the limit is {MOST_LABELS}")
    _check_size("the namespace", to_path(labels), NAME_BYTES)
    return labels


def spell(labels: Sequence[str]) -> str:
    """The text that `labels_of` reads back."""
    text = "/".join(labels)
    if text.startswith("[") or any(not label or "/" in label for label in labels):
        return json.dumps(list(labels), ensure_ascii=False)
    return text


def checked_key(key: str) -> str:
    if not isinstance(key, str) or not key.strip() or "\0" in key:
        raise InvalidValue(f"a memory's key must be text that is not blank and has no NUL character, not {key!r}")
    _check_size("the key", key, NAME_BYTES)
    return key


def checked_value(value: Any) -> dict[str, Any]:
    """Plain JSON data, with anything but a mapping wrapped as {value: ...}."""
    data = plain(value)
    mapping = data if isinstance(data, dict) else {"value": data}
    text = dump(mapping)
    _check_size("the value", text, VALUE_BYTES)
    if _NUL_IN_JSON.search(text):
        raise InvalidValue("the value holds a NUL character, which PostgreSQL cannot store. Remove it")
    return mapping


def checked_expiry(moment: float) -> float:
    if not moment <= time.time() + MAX_DURATION_SECONDS:
        raise InvalidValue("the expiry is over 100 years away. Leave it out, or give seconds and not milliseconds")
    return moment


def _check_size(what: str, text: str, limit: int) -> None:
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise InvalidValue(f"{what} is not valid Unicode text") from None
    if size > limit:
        raise InvalidValue(f"{what} takes {size:,} bytes, and the limit is {limit:,}. Shorten it")
