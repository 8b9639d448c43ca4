"""A YAML document as it was written: its data, and where each part of it stands in the text."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from branchline.language.problems import RULES, Finding, KeyPath, Problem

_LINE_BREAK = re.compile(r"\r\n|\r|\n")


@dataclass(eq=False, slots=True)
class YamlNode:
    """`start` and `end` are offsets into the document's text. `start` includes an anchor.

    A block collection ends with its last scalar, and a block scalar with its last line of text.
    An empty value has no width.
    """

    kind: Literal["scalar", "mapping", "sequence", "alias"]
    start: int
    end: int
    # Plain data, with aliases and `<<` resolved. Shared: never change it.
    value: Any = None
    # A scalar's content before it is given a type: "1.10" where `value` is 1.1.
    text: str = ""
    # For a scalar, "" (plain) or one of ' " | >. For a collection, "flow" or "block".
    style: str = ""
    # The anchor that this node defines, or that this alias uses.
    anchor: str | None = None
    target: "YamlNode | None" = None
    items: list["YamlNode"] = field(default_factory=list)
    # Keys and values in the order written, `<<` entries included.
    entries: list[tuple["YamlNode", "YamlNode"]] = field(default_factory=list)
    # The entry that gives each key its value. It may stand in another mapping, merged with `<<`.
    by_key: dict[str, tuple["YamlNode", "YamlNode"]] = field(default_factory=dict)

    @property
    def resolved(self) -> "YamlNode":
        return self.target or self


@dataclass(frozen=True)
class Fault:
    """A finding about the text itself."""

    finding: Finding
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Document:
    text: str
    # None when the text is empty or cannot be parsed.
    root: YamlNode | None
    faults: tuple[Fault, ...] = ()

    @property
    def data(self) -> Any:
        """Shared between callers: copy it before changing it."""
        return self.root.value if self.root else None

    def trail(self, path: KeyPath) -> list[tuple[YamlNode | None, YamlNode]]:
        """The key and the value at each step of `path`, through aliases, for as far as the path exists."""
        steps: list[tuple[YamlNode | None, YamlNode]] = []
        if self.root is None:
            return steps
        for step in path:
            parent = (steps[-1][1] if steps else self.root).resolved
            if isinstance(step, str) and step in parent.by_key:
                steps.append(parent.by_key[step])
            elif isinstance(step, int) and 0 <= step < len(parent.items):
                steps.append((None, parent.items[step]))
            else:
                break
        return steps

    def node_at(self, path: KeyPath) -> YamlNode | None:
        steps = self.trail(path)
        if len(steps) < len(path):
            return None
        return steps[-1][1] if steps else self.root

    def line_span(self, path: KeyPath) -> tuple[int, int] | None:
        """The first and last line of the entry at `path`, its key included."""
        steps = self.trail(path)
        if not steps or len(steps) < len(path):
            return None
        key, value = steps[-1]
        return self.position((key or value).start)[0], self.position(value.end)[0]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [int(self.text.startswith("\ufeff")), *(found.end() for found in _LINE_BREAK.finditer(self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, both from 1."""
        line = max(bisect_right(self._line_starts, offset), 1)
        return line, max(offset - self._line_starts[line - 1], 0) + 1

    def line(self, number: int) -> str:
        start, end = [*self._line_starts[number - 1 : number + 1], len(self.text)][:2]
        return self.text[start : min(end, start + 1000)].rstrip("\r\n")

    def problem(self, file: str, finding: Finding | Fault) -> Problem:
        fault = finding if isinstance(finding, Fault) else Fault(finding, *self._span(finding))
        found, start = fault.finding, self.position(fault.start)
        return Problem(
            file,
            *start,
            *self.position(fault.end),
            RULES[found.code][0],
            found.code,
            found.message,
            found.hint,
            found.path,
            self.line(start[0]),
        )

    def _span(self, finding: Finding) -> tuple[int, int]:
        steps = self.trail(finding.path)
        if not steps:
            return (self.root.start, self.root.start) if self.root else (0, 0)
        key, value = steps[-1]
        # A scalar may be the short form of a mapping: `plan: string` for `plan: {type: string}`.
        on_value = (len(steps) == len(finding.path) or value.kind == "scalar") and not finding.at_key
        node = value if key is None or (on_value and value.style != "block" and value.end > value.start) else key
        if finding.word and node.kind == "scalar":
            word = re.compile(rf"(?<!\w){re.escape(finding.word)}(?!\w)")
            # Prose around an expression may hold the same word.
            braces = self.text.find("{", node.start, node.end)
            for start in (max(braces, node.start), node.start):
                if found := word.search(self.text, start, node.end):
                    return found.span()
        return node.start, node.end
