"""The YAML 1.2 that libyaml refuses, respelled for it: tabs as spacing, `{key:}`, and anchors in any script.

The same characters may be mere text, so each place is first masked with something harmless in either case, and
libyaml's scanner says where it stands. Events come back with the offsets and values of the text as written.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import yaml

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_PLACES = re.compile(
    r"""(?x)
      (?<![^\r\n]) (?:
          (?P<blank>  [ ]*+\t[ \t]*+ ) (?![^\r\n])
        | [ ]*+ (?P<comment> \t[ \t]*+ ) (?=\#)
        | [ ]*+ (?P<dashes> (?:-[ ]++(?!\t))*+ -[ ]*+\t[ \t]*+ (?:-[ \t]++)*+ )
        | [ ]++ (?P<indented> \t ) [ \t]*+
      )
    | (?P<colon> : ) (?=[,\]}])
    | (?<![^\s\[{,]) [&*] (?![0-9A-Za-z_-]*+ :?(?![^\s,\[\]{}]))
      (?P<name> (?: [^\s,\[\]{}"'\\:] | :(?=[^\s,\[\]{}]) )++ )
    """
)
_BLOCK_HEADER = re.compile(r"(?<!\S)[|>][-+]?(?:[ \t]++(?:#[^\r\n]*+)?)?[\r\n]\s*+")
_LINES = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
_TAB_LINES = ("blank", "comment", "indented")
_OPENINGS = (yaml.FlowMappingStartToken, yaml.FlowSequenceStartToken)
_CLOSINGS = (yaml.FlowMappingEndToken, yaml.FlowSequenceEndToken)


@dataclass(frozen=True)
class _Place:
    kind: str
    start: int
    end: int


def events(text: str) -> Iterator[Any]:
    """As `yaml.parse`, errors included. Of a mark, only the `index` counts."""
    places = list(_places(text))
    if not places:
        yield from yaml.parse(text, Loader=_LOADER)
        return
    masked = _replaced(text, {place: _mask(text, place) for place in places})
    try:
        tokens = list(yaml.scan(masked, Loader=_LOADER))
    except yaml.MarkedYAMLError:
        # The parser may meet an earlier mistake than the scanner did.
        list(yaml.parse(masked, Loader=_LOADER))
        raise
    yield from _Respelled(text, _spellings(text, places, tokens)).events()


def _places(text: str) -> Iterator[_Place]:
    openings = {header.end() for header in _BLOCK_HEADER.finditer(text)} if "\t" in text else set()
    for found in _PLACES.finditer(text):
        kind = str(found.lastgroup)
        # Of the lines of a block, only the one that sets its indentation troubles libyaml.
        if kind != "indented" or found.end() in openings:
            yield _Place(kind, *found.span(kind))


def _mask(text: str, place: _Place) -> str:
    """Of the same length, and valid wherever the place turns out to be."""
    if place.kind == "dashes":
        return text[place.start : place.end].replace("\t", " ")
    return {"blank": "\n", "comment": "#"}.get(place.kind, "x") * (place.end - place.start)


def _spellings(text: str, places: list[_Place], tokens: list[Any]) -> dict[_Place, str]:
    starts = [token.start_mark.index for token in tokens]
    depths = list(accumulate(isinstance(it, _OPENINGS) - isinstance(it, _CLOSINGS) for it in tokens))
    blocks = (yaml.BlockMappingStartToken, yaml.BlockSequenceStartToken)
    block_starts = {token.start_mark.index for token in tokens if isinstance(token, blocks)}
    spellings = {}
    for place in places:
        at = bisect_right(starts, place.start) - 1
        token, written = tokens[at], text[place.start : place.end]
        is_inside = place.start < token.end_mark.index
        style = (token.style or "") if is_inside and isinstance(token, yaml.ScalarToken) else None
        if style in ("|", ">") and place.kind in _TAB_LINES:
            spellings[place] = _mask(text, place)
        elif place.kind in ("blank", "comment"):
            spellings[place] = " " * len(written) if place.kind == "blank" or style is not None else _mask(text, place)
        # The width of a tab would decide what belongs to a mapping that starts after it, so YAML forbids that.
        elif place.kind == "dashes" and style is None and block_starts.isdisjoint(_past_first_tab(written, place)):
            spellings[place] = _mask(text, place)
        elif place.kind == "colon" and style == "" and depths[at] > 0:
            spellings[place] = ": "
        elif place.kind == "name" and is_inside and isinstance(token, yaml.AnchorToken | yaml.AliasToken):
            spellings[place] = f"--{written.encode().hex()}"
    return spellings


def _past_first_tab(written: str, place: _Place) -> range:
    return range(place.start + written.index("\t"), place.end + 1)


def _replaced(text: str, spellings: dict[_Place, str]) -> str:
    parts, done = [], 0
    for place, spelling in spellings.items():
        parts += [text[done : place.start], spelling]
        done = place.end
    return "".join(parts) + text[done:]


class _Respelled:
    def __init__(self, text: str, spellings: dict[_Place, str]) -> None:
        self._text, self._spellings = text, spellings
        self._names = {new: text[place.start : place.end] for place, new in spellings.items() if place.kind == "name"}
        self._tabs = [place.start for place in spellings if place.kind in _TAB_LINES]
        # Where each spelling ends in the new text, and how much longer the new text is by then.
        self._growth = [0, *accumulate(len(new) - (place.end - place.start) for place, new in spellings.items())]
        self._ends = [place.end + grown for place, grown in zip(spellings, self._growth[1:], strict=True)]

    def events(self) -> Iterator[Any]:
        try:
            for event in yaml.parse(_replaced(self._text, self._spellings), Loader=_LOADER):
                yield self._as_written(event)
        except yaml.MarkedYAMLError as error:
            error.problem_mark, error.context_mark = self._moved(error.problem_mark), self._moved(error.context_mark)
            raise

    def _moved(self, mark: Any) -> Any:
        if mark is None:
            return None
        index = mark.index - self._growth[bisect_right(self._ends, mark.index)]
        return yaml.Mark(mark.name, index, mark.line, mark.column, None, 0)

    def _as_written(self, event: Any) -> Any:
        event.start_mark, event.end_mark = self._moved(event.start_mark), self._moved(event.end_mark)
        if getattr(event, "anchor", None) in self._names:
            event.anchor = self._names[event.anchor]
        start, end = event.start_mark.index, event.end_mark.index
        if getattr(event, "style", None) in ("|", ">") and bisect_left(self._tabs, start) < bisect_left(
            self._tabs, end
        ):
            event.value = _block_text(self._text[start:end], event.value)
        return event


def _block_text(written: str, masked_value: str) -> str:
    """Read a `|` or `>` block again with its tabs. libyaml takes them once it is told the indentation."""
    header = re.search(r"(?<!\S)([|>])[0-9]?([-+]?)[0-9]?(?:[ \t]+(?:#[^\r\n]*)?)?(?:\r\n|\r|\n)", written)
    if header is None or not masked_value.strip():
        return masked_value
    lines = _LINES.findall(written[header.end() :])
    first = next(line for line, _ in lines if line.strip(" \t"))
    first_read = next(line for line in masked_value.split("\n") if line.strip(" \t"))
    indent = _indentation(first) - _indentation(first_read)
    body = "".join((f" {line[indent:]}" if _indentation(line) >= indent else "") + ending for line, ending in lines)
    return str(yaml.load(f"- {header[1]}1{header[2]}\n{body}", Loader=_LOADER)[0])


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
