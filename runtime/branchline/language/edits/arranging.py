"""Removing entries from a collection and putting new ones in, leaving the others' text alone."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from branchline.language.edits.source import Entry, Source

# What a collection holds afterwards: the positions of entries that stay, and the text of new ones.
Order = Sequence[int | str]


def _gaps(order: Order, count: int) -> list[tuple[int, int, list[str]]]:
    """The changes between entries that stay: the written entries from `start` to `end` give way to the new texts."""
    kept = [-1, *(part for part in order if isinstance(part, int)), count]
    arrivals, previous = dict[int, list[str]](), -1
    for is_new, parts in groupby(order, lambda part: isinstance(part, str)):
        if is_new:
            arrivals[previous] = list(map(str, parts))
        else:
            previous = int(list(parts)[-1])
    gaps = [(left + 1, right, arrivals.get(left, [])) for left, right in pairwise(kept)]
    return [(start, end, texts) for start, end, texts in gaps if texts or start < end]


def top_of(source: Source, entries: list[Entry], place: int, floor: int) -> int:
    return source.above(entries[place], source.below(entries[place - 1]) if place else floor)


def arrange_lines(source: Source, entries: list[Entry], order: Order, floor: int) -> None:
    """Block style. A new text is whole lines. No comment before `floor` belongs to an entry."""
    for start, end, texts in _gaps(order, len(entries)):
        if start == 0 and not source.opens_line(entries[0].start):
            _after_dash(source, entries, end, texts)
            continue
        is_tall = any(text.count(source.newline) > 1 for text in texts)
        blank = source.newline if is_tall and _is_airy(source, entries, start, floor) else ""
        if start < end:
            top, bottom = top_of(source, entries, start, floor), source.below(entries[end - 1])
            if not texts:
                top, bottom = _with_separator(source, entries, start, end, top, bottom)
            source.splice(top, bottom, blank.join(texts))
        elif start:
            bottom = source.below(entries[start - 1])
            before = "" if source.keeps_blank_lines(entries[start - 1].value) else blank
            source.splice(bottom, bottom, before + blank.join(texts))
        else:
            top = top_of(source, entries, 0, floor)
            source.splice(top, top, blank.join(texts) + blank)


def _after_dash(source: Source, entries: list[Entry], end: int, texts: list[str]) -> None:
    """The first entry shares its line with the dash of an outer list."""
    start = entries[0].start
    indent, text = " " * source.column(start), "".join(texts).lstrip(" ")
    if not end:
        source.splice(start, start, text + indent)
        return
    bottom = source.below(entries[end - 1])
    pulled_up = len(indent) if not text and source.text.startswith(indent, bottom) else 0
    source.splice(start, bottom + pulled_up, text)


def _is_airy(source: Source, entries: list[Entry], place: int, floor: int) -> bool:
    """Whether the entries around this place have a blank line between them."""
    neighbour = min(max(place, 1), len(entries) - 1)
    return neighbour > 0 and source.is_blank(source.line_start(top_of(source, entries, neighbour, floor) - 1))


def _with_separator(
    source: Source, entries: list[Entry], start: int, end: int, top: int, bottom: int
) -> tuple[int, int]:
    """Take along the blank line that set the removed entries apart."""
    if start == 0:
        return top, source.next_line(bottom) if source.is_blank(bottom) else bottom
    if source.keeps_blank_lines(entries[start - 1].value):
        while source.is_blank(bottom):
            bottom = source.next_line(bottom)
        return top, bottom
    above = source.line_start(top - 1)
    return above if source.is_blank(above) and (end == len(entries) or source.is_blank(bottom)) else top, bottom


def arrange_brackets(source: Source, entries: list[Entry], order: Order) -> None:
    """Flow style. At least one written entry stays."""
    for start, end, texts in _gaps(order, len(entries)):
        involved = entries[start:end] or [entries[max(start - 1, 0)]]
        if all(_has_own_line(source, entry) for entry in involved):
            _between_lines(source, entries, start, end, texts)
        elif end < len(entries):
            source.splice(entries[start].start, entries[end].start, "".join(f"{text}, " for text in texts))
        else:
            source.splice(entries[start - 1].end, entries[-1].end, "".join(f", {text}" for text in texts))


def _has_own_line(source: Source, entry: Entry) -> bool:
    return source.opens_line(entry.start) and bool(re.fullmatch(r"\s*,?\s*(#.*)?", source.rest_of_line(entry.end)))


def _between_lines(source: Source, entries: list[Entry], start: int, end: int, texts: list[str]) -> None:
    indent = " " * source.column(entries[start if start < end else max(start - 1, 0)].start)
    lines = [f"{indent}{text}," for text in texts]
    if end == len(entries) and not source.text.startswith(",", source.past_gap(entries[-1].end)):
        # The last entry had no comma, so the new last one has none.
        last_kept = entries[start - 1].end
        if lines:
            lines[-1] = lines[-1].removesuffix(",")
        if lines and start == end:
            source.splice(last_kept, last_kept, ",")
        elif not lines:
            source.splice(source.past_gap(last_kept), source.past_gap(last_kept) + 1)
    if start < end:
        top, bottom = source.line_start(entries[start].start), source.next_line(entries[end - 1].end)
    else:
        top = bottom = source.next_line(entries[start - 1].end) if start else source.line_start(entries[0].start)
    source.splice(top, bottom, source.joined(lines))
