"""The text under a parsed document: where its lines, indicators and comments are, and the splices made to it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from branchline.errors import Refused
from branchline.language.document import YamlNode

LINE_BREAK = re.compile(r"\r\n|\r|\n")
_GAP = re.compile(r"(?:\s+|#[^\r\n]*)*")
_PROPERTIES = re.compile(r"(?:[&!][^\s,\[\]{}]*\s*)*")


class EditError(Refused):
    """The edit cannot be made. The text stays as it was."""


@dataclass(frozen=True)
class Entry:
    """A key and its value, or a list's item."""

    key: YamlNode | None
    value: YamlNode
    # At the key, the dash, or the item itself inside brackets.
    start: int
    # Just after the colon or the dash.
    indicator: int
    end: int


def walk(node: YamlNode) -> Iterator[YamlNode]:
    """The node and all that is written inside it, in order."""
    yield node
    for child in node.items or (part for entry in node.entries for part in entry):
        yield from walk(child)


def is_merge(key: YamlNode) -> bool:
    return key.text == "<<" and not key.style


class Source:
    def __init__(self, text: str) -> None:
        first_break = LINE_BREAK.search(text)
        self.newline = first_break[0] if first_break else "\n"
        # Every line has an ending while it is edited.
        self.text = text if text.endswith(("\n", "\r")) or not text else text + self.newline
        self._starts = [int(text.startswith("\ufeff")), *(found.end() for found in LINE_BREAK.finditer(self.text))]
        self._splices: list[tuple[int, int, str]] = []

    def splice(self, start: int, end: int, text: str = "") -> None:
        self._splices.append((start, end, text))

    def spliced(self) -> str:
        parts, done = [], 0
        # The sort is stable, so what is inserted at one place keeps its order.
        for start, end, text in sorted(self._splices, key=lambda splice: splice[:2]):
            parts += [self.text[done:start], text]
            done = max(done, end)
        return "".join(parts) + self.text[done:]

    def joined(self, lines: list[str]) -> str:
        return "".join(line + self.newline for line in lines)

    def line_start(self, offset: int) -> int:
        return self._starts[bisect_right(self._starts, offset) - 1]

    def next_line(self, offset: int) -> int:
        following = bisect_right(self._starts, offset)
        return self._starts[following] if following < len(self._starts) else len(self.text)

    def rest_of_line(self, offset: int) -> str:
        return self.text[offset : self.next_line(offset)].rstrip("\r\n")

    def line_end(self, offset: int) -> int:
        return offset + len(self.rest_of_line(offset))

    def column(self, offset: int) -> int:
        return offset - self.line_start(offset)

    def opens_line(self, offset: int) -> bool:
        return not self.text[self.line_start(offset) : offset].strip()

    def past_gap(self, offset: int) -> int:
        """The next character that is neither space nor comment."""
        return _matched_to(_GAP, self.text, offset)

    def content_start(self, node: YamlNode) -> int:
        """Where the node begins after its anchor."""
        has_properties = node.kind != "alias" and (node.anchor or self.text.startswith("!", node.start))
        return min(_matched_to(_PROPERTIES, self.text, node.start), node.end) if has_properties else node.start

    def entries(self, node: YamlNode) -> list[Entry]:
        if node.kind == "mapping":
            return [self._pair(key, value) for key, value in node.entries]
        if node.style == "flow":
            return [Entry(None, item, item.start, item.start, item.end) for item in node.items]
        entries, position = [], self.content_start(node)
        for item in node.items:
            dash = self.past_gap(position)
            position = max(item.end, dash + 1)
            entries.append(Entry(None, item, dash, dash + 1, position))
        return entries

    def _pair(self, key: YamlNode, value: YamlNode) -> Entry:
        colon = self.past_gap(key.end)
        indicator = colon + 1 if self.text.startswith(":", colon) else key.end
        return Entry(key, value, key.start, indicator, value.end if value.end > value.start else indicator)

    def above(self, entry: Entry, floor: int) -> int:
        """The start of the entry's first line, or of the comment that stands directly on top of it."""
        start, comment = self.line_start(entry.start), " " * self.column(entry.start) + "#"
        while start > floor and self.text.startswith(comment, previous := self.line_start(start - 1)):
            start = previous
        return start

    def below(self, entry: Entry) -> int:
        """The start of the line after the entry and the comments that are indented under it."""
        end = position = self.next_line(entry.end)
        column, keeps_blank_lines = self.column(entry.start), self.keeps_blank_lines(entry.value)
        while position < len(self.text):
            line = self.rest_of_line(position)
            is_own_comment = line.lstrip().startswith("#") and len(line) - len(line.lstrip()) > column
            if line.strip() and not is_own_comment:
                break
            position = self.next_line(position)
            if is_own_comment or keeps_blank_lines:
                end = position
        return end

    def keeps_blank_lines(self, node: YamlNode) -> bool:
        """Whether the node ends in a `|+` block, to which the blank lines after it belong."""
        while node.style == "block":
            node = node.items[-1] if node.items else node.entries[-1][1]
        return node.style in ("|", ">") and "+" in self.rest_of_line(self.content_start(node))[:3]

    def is_blank(self, line_start: int) -> bool:
        return line_start < len(self.text) and not self.rest_of_line(line_start).strip()


def _matched_to(pattern: re.Pattern[str], text: str, offset: int) -> int:
    found = pattern.match(text, offset)
    return found.end() if found else offset
