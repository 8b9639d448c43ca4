"""How a value is written as YAML, so that this loader and YAML 1.1 tools read the same thing back."""

import json
import re
from dataclasses import dataclass, field, replace
from typing import Any

# Short collections go on one line, in brackets.
_LINE_BUDGET = 90

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_NOT_PLAIN = re.compile(r"""^[\s\-?:,\[\]{}#&*!|>'"%@`]|[\s:]$|:\s|\s\#|[\t\n]|^\.\.\.""")
_NOT_PLAIN_IN_BRACKETS = re.compile(r"[,\[\]{}:?]")
_LOOKS_TYPED = re.compile(
    r"|~|=|<<|null|true|false|yes|no|on|off|[-+]?\.(inf|nan)|[-+]?\.?\d[\d_.:]*(e[-+]?\d+)?"
    r"|[-+]?0[xob][\da-f_]+|\d{4}-\d\d?-\d\d?([t ].*)?",
    re.IGNORECASE,
)


def scalar(value: Any, *, style: str | None = None, in_brackets: bool = False) -> str:
    """One line. `style` is that of the text being replaced: a quote, or "" for plain."""
    if not isinstance(value, str):
        # YAML 1.1 reads 1e+20 as text.
        return re.sub(r"^(-?[0-9]+)e", r"\1.0e", json.dumps(value))
    one_line = "\n" not in value and not _UNPRINTABLE.search(value)
    wants_quotes = style in ("'", '"') or (style is None and "{{" in value)
    if one_line and not wants_quotes and _can_be_plain(value, in_brackets):
        return value
    if one_line and (style == "'" or (style != '"' and "'" not in value and re.search(r'["\\]', value))):
        return "'" + escaped(value, "'") + "'"
    return '"' + escaped(value, '"') + '"'


def escaped(text: str, style: str) -> str:
    """The text as it stands between quotes of this style."""
    if style == '"':
        return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False)[1:-1])
    return text.replace("'", "''") if style == "'" else text


def _can_be_plain(text: str, in_brackets: bool) -> bool:
    if in_brackets and _NOT_PLAIN_IN_BRACKETS.search(text):
        return False
    return not _NOT_PLAIN.search(text) and not _LOOKS_TYPED.fullmatch(text)


def bracketed(value: Any, style: str | None = None) -> str:
    """Any value in flow style, on one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{bracketed(key)}: {bracketed(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(bracketed, value)) + "]"
    return scalar(value, style=style, in_brackets=True)


def is_short(value: Any) -> bool:
    """Whether a collection reads well on one line."""
    items = list(value.values()) if isinstance(value, dict) else value
    if any(isinstance(item, dict) or (isinstance(item, str) and "\n" in item) for item in items):
        return False
    return len(bracketed(value)) <= _LINE_BUDGET


def fits_block(value: Any) -> bool:
    """Whether a `|` block can hold this value with no indentation digit and no blank lines at its end."""
    if not isinstance(value, str) or _UNPRINTABLE.search(value):
        return False
    lines = value.removesuffix("\n").split("\n")
    return bool(lines[-1].strip()) and not value.lstrip("\n")[0].isspace()


@dataclass(frozen=True)
class Spelled:
    """A value in block context: what follows the colon or the dash, and the whole lines below."""

    head: str
    lines: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Speller:
    """Writes block style, indented as the rest of the file is."""

    step: int
    list_step: int
    # Off for a second try: a comment that follows a `|` block can become part of it.
    blocks: bool
    # Inside a list's item, short mappings go in brackets too.
    compact: bool = False

    def value(self, value: Any, column: int, *, brackets: bool | None = None, style: str | None = None) -> Spelled:
        """The value of a key or a dash that stands at `column`. `brackets` is the neighbours' habit, if any."""
        if isinstance(value, dict | list):
            if brackets is None:
                brackets = self.compact or isinstance(value, list)
            if not value or (brackets and is_short(value)):
                return Spelled(bracketed(value))
            if isinstance(value, dict):
                pairs = (self.pair(key, item, column + self.step) for key, item in value.items())
                return Spelled("", [line for pair in pairs for line in pair])
            return Spelled("", [line for item in value for line in self.item(item, column + self.list_step)])
        if self.blocks and fits_block(value) and "\n" in value:
            return self.block(value, column + self.step)
        return Spelled(scalar(value, style=style))

    def block(self, text: str, column: int) -> Spelled:
        lines = [" " * column + line if line else "" for line in text.removesuffix("\n").split("\n")]
        return Spelled("|" if text.endswith("\n") else "|-", lines)

    def pair(self, key: str, value: Any, column: int, brackets: bool | None = None) -> list[str]:
        spelled = self.value(value, column, brackets=brackets)
        return [f"{' ' * column}{scalar(key)}: {spelled.head}".rstrip(" "), *spelled.lines]

    def item(self, value: Any, column: int, brackets: bool | None = None) -> list[str]:
        spelled = self.after_dash(value, column, brackets=brackets)
        if spelled.head:
            return [f"{' ' * column}- {spelled.head}", *spelled.lines]
        return [f"{' ' * column}- {spelled.lines[0][column + 2 :]}", *spelled.lines[1:]]

    def after_dash(self, value: Any, column: int, *, brackets: bool | None = None, style: str | None = None) -> Spelled:
        if not isinstance(value, dict | list):
            return self.value(value, column, style=style)
        if not value or (brackets is not False and is_short(value)):
            return Spelled(bracketed(value))
        # The entries line up two columns in, whatever the file's step, so that the first can share the dash's line.
        if isinstance(value, dict):
            pairs = (replace(self, compact=True).pair(key, item, column + 2) for key, item in value.items())
            return Spelled("", [line for pair in pairs for line in pair])
        return Spelled("", [line for item in value for line in self.item(item, column + 2)])
