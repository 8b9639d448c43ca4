"""YAML 1.2 on top of PyYAML's parser: keys are text, only true and false are booleans, and there are no dates."""

import math
import re
from functools import lru_cache
from typing import Any

import yaml

from branchline.language import respelling
from branchline.language.document import Document, Fault, YamlNode
from branchline.language.files import MAX_FILE_BYTES
from branchline.language.problems import Finding, KeyPath
from branchline.language.values import MAX_INTEGER

MAX_NESTING = 40
MAX_VALUES = 200_000
MAX_EXPANDED_CHARACTERS = 10_000_000

_WORDS = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("null", "Null", "NULL", "~", "")),
}
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,18})")
_FRACTION = re.compile(r"-?((0|[1-9][0-9]*)?\.[0-9]+([eE][-+]?[0-9]+)?|(0|[1-9][0-9]*)[eE][-+]?[0-9]+)")
_NOT_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_QUOTE_IT = 'put the whole value in quotes: "{{ ... }}"'
# What a line that YAML refuses may hold, and the repair.
_HINTS = {
    r"^ *\t\s*[^\s#]": "indent with spaces, not tabs",
    r"^[ -]*- *\t": "put a space after the '-', not a tab",
    r"[\x85\u2028\u2029]": "an invisible line separator (U+0085, U+2028 or U+2029) is here or just above; delete it",
    r"\\u[dD][89abAB]": "write the character itself, or as \\U and eight digits, not as two \\u halves",
    r"(^|[:-] )\s*&[^\s\"']*[\"'\\]": "leave quotes and backslashes out of an anchor's name",
    r"^ *[\xa0\u3000]|:[\xa0\u3000]": "use ordinary spaces: a non-breaking or full-width one is here or just above",
    r"^```": "remove the Markdown fence (```) around the flow",
    r"^(<<<<<<<|=======|>>>>>>>)": "finish the git merge: this is a conflict marker",
    r"^[^:]*：": "a key ends with ':' and a space, not with the full-width '：'",
    r'"[^"]*\\[^"\\nt]': "inside double quotes a backslash is an escape; use single quotes",
    r"^[^\"']*\{[{%]": _QUOTE_IT,
    r"[“”‘’]": "YAML quotes are straight: \" or '",
    r"^[^{]*: [^{]*: ": "put a value that holds ': ' in quotes",
    r"^\s*[\w-]+:\S|[{,]\s*[\w-]+:[\[{]": "put a space after the colon",
    r"[\[{,:]\s*[?:]|\{[^\"']*: [^,]*:[,}]": "in brackets, quote text that starts with '?' or ':', or ends with ':'",
}


def scalar_value(text: str) -> Any:
    """What an unquoted scalar means. A number that would lose its digits stays text."""
    if text in _WORDS:
        return _WORDS[text]
    if _INTEGER.fullmatch(text) and abs(int(text)) <= MAX_INTEGER:
        return int(text)
    if _FRACTION.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    return text


class _Stop(Exception):
    """Nothing after this fault can be read."""


@lru_cache(maxsize=16)
def parse(text: str) -> Document:
    """Never raises: what is wrong is in `faults`. The result is cached, so do not change it."""
    builder = _Builder(text)
    try:
        root = builder.build()
    except _Stop:
        root = None
    return Document(text, root, tuple(builder.faults))


class _Builder:
    def __init__(self, text: str) -> None:
        self.faults: list[Fault] = []
        self._text = text
        # The parser's offsets would not count a byte order mark.
        self._shift = int(text.startswith("\ufeff"))
        self._events = respelling.events(text[self._shift :])
        # With each anchor: how many values and characters it stands for, and how deep they nest.
        self._anchors: dict[str, tuple[YamlNode, int, int, int]] = {}
        self._values = self._characters = self._deepest = 0

    def build(self) -> YamlNode | None:
        if len(self._text) > MAX_FILE_BYTES:
            raise self._stop(f"the text is over {MAX_FILE_BYTES:,} characters; split it into subflows", 0)
        if odd := _NOT_TEXT.search(self._text):
            raise self._stop(f"the character U+{ord(odd.group()):04X} is not allowed; delete it", odd.start())
        try:
            roots = [self._node(next(self._events), ()) for e in self._events if isinstance(e, yaml.DocumentStartEvent)]
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        roots = [root for root in roots if root.end > root.start]
        if len(roots) > 1:
            self._fault("bad-yaml", "a file holds one YAML document; remove the '---' above", roots[1], ())
        return roots[0] if roots else None

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> _Stop:
        marks = [mark.index + self._shift for mark in (error.problem_mark, error.context_mark) if mark]
        unclosed = "simple key" in (error.context or "") or "end of stream" in (error.problem or "")
        if unclosed or marks[0] >= len(self._text.rstrip()):
            marks.reverse()
        view = Document(self._text, None)
        number = view.position(marks[0])[0]
        # What was misread earlier on this line is the same mistake.
        self.faults = [fault for fault in self.faults if view.position(fault.start)[0] != number]
        lines = [view.line(number), view.line(max(number - 1, 1))]
        hints = (hint for line in lines for sign, hint in _HINTS.items() if re.search(sign, line))
        message = " ".join(filter(None, ("not valid YAML:", error.problem, error.context)))
        return self._stop(message, marks[0], next(hints, "check the indentation, quotes and brackets up to here"))

    def _stop(self, message: str, offset: int, hint: str = "") -> _Stop:
        self.faults.append(Fault(Finding("bad-yaml", message, hint=hint), offset, min(offset + 1, len(self._text))))
        return _Stop()

    def _fault(self, code: str, message: str, node: YamlNode, path: KeyPath) -> None:
        self.faults.append(Fault(Finding(code, message, path), node.start, node.end))

    def _count(self, node: YamlNode, values: int, characters: int, depth: int) -> None:
        self._values += values
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if depth > MAX_NESTING:
            raise self._stop(f"nested over {MAX_NESTING} levels deep", node.start)
        if self._values > MAX_VALUES or self._characters > MAX_EXPANDED_CHARACTERS:
            limits = f"{MAX_VALUES:,} values or {MAX_EXPANDED_CHARACTERS:,} characters"
            raise self._stop(f"with its aliases expanded, the file holds over {limits}", node.start)

    def _node(self, event: Any, path: KeyPath) -> YamlNode:
        start, end = event.start_mark.index + self._shift, event.end_mark.index + self._shift
        node = YamlNode("scalar", start, end, anchor=event.anchor)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(node, path)
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = 0
        self._count(node, 1, len(getattr(event, "value", "")), len(path))
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            self._fault("bad-yaml", "YAML tags are not supported; quote text that starts with '!'", node, path)
        if isinstance(event, yaml.ScalarEvent):
            node.text, node.style = event.value, event.style or ""
            node.value = node.text if node.style or event.tag else scalar_value(node.text)
            if node.style in ("|", ">"):
                spacing = "\r\n " if node.text.rstrip("\n ").endswith("\t") else "\r\n \t"
                node.end = start + len(self._text[start:end].rstrip(spacing))
        else:
            self._collection(node, event, path)
        if node.anchor:
            size = (self._values - values, self._characters - characters, self._deepest - len(path))
            self._anchors[node.anchor] = (node, *size)
        self._deepest = max(self._deepest, deepest)
        return node

    def _alias(self, node: YamlNode, path: KeyPath) -> YamlNode:
        if node.anchor not in self._anchors:
            message = f"no anchor &{node.anchor} is complete before this alias"
            raise self._stop(message, node.start, "quote text that starts with '*'")
        target, values, characters, depth = self._anchors[node.anchor]
        self._count(node, values, characters, len(path) + depth)
        node.kind, node.target, node.value, node.text = "alias", target, target.value, target.text
        return node

    def _collection(self, node: YamlNode, opening: Any, path: KeyPath) -> None:
        node.kind = "mapping" if isinstance(opening, yaml.MappingStartEvent) else "sequence"
        node.style = "flow" if opening.flow_style else "block"
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            if node.kind == "sequence":
                last = self._node(event, (*path, len(node.items)))
                node.items.append(last)
            else:
                key = self._node(event, (*path, ""))
                last = self._node(next(self._events), (*path, key.text))
                node.entries.append((key, last))
            node.end = last.end
        if opening.flow_style and event.end_mark.index > event.start_mark.index:  # type: ignore[union-attr]
            node.end = event.end_mark.index + self._shift  # type: ignore[union-attr]
        if node.kind == "sequence":
            node.value = [item.value for item in node.items]
        else:
            self._index(node, path)
            node.value = {name: value.value for name, (_, value) in node.by_key.items()}

    def _index(self, mapping: YamlNode, path: KeyPath) -> None:
        written: set[str] = set()
        for key, value in mapping.entries:
            if key.resolved.kind != "scalar":
                self._fault("bad-yaml", f"YAML reads this as a mapping; {_QUOTE_IT}", mapping, path)
            elif key.text == "<<" and not key.style:
                self._merge(mapping, value, path)
            elif key.text in written:
                self._fault("duplicate-key", f"duplicate key {key.text!r}; keep only one", key, (*path, key.text))
            else:
                written.add(key.text)
                mapping.by_key[key.text] = (key, value)

    def _merge(self, mapping: YamlNode, merged: YamlNode, path: KeyPath) -> None:
        for source in merged.resolved.items or [merged]:
            if source.resolved.kind != "mapping":
                self._fault("bad-yaml", "'<<' takes a mapping, or a list of mappings", source, path)
            for name, entry in source.resolved.by_key.items():
                mapping.by_key.setdefault(name, entry)
