"""Tool bodies. Preparing one does everything that can fail before the world is touched."""

import copy
import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from branchline.errors import ToolError
from branchline.graph.bodies.code import call_function, load_function
from branchline.language.templates import render
from branchline.language.tools import Tool


def prepare_body(tool: Tool, folder: Path, args: dict[str, Any], scope: Mapping[str, Any]) -> Callable[[], Any]:
    """The call, ready to run. `args` includes the injected ones; `scope` has them, and `idempotency_key`."""
    if tool.python is None:
        result = render(tool.result, scope)
        return lambda: result
    function = load_function(folder, tool.python)
    try:
        inspect.signature(function).bind(**args)
    except TypeError as error:
        raise ToolError(f"{tool.python} does not fit the tool's arguments: {error}") from None
    return lambda: call_function(function, **copy.deepcopy(args))
