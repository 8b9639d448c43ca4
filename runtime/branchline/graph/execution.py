"""What surrounds every node: joins, breakpoints, retries, error edges, checked writes and routing."""

import time
from dataclasses import dataclass, replace
from typing import Any, cast

from langgraph.errors import GraphBubbleUp
from langgraph.types import Command, Send

from branchline.errors import BranchlineError, Halt, InvalidValue, suggestion
from branchline.graph.messages import from_plain
from branchline.graph.nodes import Body
from branchline.graph.nodes.fan_out import GATHER, ITEM
from branchline.graph.plan import Plan, helper
from branchline.graph.state import EFFECTS, ERROR, GOING, MESSAGES, STEPS, apply_write, checked_write, is_public
from branchline.graph.visit import Outcome, Visit, explain
from branchline.language.nodes import routes_of
from branchline.records import Pause, StepKind, to_json

AFTER = "after"
# For the node types whose steps go by another name.
_STEP_KINDS: dict[str, StepKind] = {"llm": "model", "agent": "model", "router": "route", "flow": "subflow"}


class NodeFailed(BranchlineError):
    """A node failed and has no `on_error`."""


def pass_breakpoint(at: Visit, side: str) -> None:
    if at.recall(side) is None:
        at.ask(side, Pause("breakpoint", at.site.name, f"Paused {side} {at.site.name}.", ["approve"]))


def break_after(at: Visit, _: object) -> Outcome:
    pass_breakpoint(at, AFTER)
    return Outcome(at.step("breakpoint", decision="approve"), goto=at.job.get("goto"))


@dataclass(frozen=True)
class Execution:
    """Runs one graph node."""

    plan: Plan
    graph_node: str
    body: Body

    def run(self, at: Visit) -> Command[Any]:
        site, monitor = at.site, at.host.monitor
        if self.plan.must_wait(self.graph_node, at.scope.state.get(GOING, [])):
            return Command(goto=self.graph_node, update={GOING: [self.graph_node]})
        with monitor.working(site.name):
            if self.graph_node == site.name:
                if site.local_name in site.part.flow.interrupt_before:
                    pass_breakpoint(at, "before")
                monitor.count_step()
            return self._with_retries(at)

    def _with_retries(self, at: Visit) -> Command[Any]:
        monitor, started, attempt = at.host.monitor, time.monotonic(), 0
        while True:
            try:
                return self._command(at, self.body(at, at.site.node), started)
            except (GraphBubbleUp, Halt):
                raise
            except Exception as error:
                monitor.heed(at.task, error)
                if attempt >= (at.setting("retry") or 0) or not monitor.back_off(at.task, attempt):
                    return self._command(at, self._error_edge(at, error), started)
            attempt += 1

    def _error_edge(self, at: Visit, error: Exception) -> Outcome:
        site, message = at.site, explain(error)
        step = at.step(_STEP_KINDS.get(site.worker.type) or cast(StepKind, site.worker.type), error=message)
        effect = at.host.ledger.of_task(at.task)
        handled = any(each.node.on_error for each in (site, *site.callers))
        # An error edge says that it did not happen, and may well try another way.
        if handled and not (effect and effect.status != "failed"):
            if self.graph_node == helper(site.name, ITEM):
                return Outcome(step, then=[helper(site.name, GATHER)], raw={site.failures: [message]})
            if site.node.on_error:
                return Outcome(step, then=list(site.part.resolve([site.node.on_error])), raw={ERROR: message})
            return Outcome(step, then=list(site.part.resolve([])), raw={site.callers[0].failures: [message]})
        raise NodeFailed(f"{site.name}: {message}") from error

    def _command(self, at: Visit, outcome: Outcome, started: float) -> Command[Any]:
        update = self._writes(at, outcome)
        changed = [channel for channel in update if is_public(channel)]
        step = replace(outcome.step, changed=changed, seconds=round(time.monotonic() - started, 3))
        record = to_json(step) | ({"model_call": at.model_call} if at.model_call else {})
        targets = self._targets(at, outcome, update, record)
        going = list(dict.fromkeys(target.node if isinstance(target, Send) else target for target in targets))
        if at.effects:
            update[EFFECTS] = list(dict.fromkeys(at.effects))
        return Command(goto=targets, update=update | {STEPS: [record]} | ({GOING: going} if going else {}))

    def _writes(self, at: Visit, outcome: Outcome) -> dict[str, Any]:
        part, update, messages = at.site.part, dict(outcome.raw), list(outcome.messages)
        if outcome.refused and part.caller:
            update[part.caller.failures] = [None]
        for name, value in outcome.writes.items():
            if name == MESSAGES:
                messages += from_plain(value if isinstance(value, list) else [value], at.messages)
            elif name in part.flow.state:
                current = at.scope.state[part.prefix + name]
                update[part.prefix + name] = checked_write(name, part.flow.state[name], current, value)
            else:
                raise InvalidValue(f"unknown field {name!r}{suggestion(str(name), part.flow.state)}")
        return update | ({MESSAGES: messages} if messages else {})

    def _targets(self, at: Visit, outcome: Outcome, update: dict[str, Any], record: dict[str, Any]) -> list[str | Send]:
        site = at.site
        if outcome.refused:
            return list(site.part.resolve([]))
        if outcome.then is not None:
            if outcome.step.kind == "subflow" and not outcome.step.error:
                record["judged"] = outcome.then
            return outcome.then
        if site.local_name in site.part.flow.interrupt_after and self.body is not break_after:
            return [at.send(AFTER, goto=outcome.goto)]
        if outcome.goto is not None:
            return list(site.part.resolve(outcome.goto))
        if not any(route.when for route in routes_of(site.node.next)):
            return list(at.scope.follow(site.node.next))
        values = dict(at.scope.state)
        for channel, value in update.items():
            apply_write(self.plan.fields, values, channel, value)
        targets = replace(at.scope, state=values).follow(site.node.next)
        # A fork that changes the state judges these conditions again.
        record["judged"] = targets
        return list(targets)
