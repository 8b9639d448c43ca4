"""Reads a thread after each action, as any user of `Workspace` can, and notes where it differs from the world."""

import time

from branchline.errors import NotFound
from machine import reports
from machine.reports import UNSETTLED, call_of
from machine.rig import REVIEWER


class Observer:
    def __init__(self, rig, thread, world, counts):
        self._rig, self._thread, self._world, self._counts = rig, thread, world, counts
        self.view, self.effects, self.points, self.faults = None, [], [], []
        # For each checkpoint, the calls that the steps on the way to it reported.
        self.pasts = {None: frozenset()}
        self._states, self._cards_seen, self._audited = {}, set(), 0

    @property
    def doubts(self):
        return [effect for effect in self.effects if effect.status in UNSETTLED]

    @property
    def cards(self):
        return [pause for pause in self.view.pending if pause.kind == "tool"]

    @property
    def questions(self):
        return [pause for pause in self.view.pending if pause.kind == "unknown_outcome"]

    @property
    def waits(self):
        return [pause for pause in self.view.pending if pause.kind == "breakpoint"]

    @property
    def overdue(self):
        return any(pause.expires_at <= time.time() for pause in self.cards)

    def look(self, line, answered=()):
        workspace = self._rig.workspace
        try:
            self.view = workspace.view(self._thread)
        except NotFound:
            assert self.view is None
            return
        self.effects, self.points = workspace.effects(self._thread), workspace.history(self._thread)
        assert self.view.status != "running"
        assert self.view.pending or self.view.status != "paused"
        self.faults += reports.ledger_faults(self._world, self.effects, answered)
        self.faults += reports.standing_faults(self._world, self.effects)
        self._read_steps()
        self._read_reuses(line)
        self._read_cards()
        if self.view.status == "done":
            self._remember(self.view)

    def look_at(self, checkpoint):
        return self._remember(self._rig.workspace.view(self._thread, checkpoint))

    def look_back(self):
        """No checkpoint ever changes, and the inbox has whatever waits."""
        for point in self.points:
            if point.id in self._states:
                self.look_at(point.id)
        for pause in self.view.pending:
            decider = self._rig.workspace.as_user(REVIEWER if pause.approvers else pause.owner)
            assert pause in decider.waiting(), f"stuck: {pause.message!r} is in nobody's inbox"

    def _remember(self, view):
        assert self._states.setdefault(view.checkpoint, view.state) == view.state, "a checkpoint has changed"
        return view

    def _read_reuses(self, line):
        entries = self._rig.workspace.audit(self._thread)
        for entry in entries[self._audited :]:
            if entry.action == "effect reused":
                call = self._world.find(entry.args["key"], entry.subject.split()[0], entry.args["room"])
                self.faults += reports.no_longer_holding(self._world, call, "reused", self.pasts[self.view.checkpoint])
                self._counts["results reused"] += 1
                line.used.add(call)
        self._audited = len(entries)

    def _read_steps(self):
        rows, known = {effect.id: effect for effect in self.effects}, {None, *(point.id for point in self.points)}
        for point in self.points:
            assert point.parent in known
            if point.id not in self.pasts:
                past = self.pasts[point.parent]
                for step in point.steps:
                    if step.effect and step.decision != "reject":
                        call = call_of(self._world, rows[step.effect])
                        self.faults += reports.step_faults(call, step, past)
                        past |= {call}
                self.pasts[point.id] = past

    def _read_cards(self):
        for pause in self.view.pending:
            if pause.id not in self._cards_seen:
                self._cards_seen.add(pause.id)
                self._counts["cards asked again at a new price"] += bool(pause.previous)
                self._counts["cards that tell of other branches"] += bool(pause.recorded or pause.standing)
                self.faults += reports.card_faults(self._world, self.effects, pause, self.pasts[self.view.checkpoint])
