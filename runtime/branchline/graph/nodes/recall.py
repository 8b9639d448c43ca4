"""`recall`: reads long-term memories."""

from functools import partial
from typing import Any

from branchline.graph.nodes import NodeCode
from branchline.graph.task import Outcome, Task
from branchline.language.nodes import RecallNode
from branchline.language.templates import render_text


def run(task: Task, node: RecallNode) -> Outcome:
    namespace, memories = [render_text(label, task.scope) for label in node.namespace], task.host.memories
    found: Any
    if node.key is not None:
        found = memories.read(namespace, render_text(node.key, task.scope), task.origin)
        field = task.flow.state[node.output]
        if found is None and field.type != "any":
            # A typed field cannot hold null, so it goes back to how it started.
            found = field.initial()
    else:
        query = None if node.query is None else render_text(node.query, task.scope)
        find = partial(memories.find, namespace, query, node.limit, task.origin)
        # A query may wait for an embedding model.
        found = [{"key": key, "value": value} for key, value in (task.wait_for(find) if query else find())]
    return Outcome(task.step("recall"), {node.output: found})


CODE = NodeCode(run, "recall")
