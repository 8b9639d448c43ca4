"""Runs an effect at most once without a person's say.

The ledger row is written before the body runs, so a row that is still `started` means that nobody knows what happened.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from branchline.errors import Halt, ToolError
from branchline.graph.bodies import state_read
from branchline.graph.calls import CheckedCall
from branchline.graph.host import Ledger
from branchline.graph.monitor import TimedOut
from branchline.graph.task import Task, explain
from branchline.language.templates import names_in
from branchline.records import Effect, EffectCall, Pause

IDEMPOTENT_RETRIES = 2
REVIEWER_SAYS_FAILED = "A reviewer recorded that this call failed."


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


def recorded(ledger: Ledger, effect: Effect, body: Callable[[], Any], *, in_doubt: bool = False) -> Effect:
    """Run the body and note how it ended. This may outlive the run, so that a late result is still recorded."""
    try:
        result = body()
    except ToolError as error:
        # That this attempt did nothing says nothing of an earlier one that is `in_doubt`.
        return (ledger.doubt if in_doubt else ledger.fail)(effect, explain(error))
    except (Exception, SystemExit) as error:
        return ledger.doubt(effect, explain(error))
    return ledger.finish(effect, result)


def attempt(task: Task, effect: Effect, body: Callable[[], Any], *, in_doubt: bool = False) -> Effect:
    ledger = task.host.ledger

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
        ledger.doubt(effect, explain(error))
        raise
    except TimedOut as error:
        return ledger.doubt(effect, f"It {error}, and may still be running.")


def try_again(task: Task, call: CheckedCall, effect: Effect, *, in_doubt: bool = False) -> Effect:
    body = call.prepare(task.host.call_tool)
    task.host.monitor.check()
    effect = task.host.ledger.restart(effect)
    return attempt(task, effect, body, in_doubt=in_doubt) if effect.status == "started" else effect


def settle(task: Task, call: CheckedCall, effect: Effect, card: Pause, requote: Callable[[Pause], Pause]) -> Effect:
    """Carry on until it is known whether the effect happened. `card` describes the call, should a person be needed."""
    retries = max(task.setting("retry") or 0, IDEMPOTENT_RETRIES) if call.tool.idempotent else 0
    tries = 0
    while effect.status in ("started", "unknown"):
        topic = f"outcome {effect.attempts}"
        answer = task.earlier_answer(topic)
        if answer is None and tries < retries and task.host.monitor.back_off(task.id, tries):
            effect, tries = try_again(task, call, effect, in_doubt=True), tries + 1
            continue
        if effect.status == "started":
            effect = task.host.ledger.doubt(effect, "The process ended while the call was running.")
        answer = answer or task.ask(topic, _question(card, effect), call.tool.gate)
        while answer.decision.type == "approve" and (changed := requote(answer.pause)) is not answer.pause:
            answer = task.ask(topic, changed, call.tool.gate)
        decision = answer.decision
        if decision.type == "approve":
            effect = try_again(task, call, effect)
        elif decision.type == "respond":
            effect = task.host.ledger.finish(effect, decision.result)
        else:
            effect = task.host.ledger.fail(effect, f"{REVIEWER_SAYS_FAILED} {decision.message}".strip())
    return effect


def _question(card: Pause, effect: Effect) -> Pause:
    return replace(card, message=f"Nobody knows whether {effect.tool} happened. {effect.error}")
