"""What a test expects against what happened."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import ndiff
from typing import Any

from branchline.errors import InvalidValue, suggestion
from branchline.language import patterns
from branchline.language.problems import KeyPath, dotted
from branchline.language.templates import as_text
from branchline.language.values import brief

_SHOWN_CHARACTERS = 400


@dataclass(frozen=True)
class Difference:
    path: KeyPath
    lines: list[str]

    def __str__(self) -> str:
        return "\n".join([f"{dotted(self.path)}:", *(f"  {line}" for line in self.lines)])


def fits(expected: Any, actual: Any) -> bool:
    return next(differences(expected, actual, ()), None) is None


def differences(expected: Any, actual: Any, path: KeyPath) -> Iterator[Difference]:
    """A mapping is compared on the keys that the test names, and a list item by item."""
    if isinstance(expected, dict) and expected and all(key in _OPERATORS for key in expected):
        for operator, operand in expected.items():
            words, holds = _OPERATORS[operator]
            try:
                if not holds(operand, actual):
                    yield Difference(path, [f"expected {words} {_shown(operand)}", f"got {_shown(actual)}"])
            except InvalidValue as error:
                yield Difference(path, [str(error)])
    elif isinstance(expected, dict) and isinstance(actual, dict) and expected:
        for key, item in expected.items():
            if key in actual:
                yield from differences(item, actual[key], (*path, key))
            else:
                yield Difference((*path, key), [f"there is no {key!r}{suggestion(key, actual)}"])
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, (wanted, item) in enumerate(zip(expected, actual, strict=True)):
            yield from differences(wanted, item, (*path, index))
    elif expected != actual or isinstance(expected, bool) != isinstance(actual, bool):
        yield Difference(path, _contrast(expected, actual))


def _contains(part: Any, whole: Any) -> bool:
    if isinstance(whole, list):
        return any(fits(part, item) for item in whole)
    return isinstance(whole, str | dict) and as_text(part) in whole


_OPERATORS = {
    "$contains": ("it to contain", _contains),
    "$matches": ("it to match", lambda pattern, it: it is not None and patterns.search(as_text(pattern), as_text(it))),
    "$not": ("anything but", lambda unwanted, it: not fits(unwanted, it)),
}


def _shown(value: Any) -> str:
    return brief(value, _SHOWN_CHARACTERS)


def _contrast(expected: Any, actual: Any) -> list[str]:
    texts = isinstance(expected, str) and isinstance(actual, str)
    is_long = max(len(as_text(expected)), len(as_text(actual))) > _SHOWN_CHARACTERS
    if not (is_long or (texts and "\n" in expected + actual)):
        return [f"expected {_shown(expected)}", f"got      {_shown(actual)}"]
    old, new = (it if texts else json.dumps(it, ensure_ascii=False, indent=2) for it in (expected, actual))
    return ["- expected, + got", *(line.rstrip("\n") for line in ndiff(old.split("\n"), new.split("\n")))]
