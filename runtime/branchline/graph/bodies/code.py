"""The Python files beside a flow: loaded on first use, and again when they change."""

import asyncio
import hashlib
import inspect
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from branchline.errors import ToolError, suggestion

_loaded: dict[Path, tuple[bytes, ModuleType]] = {}
_loading = threading.RLock()


def load_function(folder: Path, reference: str) -> Any:
    """The object that `file.py:function` names."""
    file, _, name = reference.rpartition(":")
    path = (folder / file).resolve()
    if not path.is_relative_to(folder.resolve()):
        raise ToolError(f"{file} must lie in or under the flow's folder")
    try:
        module = _load_module(path)
    except (Exception, SystemExit) as error:
        raise ToolError(f"cannot load {file}: {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        functions = [key for key, value in vars(module).items() if inspect.isfunction(value)]
        raise ToolError(f"{file} has no function {name!r}{suggestion(name, functions)}")
    return getattr(module, name)


def _load_module(path: Path) -> ModuleType:
    source = path.read_bytes()
    with _loading:
        if path in _loaded and _loaded[path][0] == source:
            return _loaded[path][1]
        module = ModuleType("branchline_flow_" + hashlib.sha256(bytes(path)).hexdigest()[:12])
        module.__file__ = str(path)
        # Dataclasses and pydantic look their module up here.
        sys.modules[module.__name__] = module
        # Last on the path, so that it can import its neighbours and they cannot shadow a library.
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
        _loaded[path] = (source, module)
        return module


def call_function(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    result = function(*args, **kwargs)
    return asyncio.run(result) if inspect.iscoroutine(result) else result
