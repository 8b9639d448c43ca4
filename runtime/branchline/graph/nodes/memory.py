"""`remember` and `recall`: long-term memory."""

from typing import Any

from branchline.graph.asking import ask_model, usage
from branchline.graph.visit import Outcome, Visit
from branchline.language.nodes import MemoryNode, RecallNode, RememberNode
from branchline.language.templates import as_text, render, render_text

_EXTRACTION = {
    "type": "object",
    "properties": {"memory": {"type": ["string", "null"], "description": "What to remember, or null for nothing."}},
    "required": ["memory"],
    "additionalProperties": False,
}


def remember(at: Visit, node: RememberNode) -> Outcome:
    namespace = _namespace(at, node)
    # With no key, an extraction updates one memory. A plain value is a new one, but not when its step runs twice.
    fallback = at.site.local_name if node.extract else at.task
    key = fallback if node.key is None else render_text(node.key, at.scope)
    details: dict[str, Any] = {}
    if node.extract:
        system = _instruction(render_text(node.extract, at.scope), at.host.memories.read(namespace, key, at.origin))
        reply = ask_model(at, node, system, schema=_EXTRACTION)
        value, details = (reply.values or {}).get("memory"), usage(reply)
        if not value:
            return Outcome(at.step("remember", "", **details))
    else:
        value = render(node.value, at.scope)
    stored = value if isinstance(value, dict) else {"value": value}
    at.host.memories.write(namespace, key, stored, at.origin)
    return Outcome(at.step("remember", key, args=stored, **details))


def _instruction(wanted: str, known: dict[str, Any] | None) -> str:
    text = f'{wanted}\nAnswer in JSON: {{"memory": TEXT}}, or {{"memory": null}} if the conversation adds nothing.'
    return f"{text}\nYour answer replaces this, so keep what still holds: {as_text(known)}" if known else text


def recall(at: Visit, node: RecallNode) -> Outcome:
    namespace, memories = _namespace(at, node), at.host.memories
    found: Any
    if node.key is not None:
        found = memories.read(namespace, render_text(node.key, at.scope), at.origin)
        field = at.site.part.flow.state[node.output]
        if found is None and field.type != "any":
            # A typed field cannot hold null, so it goes back to how it started.
            found = field.initial()
    else:
        query = None if node.query is None else render_text(node.query, at.scope)
        found = [{"key": key, "value": value} for key, value in memories.find(namespace, query, node.limit, at.origin)]
    return Outcome(at.step("recall"), {node.output: found})


def _namespace(at: Visit, node: MemoryNode) -> list[str]:
    return [render_text(label, at.scope) for label in node.namespace]
