"""What a flow says that the exported module does not do."""

from collections.abc import Iterator

from pydantic import BaseModel

from branchline.language.flow import LoadedFlow
from branchline.language.nodes import MapNode, ModelNode, RecallNode, RememberNode
from branchline.language.outline import acting

# Anything else that a flow sets is named, so a key that the format gains later is never dropped unseen.
_CARRIED = {
    *("version", "name", "description", "examples", "model", "max_steps", "state", "tools", "start", "nodes"),
    *("interrupt_before", "interrupt_after", "type", "next", "join", "retry", "on_error", "history", "values", "text"),
    *("system", "prompt", "output", "handoffs", "routes", "tool", "args", "on_reject", "message", "show", "edit"),
    *("reason", "fields", "namespace", "key", "value", "extract", "query", "limit", "call", "flow", "input", "over"),
    *("item", "node", "inject", "python", "result", "http", "return_direct", "approval", "effect", "impact", "when"),
    *("allow", "quote", "temperature", "max_tokens"),
}
_INSTEAD = {
    "demo": "model nodes need a real model",
    "timeout": "it waits as long as it takes",
    "expires": "the pause stays open",
    "on_expire": "it is never taken",
    "idempotent": "a call that raises is not tried again",
    "undo": "call the other tool yourself",
    "mcp": "the body raises NotImplementedError; load the tool with langchain-mcp-adapters",
    **dict.fromkeys(("by", "not_requester"), "anyone who can resume the graph can decide"),
}


def gaps(loaded: LoadedFlow, prefix: str = "") -> Iterator[str]:
    flow = loaded.flow
    yield from _unknown_keys(f"the subflow {prefix[:-1]}" if prefix else "the flow", flow)
    for name, tool in flow.tools.items():
        for part in filter(None, (tool, tool.gate)):
            yield from _unknown_keys(f"the tool {prefix}{name}", part)
        if tool.http:
            yield f"For the tool {prefix}{name}: the size limit, and hiding secrets that the server echoes."
    if effects := [prefix + name for name, tool in flow.tools.items() if tool.is_effect]:
        yield (
            f"The effects ledger, for {', '.join(effects)}. A fork, a crash or a second resume can run a call again. "
            "One that raises stops the run with UnknownOutcome."
        )
    for name, node in flow.nodes.items():
        for step in (node, node.node) if isinstance(node, MapNode) else (node,):
            yield from _unknown_keys(f"the node {prefix}{name}", step)
            if isinstance(step, RecallNode) and step.query:
                yield f"Keyword ranking in the node {prefix}{name}: `query` ranks only if the store has an index."
    if any(_asks_a_model(acting(node)) for node in flow.nodes.values()):
        yield (
            "Allowances for models: each provider's own rules, lenient reading of values, asking again, cutting long "
            "requests, stopping agents that go round, telling the model of a reviewer's edit, and keeping the facts of "
            "two threads that extract into one memory at once."
        )
    if len(joins := [prefix + name for name, node in flow.nodes.items() if node.join]) > 1:
        yield f"The order of the joins {', '.join(joins)}: LangGraph's `defer` releases all that wait at once."
    if flow.state:
        yield "Type checks on writes to state fields. Tool arguments, edits, forms and model output are checked."
    for name, subflow in loaded.subflows.items():
        yield f"The steps inside the subflow {prefix}{name}: it is one step, and its messages arrive if it finishes."
        yield from gaps(subflow, f"{prefix}{name}/")


def _asks_a_model(node: BaseModel) -> bool:
    return bool(node.extract) if isinstance(node, RememberNode) else isinstance(node, ModelNode)


def _unknown_keys(place: str, part: BaseModel) -> Iterator[str]:
    for key, info in type(part).model_fields.items():
        if key not in _CARRIED and getattr(part, key):
            yield f"`{info.alias or key}` of {place}" + (f": {_INSTEAD[key]}." if key in _INSTEAD else ".")
