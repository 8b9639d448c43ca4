"""Names that are not allowed, and keys that cannot work together."""

from collections.abc import Iterator

from branchline.errors import InvalidValue
from branchline.language import patterns
from branchline.language.demo import DemoRule
from branchline.language.flow import Flow
from branchline.language.names import NameKind, why_not_allowed
from branchline.language.nodes import (
    ApprovalNode,
    AskNode,
    LlmNode,
    MapNode,
    Next,
    Node,
    RecallNode,
    RememberNode,
    Route,
    RouterNode,
)
from branchline.language.outline import tools_of
from branchline.language.problems import Finding, KeyPath
from branchline.language.tools import BODIES, Expiring, Tool

_EDGE_KEYS = ("next", "join", "on_error", "on_reject", "on_expire")


def findings(flow: Flow) -> Iterator[Finding]:
    yield from _routes(flow.start, ("start",))
    for name in flow.state:
        yield from _name("field", name, ("state", name))
    for name, tool in flow.tools.items():
        yield from _name("tool", name, ("tools", name))
        yield from _tool(flow, name, tool, ("tools", name))
    for name, node in flow.nodes.items():
        yield from _name("node", name, ("nodes", name))
        yield from _node(node, ("nodes", name))
    for index, rule in enumerate(flow.demo):
        yield from _demo_rule(rule, ("demo", index))


def _conflict(message: str, path: KeyPath, hint: str = "") -> Finding:
    return Finding("conflicting-keys", message, path, hint, at_key=True)


def _name(kind: NameKind, name: str, path: KeyPath) -> Iterator[Finding]:
    if fault := why_not_allowed(kind, name):
        yield Finding("bad-name", fault, path, at_key=kind != "item")
    elif kind == "field" and not name.isidentifier():
        message = f"templates cannot read the field {name!r}; use letters, digits and '_', and start with a letter"
        yield Finding("awkward-name", message, path, at_key=True)


def _routes(next_: Next, path: KeyPath) -> Iterator[Finding]:
    routes = [entry for entry in next_ or () if isinstance(entry, Route)]
    fallback = next((index for index, route in enumerate(routes) if route.when is None), len(routes))
    if fallback + 1 < len(routes):
        message = "this route is never taken, because the one before it has no `if`"
        yield Finding("unreachable-route", message, (*path, fallback + 1), "move the fallback to the end")


def _expiry(pause: Expiring, path: KeyPath) -> Iterator[Finding]:
    if pause.on_expire and pause.expires is None:
        yield Finding("unused-key", "`on_expire` does nothing without `expires`", (*path, "on_expire"), at_key=True)


def _node(node: Node, path: KeyPath) -> Iterator[Finding]:
    yield from _routes(node.next, (*path, "next"))
    if isinstance(node, Expiring):
        yield from _expiry(node, path)
    match node:
        case RouterNode() if node.next:
            yield _conflict("a router goes to one of its `routes`, so it takes no `next`", (*path, "next"))
        case RememberNode() if (node.value is None) == (node.extract is None):
            yield _conflict("a `remember` node takes either `value` or `extract`", path)
        case RecallNode() if node.key is not None and node.query is not None:
            yield _conflict("a `recall` node takes `key` or `query`, not both", (*path, "query"))
        case ApprovalNode() if node.output in node.edit:
            yield _conflict(f"{node.output!r} holds the decision, so a reviewer cannot edit it", (*path, "edit"))
        case LlmNode(output=[]):
            yield Finding("bad-value", "`output` lists no fields", (*path, "output"))
        case AskNode() if not node.fields:
            yield Finding("bad-value", "the form has no fields", (*path, "fields"), "for yes or no, use `approval`")
        case MapNode():
            yield from _name("item", node.item, (*path, "as"))
            yield from _node(node.node, (*path, "node"))
            for key in _EDGE_KEYS:
                if getattr(node.node, key, None):
                    hint = "the map's own `next`, `join` and `on_error` apply to all items"
                    yield _conflict(f"the node inside a map takes no `{key}`", (*path, "node", key), hint)


def _tool(flow: Flow, name: str, tool: Tool, path: KeyPath) -> Iterator[Finding]:
    bodies = [key for key in BODIES if key in tool.model_fields_set]
    if not bodies:
        yield Finding("missing-key", f"{name!r} needs a body: one of {', '.join(BODIES)}", path, at_key=True)
    for extra in bodies[1:]:
        yield _conflict(f"a tool has one body, and this has `{bodies[0]}` and `{extra}`", (*path, extra))
    for key, body in (("http", tool.http), ("mcp", tool.mcp)):
        for inner, message in body.faults() if body else ():
            yield Finding("bad-value", f"`{inner}`: {message}", (*path, key, inner))
    for argument in tool.args:
        yield from _name("argument", argument, (*path, "args", argument))
        if argument in tool.inject:
            yield _conflict(f"{argument!r} is injected, so it cannot be in `args` too", (*path, "args", argument))
    if tool.http and tool.http.method != "GET" and not tool.is_effect and not _is_only_a_helper(flow, name):
        message = f"a fork or a retry would send this {tool.http.method} again"
        yield Finding("unmarked-effect", message, (*path, "http", "method"), "add `effect: true` or an `approval`")
    if tool.gate:
        yield from _expiry(tool.gate, (*path, "approval"))
    if tool.gate and (quote := tool.gate.quote) and quote.tool in flow.tools and flow.tools[quote.tool].is_effect:
        message = f"a quote is taken before anyone approves, so {quote.tool!r} must not be an effect or need approval"
        yield Finding("unsafe-quote", message, (*path, "approval", "quote", "tool"))


def _is_only_a_helper(flow: Flow, name: str) -> bool:
    """A quote must not be an effect, and the ledger already runs an undo once."""
    calls = [call for tool in flow.tools.values() for call in (tool.undo, tool.gate and tool.gate.quote) if call]
    return any(call.tool == name for call in calls) and not any(
        name in tools_of(flow, node) for node in flow.nodes.values()
    )


def _demo_rule(rule: DemoRule, path: KeyPath) -> Iterator[Finding]:
    if rule.text is None and rule.values is None and not rule.calls:
        yield Finding("missing-key", "a demo rule needs `text`, `calls` or `values`", path)
    try:
        patterns.require_valid(rule.match or "")
    except InvalidValue as error:
        yield Finding("bad-value", str(error), (*path, "match"))
