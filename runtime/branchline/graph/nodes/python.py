"""`python`: a function from the state to an update."""

import copy
from collections.abc import Mapping
from typing import Any

from branchline.errors import InvalidValue
from branchline.graph.bodies.code import call_function, load_function
from branchline.graph.nodes import NodeCode
from branchline.graph.task import Outcome, Task
from branchline.language.nodes import PythonNode


class Message(dict[str, Any]):
    """A plain message that also reads like LangChain's: `message["content"]` or `message.content`."""

    def __getattr__(self, name: str) -> Any:
        if name in self:
            return self[name]
        raise AttributeError(name)


def run(task: Task, node: PythonNode) -> Outcome:
    function = load_function(task.planned.within.loaded.folder, node.call)
    # A copy, because checkpoints share their values.
    state = {name: copy.deepcopy(task.scope[name]) for name in [*task.flow.state, *task.scope.extra]}
    state["messages"] = [Message(message) for message in task.scope["messages"]]
    update = task.wait_for(lambda: call_function(function, state))
    if not isinstance(update, Mapping | None):
        raise InvalidValue(f"{node.call} must return a dict of the fields to write, not {type(update).__name__}")
    return Outcome(task.step("python"), dict(update or {}))


CODE = NodeCode(run, "python")
