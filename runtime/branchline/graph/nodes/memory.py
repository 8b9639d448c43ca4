"""`remember` and `recall`: long-term memory."""

from typing import Any

from branchline.graph.memories import as_memory
from branchline.graph.nodes.extraction import extract
from branchline.graph.visit import Outcome, Visit
from branchline.language.nodes import MemoryNode, RecallNode, RememberNode
from branchline.language.templates import render, render_text


def remember(at: Visit, node: RememberNode) -> Outcome:
    namespace = _namespace(at, node)
    # With no key, an extraction updates one memory. A plain value is a new one, but not when its step runs twice.
    fallback = at.site.local_name if node.extract else at.task
    key = fallback if node.key is None else render_text(node.key, at.scope)
    if node.extract:
        return extract(at, node, render_text(node.extract, at.scope), namespace, key)
    stored = as_memory(render(node.value, at.scope))
    at.host.memories.write(namespace, key, stored, at.origin)
    return Outcome(at.step("remember", key, args=stored))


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
