"""Modules that offer many names, and load only those that are used, since every command pays for its imports."""

import ast
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any


def on_first_use(module: str) -> Callable[[str], Any]:
    """A `__getattr__` for the names that the module imports under TYPE_CHECKING, so that they are listed once."""

    @cache
    def origins() -> dict[str, str]:
        source = ast.parse(Path(str(sys.modules[module].__file__)).read_bytes())
        imports = [node for node in ast.walk(source) if isinstance(node, ast.ImportFrom)]
        return {name.name: str(node.module) for node in imports for name in node.names}

    def find(name: str) -> Any:
        if name not in origins():
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return getattr(__import__(origins()[name], fromlist=[name]), name)

    return find
