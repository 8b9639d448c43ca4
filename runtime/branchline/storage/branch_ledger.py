"""The ledger as one branch sees and changes it. Each change is durable, and lands with its line in the audit trail."""

import json
import threading
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from branchline.language import ledger_rules as rules
from branchline.language.identities import Likeness
from branchline.language.ledger_rules import CallState, EffectRow, Recorded
from branchline.records import Effect, EffectCall
from branchline.storage import audit, ledger
from branchline.storage.database import Database, Row, dump
from branchline.storage.ledger import effect_in, state_in

_USED = "SELECT e.*, u.call_id FROM effect_uses u JOIN effects e ON e.id = u.effect WHERE u.thread = ?"


@dataclass
class BranchLedger:
    """Only the holder of the thread's lease may start an effect. `graph.host.Ledger` explains the methods."""

    db: Database
    thread: str
    branch: str
    flow_version: str
    actor: str
    # Raises if the lease has been lost. A result is recorded regardless, since it is the truth.
    fence: Callable[[], None] = lambda: None
    _claiming: threading.Lock = field(default_factory=threading.Lock)

    def of_task(self, task: str) -> Effect | None:
        row = self.db.row(f"{_USED} AND u.task = ?", self.thread, task)
        return effect_in(row) if row else None

    def used(self) -> list[tuple[str | None, Effect]]:
        """The effects that this branch ran or reused, each with the id of the model's call."""
        rows = self.db.rows(f"{_USED} AND u.branch = ? AND e.retired = 0 ORDER BY e.id", self.thread, self.branch)
        return [(row["call_id"], effect_in(row)) for row in rows]

    def elsewhere(self, tool: str, past: Collection[int]) -> list[int]:
        found = ledger.unused_on(self.db, self.thread, self.branch, tool)
        inherited = set(past) if found else ()
        return [number for number in found if number not in inherited]

    def numbered(self, ids: Sequence[int]) -> list[Effect]:
        return ledger.numbered(self.db, ids)

    def undo_of(self, effect: Effect) -> Effect | None:
        return ledger.undo_of(self.db, self.thread, effect.id)

    def reusable(self, call: Likeness) -> list[Recorded]:
        return ledger.reusable_on(self.db, self.thread, self.branch, call)

    def unsettled(self, call: Likeness) -> list[Recorded]:
        return ledger.unsettled_like(self.db, self.thread, call)

    def made_after(self, effect: Effect, call: Likeness) -> list[Recorded]:
        return ledger.made_after(self.db, self.thread, effect.id, call)

    def undone_by(self, call: Likeness, since: Effect | None = None) -> list[Recorded]:
        return ledger.undone_by(self.db, self.thread, call, since.id if since else None)

    def repeats_with_no_undo(self, undo: Effect) -> list[int]:
        return ledger.repeats_with_no_undo(self.db, undo)

    def with_undo_undescribed(self, tool: str) -> list[EffectRow]:
        return ledger.with_undo_undescribed(self.db, self.thread, tool)

    def describe_undo(self, effect: Effect, tool: str, undo: Likeness | None) -> None:
        ledger.describe_undo(self.db, effect.id, tool, undo)

    def reuse(self, task: str, effect: Effect, call_id: str | None) -> bool:
        with self._claiming, self.db.transaction(durable=True):
            self.fence()
            if self.db.row("SELECT 1 FROM effect_uses WHERE effect = ? AND branch = ?", effect.id, self.branch):
                return False
            self._use(task, effect.id, call_id)
            self._audit("effect reused", effect)
        return True

    def begin(
        self, task: str, call: EffectCall, likeness: Likeness, undo_tool: str | None, takes_back: Sequence[int]
    ) -> Effect:
        with self.db.transaction(durable=True):
            self.fence()
            number = self.db.insert_numbered(
                "effects",
                thread=self.thread,
                branch=self.branch,
                checkpoint=call.checkpoint,
                node=call.node,
                flow_version=self.flow_version,
                tool=call.tool,
                args=dump(call.args),
                identity=call.identity,
                digest=likeness.digest,
                likeness=ledger.stored(likeness),
                key=call.key,
                status="started",
                turn=self._next_turn(),
                undo_tool=undo_tool,
                undo_scope=None if call.undo_scope is None else dump(call.undo_scope),
                undo_of=call.undo_of,
                takes_back=dump(list(takes_back)),
                created_at=time.time(),
            )
            # An undo is in no branch's past, so a flow that then makes the same call finds it recorded.
            if call.undo_of is None:
                self._use(task, number, call.call_id)
            return self._noted(number)

    def restart(self, effect: Effect, takes_back: Sequence[int] | None = None) -> Effect:
        with self.db.transaction(durable=True):
            self.fence()
            more = {} if takes_back is None else {"takes_back": dump(list(takes_back))}
            return self._move(
                effect, lambda now: rules.after_start(now, effect.attempts), turn=self._next_turn(), **more
            )

    def finish(self, effect: Effect, result: Any) -> Effect:
        return self._move(effect, lambda now: rules.after_success(now, effect.attempts, result))

    def fail(self, effect: Effect, error: str) -> Effect:
        return self._move(effect, lambda now: rules.after_refusal(now, effect.attempts, error))

    def doubt(self, effect: Effect, error: str) -> Effect:
        return self._move(effect, lambda now: rules.after_silence(now, effect.attempts, error))

    def give_up(self, effect: Effect, error: str) -> Effect:
        return self._move(effect, lambda now: rules.after_giving_up(now, error))

    def take_back(self, original: int, by: int) -> bool:
        with self.db.transaction(durable=True):
            if self._locked(by)["undo_of"] is not None:
                return False
            if not self.db.update("effects", {"id": original, "status": "done"}, status="undone"):
                return False
            # An undo that had failed gives up its place.
            self.db.update("effects", {"undo_of": original}, undo_of=None)
            self.db.update("effects", {"id": by}, undo_of=original)
            self._noted(original)
        return True

    def _move(self, effect: Effect, rule: Callable[[CallState], CallState], **more: Any) -> Effect:
        """Apply a rule to the row as it is now, and return what it has become."""
        with self.db.transaction(durable=True):
            row = self._locked(effect.id)
            before = state_in(row)
            if (after := rule(before)) == before:
                return effect_in(row)
            self.db.update(
                "effects",
                {"id": effect.id},
                status=after.status,
                attempts=after.attempts,
                refused=dump(sorted(after.refused)),
                given_up=int(after.given_up),
                result=dump(after.result),
                error=after.error,
                **more,
            )
            if (after.status, after.attempts, after.error) != (before.status, before.attempts, before.error):
                self._noted(effect.id)
            if after.status == "done":
                self._follow_success(row)
            return self.numbered([effect.id])[0]

    def _follow_success(self, before: Row) -> None:
        if before["undo_of"] is not None:
            self.db.update("effects", {"id": before["undo_of"]}, status="undone")
        else:
            any(self.take_back(original, before["id"]) for original in json.loads(before["takes_back"]))
        if before["given_up"]:
            # Its branch was told that it failed, so for the next such call there it is news.
            self.db.execute("DELETE FROM effect_uses WHERE effect = ?", before["id"])
            # Someone looked, and it had not happened then.
            self.db.update("effects", {"id": before["id"]}, turn=self._next_turn())

    def _locked(self, number: int) -> Row:
        """A late answer comes on another Python thread. The write makes it wait its turn."""
        return self.db.rows("UPDATE effects SET attempts = attempts WHERE id = ? RETURNING *", number)[0]

    def _next_turn(self) -> int:
        return int(self.db.tuples("SELECT COALESCE(MAX(turn), 0) + 1 FROM effects WHERE thread = ?", self.thread)[0][0])

    def _noted(self, number: int) -> Effect:
        (effect,) = self.numbered([number])
        self._audit(f"{'undo' if rules.is_undo(effect) else 'effect'} {effect.status}", effect)
        return effect

    def _use(self, task: str, effect: int, call_id: str | None) -> None:
        self.db.execute("DELETE FROM effect_uses WHERE thread = ? AND task = ?", self.thread, task)
        self.db.insert("effect_uses", thread=self.thread, task=task, branch=self.branch, effect=effect, call_id=call_id)

    def _audit(self, action: str, effect: Effect) -> None:
        subject, result = f"{effect.tool} (effect {effect.id})", effect.error or effect.result
        audit.record(
            self.db,
            self.thread,
            self.actor,
            action,
            branch=self.branch,
            subject=subject,
            args=effect.args,
            result=result,
        )
