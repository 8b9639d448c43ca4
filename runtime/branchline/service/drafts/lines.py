"""Texts as lines: merging two changes, showing a difference, and giving line endings back."""

import re
from difflib import SequenceMatcher, unified_diff
from functools import lru_cache
from itertools import pairwise

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")

# The old lines from `start` to `end` become these.
Change = tuple[int, int, tuple[str, ...]]


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _lines(text: str) -> list[str]:
    return _LINE.findall(text)


def _shared_run(left: list[str], right: list[str]) -> int:
    pairs = enumerate(zip(left, right, strict=False))
    return next((place for place, (one, other) in pairs if one != other), min(len(left), len(right)))


def _changes(old: list[str], new: list[str]) -> list[Change]:
    # Most edits are small, and the matcher is slow on a long file whose lines repeat.
    head = _shared_run(old, new)
    tail = _shared_run(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    return [
        (head + start, head + end, tuple(new[new_start:new_end]))
        for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]


def _applied(lines: list[str], changes: list[Change]) -> str:
    for start, end, new in reversed(changes):
        lines[start:end] = new
    return "".join(lines)


def with_endings_of(original: str, text: str) -> str:
    """A browser's editor knows only "\\n". Lines that stayed get their own ending back, and new ones the first."""
    first_break = re.search(r"\r\n|\r|\n", original)
    if "\r" in text or "\r" not in original or not first_break:
        return text
    changes = _changes(_lines(with_newlines(original)), _lines(text))
    ended = [(start, end, tuple(line.replace("\n", first_break[0]) for line in new)) for start, end, new in changes]
    return _applied(_lines(original), ended)


@lru_cache(maxsize=8)
def merge(base: str, mine: str, theirs: str) -> str | None:
    """Both changes to `base`, with the line endings of `theirs`. None when they touch the same place."""
    lines = _lines(with_newlines(base))
    changes = sorted({change for text in (mine, theirs) for change in _changes(lines, _lines(with_newlines(text)))})
    if any(later[0] <= earlier[1] for earlier, later in pairwise(changes)):
        return None
    return with_endings_of(theirs, _applied(lines, changes))


def difference(old: str, new: str, old_name: str, new_name: str) -> str:
    """A unified diff that overlooks line endings, which git may convert."""
    lines = unified_diff(_lines(with_newlines(old)), _lines(with_newlines(new)), old_name, new_name)
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
