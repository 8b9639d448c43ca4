"""Making the browser's edits to a flow's text, and reading the result for the canvas and the forms."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from pydantic import ValidationError, validate_call

from branchline.errors import Refused, suggestion
from branchline.language import edits
from branchline.language.outline import END_ID, START_ID, Outline, OutlineNode, outline
from branchline.language.problems import KeyPath
from branchline.language.reading import read
from branchline.language.scope import names_in_scope
from branchline.ui.design.pieces import cut


def set_value(text: str, path: KeyPath, value: Any) -> str:
    pieces = cut(text)
    return (pieces and pieces.with_scalar(path, value)) or edits.set_value(text, path, value)


_EDITS: dict[str, Callable[..., str]] = {
    edit.__name__: edit
    for edit in (
        *(set_value, edits.delete, edits.insert, edits.move, edits.rename_key),
        *(edits.add, edits.remove, edits.duplicate, edits.rename, edits.rename_argument),
        *(edits.connect, edits.disconnect, edits.reconnect, edits.set_condition, edits.set_interrupt),
    )
}
_NO_NODES = Outline([OutlineNode(START_ID, "start"), OutlineNode(END_ID, "end")], [])


@dataclass(frozen=True)
class Shown:
    """Without an outline, the text is not YAML that edits could be made to."""

    text: str
    data: Any = None
    outline: Outline | None = None
    refusal: str | None = None


def explain(error: ValidationError) -> Refused:
    first = error.errors()[0]
    return Refused(f"{'.'.join(map(str, first['loc']))}: {first['msg']}")


@cache
def _checked(name: str) -> Callable[..., str]:
    if name not in _EDITS:
        raise Refused(f"unknown edit {name!r}{suggestion(name, _EDITS)}")
    return validate_call(_EDITS[name])


def edited(text: str, requests: Sequence[dict[str, Any]]) -> str:
    """Each request names a function of `language.edits` in `do`, beside its arguments."""
    for request in requests:
        arguments = {key: value for key, value in request.items() if key != "do"}
        try:
            text = _checked(str(request.get("do")))(text, **arguments)
        except ValidationError as error:
            raise explain(error) from None
    return text


def edited_where_possible(text: str, requests: Sequence[dict[str, Any]]) -> str:
    """For a page that is closing, where nobody is left to hear of a refusal."""
    for request in requests:
        with suppress(edits.EditError):
            text = edited(text, [request])
    return text


def show(text: str, requests: Sequence[dict[str, Any]]) -> Shown:
    """The text with all of these edits, or with none and the reason."""
    try:
        return _shown(edited(text, requests))
    except Refused as error:
        return replace(_shown(text), refusal=str(error))


def _shown(text: str) -> Shown:
    if pieces := cut(text):
        return Shown(text, pieces.data, outline(pieces.flow))
    try:
        data = edits.read(text)
    except edits.EditError:
        return Shown(text)
    flow, nodes = read(text).flow, data.get("nodes")
    # Where the text has no nodes, the repaired flow has a stand-in.
    return Shown(text, data, outline(flow) if flow and nodes and isinstance(nodes, dict) else _NO_NODES)


def names_at(text: str, path: KeyPath) -> list[str]:
    """What to offer in the template at `path`: the names in scope, led by the arguments where those are known."""
    flow = read(text).flow
    if flow is None:
        return []
    tool = None
    match path:
        case ("tools", str(name), *_):
            tool = flow.tools.get(name)
        case ("demo", int(index), *_) if 0 <= index < len(flow.demo):
            tool = flow.tools.get(flow.demo[index].after or "")
    return [*(f"args.{name}" for name in (tool.args if tool else ())), *names_in_scope(flow, path)]
