"""The way from "call this tool" to a result: approval first, then the ledger, then the body.

An approval covers what its card said. When the price or the ledger has changed since, the card comes back.
"""

from dataclasses import dataclass, replace
from typing import Any, Literal

from branchline.errors import Halt, ToolError
from branchline.graph.bodies import signature_of
from branchline.graph.calls import CheckedCall
from branchline.graph.effects import CallLedger, attempt, entry_for, prepared, settle, try_again
from branchline.graph.journal import explain
from branchline.graph.state import EFFECTS
from branchline.graph.task import Task
from branchline.language.identities import alike
from branchline.language.templates import as_text, holds, names_in_condition, render_text
from branchline.language.tools import ToolApproval
from branchline.records import Answer, Effect, Pause, Step
from branchline.records.journal import Purpose

_TOPIC = "approval"


@dataclass(frozen=True)
class CallOutcome:
    """How a call ended. An ordinary failure is raised instead."""

    call: CheckedCall
    result: Any = None
    decision: Literal["approve", "edit", "reject", "respond", "expire"] | None = None
    reason: str = ""
    effect: Effect | None = None
    reused: bool = False
    edited: dict[str, Any] | None = None

    @property
    def refused(self) -> bool:
        return self.decision in ("reject", "expire")

    @property
    def on_expire(self) -> str | None:
        gate = self.call.tool.gate
        return gate.on_expire if gate and self.decision == "expire" else None

    def step(self, task: Task) -> Step:
        return task.step(
            "tool",
            None if self.refused else as_text(self.result),
            tool=self.call.name,
            args=self.call.args,
            decision=self.decision,
            reason=self.reason or None,
            effect=self.effect.id if self.effect else None,
            reused=self.reused or None,
            edited=self.edited or None,
        )


class Gate:
    def __init__(self, task: Task, call: CheckedCall, result_rule: dict[str, Any] | None = None) -> None:
        self._task, self._ledger = task, task.host.ledger
        self._proposed = call
        self._approval = call.tool.gate
        self._result_rule = result_rule
        # What a reviewer's edit made of the call. It holds even if the call then fails.
        self.edit: CallOutcome | None = None

    def run(self) -> CallOutcome:
        call = self._proposed
        if not (call.tool.is_effect or call.tool.is_gated_read):
            return CallOutcome(call, self._read(call, "call"))
        answer = self._task.earlier_answer(_TOPIC) if self._approval else None
        effect = self._ledger.of_task(self._task.id)
        if effect and (effect.status != "failed" or effect.given_up):
            return self._conclude(self._decided(answer), effect, answer)
        if answer is None and self._approval and self._must_ask(self._approval):
            answer = self._ask(call, self._quote(call))
        if answer is None:
            return self._conclude(
                call, self._reuse(call, again=self._task.host.again) or self._start(call, effect), None
            )
        return self._act_on(answer, effect)

    def _act_on(self, answer: Answer, failed: Effect | None) -> CallOutcome:
        while True:
            call, decision = self._decided(answer), answer.decision
            if decision.type == "reject":
                self._task.journal.note(call.entry("expired" if decision.expired else "rejected"))
                return CallOutcome(call, None, "expire" if decision.expired else "reject", decision.message)
            if decision.type == "respond":
                self._task.journal.note(call.entry("responded", result=decision.result))
                return CallOutcome(call, decision.result, "respond")
            card_holds = self._card_told_all(answer.pause, call)
            if card_holds and (reused := self._reuse(call, again=decision.again)):
                return self._conclude(call, reused, answer)
            unedited = call.args == answer.pause.current_args
            promised_reuse = answer.pause.recorded and unedited and not decision.again
            quote = self._quote(call, answer.pause.quote if unedited else None)
            if card_holds and not promised_reuse and quote == answer.pause.quote:
                return self._conclude(call, self._start(call, failed), answer)
            answer = self._ask(call, quote, answer.pause)

    def _decided(self, answer: Answer | None) -> CheckedCall:
        if answer is None:
            return self._proposed
        call = replace(self._proposed, args={**(answer.pause.current_args or {}), **answer.decision.args})
        edited = {name: value for name, value in call.args.items() if not alike(value, self._proposed.args.get(name))}
        self.edit = CallOutcome(call, None, "edit", answer.decision.message, edited=edited) if edited else None
        return call

    def _must_ask(self, approval: ToolApproval) -> bool:
        if approval.when is None:
            return True
        quote = self._quote(self._proposed) if "quote" in names_in_condition(approval.when) else None
        return holds(approval.when, self._proposed.scope.plus(quote=quote))

    def _quote(self, call: CheckedCall, last_quote: Any = None) -> Any:
        if not (self._approval and self._approval.quote):
            return None
        lookup = CheckedCall.declared(self._approval.quote, call.scope.plus(last_quote=last_quote), call.key)
        return self._read(lookup, "quote")

    def _read(self, call: CheckedCall, purpose: Purpose) -> Any:
        task = self._task
        with task.journal.on_failure(call.entry("failed", purpose)):
            result = task.wait_for(call.prepare(task.host.call_tool))
        task.journal.note(call.entry("done", purpose, result))
        return result

    def _elsewhere(self, call: CheckedCall) -> list[Effect]:
        """The undo of some other call is no news to this reviewer."""
        found = self._ledger.elsewhere(call.name, self._task.scope.state.get(EFFECTS, []))
        return [effect for effect in found if effect.undo_of is None or call.is_same_as(effect)]

    def _card_told_all(self, pause: Pause, call: CheckedCall) -> bool:
        told = {note["effect"] for note in [*(pause.standing or []), *filter(None, [pause.recorded])]}
        return all(effect.id in told for effect in self._elsewhere(call))

    def _ask(self, call: CheckedCall, quote: Any, before: Pause | None = None) -> Answer:
        approval = self._approval or ToolApproval()
        scope = call.scope.plus(quote=quote)
        others = self._elsewhere(call)
        same = next((effect for effect in others if call.is_same_as(effect)), None)
        standing = [
            {"effect": effect.id, "args": _visible(call, effect), "result": effect.result, "can_undo": effect.can_undo}
            for effect in others
            if effect is not same
        ]
        fields = signature_of(call.name, call.outer).args
        pause = Pause(
            "tool",
            self._task.name,
            render_text(approval.message, scope) if approval.message else f"Run {call.name}?",
            [kind for kind in approval.decisions if kind != "edit" or fields],
            tool_name=call.name,
            current_args=call.args,
            fields={name: spec.model_dump(exclude_unset=True) for name, spec in fields.items()},
            impact=self._impact(call, quote),
            quote=quote,
            recorded={"effect": same.id, "result": same.result} if same else None,
            standing=standing or None,
            result_rule=self._result_rule,
        )
        if before and before.quote != quote:
            pause = replace(pause, previous=_as_seen(before))
        return self._task.ask(_TOPIC, pause, approval)

    def _reuse(self, call: CheckedCall, *, again: bool) -> Effect | None:
        same = [] if again else [effect for effect in self._elsewhere(call) if call.is_same_as(effect)]
        ledger = CallLedger.of(self._task, call)
        return next((effect for effect in same if ledger.reuse(effect, self._task.job.get("call"))), None)

    def _start(self, call: CheckedCall, failed: Effect | None) -> Effect:
        task = self._task
        if failed and call.is_same_as(failed):
            return try_again(task, call, failed)
        body, ledger = prepared(task, call), CallLedger.of(task, call)
        task.host.monitor.check()
        entry = entry_for(call, task.name, task.checkpoint, task.job.get("call"))
        return attempt(task, ledger, ledger.begin(entry), body)

    def _impact(self, call: CheckedCall, quote: Any) -> str | None:
        template = self._approval and self._approval.impact
        return render_text(template, call.scope.plus(quote=quote)) if template else None

    def _requoted(self, call: CheckedCall, seen: Pause) -> Pause:
        """`seen` itself if running the call again would cost what it said, else the card to show instead."""
        try:
            quote = self._quote(call, seen.quote)
        except Halt:
            raise
        except Exception as error:
            # Asked again, so that the reviewer can still respond or reject.
            return replace(seen, impact=f"It was not run again, because its quote failed: {explain(error)}")
        if quote == seen.quote:
            return seen
        return replace(seen, quote=quote, impact=self._impact(call, quote), previous=_as_seen(seen))

    def _conclude(self, call: CheckedCall, effect: Effect, answer: Answer | None) -> CallOutcome:
        card = Pause(
            "unknown_outcome",
            self._task.name,
            "",
            ["approve", "respond", "reject"],
            tool_name=call.name,
            current_args=call.args,
            impact=answer.pause.impact if answer else None,
            quote=answer.pause.quote if answer else None,
            result_rule=self._result_rule,
        )
        effect = settle(self._task, call, effect, card, lambda seen: self._requoted(call, seen) if answer else seen)
        if effect.given_up:
            return CallOutcome(call, None, "reject", effect.error or "", effect)
        if effect.status == "failed":
            raise ToolError(effect.error)
        self._task.effects.append(effect.id)
        done = CallOutcome(call, effect.result, effect=effect, reused=effect.key != call.key)
        if answer is None:
            return done
        edited = self.edit.edited if self.edit else None
        return replace(done, decision="edit" if edited else "approve", reason=answer.decision.message, edited=edited)


def _as_seen(pause: Pause) -> dict[str, Any]:
    return {"quote": pause.quote, "impact": pause.impact, "args": pause.current_args}


def _visible(call: CheckedCall, effect: Effect) -> dict[str, Any]:
    return {name: value for name, value in effect.args.items() if name not in call.tool.inject}
