"""Who owns a thread, and what retention removes."""

import time

import pytest

from branchline import Refused
from branchline.errors import Forbidden
from support.world import PARROT, PAY, PAY_UNASKED, PUBLISH, said


def test_every_call_on_another_users_thread_is_refused(ws, world):
    flow = world.flow(PAY)
    at = ws.as_user("ann").run(flow, "secret", thread="t").checkpoint
    bob = ws.as_user("bob")
    alone = ["resume", "stop", "wait", "state", "progress", "thread", "history", "skeleton", "branches", "flow_of"]
    attempts = [(name, ("t",)) for name in [*alone, "shape", "effects", "audit", "journal", "delete"]]
    attempts += [
        (name, ("t", at))
        for name in (
            "fork",
            "switch",
            "checkpoint",
            "position",
            "new_messages",
            "label",
            "model_calls",
            "journal_at",
            "undo",
        )
    ]
    for name, arguments in attempts:
        with pytest.raises(Forbidden):
            getattr(bob, name)(*arguments)
    with pytest.raises(Forbidden):
        bob.run(flow, "mine now", thread="t")
    assert (bob.threads(), bob.inbox(), bob.inbox_count(), bob.audit(), bob.prune(keep=1).threads) == (
        [],
        [],
        0,
        [],
        {},
    )


def test_the_administrator_decides_but_the_flow_still_runs_as_its_owner(ws, world):
    ws.as_user("ann").run(world.flow(PAY), "bob", thread="t")
    ws.resume("t", "approve")
    assert world.happened()[0]["payer"] == "ann"


@pytest.mark.parametrize("thread", ["", "x" * 256, "a\0b", "a\nb", "\ud800"])
def test_an_unusable_thread_id_is_refused(ws, world, thread):
    with pytest.raises(Refused, match="thread id"):
        ws.run(world.flow(PARROT), "hi", thread=thread)


@pytest.mark.parametrize("thread", ["../../x", "会话 1", "a'; DROP TABLE threads; --", "%_?"])
def test_any_other_text_is_a_thread_id(ws, world, thread):
    ws.run(world.flow(PARROT), "a\0b", thread=thread)
    assert (said(ws.state(thread))[0], [each.id for each in ws.threads()]) == ("a\0b", [thread])


def test_a_paused_thread_refuses_a_message_and_says_what_waits(ws, world):
    flow = world.flow(PUBLISH)
    paused = ws.run(flow, "owls", thread="t")
    with pytest.raises(Refused, match=r"Publish\?"):
        ws.run(flow, "bats", thread="t")
    assert ws.state("t") == paused


def test_changing_a_view_changes_nothing_stored(ws, world):
    ws.run(world.flow(PUBLISH), "owls", thread="t", input={"trail": [[1], [2], [3], [4]]}).state["trail"][0].clear()
    assert ws.state("t").state["trail"][0] == [1]


def test_the_inbox_filters_and_pages_oldest_first(ws, world):
    for thread, flow in [("a", "pay"), ("b", "publish"), ("c", "pay")]:
        ws.run(world.flow(PAY if flow == "pay" else PUBLISH, flow), "x", thread=thread)
    listed = [ws.inbox(), ws.inbox(flow="pay"), ws.inbox(kind="approval"), ws.inbox(limit=1, offset=2)]
    assert ["".join(pause.thread for pause in each) for each in listed] == ["abc", "ac", "b", "c"]


def test_a_deleted_thread_keeps_its_ledger_and_its_id_starts_afresh(ws, world):
    flow = world.flow(PAY_UNASKED)
    ws.run(flow, "ann", thread="t")
    ws.delete("t")
    with pytest.raises(Refused, match="unknown thread"):
        ws.state("t")
    assert (ws.threads(), len(ws.effects("t"))) == ([], 1)
    assert (said(ws.run(flow, "ann", thread="t")), world.paid()) == (["ann", "paid ann"], ["ann", "ann"])


def test_pruning_spares_what_waits_and_what_is_pinned_and_the_rest_still_works(ws, world):
    flow = world.flow(PUBLISH)
    for topic in "abc":
        pinned = ws.run(flow, topic, thread="t")
        ws.resume("t", "approve")
    asleep = ws.run(flow, "d", thread="t")
    ws.label("t", pinned.checkpoint, pinned=True)
    ws.fork("t", ws.history("t")[1].id)
    head = ws.resume("t", "reject")
    total = len(ws.history("t"))
    assert (ws.prune(keep=1, dry_run=True).removed, len(ws.history("t"))) == (total - 3, total)
    ws.prune(keep=1)
    kept = [(point.id, point.parent) for point in ws.history("t")]
    assert kept == [(pinned.checkpoint, None), (asleep.checkpoint, pinned.checkpoint), (head.checkpoint, None)]
    assert ws.fork("t", pinned.checkpoint).state == pinned.state
    ws.switch("t", "main")
    assert len(said(ws.resume("t", "approve"))) == 8


def test_pruning_by_age_takes_only_the_old(ws, world, monkeypatch):
    flow, now = world.flow(PARROT), time.time
    ws.run(flow, "old", thread="t")
    monkeypatch.setattr(time, "time", lambda: now() + 3 * 86400)
    ws.run(flow, "new", thread="t")
    assert [ws.prune(older_than=age).removed for age in ("4d", "2d")] == [0, 2]
    assert len(said(ws.state("t"))) == 4


def test_any_text_fits_in_a_field(ws, world):
    assert ws.run(world.flow(PUBLISH), "a\0b 😀", thread="t").pending[0].current_args == {"text": "about a\0b 😀"}
    assert ws.resume("t", {"type": "reject", "message": "\0"}).state["why"] == "\0"
