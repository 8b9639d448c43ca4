"""`flow`: the way into a subflow, and the way out. Its own nodes are in the graph beside ours."""

from dataclasses import replace
from typing import Any

from langgraph.types import Overwrite

from branchline.errors import BranchlineError
from branchline.graph.plan import FAILURES
from branchline.graph.visit import Outcome, Visit
from branchline.language.nodes import FlowNode
from branchline.language.templates import render
from branchline.language.values import validate


def enter(at: Visit, node: FlowNode) -> Outcome:
    inner = at.site.subflow
    # Every visit starts afresh, as a function call would.
    values = {name: spec.initial() for name, spec in inner.flow.state.items()}
    values[FAILURES] = []
    values |= {name: validate(name, inner.flow.state[name], render(v, at.scope)) for name, v in node.input.items()}
    channels = {inner.prefix + name: value for name, value in values.items()}
    start = replace(at.scope, part=inner, state={**at.scope.state, **channels}).follow(inner.flow.entry)
    writes = {channel: Overwrite(value) for channel, value in channels.items()}
    return Outcome(at.step("subflow", inner.flow.name or node.flow), then=list(start), raw=writes)


def leave(at: Visit, node: FlowNode) -> Outcome:
    inner = replace(at.scope, part=at.site.subflow)
    if ended := ended_badly(at):
        return ended
    writes: dict[str, Any] = {}
    raw: dict[str, Any] = {}
    for ours, theirs in node.output.items():
        if inner[theirs] is not None or inner.part.flow.state[theirs].type == "any":
            writes[ours] = inner[theirs]
        elif at.site.part.flow.state[ours].reducer == "replace":
            # A field that was left empty stays so, whatever our field's rules, as after a form of our own.
            raw[at.site.part.prefix + ours] = None
    return Outcome(at.step("set"), writes, raw=raw)


def ended_badly(at: Visit) -> Outcome | None:
    """For a subflow or a map that has finished: raise its first failure, or pass on a refusal."""
    failures = at.scope.state[at.site.failures]
    for message in filter(None, failures):
        raise BranchlineError(message)
    return Outcome(at.step("routine"), refused=True) if failures else None
