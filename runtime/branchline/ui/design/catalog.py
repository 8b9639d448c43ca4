"""What the designer needs to know besides the open flow: the format, and the files that a flow could name."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from branchline.language import edits
from branchline.language.flow import Flow
from branchline.language.shapes import keys_of
from branchline.service.plain import Drafts

_MOST_PYTHON_FILES = 100
_DURATIONS = ["30m", "12h", "2d"]


@dataclass(frozen=True)
class Catalog:
    schema: dict[str, Any]
    # A new node of each type.
    starters: dict[str, dict[str, Any]]
    flows: list[str]
    examples: list[str]
    # Values to offer for a key, by its role.
    offers: dict[str, list[str]]


@cache
def form_schema() -> dict[str, Any]:
    return Flow.model_json_schema()


def catalog(drafts: Drafts, flows: dict[str, Path]) -> Catalog:
    return Catalog(
        schema=form_schema(),
        starters={name: edits.starter(name) for name in keys_of(Flow)["nodes"].shape.parts[1].tagged},
        flows=list(flows),
        examples=drafts.examples(),
        offers={
            "flow": [path.name for path in flows.values()],
            "code": list(_functions_in(drafts.folder)),
            "duration": _DURATIONS,
        },
    )


def _functions_in(folder: Path) -> Iterator[str]:
    """Parsed and never imported: opening a flow runs nothing."""
    for path in islice([*sorted(folder.glob("*.py")), *sorted(folder.glob("*/*.py"))], _MOST_PYTHON_FILES):
        try:
            statements = ast.parse(path.read_bytes()).body
        except (OSError, SyntaxError, ValueError, RecursionError):
            continue
        for statement in statements:
            if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef) and not statement.name.startswith("_"):
                yield f"{path.relative_to(folder).as_posix()}:{statement.name}"
