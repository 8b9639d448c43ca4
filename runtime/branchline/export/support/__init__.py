"""The helpers that an exported module may need. They are copied into it as text, so none may import Branchline."""

import ast
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

# In the order of the exported module: a helper may use those before it as soon as it is defined.
# The first three are the engine's own, so that the two cannot disagree.
_MODULES = (
    *("language/arithmetic", "language/templates/comparing", "language/templates/shaping"),
    *("export/support/values", "export/support/running", "export/support/tools", "export/support/models"),
)


@dataclass(frozen=True)
class _Library:
    # The module that each name is imported from, or None for a module itself.
    imports: dict[str, str | None]
    definitions: dict[str, str]


@cache
def _library() -> _Library:
    library = _Library({}, {})
    for module in _MODULES:
        source = files("branchline").joinpath(f"{module}.py").read_text(encoding="utf-8")
        lines = source.split("\n")
        for statement in ast.parse(source).body:
            match statement:
                case ast.Import(names=names):
                    library.imports.update((alias.name, None) for alias in names)
                case ast.ImportFrom(module=str(origin), names=names) if not origin.startswith("branchline"):
                    library.imports.update((alias.name, origin) for alias in names)
                case ast.FunctionDef() | ast.ClassDef():
                    first = min(part.lineno for part in (statement, *statement.decorator_list))
                    library.definitions[statement.name] = "\n".join(lines[first - 1 : statement.end_lineno])
    library.imports.update(_FOR_FLOWS)
    return library


# What the flow's own part of the module uses, beside the helpers.
_FOR_FLOWS: dict[str, str | None] = {
    **dict.fromkeys(("Annotated", "TypedDict"), "typing"),
    **dict.fromkeys(("END", "START", "StateGraph"), "langgraph.graph"),
    "Overwrite": "langgraph.types",
    "Send": "langgraph.types",
}


def reserved_names() -> set[str]:
    return {*_library().imports, *_library().definitions}


def _names_in(source: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}


def needed_by(source: str) -> tuple[dict[str, str | None], list[str]]:
    """The imports and the helpers that `source` uses, directly or through other helpers."""
    library, used = _library(), set[str]()
    waiting = _names_in(source)
    while waiting:
        used.add(name := waiting.pop())
        waiting |= _names_in(library.definitions.get(name, "")) - used
    imports = {name: origin for name, origin in library.imports.items() if name in used}
    return imports, [text for name, text in library.definitions.items() if name in used]
