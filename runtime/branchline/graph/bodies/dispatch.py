"""From a tool's name to its body. Each body's library is imported when a flow first uses it."""

import copy
import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from langchain_core.tools import BaseTool

from branchline.errors import ToolError
from branchline.graph.bodies.code import call_function, load_function
from branchline.graph.bodies.signature import Signature, declares_args
from branchline.graph.scope import Scope
from branchline.language.templates import names_in, render

if TYPE_CHECKING:
    from branchline.graph.bodies.langchain import LangChainTool
    from branchline.graph.bodies.mcp import McpTool


def signature_of(name: str, scope: Scope) -> Signature:
    """What the flow declares. Where it leaves out `args` or `description`, a LangChain or MCP tool's own."""
    tool = scope.within.flow.tools[name]
    if not declares_args(tool) and (body := _self_describing(name, scope)):
        return Signature.brought(tool, *body.describe())
    if tool.python and not tool.description:
        with suppress(ToolError):
            if body := _self_describing(name, scope):
                return Signature.declared(tool, body.describe()[0])
    return Signature.declared(tool)


def state_read(name: str, scope: Scope) -> dict[str, Any]:
    """What a body takes from the state beside its arguments. Two calls that differ here are different calls."""
    tool = scope.within.flow.tools[name]
    names: set[str] = set()
    if tool.http:
        names = names_in(tool.http.model_dump()) & {*scope.within.flow.state, "input"}
    elif tool.python:
        with suppress(ToolError):
            if body := _langchain_tool(tool.python, scope):
                names = body.fields_read(scope)
    return {field: scope[field] for field in names}


def prepare_call(name: str, scope: Scope) -> Callable[[], Any]:
    """The call, ready to run. `scope` has `idempotency_key`, and `args` with the injected ones."""
    tool, args = scope.within.flow.tools[name], scope["args"]
    if tool.http:
        from branchline.graph.bodies.http import prepare_http

        return prepare_http(tool.http, scope, effect=tool.is_effect or tool.http.method != "GET")
    if body := _self_describing(name, scope):
        return body.prepare(scope)
    if tool.python is None:
        result = render(tool.result, scope)
        return lambda: result
    function = load_function(scope.within.loaded.folder, tool.python)
    try:
        inspect.signature(function).bind(**args)
    except TypeError as error:
        raise ToolError(f"{tool.python} does not fit the tool's arguments: {error}") from None
    return lambda: call_function(function, **copy.deepcopy(args))


def _self_describing(name: str, scope: Scope) -> "LangChainTool | McpTool | None":
    tool = scope.within.flow.tools[name]
    if tool.mcp:
        from branchline.graph.bodies.mcp import McpTool

        return McpTool(name, tool.mcp, scope.within.loaded.folder)
    return _langchain_tool(tool.python, scope) if tool.python else None


def _langchain_tool(reference: str, scope: Scope) -> "LangChainTool | None":
    function = load_function(scope.within.loaded.folder, reference)
    if not isinstance(function, BaseTool):
        return None
    from branchline.graph.bodies.langchain import LangChainTool

    return LangChainTool(function)
