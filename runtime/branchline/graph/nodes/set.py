"""`set`: templates into state fields."""

from branchline.graph.nodes import NodeCode
from branchline.graph.task import Outcome, Task
from branchline.language.nodes import SetNode
from branchline.language.templates import render


def run(task: Task, node: SetNode) -> Outcome:
    return Outcome(task.step("set"), {name: render(value, task.scope) for name, value in node.values.items()})


CODE = NodeCode(run, "set")
