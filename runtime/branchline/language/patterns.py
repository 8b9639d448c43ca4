"""Regular expressions from flows. Some take for ever on the wrong text, so each search has a deadline."""

from functools import lru_cache
from typing import TYPE_CHECKING

from branchline.errors import InvalidValue

if TYPE_CHECKING:
    import regex

MAX_SEARCH_SECONDS = 1.0
MAX_PATTERN_SIZE = 100_000


def search(pattern: str, text: str, *, ignore_case: bool = False) -> "regex.Match[str] | None":
    """Find `pattern` in `text`. Raises InvalidValue when the pattern is broken or too slow."""
    try:
        return _compiled(pattern, ignore_case).search(text, timeout=MAX_SEARCH_SECONDS)
    except (TimeoutError, MemoryError):
        raise InvalidValue(
            f"the pattern {pattern!r} took over {MAX_SEARCH_SECONDS:g} s on this text; avoid nested repeats like (a+)+"
        ) from None


@lru_cache(maxsize=512)
def require_valid(pattern: str) -> None:
    """Raise InvalidValue unless `pattern` is a regular expression in Python's syntax, of a workable size."""
    import re
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            size = _unrolled_size(re._parser.parse(pattern))  # type: ignore[attr-defined]
            re.compile(pattern)
    except (re.error, RecursionError, OverflowError, ValueError) as error:
        raise InvalidValue(f"{pattern!r} is not a regular expression: {error}") from None
    if size > MAX_PATTERN_SIZE:
        raise InvalidValue(f"the pattern {pattern!r} requires over {MAX_PATTERN_SIZE:,} repeats")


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
