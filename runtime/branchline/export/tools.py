"""A flow's tools as `Tool` constants."""

from branchline.export.bodies import ExportedTool, translated
from branchline.export.code import Code, call, literal
from branchline.export.exported import ExportedFlow
from branchline.export.templates import Translator
from branchline.language.tools import Tool, ToolApproval
from branchline.language.values import json_schema


def write_tools(exported: ExportedFlow) -> None:
    exported.tools = {name: exported.claim(name, constant=True) for name in exported.flow.tools}
    for name, tool in exported.flow.tools.items():
        exported.module.blocks.append(f"{exported.tools[name]} = {_tool(exported, name, tool)}")


def _tool(exported: ExportedFlow, name: str, tool: Tool) -> Code:
    scope = exported.translator.plus(args="args", idempotency_key="idempotency_key()")
    body = translated(ExportedTool(exported, name, scope))
    about: list[object] = [tool.description, json_schema(tool.args)]
    if body.brings and not tool.args_are_known:
        about = [tool.description, Code(f"{body.brings}[1]")] if tool.description else [Code(f"*{body.brings}")]
    return call(
        "Tool",
        name,
        *about,
        inject=Code(f"lambda state, args: {scope.value(tool.inject)}") if tool.inject else None,
        run=Code(f"lambda state, args: {body.run}"),
        approval=tool.gate and _approval(exported, name, tool, tool.gate, scope),
        effect=tool.is_effect or None,
        return_direct=tool.return_direct or None,
    )


def _approval(exported: ExportedFlow, name: str, tool: Tool, gate: ToolApproval, scope: Translator) -> Code:
    def of_call(expression: object) -> Code | None:
        return None if expression is None else Code(f"lambda state, args, price: {expression}")

    quoted = scope.plus(quote="price") if gate.quote else scope
    lookup = gate.quote and call(
        f"{exported.tools[gate.quote.tool]}.look_up",
        Code("state"),
        scope.plus(last_quote="price").value(gate.quote.args),
    )
    return call(
        "Approval",
        message=of_call(quoted.text(gate.message) if gate.message else literal(f"Run {name}?")),
        allow=[kind for kind in gate.decisions if kind != "edit" or tool.args or not tool.args_are_known],
        impact=of_call(quoted.text(gate.impact)),
        only_if=of_call(gate.when and quoted.condition(gate.when)),
        quote=of_call(lookup),
    )
