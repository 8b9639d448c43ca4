"""`remember` and `recall`: long-term memory."""

from typing import Any

from branchline.graph.memories import as_memory
from branchline.graph.nodes.extraction import extract
from branchline.graph.task import Outcome, Task
from branchline.language.nodes import MemoryNode, RecallNode, RememberNode
from branchline.language.templates import render, render_text


def remember(task: Task, node: RememberNode) -> Outcome:
    namespace = _namespace(task, node)
    # With no key, an extraction updates one memory. A plain value is a new one, but not when its step runs twice.
    fallback = task.planned.local_name if node.extract else task.id
    key = fallback if node.key is None else render_text(node.key, task.scope)
    if node.extract:
        return extract(task, node, render_text(node.extract, task.scope), namespace, key)
    stored = as_memory(render(node.value, task.scope))
    task.host.memories.write(namespace, key, stored, task.origin)
    return Outcome(task.step("remember", key, args=stored))


def recall(task: Task, node: RecallNode) -> Outcome:
    namespace, memories = _namespace(task, node), task.host.memories
    found: Any
    if node.key is not None:
        found = memories.read(namespace, render_text(node.key, task.scope), task.origin)
        field = task.flow.state[node.output]
        if found is None and field.type != "any":
            # A typed field cannot hold null, so it goes back to how it started.
            found = field.initial()
    else:
        query = None if node.query is None else render_text(node.query, task.scope)
        found = [
            {"key": key, "value": value} for key, value in memories.find(namespace, query, node.limit, task.origin)
        ]
    return Outcome(task.step("recall"), {node.output: found})


def _namespace(task: Task, node: MemoryNode) -> list[str]:
    return [render_text(label, task.scope) for label in node.namespace]
