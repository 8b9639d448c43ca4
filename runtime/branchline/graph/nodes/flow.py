"""`flow`: the way into a subflow, and the way out. Its own nodes are in the graph beside ours."""

from dataclasses import replace
from typing import Any

from langgraph.types import Overwrite

from branchline.errors import BranchlineError
from branchline.graph.nodes import NodeCode
from branchline.graph.plan import EXIT, FAILURES
from branchline.graph.task import Outcome, Task
from branchline.language.nodes import FlowNode
from branchline.language.templates import render
from branchline.language.values import validate


def enter(task: Task, node: FlowNode) -> Outcome:
    inner = task.planned.subflow
    # Every run of it starts afresh, as a function call would.
    values = {name: spec.initial() for name, spec in inner.flow.state.items()}
    values[FAILURES] = []
    values |= {name: validate(name, inner.flow.state[name], render(v, task.scope)) for name, v in node.input.items()}
    channels = {inner.prefix + name: value for name, value in values.items()}
    start = replace(task.scope, within=inner, state={**task.scope.state, **channels}).follow(inner.flow.entry)
    writes = {channel: Overwrite(value) for channel, value in channels.items()}
    return Outcome(task.step("subflow", inner.flow.name or node.flow), then=list(start), raw=writes)


def leave(task: Task, node: FlowNode) -> Outcome:
    inner = replace(task.scope, within=task.planned.subflow)
    if ended := ended_badly(task):
        return ended
    writes: dict[str, Any] = {}
    raw: dict[str, Any] = {}
    for ours, theirs in node.output.items():
        if inner[theirs] is not None or inner.within.flow.state[theirs].type == "any":
            writes[ours] = inner[theirs]
        elif task.flow.state[ours].reducer == "replace":
            # A field that was left empty stays so, whatever our field's rules, as after a form of our own.
            raw[task.planned.within.prefix + ours] = None
    return Outcome(task.step("set"), writes, raw=raw)


def ended_badly(task: Task) -> Outcome | None:
    """For a subflow or a map that has finished: raise its first failure, or pass on a refusal."""
    failures = task.scope.state[task.planned.failures]
    for message in filter(None, failures):
        raise BranchlineError(message)
    return Outcome(task.step("routine"), refused=True) if failures else None


CODE = NodeCode(enter, "subflow", {EXIT: leave})
