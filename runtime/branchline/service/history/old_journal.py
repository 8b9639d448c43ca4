"""The journal of a point of format 3, worked out from its checkpoints, its pauses and the ledger.

Attempts that a retry or a resume got past have left no trace, nor have the quotes that no card showed.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from branchline.errors import TemplateError
from branchline.graph.messages import notes
from branchline.graph.plan import Plan, PlannedNode
from branchline.graph.state import MESSAGES
from branchline.language.fields import StateField
from branchline.language.templates import names_in_condition, render
from branchline.records import Json, to_json
from branchline.records.journal import (
    DecisionEntry,
    Entry,
    Failure,
    ForkEntry,
    MessageEntry,
    ModelEntry,
    PythonEntry,
    RecallEntry,
    ToolEntry,
    ToolOutcome,
)
from branchline.service.backend import Backend
from branchline.service.history.tasks import TracedTask, tasks_from
from branchline.service.reviews.decisions import decided
from branchline.service.runs.events import plain_state
from branchline.service.runs.journalling import recalled
from branchline.storage import audit, ledger
from branchline.storage.memory.history import History
from branchline.storage.pauses import PauseRow
from branchline.storage.points import PointLink
from branchline.storage.saver import checkpoint_config

_REFUSALS: dict[Any, ToolOutcome] = {"reject": "rejected", "expire": "expired", "respond": "responded"}


class OldJournal:
    def __init__(self, backend: Backend, thread: str) -> None:
        self._backend, self._thread = backend, thread
        self._points = backend.points.links(thread)
        self._followed = {point.parent for point in self._points.values() if not point.opens_turn}

    def entries(self, point: PointLink, recorded: list[Entry]) -> list[Entry]:
        """What `recorded` lacks. A step that was waiting during the upgrade has entries for its later part."""
        arrived = [replace(entry, pending=False) for entry in self._leading_to(point, recorded)]
        waiting = () if point.journalled or point.id in self._followed else self._work(point, recorded)
        return [
            replace(entry, checkpoint=point.id, at=point.created_at, partial=True) for entry in (*arrived, *waiting)
        ]

    def _leading_to(self, point: PointLink, recorded: list[Entry]) -> Iterator[Entry]:
        if point.opens_turn:
            yield from () if point.journalled else [self._opening(point)]
            return
        stored = self._backend.saver.get_tuple(checkpoint_config(self._thread, point.id))
        parent = stored and stored.parent_config
        if parent and (start := self._points.get(parent["configurable"]["checkpoint_id"])):
            yield from self._work(start, recorded)
        elif not point.journalled:
            yield from self._summaries(point)

    def _opening(self, point: PointLink) -> Entry:
        step, after = point.steps[0], self._state(point)
        if step.kind == "fork":
            # The branch's own flag ends with its next message.
            trail = audit.entries(self._backend.db, self._thread, None)
            again = any(it.result["again"] for it in trail if (it.action, it.branch) == ("fork", point.branch))
            return ForkEntry(values={name: after[name] for name in step.changed}, again=again)
        before, fields = self._state(self._points[point.parent]) if point.parent else {}, self._plan(point).fields
        values = {
            name: _written(fields[name], before.get(name, fields[name].initial()), after[name])
            for name in step.changed
            if name in fields
        }
        # What the engine added to close a failed run comes first.
        new = after[MESSAGES][len(before.get(MESSAGES, [])) :] if MESSAGES in step.changed else []
        new = new[next((place for place, it in enumerate(new) if it["role"] != "tool"), len(new)) :]
        text = new.pop()["content"] if new and new[-1]["role"] == "user" else None
        return MessageEntry(text=text, values=values | ({MESSAGES: new} if new else {}))

    def _work(self, start: PointLink, recorded: list[Entry]) -> Iterator[Entry]:
        """What the tasks that started at a point took in."""
        backend, nodes = self._backend, self._plan(start).nodes
        calling = {entry.task for entry in recorded if not isinstance(entry, DecisionEntry)}
        questions = backend.pauses.every_form(self._thread, start.id)
        for row in questions:
            cards = [each for each in questions if each.task == row.task and each.pause.kind == "tool"]
            for entry in _around(row, cards, nodes.get(row.pause.node), [it for it in recorded if it.task == row.task]):
                yield replace(entry, node=row.pause.node, task=row.task, position=row.position)
        for node, reader, version in History(backend.db).read_from(self._thread, start.branch, start.id):
            if reader not in calling and version.value is not None:
                yield RecallEntry(node=node, task=reader, memories=[recalled(version)])
        for task in tasks_from(backend, self._thread, start.id):
            if task.id not in calling:
                yield from (replace(it, node=task.node, task=task.id) for it in _of_task(task, nodes[task.node]))
        point = backend.points.find(self._thread, start.id)
        node, _, error = (point.error or "" if point else "").partition(": ")
        if node in nodes and not any(entry.node == node and entry.task in calling for entry in recorded):
            yield from (replace(entry, node=node) for entry in _failed(nodes[node], error))

    def _summaries(self, point: PointLink) -> Iterator[Entry]:
        """For a step whose start has been pruned. Only an effect still has its whole result."""
        yield from map(_model_call, self._backend.points.old_model_calls(self._thread, point.id))
        for step in point.steps:
            if step.tool:
                row = None if step.effect is None else ledger.find(self._backend.db, self._thread, step.effect)
                yield replace(_tool_call(to_json(step), row.effect.result if row else step.text), node=step.node)

    def _plan(self, point: PointLink) -> Plan:
        return self._backend.programs.at(point.flow_version).plan

    def _state(self, point: PointLink) -> dict[str, Json]:
        return plain_state(self._backend.saver.position(self._thread, point.id, self._plan(point)).values)


def _around(
    row: PauseRow, cards: list[PauseRow], planned: PlannedNode | None, recorded: list[Entry]
) -> Iterator[Entry]:
    """What must have come before a question, its decision, and what followed from that."""
    pause, tool, args = row.pause, str(row.pause.tool_name), row.pause.current_args or {}
    if any(entry.at <= pause.created_at for entry in recorded):
        return
    if pause.kind == "unknown_outcome":
        yield ToolEntry(tool=tool, args=args, outcome="unknown", error=Failure("other", "no answer"))
    elif planned and cards[:1] == [row]:
        yield from _quotes(planned, tool, args, pause.quote, is_first=True)
    if row.decision and not any(isinstance(it, DecisionEntry) and it.question.id == pause.id for it in recorded):
        yield decided(row, row.decision, row.decided_by or "")
        if planned and row in cards and row.decision.type in ("approve", "edit"):
            next_card = [*cards[cards.index(row) + 1 :], row][0]
            yield from _quotes(planned, tool, args | row.decision.args, next_card.pause.quote, is_first=False)


def _quotes(planned: PlannedNode, tool: str, args: dict[str, Json], quote: Json, *, is_first: bool) -> list[Entry]:
    """A quote is taken for the `if`, for the first card, and at each approval."""
    gate = planned.within.flow.tools[tool].gate
    if not (gate and gate.quote):
        return []
    known = {}
    for name, template in gate.quote.args.items():
        with suppress(TemplateError):
            known[name] = render(template, {"args": args})
    entry = ToolEntry(tool=gate.quote.tool, args=known, outcome="done", purpose="quote", result=quote)
    return [entry] * (2 if is_first and gate.when and "quote" in names_in_condition(gate.when) else 1)


def _of_task(task: TracedTask, planned: PlannedNode) -> Iterator[Entry]:
    step, prefix = task.step, planned.within.prefix
    if "tool" in step:
        output = prefix + str(getattr(planned.worker, "output", ""))
        answer = task.writes.get(MESSAGES)
        yield _tool_call(step, notes(answer[0]).get("result") if answer else task.writes.get(output))
    elif "model_call" in step:
        yield replace(_model_call(step["model_call"]), error=_failure(step), tokens=step.get("tokens"))
    elif "error" in step:
        yield from _failed(planned, step["error"])
    elif step["kind"] == "python" and planned.worker.type == "python":
        result = {name.removeprefix(prefix): value for name, value in plain_state(task.writes).items()}
        yield PythonEntry(function=planned.worker.call, result=result)


def _failed(planned: PlannedNode, message: str) -> Iterator[Entry]:
    node, error = planned.worker, Failure("other", message)
    if node.type == "tool":
        yield ToolEntry(tool=node.tool, args={}, outcome="failed", error=error)
    elif node.type == "python":
        yield PythonEntry(function=node.call, error=error)
    elif node.uses_model:
        yield ModelEntry(model="", error=error)


def _tool_call(step: dict[str, Any], result: Json) -> ToolEntry:
    ran: ToolOutcome = "failed" if "error" in step else "reused" if step.get("reused") else "done"
    outcome = _REFUSALS.get(step.get("decision"), ran)
    return ToolEntry(
        tool=step["tool"],
        args=step["args"],
        outcome="given_up" if outcome == "rejected" and "effect" in step else outcome,
        result=result,
        error=_failure(step),
        effect=step.get("effect"),
    )


def _model_call(note: dict[str, Any]) -> ModelEntry:
    same = ("node", "model", "system", "prompt", "conversation", "history", "tools", "schema", "reply")
    return ModelEntry(
        **{key: note[key] for key in same}, form=note.get("form", {}), corrections=note.get("corrections", [])
    )


def _failure(step: dict[str, Any]) -> Failure | None:
    return Failure("other", step["error"]) if "error" in step else None


def _written(spec: StateField, before: Any, after: Any) -> Any:
    """The input that the field's reducer turned into `after`."""
    if spec.reducer in ("replace", "merge") or before is None:
        return after
    return after[len(before) :] if isinstance(after, list | str) else after - before
