"""Lookups, arithmetic and comparisons on plain data, with errors in a flow author's words."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from branchline.errors import TemplateError, suggestion
from branchline.language.templates.work import Work
from branchline.language.values import TYPE_WORDS, storable, type_of

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
}
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "gt": operator.gt,
    "gteq": operator.ge,
    "lt": operator.lt,
    "lteq": operator.le,
    "in": lambda item, group: item in group,
    "notin": lambda item, group: item not in group,
}


class Missing(TemplateError):
    """A name, key or position is not there. `default` and `is defined` catch this."""


class _MissingKey(Missing):
    def __init__(self, key: Any, mapping: Mapping[Any, Any]) -> None:
        self._key, self._mapping = key, mapping

    # Finding the nearest key is slow, and `default` never reads the message.
    def __str__(self) -> str:
        return f"no key {self._key!r}{suggestion(str(self._key), map(str, self._mapping))}"


def kind(value: Any) -> str:
    return "null" if value is None else TYPE_WORDS[type_of(value)]


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def lookup(owner: Any, key: Any) -> Any:
    if isinstance(key, list | dict):
        raise TemplateError(f"{kind(key)} cannot be a key")
    if isinstance(owner, Mapping):
        # Stored mappings have text keys only.
        for spelling in (key, str(key)):
            if spelling in owner:
                return owner[spelling]
        raise _MissingKey(key, owner)
    if isinstance(owner, list | str) and isinstance(key, int):
        if -len(owner) <= key < len(owner):
            return owner[key]
        raise Missing(f"no item {key} in {kind(owner)} of length {len(owner)}")
    raise Missing(f"{kind(owner)} has no key {key!r}")


def calculate(work: Work, sign: str, left: Any, right: Any) -> Any:
    if is_number(left) and is_number(right):
        if right == 0 and sign in ("/", "//", "%"):
            raise TemplateError("division by zero")
        return storable(_ARITHMETIC[sign](left, right))
    if sign == "+" and isinstance(left, str | list) and type(left) is type(right):
        return operator.add(work.sized(left), work.sized(right))
    if sign == "*" and isinstance(left, str) and isinstance(right, int):
        work.write(len(left) * max(right, 0))
        return left * right
    advice = "; join text with ~, or convert with | int" if str in (type(left), type(right)) else ""
    raise TemplateError(f"cannot use {sign} on {kind(left)} and {kind(right)}{advice}")


def compare(work: Work, name: str, left: Any, right: Any) -> bool:
    work.weighed(left)
    # Only a search reads more of the right side than there is on the left.
    if name in ("in", "notin") and not isinstance(right, dict):
        work.weighed(right)
    try:
        return _COMPARISONS[name](left, right)
    except TypeError:
        if name in ("in", "notin"):
            raise TemplateError(f"cannot look for {kind(left)} in {kind(right)}") from None
        advice = "; convert text with | int or | float" if str in (type(left), type(right)) else ""
        raise TemplateError(f"cannot compare {kind(left)} with {kind(right)}{advice}") from None


def items_of(work: Work, value: Any) -> list[Any]:
    """What a loop goes through: a list's items, a mapping's keys or a text's characters."""
    if not isinstance(value, list | dict | str):
        raise TemplateError(f"expected a list, not {kind(value)}")
    work.spend(len(value))
    return list(value)
