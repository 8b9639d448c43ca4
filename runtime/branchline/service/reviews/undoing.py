"""Taking an effect back. An undo is an effect itself: recorded first, and run once."""

import re
from dataclasses import replace

from branchline.errors import BranchlineError, Conflict, Forbidden, NotFound, Refused, suggestion
from branchline.graph.calls import CheckedCall
from branchline.graph.effects import CallLedger, entry_for, recorded
from branchline.graph.journal import TaskJournal
from branchline.graph.scope import Scope
from branchline.records import Effect
from branchline.service.backend import Backend
from branchline.service.names import checked_id
from branchline.service.reviews.resuming import refresh_cards
from branchline.service.runs.journalling import ThreadJournal
from branchline.service.runs.leases import holding
from branchline.service.team import safeguards
from branchline.service.team.access import Access
from branchline.storage import ledger
from branchline.storage.ledger import BranchLedger, EffectRow
from branchline.storage.threads import ThreadRow


def undo(access: Access, thread: str, effect_id: int | str, happened: bool | None) -> Effect:
    """Returns the undo's own row of the ledger. `happened` settles an earlier undo whose outcome is unknown."""
    backend = access.backend
    row = _entitled(access, thread, effect_id)
    with holding(backend, thread) as held:
        original = _undoable(backend, thread, effect_id)
        # Saying that an undo happened runs nothing.
        if not happened:
            safeguards.require_for_undo(access, row.owner, original)
        on_branch = BranchLedger(
            backend.db, thread, row.branch or original.effect.branch, original.flow_version, access.user
        )
        outcome = _attempt(backend, on_branch, original, _reverse_call(backend, row, original), happened)
        if outcome.status == "done" and row.has_history:
            refresh_cards(backend, held, access.user)
    if outcome.status != "done":
        verdict = "did not happen" if outcome.status == "failed" else "may or may not have happened"
        raise BranchlineError(f"the undo ({outcome.tool}) {verdict}: {outcome.error}")
    return outcome


def _entitled(access: Access, thread: str, effect_id: int | str) -> ThreadRow:
    """The thread's row. Taking an effect back needs the right to approve it, and to approve its undo."""
    backend = access.backend
    row = backend.threads.find(checked_id("thread id", thread))
    ran = ledger.find(backend.db, thread, int(effect_id)) if re.fullmatch(r"\d{1,18}", str(effect_id)) else None
    gates = []
    if row and ran and ran.undo_scope is not None:
        tools = backend.programs.at(ran.flow_version).plan.nodes[ran.node].within.flow.tools
        tool = tools[ran.effect.tool]
        gates = [gate for gate in (tool.gate, tool.undo and tools[tool.undo.tool].gate) if gate]
    named = [gate for gate in gates if gate.approvers]
    if row and named and all(access.may_approve(gate, row.owner) for gate in named):
        return row
    row = access.own(thread, or_empty=True)
    for gate in gates:
        if not access.may_approve(gate, row.owner):
            who = " or ".join(gate.approvers or ["someone with the role 'approve'"])
            raise Forbidden(f"only {who} may undo effect {effect_id}, since that takes an approval")
    return row


def _undoable(backend: Backend, thread: str, effect_id: int | str) -> EffectRow:
    known = {str(effect.id): effect for effect in ledger.effects_of(backend.db, thread)}
    effect = known.get(str(effect_id))
    if effect is None:
        raise NotFound(f"thread {thread!r} has no effect {effect_id!r}{suggestion(str(effect_id), known)}")
    if effect.status == "undone":
        raise Conflict(f"effect {effect.id} ({effect.tool}) has already been undone")
    if effect.status != "done":
        raise Conflict(
            f"effect {effect.id} ({effect.tool}) is {effect.status}, and only one that is done can be undone"
        )
    if not effect.can_undo:
        raise Refused(f"effect {effect.id} cannot be undone: the tool {effect.tool} had no `undo` when it ran")
    row = ledger.find(backend.db, thread, effect.id)
    assert row is not None
    return row


def _reverse_call(backend: Backend, thread: ThreadRow, original: EffectRow) -> CheckedCall:
    effect = original.effect
    part = backend.programs.at(original.flow_version).plan.nodes[original.node].within
    key = f"{effect.key}-undo"
    names = (original.undo_scope or {}) | {"args": effect.args, "result": effect.result, "idempotency_key": key}
    reverse = part.flow.tools[effect.tool].undo
    assert reverse is not None
    return CheckedCall.declared(reverse, Scope(part, {}, thread.owner, thread.id, names), key)


def _attempt(
    backend: Backend, on_branch: BranchLedger, original: EffectRow, call: CheckedCall, happened: bool | None
) -> Effect:
    # The journal has it where the thread stands now, which is not where the effect ran.
    journal = ThreadJournal(backend, on_branch.thread, original.flow_version)
    place = TaskJournal(journal, backend.threads.get(on_branch.thread).head, original.node, call.key)
    for_call = CallLedger(on_branch, place, call)
    earlier = ledger.undo_of(backend.db, on_branch.thread, original.effect.id)
    if earlier and earlier.status != "failed":
        if happened:
            return for_call.finish(earlier, None, "responded")
        if happened is None and not call.tool.idempotent:
            raise Conflict(
                f"nobody knows whether the earlier undo ({call.name}) happened. Check the other system, "
                "then say --happened to record it, or --not-happened to run it again"
            )
        if happened is False:
            earlier = for_call.give_up(earlier)
    elif happened:
        raise Refused(f"no undo of effect {original.effect.id} is in doubt, so --happened does not apply")
    entry = replace(
        entry_for(call, original.node, original.effect.checkpoint), undo_of=original.effect.id, undo_scope=None
    )
    in_doubt = earlier is not None and earlier.status != "failed"
    with place.with_ledger():
        if not in_doubt and (adopted := on_branch.adopt(original.effect.id, entry)):
            place.note(replace(call.entry("reused", "undo", adopted.result), effect=adopted.id))
            return adopted
    body = call.prepare(backend.call_tool)
    return recorded(for_call, for_call.restart(earlier) if earlier else for_call.begin(entry), body, in_doubt=in_doubt)
