"""Regular expressions from flows. Some take for ever on the wrong text, so each search has a deadline."""

import re
import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from branchline.errors import InvalidValue

if TYPE_CHECKING:
    import regex

MAX_SEARCH_SECONDS = 1.0
MAX_PATTERN_SIZE = 100_000

_LEADING_FLAGS = r"(?:\(\?[aimsux]+\)|\(\?#[^)]*\))*"
# Escapes, sets and comments come first, because what looks like a group inside them is none.
_GROUP_SYNTAX = r"""(?sx)
    \\[0-7]{3} | \\(?P<number>[1-9][0-9]?) | \\. | \[\^?\]?(?:\\.|[^\]\\])*\] | \(\?\#[^)]*\)
    | (?P<opening>\(\?(?:P<|P=|\()) (?P<group>\w+)
"""


def search(pattern: str, text: str, *, ignore_case: bool = False) -> "regex.Match[str] | None":
    """Find `pattern` in `text`. Raises InvalidValue when the pattern is broken or too slow."""
    try:
        return _compiled(pattern, ignore_case).search(text, timeout=MAX_SEARCH_SECONDS)
    except (TimeoutError, MemoryError):
        raise _too_slow(pattern) from None


def replace(
    pattern: str, replacement: str, text: str, *, ignore_case: bool, before_writing: Callable[[int], None]
) -> str:
    """`before_writing` is told how many characters each replacement can come to, and may raise."""
    import regex

    references = replacement.count("\\")

    def expand(found: "regex.Match[str]") -> str:
        if not references:
            before_writing(len(replacement))
            return replacement
        # A group inside a lookahead can be longer than the match.
        before_writing(len(replacement) + references * max(end - start for start, end in found.regs))
        return found.expand(replacement)

    try:
        return _compiled(pattern, ignore_case).sub(expand, text, timeout=MAX_SEARCH_SECONDS)
    except (TimeoutError, MemoryError):
        raise _too_slow(pattern) from None
    except (regex.error, IndexError) as error:
        raise InvalidValue(
            f"the replacement {replacement[:40]!r} does not fit the pattern {pattern!r}: {error}"
        ) from None


def _too_slow(pattern: str) -> InvalidValue:
    return InvalidValue(
        f"the pattern {pattern!r} took over {MAX_SEARCH_SECONDS:g} s on this text; avoid nested repeats like (a+)+"
    )


@lru_cache(maxsize=512)
def require_valid(pattern: str) -> None:
    """Raise InvalidValue unless `pattern` is a regular expression in Python's syntax, of a workable size."""
    try:
        with warnings.catch_warnings(action="ignore"):
            size = _unrolled_size(re._parser.parse(pattern))  # type: ignore[attr-defined]
            re.compile(pattern)
    except (re.error, RecursionError, OverflowError, ValueError) as error:
        raise InvalidValue(f"{pattern!r} is not a regular expression: {error}") from None
    if size > MAX_PATTERN_SIZE:
        raise InvalidValue(f"the pattern {pattern!r} requires over {MAX_PATTERN_SIZE:,} repeats")


def joined(first: str, second: str) -> str:
    """One pattern that is found wherever both are. Raises InvalidValue when they cannot be joined."""
    parts = _embeddable(first, "a", 0), _embeddable(second, "b", _parsed(first).groups)
    both = "^" + "".join(rf"(?=[\s\S]*?{part})" for part in parts)
    require_valid(both)
    return both


def _embeddable(pattern: str, prefix: str, groups_before: int) -> str:
    """The pattern as a group that keeps its flags to itself, and refers only to its own groups."""
    flags = "".join(letter for letter in "aimsx" if _parsed(pattern).flags & re.RegexFlag[letter.upper()])

    def moved(found: re.Match[str]) -> str:
        if number := found["number"]:
            if int(number) + groups_before > 99:
                raise InvalidValue("together the patterns have too many groups to refer to by number")
            return rf"(?:\{int(number) + groups_before})"
        if group := found["group"]:
            return f"{found['opening']}{int(group) + groups_before if group.isdecimal() else prefix + group}"
        return found[0]

    comment, line_break = (r"|\#[^\n]*", "\n") if "x" in flags else ("", "")
    body = re.sub(_LEADING_FLAGS, "", pattern, count=1)
    return f"(?{flags}:{re.sub(_GROUP_SYNTAX + comment, moved, body)}{line_break})"


def _parsed(pattern: str) -> re.Pattern[str]:
    require_valid(pattern)
    with warnings.catch_warnings(action="ignore"):
        return re.compile(pattern)


def _unrolled_size(part: object) -> int:
    """`regex` writes out required repeats when it compiles, so (a{9999}){9999} would fill the memory."""
    part = getattr(part, "data", part)
    if not isinstance(part, list | tuple):
        return 0
    if len(part) == 2 and getattr(part[0], "name", "").endswith("_REPEAT"):
        least, _, repeated = part[1]
        return max(int(least), 1) * max(_unrolled_size(repeated), 1)
    return max(sum(map(_unrolled_size, part)), 1)


@lru_cache(maxsize=512)
def _compiled(pattern: str, ignore_case: bool) -> "regex.Pattern[str]":
    import regex

    require_valid(pattern)
    try:
        return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
    except regex.error as error:
        raise InvalidValue(f"{pattern!r} is not a regular expression: {error}") from None
