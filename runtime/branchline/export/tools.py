"""A flow's tools as `Tool` constants."""

from dataclasses import replace

from branchline.export.code import Code, call, chained, literal
from branchline.export.exported import ExportedFlow
from branchline.export.templates import SECRETS, Translator, bare
from branchline.language.bodies import HttpBody
from branchline.language.tools import Tool, ToolApproval
from branchline.language.values import json_schema


def write_tools(part: ExportedFlow) -> None:
    part.tools = {name: part.claim(name, constant=True) for name in part.flow.tools}
    for name, tool in part.flow.tools.items():
        part.module.blocks.append(f"{part.tools[name]} = {_tool(part, name, tool)}")


def _tool(part: ExportedFlow, name: str, tool: Tool) -> Code:
    scope = part.translator.plus(args="args", idempotency_key="idempotency_key()")
    about: list[object] = [tool.description, json_schema(tool.args)]
    if tool.python and not tool.args_are_known:
        brought = call("own_description", *part.python(tool.python), list(tool.inject))
        about = [tool.description, Code(f"{brought}[1]")] if tool.description else [Code(f"*{brought}")]
    return call(
        "Tool",
        name,
        *about,
        inject=Code(f"lambda state, args: {scope.value(tool.inject)}") if tool.inject else None,
        run=Code(f"lambda state, args: {_body(part, name, tool, scope)}"),
        approval=tool.gate and _approval(part, name, tool, tool.gate, scope),
        effect=tool.is_effect or None,
        return_direct=tool.return_direct or None,
    )


def _body(part: ExportedFlow, name: str, tool: Tool, scope: Translator) -> Code:
    if tool.python:
        return call("run_python", *part.python(tool.python), Code("**args"))
    if tool.http:
        return _request(tool, tool.http, scope.plus(secrets=SECRETS))
    if tool.mcp:
        return call("not_exported", f"the MCP tool {name}")
    return scope.value(tool.result)


def _request(tool: Tool, body: HttpBody, scope: Translator) -> Code:
    # Only a secret can stand first, and it is the server, which must not be encoded.
    server, closing, path = body.url.partition("}}") if body.url.startswith("{{") else ("", "", body.url)
    parts = [f'{scope.value(server + closing)}.rstrip("/")'] if server else []
    parts += [f"({replace(scope, encoder='url_part').value(path)})"] if path else []
    return call(
        "send_request",
        body.method,
        bare(chained(parts, "+")),
        body.timeout,
        effect=tool.is_effect or body.method != "GET" or None,
        query=scope.value(body.query) if body.query else None,
        headers=scope.value(body.headers) if body.headers else None,
        json=None if body.payload is None else scope.value(body.payload),
        form=scope.value(body.form) if body.form else None,
    )


def _approval(part: ExportedFlow, name: str, tool: Tool, gate: ToolApproval, scope: Translator) -> Code:
    def of_call(expression: object) -> Code | None:
        return None if expression is None else Code(f"lambda state, args, price: {expression}")

    quoted = scope.plus(quote="price") if gate.quote else scope
    lookup = gate.quote and call(
        f"{part.tools[gate.quote.tool]}.look_up", Code("state"), scope.plus(last_quote="price").value(gate.quote.args)
    )
    return call(
        "Approval",
        message=of_call(quoted.text(gate.message) if gate.message else literal(f"Run {name}?")),
        allow=[kind for kind in gate.decisions if kind != "edit" or tool.args or not tool.args_are_known],
        impact=of_call(quoted.text(gate.impact)),
        only_if=of_call(gate.when and quoted.condition(gate.when)),
        quote=of_call(lookup),
    )
