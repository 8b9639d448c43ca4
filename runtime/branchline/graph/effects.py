"""Runs an effect at most once without a person's say.

The ledger row is written before the body runs, so a row that is still `started` means that nobody knows what happened.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from branchline.errors import Halt, ToolError
from branchline.graph.bodies import state_read
from branchline.graph.calls import CheckedCall
from branchline.graph.host import Ledger
from branchline.graph.journal import TaskJournal, failure
from branchline.graph.monitor import TimedOut
from branchline.graph.task import Task
from branchline.language.templates import names_in
from branchline.records import Effect, EffectCall, Pause
from branchline.records.journal import Failure, ToolOutcome

IDEMPOTENT_RETRIES = 2


@dataclass(frozen=True)
class CallLedger:
    """The ledger for one call. Each change is committed together with its entry in the journal."""

    ledger: Ledger
    journal: TaskJournal
    call: CheckedCall

    @classmethod
    def of(cls, task: Task, call: CheckedCall) -> "CallLedger":
        return cls(task.host.ledger, task.journal, call)

    def begin(self, row: EffectCall) -> Effect:
        with self.journal.with_ledger():
            return self.ledger.begin(self.journal.task, row)

    def restart(self, effect: Effect) -> Effect:
        with self.journal.with_ledger():
            return self.ledger.restart(effect)

    def reuse(self, effect: Effect, call_id: str | None) -> bool:
        with self.journal.with_ledger():
            if claimed := self.ledger.reuse(self.journal.task, effect, call_id):
                self.note(effect, "reused")
            return claimed

    def finish(self, effect: Effect, result: Any, outcome: ToolOutcome = "done") -> Effect:
        with self.journal.with_ledger():
            now = self.ledger.finish(effect, result)
            # Also if the ledger has been settled since: the call did return this.
            self.note(replace(effect, result=result), outcome)
            return now

    def fail(self, effect: Effect, error: Failure) -> Effect:
        return self._end(effect, "failed", error, self.ledger.fail)

    def doubt(self, effect: Effect, error: Failure) -> Effect:
        return self._end(effect, "unknown", error, self.ledger.doubt)

    def give_up(self, effect: Effect, reason: str = "") -> Effect:
        error = Failure("tool", f"A reviewer recorded that this call failed. {reason}".strip())
        return self._end(effect, "given_up", error, self.ledger.give_up)

    def note(self, effect: Effect, outcome: ToolOutcome, error: Failure | None = None) -> None:
        entry = self.call.entry(outcome, "call" if effect.undo_of is None or outcome == "reused" else "undo")
        self.journal.note(replace(entry, result=effect.result, error=error, effect=effect.id))

    def _end(
        self, effect: Effect, outcome: ToolOutcome, error: Failure, move: Callable[[Effect, str], Effect]
    ) -> Effect:
        with self.journal.with_ledger():
            now = move(effect, error.message)
            # Else the attempt had its end already, as when a body raises after its timeout.
            if (now.attempts, now.error) == (effect.attempts, error.message):
                self.note(now, outcome, error)
            return now


def entry_for(call: CheckedCall, node: str, checkpoint: str, call_id: str | None = None) -> EffectCall:
    return EffectCall(call.name, call.all_args, call.identity, call.key, node, checkpoint, call_id, _undo_scope(call))


def _undo_scope(call: CheckedCall) -> dict[str, Any] | None:
    """The values that the undo's templates will need, since their checkpoint may be pruned by then."""
    if call.tool.undo is None:
        return None
    reverse = call.outer.within.flow.tools[call.tool.undo.tool]
    names = names_in([call.tool.undo.args, reverse.model_dump(exclude={"description", "args"})])
    names |= state_read(call.tool.undo.tool, call.outer).keys()
    return {name: call.outer[name] for name in names if name in call.outer}


def recorded(ledger: CallLedger, effect: Effect, body: Callable[[], Any], *, in_doubt: bool = False) -> Effect:
    """Run the body and note how it ended. This may outlive the run, so that a late result is still recorded."""
    try:
        result = body()
    except ToolError as error:
        # That this attempt did nothing says nothing of an earlier one that is `in_doubt`.
        return (ledger.doubt if in_doubt else ledger.fail)(effect, failure(error))
    except (Exception, SystemExit) as error:
        return ledger.doubt(effect, failure(error))
    return ledger.finish(effect, result)


def attempt(
    task: Task, ledger: CallLedger, effect: Effect, body: Callable[[], Any], *, in_doubt: bool = False
) -> Effect:
    def heeded() -> Any:
        try:
            return body()
        except Exception as error:
            # The ledger keeps only the error's words.
            task.host.monitor.heed(task.id, error)
            raise

    try:
        return task.wait_for(lambda: recorded(ledger, effect, heeded, in_doubt=in_doubt))
    except Halt as error:
        ledger.doubt(effect, failure(error))
        raise
    except TimedOut as error:
        return ledger.doubt(effect, Failure("timeout", f"It {error}, and may still be running."))


def prepared(task: Task, call: CheckedCall) -> Callable[[], Any]:
    with task.journal.on_failure(call.entry("failed")):
        return call.prepare(task.host.call_tool)


def try_again(task: Task, call: CheckedCall, effect: Effect, *, in_doubt: bool = False) -> Effect:
    body, ledger = prepared(task, call), CallLedger.of(task, call)
    task.host.monitor.check()
    effect = ledger.restart(effect)
    return attempt(task, ledger, effect, body, in_doubt=in_doubt) if effect.status == "started" else effect


def settle(task: Task, call: CheckedCall, effect: Effect, card: Pause, requote: Callable[[Pause], Pause]) -> Effect:
    """Carry on until it is known whether the effect happened. `card` describes the call, should a person be needed."""
    retries = max(task.setting("retry") or 0, IDEMPOTENT_RETRIES) if call.tool.idempotent else 0
    tries, ledger = 0, CallLedger.of(task, call)
    while effect.status in ("started", "unknown"):
        topic = f"outcome {effect.attempts}"
        answer = task.earlier_answer(topic)
        if effect.status == "started":
            effect = ledger.doubt(effect, Failure("crash", "The process ended while the call was running."))
        if answer is None and tries < retries and task.host.monitor.back_off(task.id, tries):
            effect, tries = try_again(task, call, effect, in_doubt=True), tries + 1
            continue
        answer = answer or task.ask(topic, _question(card, effect), call.tool.gate)
        while answer.decision.type == "approve" and (changed := requote(answer.pause)) is not answer.pause:
            answer = task.ask(topic, changed, call.tool.gate)
        decision = answer.decision
        if decision.type == "approve":
            effect = try_again(task, call, effect)
        elif decision.type == "respond":
            effect = ledger.finish(effect, decision.result, "responded")
        else:
            effect = ledger.give_up(effect, decision.message)
    return effect


def _question(card: Pause, effect: Effect) -> Pause:
    return replace(card, message=f"Nobody knows whether {effect.tool} happened. {effect.error}")
