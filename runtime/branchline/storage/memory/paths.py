"""Namespaces as LangGraph's store accepts them.

The store refuses a label that is empty or holds a dot or a NUL, and reads `*` as a wildcard. Those are escaped,
and the escaped labels joined by dots are the *path* that both the store and our tables use.
"""

import re
from collections.abc import Sequence

USERS = "users"
ROOT = ""
# Stands between the root and every namespace outside `users`. No real path looks like it.
SHARED = "."

# No more than must be, so that a label such as `50%` is the same for us and for other programs.
_UNSAFE = re.compile(r"[.\x00]|%(?=25|2E|00|2A\Z|6Canggraph\Z|empty\Z)")
_ESCAPE = re.compile(r"%(25|2E|00)")
_WHOLE_LABELS = {"": "%empty", "*": "%2A", "langgraph": "%6Canggraph"}
_ESCAPED_LABELS = {escaped: label for label, escaped in _WHOLE_LABELS.items()}


def to_path(namespace: Sequence[str]) -> str:
    return ".".join(
        _WHOLE_LABELS.get(label) or _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", label) for label in namespace
    )


def to_namespace(path: str) -> list[str]:
    return [
        _ESCAPED_LABELS.get(label, _ESCAPE.sub(lambda found: chr(int(found[1], 16)), label))
        for label in store_namespace(path)
    ]


def store_namespace(path: str) -> tuple[str, ...]:
    return tuple(path.split(".")) if path else ()


def ancestry(path: str) -> list[str]:
    """The paths from the root down to this one."""
    labels = store_namespace(path)
    top = [ROOT] if labels[0] == USERS else [ROOT, SHARED]
    return top + [".".join(labels[: depth + 1]) for depth in range(len(labels))]


def within(paths: Sequence[str]) -> tuple[str, list[str | int]]:
    """SQL, and its values, for "the column `path` is in or under one of these". It cannot use an index."""
    tests: list[str] = []
    values: list[str | int] = []
    for path in paths:
        if path == ROOT:
            return "1 = 1", []
        prefix = f"{USERS if path == SHARED else path}."
        tests.append(f"substr(path || '.', 1, ?) {'<>' if path == SHARED else '='} ?")
        values += [len(prefix), prefix]
    return f"({' OR '.join(tests)})", values
