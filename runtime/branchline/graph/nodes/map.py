"""`map`: one task for each item. LangGraph applies their writes in the order in which they were sent."""

from dataclasses import replace

from langgraph.types import Overwrite

from branchline.errors import InvalidValue
from branchline.graph.nodes import NodeCode, code_of
from branchline.graph.nodes.flow import ended_badly
from branchline.graph.plan import helper
from branchline.graph.task import Outcome, Task
from branchline.language.nodes import MapNode
from branchline.language.templates import render

ITEM = "item"
GATHER = "gather"
MAX_ITEMS = 1000


def spread(task: Task, node: MapNode) -> Outcome:
    items = render(node.over, task.scope)
    if not isinstance(items, list):
        raise InvalidValue(f"`over` must give a list, not {type(items).__name__}")
    if len(items) > MAX_ITEMS:
        raise InvalidValue(f"`over` gave {len(items)} items, and a map takes at most {MAX_ITEMS}")
    sends = [task.send(ITEM, item=item, position=position) for position, item in enumerate(items)]
    return Outcome(
        task.step("map", str(len(items))), then=list(sends) or None, raw={task.planned.failures: Overwrite([])}
    )


def run_item(task: Task, node: MapNode) -> Outcome:
    task.scope = task.scope.plus(**{node.item: task.job["item"]})
    outcome = code_of(node.node.type).run(task, node.node)
    raw = outcome.raw | ({task.planned.failures: [None]} if outcome.refused else {})
    # A rejected call is skipped, and the rest go on.
    return replace(outcome, goto=None, then=[helper(task.name, GATHER)], refused=False, raw=raw)


def gather(task: Task, node: MapNode) -> Outcome:
    return ended_badly(task) or Outcome(task.step("routine"))


CODE = NodeCode(spread, "map", {ITEM: run_item, GATHER: gather})
