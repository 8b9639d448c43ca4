"""The code of each node type: `BODIES` has the node itself, `HELPERS` the graph nodes that carry on its work."""

from collections.abc import Callable
from typing import Any, TypeAlias

from branchline.graph.nodes import agent, approval, ask, fan_out, llm, memory, python, router, simple, subflow, tool
from branchline.graph.plan import EXIT
from branchline.graph.task import Outcome, Task

Body: TypeAlias = Callable[[Task, Any], Outcome]

BODIES: dict[str, Body] = {
    "set": simple.set_values,
    "reply": simple.reply,
    "llm": llm.run,
    "agent": agent.think,
    "router": router.run,
    "tool": tool.run,
    "approval": approval.run,
    "ask": ask.run,
    "remember": memory.remember,
    "recall": memory.recall,
    "python": python.run,
    "flow": subflow.enter,
    "map": fan_out.spread,
}


def _run_item(task: Task, node: Any) -> Outcome:
    return fan_out.run_item(task, node, BODIES[node.node.type])


HELPERS: dict[str, dict[str, Body]] = {
    "agent": {agent.TOOL: agent.call_tool, agent.MODEL: agent.read_results},
    "flow": {EXIT: subflow.leave},
    "map": {fan_out.ITEM: _run_item, fan_out.GATHER: fan_out.gather},
}
