"""A flow's text cut at its nodes, so that a keystroke costs one node's parsing and not the whole file's.

Pieces that each parse alone mean the same together, because a quote, a bracket or an alias that crossed a cut would be
a fault in its piece. A text that cannot be cut so is handled whole.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary

from branchline.language import edits
from branchline.language.files import MAX_FILE_BYTES
from branchline.language.flow import Flow
from branchline.language.nodes import Node
from branchline.language.problems import KeyPath
from branchline.language.reading import read

_HEADER = "nodes:\n"
# Up to the first node, whose indentation is the group.
_OPENING = re.compile(r"^nodes:(?: +#.*| *)\n(?: *(?:#.*)?\n)*(?=( +)[^\s#])", re.MULTILINE)
_TOP_LEVEL_LINE = re.compile(r"^[^ #\n]", re.MULTILINE)
_OTHER_LINE_BREAKS = "\r\x85\u2028\u2029"
_STAND_IN = "__nodes__"


@dataclass(frozen=True)
class _Piece:
    text: str
    name: str
    data: Any
    node: Node


# A piece is remembered for as long as one of the recent texts has it.
_known: WeakValueDictionary[str, _Piece] = WeakValueDictionary()


@dataclass(frozen=True)
class Pieces:
    # The text with `gap`, one stand-in node, where the nodes were.
    rest: str
    gap: str
    nodes: dict[str, _Piece]
    data: dict[str, Any]
    flow: Flow

    def with_scalar(self, path: KeyPath, value: Any) -> str | None:
        """The whole text with one plain value set, or None for a change that depends on the style of other nodes."""
        parent: Any = self.data
        for step in path[:-1]:
            parent = dict(enumerate(parent) if isinstance(parent, list) else _entries(parent)).get(step)
        is_plain = isinstance(value, str | int | float) and "\n" not in str(value)
        if not (is_plain and isinstance(parent, dict | list) and parent and path):
            return None
        rest, texts = self.rest, {name: piece.text for name, piece in self.nodes.items()}
        if path[0] == "nodes" and len(path) > 2:
            name = str(path[1])
            texts[name] = edits.set_value(_HEADER + texts[name], path, value).removeprefix(_HEADER)
        elif path[0] != "nodes" and path[0] in self.data:
            rest = edits.set_value(rest, path, value)
        else:
            return None
        return rest.replace(self.gap, "".join(texts.values()))


def _entries(value: Any) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}


@lru_cache(maxsize=8)
def cut(text: str) -> Pieces | None:
    opening = _OPENING.search(text)
    if not opening or len(text) > MAX_FILE_BYTES or any(odd in text for odd in (*_OTHER_LINE_BREAKS, _STAND_IN)):
        return None
    start, indent = opening.end(), opening[1]
    end = after.start() if (after := _TOP_LEVEL_LINE.search(text, start)) else len(text)
    gap = f"{indent}{_STAND_IN}: {{}}\n"
    rest = text[:start] + gap + text[end:]
    around = _read_alone(rest)
    if around is None or around[0].get("nodes") != {_STAND_IN: {}}:
        return None
    nodes: dict[str, _Piece] = {}
    for written in re.split(rf"(?m)^(?={indent}[^\s#])", text[start:end])[1:]:
        piece = _known.get(written) or _piece(written)
        if piece is None or piece.name in nodes:
            return None
        nodes[piece.name] = _known[written] = piece
    data, flow = around
    return Pieces(
        rest,
        gap,
        nodes,
        {**data, "nodes": {name: piece.data for name, piece in nodes.items()}},
        flow.model_copy(update={"nodes": {name: piece.node for name, piece in nodes.items()}}),
    )


def _read_alone(text: str) -> tuple[dict[str, Any], Flow] | None:
    reading = read(text)
    return (reading.document.data, reading.flow) if reading.flow and not reading.document.faults else None


def _piece(text: str) -> _Piece | None:
    found = _read_alone(_HEADER + text)
    if found is None or list(_entries(found[0]["nodes"])) != list(found[1].nodes) or len(found[1].nodes) != 1:
        return None
    ((name, node),) = found[1].nodes.items()
    return _Piece(text, name, found[0]["nodes"][name], node)
