"""A branch of a real thread as turns: what was said and decided, and what models, tools and memory gave."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from branchline.errors import Refused, TemplateError
from branchline.graph.messages import notes
from branchline.graph.plan import Plan
from branchline.graph.state import MESSAGES
from branchline.language.templates import names_in_condition, render
from branchline.language.tools import Tool
from branchline.records import Checkpoint, Decision, Pause
from branchline.service.flow_tests.format import Memory, Reply, ScriptedCall, StandIn
from branchline.service.flow_tests.script import is_template_tool
from branchline.service.plain import Trace, TracedTask
from branchline.service.workspace import Workspace


@dataclass
class Turn:
    """From a message or a fork to the next."""

    points: list[Checkpoint]
    # How many of them lie on the way to the saved branch. It is fewer where that branch forked off.
    kept: int
    is_left: bool
    # Each with the question, and the user who decided.
    decisions: list[tuple[Pause, Decision, str]] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)
    stand_ins: dict[str, list[StandIn]] = field(default_factory=lambda: defaultdict(list))
    memories: list[Memory] = field(default_factory=list)


def opens_turn(point: Checkpoint) -> bool:
    return bool(point.steps) and point.steps[0].kind in ("message", "fork")


def turns_to(workspace: Workspace, thread: str, head: str) -> list[Turn]:
    history, trace = workspace.history(thread), workspace.trace(thread)
    by_id = {point.id: point for point in history}
    line = [by_id[head]]
    while line[-1].parent in by_id:
        line.append(by_id[str(line[-1].parent)])
    if line[-1].parent or not opens_turn(line[-1]):
        raise Refused("the start of this thread has been pruned, so it cannot be played again")
    following = {point.parent: point for point in history if not opens_turn(point)}
    on_line, forked = (
        {point.id for point in line},
        {it.parent for it in line if it.steps and it.steps[0].kind == "fork"},
    )
    turns = []
    for opening in filter(opens_turn, reversed(line)):
        points = [opening]
        while points[-1].id in following:
            points.append(following[points[-1].id])
        kept = sum(point.id in on_line for point in points)
        turns.append(Turn(points, kept, points[kept - 1].id in forked))
        _TurnReader(trace, Plan(workspace.flow_of(thread, opening.id)), turns[-1]).read()
    return turns


class _TurnReader:
    def __init__(self, trace: Trace, plan: Plan, turn: Turn) -> None:
        self._trace, self._plan, self._turn = trace, plan, turn

    def read(self) -> None:
        for point in self._turn.points:
            self._questions(point)
            tasks = self._trace.tasks(point.id)
            for task in tasks:
                self._reply(task, shared=sum(other.node == task.node for other in tasks) > 1)
                self._result(task)
            self._failure(point)
        self._turn.memories = list({(*it.namespace, it.key): it for it in self._recalled()}.values())

    def _stand_in(self, node: str, name: str, **given: Any) -> None:
        tool = self._plan.nodes[node].within.flow.tools.get(name)
        # A template is part of the flow, and so of what is tested, unless it differs from run to run.
        if tool and not (is_template_tool(tool) and "idempotency_key" not in tool.model_dump_json()):
            self._turn.stand_ins[name].append(StandIn(**given))

    def _questions(self, point: Checkpoint) -> None:
        questions = self._trace.questions(point.id)
        for index, question in enumerate(questions):
            pause, decision = question.pause, question.decision
            if decision:
                self._turn.decisions.append((pause, decision, question.decided_by))
            if pause.kind == "unknown_outcome":
                self._stand_in(pause.node, str(pause.tool_name), args=pause.current_args, crash="no answer")
            elif pause.kind == "tool":
                same_call = [
                    place for place, it in enumerate(questions) if (it.task, it.pause.kind) == (question.task, "tool")
                ]
                later = [questions[place].pause for place in same_call if place > index]
                self._quotes(pause, decision, is_first=index == same_call[0], again=later[0] if later else None)

    def _quotes(self, pause: Pause, decision: Decision | None, *, is_first: bool, again: Pause | None) -> None:
        """A quote is taken for the `if`, for the first card, and at each approval."""
        tool: Tool = self._plan.nodes[pause.node].within.flow.tools[str(pause.tool_name)]
        if not (tool.gate and tool.gate.quote):
            return
        taken = [(pause.current_args, pause.quote)] * is_first
        taken *= 2 if tool.gate.when and "quote" in names_in_condition(tool.gate.when) else 1
        if decision and decision.type in ("approve", "edit"):
            taken.append(({**(pause.current_args or {}), **decision.args}, (again or pause).quote))
        for args, quote in taken:
            known = {}
            for name, template in tool.gate.quote.args.items():
                with suppress(TemplateError):
                    known[name] = render(template, {"args": args})
            self._stand_in(pause.node, tool.gate.quote.tool, args=known, result=quote)

    def _reply(self, task: TracedTask, *, shared: bool) -> None:
        if (call := task.step.get("model_call")) and not task.step.get("error"):
            said = call["reply"]
            calls = [ScriptedCall(tool=it["name"], args=it["args"]) for it in said.get("tool_calls", [])]
            given = {"values": said["values"] or {}} if "values" in said else {"text": said["content"], "calls": calls}
            asked = (call["prompt"] or call["system"]) if shared else None
            self._turn.replies.append(Reply(node=task.node, asked=asked, **given))
        elif task.step.get("error") and task.step["kind"] != "tool":
            self._fail(task.node, task.step["error"])

    def _result(self, task: TracedTask) -> None:
        step, planned = task.step, self._plan.nodes[task.node]
        if step["kind"] != "tool" or step.get("decision") in ("reject", "respond", "expire"):
            return
        if "tool" not in step:
            self._fail(task.node, step["error"])
        elif "error" in step:
            # A model may give bad arguments, which never reach the body; then this one is simply not used.
            self._stand_in(task.node, step["tool"], args=step["args"], error=step["error"])
        elif MESSAGES in task.writes:
            self._stand_in(task.node, step["tool"], args=step["args"], result=notes(task.writes[MESSAGES][0])["result"])
        else:
            output = planned.within.prefix + str(getattr(planned.worker, "output", ""))
            self._stand_in(task.node, step["tool"], args=step["args"], result=task.writes.get(output))

    def _failure(self, point: Checkpoint) -> None:
        node, _, error = (point.error or "").partition(": ")
        if node in self._plan.nodes:
            self._fail(node, error)

    def _fail(self, node: str, error: str) -> None:
        planned = self._plan.nodes[node]
        for _ in range(1 + (planned.worker.retry or planned.node.retry)):
            if planned.worker.type == "tool":
                self._stand_in(node, planned.worker.tool, error=error)
            else:
                self._turn.replies.append(Reply(node=node, error=error))

    def _recalled(self) -> Iterator[Memory]:
        """What the turn read and had not itself written, oldest first."""
        ids = {point.id for point in self._turn.points}
        for recall in self._trace.recalls(self._turn.points[0].branch):
            if recall.read_from in ids and recall.written_from not in ids:
                yield Memory(namespace=recall.namespace, key=recall.key, value=recall.value)
