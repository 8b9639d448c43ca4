"""Random sequences of run, decide, fork, switch, undo, prune and restart, against a model of what may happen."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from branchline import Refused, Workspace
from support.world import PAY, World

pytestmark = pytest.mark.slow

NAMES = st.sampled_from(["ann", "bob"])
PICK = st.integers(0, 1000)


class Payments(RuleBasedStateMachine):
    """The model: a payment is new unless one to that name stands and is not in this point's own past."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.world = World(Path(self.folder.name) / "flows")
        self.flow = self.world.flow(PAY)
        self.ws = self.open()
        self.payments, self.refunded = [], []
        # For each checkpoint: its state as first seen, and the payments (by position) in its past.
        self.states, self.pasts = {}, {}
        self.note(self.ws.run(self.flow, "ann", thread="t"), frozenset())

    def open(self):
        return Workspace(Path(self.folder.name) / "data.db", flows=self.world.folder)

    def teardown(self):
        self.ws.close()
        self.folder.cleanup()

    def note(self, view, past):
        self.view = view
        for point in self.ws.history("t"):
            self.pasts.setdefault(point.id, past)
            self.states.setdefault(point.id, self.ws.state("t", point.id).state)

    @property
    def past(self):
        return self.pasts[self.view.checkpoint]

    def reusable(self, name):
        standing = (n for n, to in enumerate(self.payments) if to == name and n not in self.refunded)
        return next((number for number in standing if number not in self.past), None)

    @rule(name=NAMES)
    def run(self, name):
        if self.view.status == "paused":
            with pytest.raises(Refused):
                self.ws.run(self.flow, name, thread="t")
        else:
            self.note(self.ws.run(self.flow, name, thread="t"), self.past)

    @precondition(lambda self: self.view.status == "paused")
    @rule(name=NAMES, again=st.booleans())
    def approve(self, name, again):
        used = None if again else self.reusable(name)
        if used is None:
            used = len(self.payments)
            self.payments.append(name)
        view = self.ws.resume("t", {"type": "edit", "args": {"to": name}, "again": again})
        assert view.state["receipt"] == f"paid {name}"
        self.note(view, self.past | {used})

    @precondition(lambda self: self.view.status == "paused")
    @rule()
    def reject(self):
        self.note(self.ws.resume("t", "reject"), self.past)

    @rule(pick=PICK)
    def fork(self, pick):
        points = self.ws.history("t")
        at = points[pick % len(points)].id
        self.note(self.ws.fork("t", at), self.pasts[at])

    @rule(pick=PICK)
    def switch(self, pick):
        branches = self.ws.branches("t")
        self.view = self.ws.switch("t", branches[pick % len(branches)].id)

    @precondition(lambda self: self.payments)
    @rule(pick=PICK)
    def undo(self, pick):
        number = pick % len(self.payments)
        effect = [each for each in self.ws.effects("t") if each.tool == "pay"][number]
        if number in self.refunded:
            with pytest.raises(Refused):
                self.ws.undo("t", effect.id)
        else:
            self.ws.undo("t", effect.id)
            self.refunded.append(number)
            self.view = self.ws.state("t")

    @rule(keep=st.integers(1, 4))
    def prune(self, keep):
        self.ws.prune(keep=keep)

    @rule()
    def restart(self):
        self.ws.close()
        self.ws = self.open()

    @invariant()
    def the_world_saw_exactly_what_the_model_allows(self):
        assert self.world.paid() == self.payments
        assert len(self.world.happened("refund")) == len(self.refunded)

    @invariant()
    def the_card_says_whether_approving_would_reuse(self):
        assert self.ws.state("t") == self.view
        assert self.ws.inbox() == self.view.pending
        for pause in self.view.pending:
            assert (pause.recorded is not None) == (self.reusable(pause.current_args["to"]) is not None)

    @invariant()
    def no_checkpoint_ever_changes(self):
        points = self.ws.history("t")
        for point in points:
            assert self.ws.state("t", point.id).state == self.states[point.id]
            assert point.parent in [None, *(each.id for each in points)]


TestPayments = Payments.TestCase
TestPayments.settings = settings(
    max_examples=20,
    stateful_step_count=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
