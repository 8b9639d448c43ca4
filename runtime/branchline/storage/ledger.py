"""The effects ledger. Each change is durable, and lands together with its line in the audit trail."""

import json
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from branchline.language.identities import same_identity
from branchline.records import Effect, EffectCall, Json
from branchline.storage import audit
from branchline.storage.database import Database, Row, dump, filters, marks

_UNSETTLED = "status IN ('started', 'unknown')"
_USED = "SELECT e.*, u.call_id FROM effect_uses u JOIN effects e ON e.id = u.effect WHERE u.thread = ?"


@dataclass(frozen=True)
class EffectRow:
    """An effect, with where it ran."""

    effect: Effect
    thread: str
    node: str
    flow_version: str
    # The values that its undo's templates read; None when it has no undo.
    undo_scope: dict[str, Json] | None


def _typed(row: Row) -> EffectRow:
    scope = None if row["undo_scope"] is None else json.loads(row["undo_scope"])
    return EffectRow(_effect(row), row["thread"], row["node"], row["flow_version"], scope)


def _effect(row: Row) -> Effect:
    return Effect(
        id=row["id"],
        tool=row["tool"],
        args=json.loads(row["args"]),
        result=json.loads(row["result"]),
        status=row["status"],
        branch=row["branch"],
        checkpoint=row["checkpoint"],
        key=row["key"],
        identity=row["identity"],
        attempts=row["attempts"],
        can_undo=row["status"] == "done" and row["undo_scope"] is not None,
        created_at=row["created_at"],
        error=row["error"],
        undo_of=row["undo_of"],
        given_up=bool(row["given_up"]) or None,
    )


def effects_of(db: Database, thread: str) -> list[Effect]:
    return [_effect(row) for row in db.rows("SELECT * FROM effects WHERE thread = ? ORDER BY id", thread)]


def unsettled(db: Database, thread: str) -> list[Effect]:
    return [_effect(row) for row in db.rows(f"SELECT * FROM effects WHERE thread = ? AND {_UNSETTLED}", thread)]


def all_unsettled(db: Database, owner: str | None, flow: str | None) -> list[EffectRow]:
    where, values = filters({"t.owner = ?": owner, "t.flow = ?": flow})
    query = f"SELECT e.* FROM effects e JOIN threads t ON t.id = e.thread WHERE e.{_UNSETTLED} AND {where}"
    return [_typed(row) for row in db.rows(f"{query} ORDER BY e.created_at", *values)]


def find(db: Database, thread: str, effect: int) -> EffectRow | None:
    row = db.row("SELECT * FROM effects WHERE thread = ? AND id = ?", thread, effect)
    return _typed(row) if row else None


def undo_of(db: Database, thread: str, effect: int) -> Effect | None:
    row = db.row("SELECT * FROM effects WHERE thread = ? AND undo_of = ?", thread, effect)
    return _effect(row) if row else None


def retire(db: Database, thread: str) -> None:
    db.execute("UPDATE effects SET retired = 1 WHERE thread = ?", thread)


@dataclass
class BranchLedger:
    """The ledger as one branch sees it. Only the holder of the thread's lease may start an effect."""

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
        return _effect(row) if row else None

    def used(self) -> list[tuple[str | None, Effect]]:
        """The effects that this branch ran or reused, each with the id of the model's call."""
        rows = self.db.rows(f"{_USED} AND u.branch = ? AND e.retired = 0 ORDER BY e.id", self.thread, self.branch)
        return [(row["call_id"], _effect(row)) for row in rows]

    def elsewhere(self, tool: str, past: Collection[int]) -> list[Effect]:
        rows = self.db.rows(
            "SELECT * FROM effects e WHERE thread = ? AND tool = ? AND status = 'done' AND retired = 0 "
            "AND NOT EXISTS (SELECT 1 FROM effect_uses WHERE effect = e.id AND branch = ?) "
            "ORDER BY id",
            self.thread,
            tool,
            self.branch,
        )
        inherited = set(past)
        return [_effect(row) for row in rows if row["id"] not in inherited]

    def reuse(self, task: str, effect: Effect, call_id: str | None) -> bool:
        with self._claiming, self.db.transaction(durable=True):
            self.fence()
            if self.db.row("SELECT 1 FROM effect_uses WHERE effect = ? AND branch = ?", effect.id, self.branch):
                return False
            self._use(task, effect.id, call_id)
            self._audit("effect reused", effect)
        return True

    def begin(self, task: str, call: EffectCall) -> Effect:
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
                key=call.key,
                status="started",
                undo_scope=None if call.undo_scope is None else dump(call.undo_scope),
                undo_of=call.undo_of,
                created_at=time.time(),
            )
            # An undo is in no branch's past, so a flow that then makes the same call finds it recorded.
            if call.undo_of is None:
                self._use(task, number, call.call_id)
            return self._noted(number, changed=True)

    def adopt(self, original: int, call: EffectCall) -> Effect | None:
        """If a flow has itself made the very call that would undo `original`, record that one as its undo."""
        with self.db.transaction(durable=True):
            later = self.db.rows(
                "SELECT id, identity FROM effects WHERE thread = ? AND tool = ? AND id > ? "
                "AND status = 'done' AND undo_of IS NULL ORDER BY id",
                *(self.thread, call.tool, original),
            )
            row = next((each for each in later if same_identity(each["identity"], call.identity)), None)
            if row is None:
                return None
            self.db.update("effects", {"undo_of": original}, undo_of=None)
            self.db.update("effects", {"id": row["id"]}, undo_of=original)
            self.db.update("effects", {"id": original}, status="undone")
            return self._noted(row["id"], changed=True)

    def restart(self, effect: Effect) -> Effect:
        with self.db.transaction(durable=True):
            self.fence()
            return self._move(effect, ("started", "unknown", "failed"), status="started", attempts=effect.attempts + 1)

    def finish(self, effect: Effect, result: Any) -> Effect:
        # Also from `failed`: a call that outlived its timeout knows better than the reviewer who gave it up.
        return self._move(effect, ("started", "unknown", "failed"), status="done", result=dump(result))

    def fail(self, effect: Effect, error: str) -> Effect:
        return self._move(effect, ("started", "unknown"), status="failed", error=error)

    def give_up(self, effect: Effect, error: str) -> Effect:
        return self._move(effect, ("started", "unknown"), status="failed", error=error, given_up=1)

    def doubt(self, effect: Effect, error: str) -> Effect:
        return self._move(effect, ("started",), status="unknown", error=error)

    def _move(self, effect: Effect, sources: tuple[str, ...], **columns: Any) -> Effect:
        """Change the row if it is still at this attempt and in one of these states. Returns it as it now is."""
        columns = {"error": None, "given_up": 0} | columns
        with self.db.transaction(durable=True):
            changed = self.db.execute(
                f"UPDATE effects SET {', '.join(f'{name} = ?' for name in columns)} "
                f"WHERE id = ? AND attempts = ? AND status IN ({marks(sources)})",
                *columns.values(),
                effect.id,
                effect.attempts,
                *sources,
            )
            if changed and columns["status"] == "done" and effect.undo_of is not None:
                self.db.execute("UPDATE effects SET status = 'undone' WHERE id = ?", effect.undo_of)
            return self._noted(effect.id, changed=bool(changed))

    def _noted(self, number: int, *, changed: bool) -> Effect:
        effect = _effect(self.db.rows("SELECT * FROM effects WHERE id = ?", number)[0])
        if changed:
            self._audit(f"{'effect' if effect.undo_of is None else 'undo'} {effect.status}", effect)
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
