"""Python source as text: literals, calls that break over lines when long, and names that collide with nothing."""

import builtins
import json
import keyword
import re
import unicodedata
from collections.abc import Iterable
from textwrap import indent
from typing import Any

_WIDTH = 88
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff]")


class Code(str):
    """Source that stands for itself inside a literal."""


def indented(text: str) -> str:
    return indent(text, "    ")


def enclosed(opening: str, parts: Iterable[str], closing: str) -> Code:
    parts = list(parts)
    line = opening + ", ".join(parts) + closing
    if (len(line) <= _WIDTH and "\n" not in line) or not parts:
        return Code(line)
    return Code(f"{opening}\n" + "".join(f"{indented(part)},\n" for part in parts) + closing)


def literal(value: Any) -> Code:
    if isinstance(value, Code):
        return value
    if isinstance(value, dict):
        return enclosed("{", (f"{literal(key)}: {literal(item)}" for key, item in value.items()), "}")
    if isinstance(value, list):
        return enclosed("[", map(literal, value), "]")
    if not isinstance(value, str):
        return Code(repr(value))
    pieces = (
        re.findall(rf".{{1,{_WIDTH - 8}}}(?:\n| |\Z)|.{{1,{_WIDTH}}}|\n", value) if len(value) > _WIDTH else [value]
    )
    quoted = [f'"{_escaped(piece)}"' for piece in pieces]
    return Code(quoted[0] if len(quoted) == 1 else "(\n" + indented("\n".join(quoted)) + "\n)")


def _escaped(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False)[1:-1])


def call(function: str, /, *arguments: Any, **keywords: Any) -> Code:
    """Keywords that are None are left out."""
    named = [f"{name}={literal(value)}" for name, value in keywords.items() if value is not None]
    return enclosed(f"{function}(", [*map(literal, arguments), *named], ")")


def chained(parts: list[str], operator: str) -> Code:
    """In parentheses, so that it can stand anywhere."""
    line = f" {operator} ".join(parts)
    if len(parts) == 1:
        return Code(line)
    if len(line) <= _WIDTH and "\n" not in line:
        return Code(f"({line})")
    return Code("(\n" + indented(f"\n{operator} ".join(parts)) + "\n)")


def docstring(text: str) -> str:
    body = "\n".join(_escaped(line) for line in text.strip().split("\n"))
    # A quote needs its backslash only beside another, or at the end.
    body = re.sub(r'\\\\|\\"(?!\\"|\Z)', lambda found: '"' if found[0] == '\\"' else found[0], body)
    return f'"""{body}\n"""' if "\n" in body else f'"""{body}"""'


def function(name: str, body: list[str], *, about: str = "", decorators: Iterable[str] = ()) -> str:
    lines = [docstring(about), *body] if about.strip() else body
    return "\n".join([*(f"@{each}" for each in decorators), f"def {name}(state):", *map(indented, lines)])


class Names:
    def __init__(self, reserved: Iterable[str]) -> None:
        self._taken = {*reserved, *dir(builtins), *keyword.kwlist}

    def unused(self, wanted: str) -> str:
        """The nearest identifier that nothing has claimed. Python folds look-alike letters, so this does too."""
        name = "".join(sign if f"a{sign}".isidentifier() else "_" for sign in unicodedata.normalize("NFKC", wanted))
        name = name if name.isidentifier() else f"n{name}"
        while name in self._taken:
            name += "_"
        return name

    def claim(self, wanted: str) -> str:
        self._taken.add(name := self.unused(wanted))
        return name
