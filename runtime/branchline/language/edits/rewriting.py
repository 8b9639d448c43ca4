"""From a text and the data that it should hold to the smallest splices that get there, checked by parsing."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from branchline.language.document import Document, YamlNode
from branchline.language.edits.arranging import arrange_brackets, arrange_lines, top_of
from branchline.language.edits.matching import Wanted, match_items, match_keys
from branchline.language.edits.replacing import replace_in_brackets, replace_in_lines
from branchline.language.edits.source import EditError, Entry, Source, is_merge, walk
from branchline.language.edits.spelling import Speller, bracketed, scalar
from branchline.language.parsing import parse
from branchline.language.values import same

# How many values are looked at to learn the file's indentation.
_STYLE_SAMPLE = 400


def editable(text: str) -> Document:
    document = parse(text)
    if document.faults:
        fault = document.faults[0]
        raise EditError(f"fix the YAML first: line {document.position(fault.start)[0]}: {fault.finding.message}")
    if document.root and document.root.kind != "mapping":
        raise EditError("fix the YAML first: the file must be a mapping of keys to values")
    return document


def read(text: str) -> dict[str, Any]:
    """The text's data, with aliases and `<<` resolved. It is shared: never change it."""
    return editable(text).data or {}


def rewrite(text: str, data: dict[str, Any]) -> str:
    """`text`, changed to hold exactly `data`."""
    document = editable(text)
    if same(document.data or {}, data):
        return text
    for attempt in _attempts(document, data):
        result = parse(attempt)
        if not result.faults and same(result.data, data):
            return attempt
    reason = result.faults[0].finding.message if result.faults else "it would change other values too"
    raise EditError(f"cannot make this change ({reason}); make it in the YAML editor")


def _attempts(document: Document, data: dict[str, Any]) -> Iterator[str]:
    for blocks in (True, False):
        text = _Rewriter(document, blocks).write(data)
        if document.text and not document.text.endswith(("\n", "\r")):
            yield text.removesuffix("\n").removesuffix("\r")
        yield text
    # A block that ended the file without a line break has gained one, and must now say that it has none.
    if not (again := parse(text)).faults:
        yield _Rewriter(again, blocks=True).write(data)


class _Rewriter:
    """One pass in the order written, so that each alias meets its anchor's new value."""

    def __init__(self, document: Document, blocks: bool) -> None:
        self._root = document.root
        self._source = Source(document.text)
        self._speller = Speller(self._indentation("mapping", 2), self._indentation("sequence", 2), blocks)
        self._has_anchors = "&" in document.text
        self._anchors: dict[str | None, Any] = {}

    def _indentation(self, kind: str, default: int) -> int:
        source = self._source
        for node in islice(walk(self._root), _STYLE_SAMPLE) if self._root else ():
            for key, value in node.entries:
                if value.kind == kind and value.style == "block":
                    first = source.past_gap(source.content_start(value))
                    return source.column(first) - source.column(key.start)
        return default

    def write(self, data: dict[str, Any]) -> str:
        source, root = self._source, self._root
        if root is None:
            lines = [line for key, value in data.items() for line in self._speller.pair(key, value, 0)]
            return source.text + source.joined(lines)
        # The comment at the top is about the file, not about its first key.
        if not self._collection(root, data, source.line_start(root.start)):
            source.splice(root.start, root.end, bracketed(data))
        return source.spliced()

    def _update(self, entry: Entry, value: Any, in_brackets: bool) -> None:
        node, source = entry.value, self._source
        if node.kind == "alias":
            if not (node.anchor in self._anchors and same(self._anchors[node.anchor], value)):
                self._unshare(entry, value, in_brackets)
            return
        is_same = same(node.value, value)
        needs_visit = not is_same or (self._has_anchors and node.kind != "scalar")
        if needs_visit and not self._collection(node, value, source.next_line(entry.indicator)):
            self._replace(entry, value, in_brackets)
        if node.anchor:
            self._anchors[node.anchor] = value

    def _replace(self, entry: Entry, value: Any, in_brackets: bool) -> None:
        if in_brackets:
            replace_in_brackets(self._source, entry, value)
        else:
            replace_in_lines(self._source, self._speller, entry, value)

    def _unshare(self, entry: Entry, value: Any, in_brackets: bool) -> None:
        """An alias must differ from its anchor. A mapping goes on sharing the rest, through `<<`."""
        shared = self._anchors.get(entry.value.anchor)
        if not (isinstance(shared, dict) and isinstance(value, dict) and shared and shared.keys() <= value.keys()):
            self._replace(entry, value, in_brackets)
            return
        source, merge = self._source, f"<<: *{entry.value.anchor}"
        own = {key: item for key, item in value.items() if key not in shared or not same(shared[key], item)}
        if in_brackets or entry.key is None:
            source.splice(entry.value.start, entry.end, f"{{{merge}, {bracketed(own)[1:]}")
            return
        column = source.column(entry.start) + self._speller.step
        lines = [line for key, item in own.items() for line in self._speller.pair(key, item, column)]
        source.splice(entry.indicator, entry.end)
        below = source.next_line(entry.end)
        source.splice(below, below, source.joined([" " * column + merge, *lines]))

    def _collection(self, node: YamlNode, value: Any, floor: int) -> bool:
        """Change the entries one by one. False when the value must be written afresh."""
        source, in_brackets = self._source, node.style == "flow"
        if node.kind == "mapping" and isinstance(value, dict):
            wanted = self._wanted_keys(node, value)
        elif node.kind == "sequence" and isinstance(value, list):
            wanted = match_items(node.value, value)
        else:
            return False
        entries = source.entries(node)
        if not (entries and wanted):
            return not (entries or wanted)
        is_bare_pair = in_brackets and source.text[node.end - 1] != "}" and node.kind == "mapping"
        if (is_bare_pair and len(wanted) > 1) or (in_brackets and all(part.old is None for part in wanted)):
            return False
        order: list[int | str] = []
        staying = {part.old for part in wanted}
        for part in wanted:
            if part.old is None:
                order.append(self._in_brackets(part) if in_brackets else self._in_lines(entries, part, staying, floor))
            else:
                order.append(part.old)
                self._continue(entries[part.old], part, in_brackets)
        if in_brackets:
            arrange_brackets(source, entries, order)
        else:
            arrange_lines(source, entries, order, floor)
        return True

    def _continue(self, entry: Entry, part: Wanted, in_brackets: bool) -> None:
        if entry.key and part.key is None:
            self._anchors.update((node.anchor, node.value) for node in walk(entry.value) if node.kind != "alias")
            return
        if entry.key and entry.key.text != part.key:
            key = scalar(part.key, style=entry.key.style, in_brackets=in_brackets)
            self._source.splice(self._source.content_start(entry.key), entry.key.end, key)
        self._update(entry, part.value, in_brackets)

    def _wanted_keys(self, node: YamlNode, value: dict[str, Any]) -> list[Wanted]:
        written = [key.text for key, _ in node.entries]
        merges = [merged for key, merged in node.entries if is_merge(key)]
        inherited = self._inherited(merges)
        # `<<` cannot leave a key out, so to lose one the mapping must write out the others.
        if not merges or inherited is None or not inherited.keys() <= value.keys():
            return match_keys(written, value)
        own = {
            key: item
            for key, item in value.items()
            if key in written or key not in inherited or not same(inherited[key], item)
        }
        return match_keys([None if is_merge(key) else key.text for key, _ in node.entries], own)

    def _inherited(self, merges: list[YamlNode]) -> dict[str, Any] | None:
        inherited: dict[str, Any] = {}
        for source in (source for merged in merges for source in merged.items or [merged]):
            value = self._anchors.get(source.anchor) if source.kind == "alias" else source.value
            if not isinstance(value, dict):
                return None
            inherited = value | inherited
        return inherited

    def _in_brackets(self, part: Wanted) -> str:
        return bracketed(part.value) if part.key is None else f"{bracketed(part.key)}: {bracketed(part.value)}"

    def _in_lines(self, entries: list[Entry], part: Wanted, staying: set[int | None], floor: int) -> str:
        source, column = self._source, self._source.column(entries[0].start)
        for place, entry in enumerate(entries):
            # Equal scalars may be one object, so only a collection or an item that left its place is known by it.
            is_origin = entry.value.kind != "scalar" or (entry.key is None and place not in staying)
            if entry.value.value is part.value and is_origin and self._can_copy(entry):
                return self._copy(entries, place, part.key, floor)
        styles = {entry.value.style for entry in entries if entry.value.kind == "mapping" and entry.value.value}
        brackets = "block" not in styles if styles and isinstance(part.value, dict) else None
        if part.key is None:
            return source.joined(self._speller.item(part.value, column, brackets))
        return source.joined(self._speller.pair(part.key, part.value, column, brackets))

    def _can_copy(self, entry: Entry) -> bool:
        return self._source.opens_line(entry.start) and all(
            node.kind == "alias" and same(self._anchors.get(node.anchor, ...), node.value)
            for node in walk(entry.value)
            if node.anchor
        )

    def _copy(self, entries: list[Entry], place: int, key: str | None, floor: int) -> str:
        """A moved item keeps the comment on top of it; a duplicate under a new key has only those inside."""
        source, entry = self._source, entries[place]
        if entry.key is None:
            return source.text[top_of(source, entries, place, floor) : source.below(entry)]
        indent = " " * source.column(entry.start)
        return indent + scalar(key, style=entry.key.style) + source.text[entry.key.end : source.below(entry)]
