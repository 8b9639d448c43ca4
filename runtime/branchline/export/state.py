"""A flow's fields as a state class, with their reducers."""

from branchline.export.code import Code, call, literal
from branchline.export.exported import ExportedFlow
from branchline.language.fields import StateField
from branchline.language.nodes import MapNode

_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "list": "list", "object": "dict"}
_REDUCERS = {"append": "appended", "add": "added", "merge": "merged"}


def catches(exported: ExportedFlow) -> bool:
    return any(node.on_error for node in exported.flow.nodes.values())


def item_error(map_name: str) -> str:
    """The field in which a map's items leave a failure, so that `on_error` is taken once all have ended."""
    return f"{map_name}#error"


def _reducer(spec: StateField) -> str:
    return f"unless_null({_REDUCERS[spec.reducer]})" if spec.takes_null else _REDUCERS[spec.reducer]


def starts_by_itself(spec: StateField) -> bool:
    """LangGraph starts a field with a reducer at its type's empty value."""
    return spec.reducer != "replace" and spec.type != "any" and spec.initial() == StateField(type=spec.type).initial()


def state_blocks(exported: ExportedFlow, name: str, *, with_table: bool) -> list[str]:
    flow = exported.flow
    is_edited = any(tool.gate for tool in flow.tools.values()) or bool(exported.loaded.subflows)
    reducers = {"messages": "with_edits" if is_edited else "add_messages"}
    reducers |= {key: _reducer(spec) for key, spec in flow.state.items() if spec.reducer != "replace"}
    types = {"messages": "list"}
    for key, spec in flow.state.items():
        types[key] = _TYPES.get(spec.type, "Any") if key not in reducers or starts_by_itself(spec) else "Any"
        if key in reducers and spec.type == "number" and starts_by_itself(spec):
            # It starts at 0, not 0.0, so that whole numbers print as such.
            types[key] = "int"
    if catches(exported):
        maps = [name for name, node in flow.nodes.items() if isinstance(node, MapNode) and node.on_error]
        for key in ("error", *map(item_error, maps)):
            types[key], reducers[key] = "str", "newest"
    fields = {
        key: Code(f"Annotated[{kind}, {reducers[key]}]" if key in reducers else kind) for key, kind in types.items()
    }
    blocks = [f"{name} = {call('TypedDict', name, fields, total=False)}"]
    table = literal({key: Code(reducer) for key, reducer in reducers.items()})
    return [*blocks, f"{exported.reducers} = {table}"] if with_table else blocks
