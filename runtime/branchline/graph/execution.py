"""What surrounds every node: joins, breakpoints, retries, error edges, checked writes and routing."""

import time
from dataclasses import dataclass, replace
from typing import Any

from langgraph.errors import GraphBubbleUp
from langgraph.types import Command, Send

from branchline.errors import BranchlineError, Halt, InvalidValue, suggestion
from branchline.graph.journal import explain
from branchline.graph.messages import from_plain
from branchline.graph.nodes import NodeFunction, code_of
from branchline.graph.nodes.map import GATHER, ITEM
from branchline.graph.plan import Plan, helper
from branchline.graph.state import EFFECTS, ERROR, GOING, MESSAGES, STEPS, apply_write, checked_write, is_public
from branchline.graph.task import Outcome, Task
from branchline.language.nodes import routes_of
from branchline.records import Pause, to_json

AFTER = "after"


class NodeFailed(BranchlineError):
    """A node failed and has no `on_error`."""


def pass_breakpoint(task: Task, side: str) -> None:
    if task.earlier_answer(side) is None:
        task.ask(side, Pause("breakpoint", task.name, f"Paused {side} {task.name}.", ["approve"]))


def break_after(task: Task, _: object) -> Outcome:
    pass_breakpoint(task, AFTER)
    return Outcome(task.step("breakpoint", decision="approve"), goto=task.job.get("goto"))


@dataclass(frozen=True)
class Execution:
    """Runs one graph node."""

    plan: Plan
    graph_node: str
    function: NodeFunction

    def run(self, task: Task) -> Command[Any]:
        planned, monitor = task.planned, task.host.monitor
        if self.plan.must_wait(self.graph_node, task.scope.state.get(GOING, [])):
            return Command(goto=self.graph_node, update={GOING: [self.graph_node]})
        with monitor.working(planned.name, task.setting("timeout")):
            if self.graph_node == planned.name:
                if planned.local_name in planned.within.flow.interrupt_before:
                    pass_breakpoint(task, "before")
                monitor.count_step()
            return self._with_retries(task)

    def _with_retries(self, task: Task) -> Command[Any]:
        monitor, started, attempt = task.host.monitor, time.monotonic(), 0
        while True:
            try:
                return self._command(task, self.function(task, task.planned.node), started)
            except (GraphBubbleUp, Halt):
                raise
            except Exception as error:
                monitor.heed(task.id, error)
                if attempt >= (task.setting("retry") or 0) or not monitor.back_off(task.id, attempt):
                    return self._command(task, self._error_edge(task, error), started)
            attempt += 1

    def _error_edge(self, task: Task, error: Exception) -> Outcome:
        planned, message = task.planned, explain(error)
        step = task.step(code_of(planned.worker.type).step_kind, error=message)
        effect = task.host.ledger.of_task(task.id)
        handled = any(each.node.on_error for each in (planned, *planned.callers))
        # An error edge says that it did not happen, and may well try another way.
        if handled and not (effect and effect.status != "failed"):
            if self.graph_node == helper(planned.name, ITEM):
                return Outcome(step, then=[helper(planned.name, GATHER)], raw={planned.failures: [message]})
            if planned.node.on_error:
                return Outcome(step, then=list(planned.within.resolve([planned.node.on_error])), raw={ERROR: message})
            return Outcome(step, then=list(planned.within.resolve([])), raw={planned.callers[0].failures: [message]})
        raise NodeFailed(f"{planned.name}: {message}") from error

    def _command(self, task: Task, outcome: Outcome, started: float) -> Command[Any]:
        update = self._writes(task, outcome)
        changed = [channel for channel in update if is_public(channel)]
        step = replace(outcome.step, changed=changed, seconds=round(time.monotonic() - started, 3))
        record = to_json(step)
        targets = self._targets(task, outcome, update, record)
        going = list(dict.fromkeys(target.node if isinstance(target, Send) else target for target in targets))
        if task.effects:
            update[EFFECTS] = list(dict.fromkeys(task.effects))
        return Command(goto=targets, update=update | {STEPS: [record]} | ({GOING: going} if going else {}))

    def _writes(self, task: Task, outcome: Outcome) -> dict[str, Any]:
        update, messages = dict(outcome.raw), list(outcome.messages)
        if outcome.refused and (caller := task.planned.within.caller):
            update[caller.failures] = [None]
        for name, value in outcome.writes.items():
            if name == MESSAGES:
                messages += from_plain(value if isinstance(value, list) else [value], task.messages)
            elif name in task.flow.state:
                channel = task.planned.within.prefix + name
                update[channel] = checked_write(name, task.flow.state[name], task.scope.state[channel], value)
            else:
                raise InvalidValue(f"unknown field {name!r}{suggestion(str(name), task.flow.state)}")
        return update | ({MESSAGES: messages} if messages else {})

    def _targets(
        self, task: Task, outcome: Outcome, update: dict[str, Any], record: dict[str, Any]
    ) -> list[str | Send]:
        planned = task.planned
        if outcome.refused:
            return list(planned.within.resolve([]))
        if outcome.then is not None:
            if outcome.step.kind == "subflow" and not outcome.step.error:
                record["judged"] = outcome.then
            return outcome.then
        if planned.local_name in planned.within.flow.interrupt_after and self.function is not break_after:
            return [task.send(AFTER, goto=outcome.goto)]
        if outcome.goto is not None:
            return list(planned.within.resolve(outcome.goto))
        if not any(route.when for route in routes_of(planned.node.next)):
            return list(task.scope.follow(planned.node.next))
        values = dict(task.scope.state)
        for channel, value in update.items():
            apply_write(self.plan.fields, values, channel, value)
        targets = replace(task.scope, state=values).follow(planned.node.next)
        # A fork that changes the state judges these conditions again.
        record["judged"] = targets
        return list(targets)
