"""Forks, branches, and flows that change while threads wait."""

import pytest

from branchline import Refused
from support.world import PARROT, PUBLISH, said


def everything(ws, branch):
    return [(point, ws.state("t", point.id).state) for point in ws.history("t") if point.branch == branch]


def test_a_fork_rejects_what_the_old_branch_approved_and_leaves_it_as_it_was(ws, world):
    paused = ws.run(world.flow(PUBLISH), "owls", thread="t")
    ws.resume("t", "approve")
    before = everything(ws, "main")
    assert ws.fork("t", paused.checkpoint).pending[0].id != paused.pending[0].id
    view = ws.resume("t", {"type": "reject", "message": "dull"})
    assert (said(view)[-1], view.state["trail"]) == ("shelved: dull", ["write"])
    assert everything(ws, "main") == before


def test_a_fork_judges_the_conditions_that_led_to_it_again_even_from_another_fork(ws, world):
    flow = world.flow("""
        state: {price: integer}
        nodes:
          look: {type: set, values: {price: 50}, next: [{if: price > 100, to: dear}, {to: cheap}]}
          cheap: {type: reply, text: cheap}
          dear: {type: reply, text: dear}
    """)
    ws.run(flow, thread="t")
    assert said(ws.fork("t", ws.history("t")[1].id, values={"price": 500})) == ["dear"]
    fork_point = next(point for point in ws.history("t") if point.branch == "fork-1")
    assert (fork_point.changed, fork_point.next) == (["price"], ["dear"])
    assert said(ws.fork("t", fork_point.id, values={"price": 5})) == ["cheap"]


def test_a_fork_can_edit_a_past_message(ws, world):
    flow = world.flow(PARROT)
    for word in ("one", "two", "three"):
        ws.run(flow, word, thread="t")
    point = ws.history("t")[2]
    messages = ws.state("t", point.id).state["messages"]
    messages[-1]["content"] = "deux"
    assert said(ws.fork("t", point.id, values={"messages": messages})) == [
        "one",
        "you said one",
        "deux",
        "you said deux",
    ]
    assert said(ws.state("t", point.id))[-1] == "two"


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"ok": True}, "only a reviewer"),
        ({"txet": ""}, "did you mean 'text'"),
        ({"text": []}, "text"),
        ({"messages": [{"role": "robot"}]}, "robot"),
    ],
)
def test_a_refused_fork_leaves_no_branch(ws, world, values, complaint):
    paused = ws.run(world.flow(PUBLISH), "owls", thread="t")
    with pytest.raises(Refused, match=complaint):
        ws.fork("t", paused.checkpoint, values=values)
    assert (len(ws.branches("t")), ws.state("t")) == (1, paused)


def test_only_the_current_branch_waits_and_switching_wakes_the_other(ws, world):
    old = ws.run(world.flow(PUBLISH), "owls", thread="t")
    new = ws.fork("t", old.checkpoint, values={"text": "bats"})
    assert ws.inbox() == new.pending
    with pytest.raises(Refused, match="another branch"):
        ws.resume("t", "approve", pause=old.pending[0].id)
    ws.label("t", "main", name="First try")
    assert ws.switch("t", "First try") == old
    assert said(ws.resume("t", "approve"))[-1] == "published about owls"
    ws.switch("t", new.branch)
    assert said(ws.resume("t", "approve"))[-1] == "published bats"


@pytest.mark.parametrize("later", [PUBLISH.replace("vet", "check").replace("published", "printed"), "nodes: [", None])
def test_a_paused_thread_finishes_on_the_version_that_was_reviewed(ws, world, later):
    flow = world.flow(PUBLISH)
    ws.run(flow, "owls", thread="t")
    world.flow(later) if later else flow.unlink()
    assert said(ws.resume("t", "approve"))[-1] == "published about owls"


def test_a_fork_takes_either_version(ws, world):
    paused = ws.run(world.flow(PUBLISH), "owls", thread="t")
    world.flow(PUBLISH.replace("published", "{{ verb }}").replace("state:", "state:\n  verb: {default: printed}"))
    for latest, expected in [(True, "printed about owls"), (False, "published about owls")]:
        forked = ws.fork("t", paused.checkpoint, latest=latest)
        assert (forked.flow_version != paused.flow_version) == latest
        assert said(ws.resume("t", "approve"))[-1] == expected


def test_a_move_that_cannot_work_names_the_node_or_the_field(ws, world):
    paused = ws.run(world.flow(PUBLISH), "owls", thread="t")
    renamed = world.flow(PUBLISH.replace("vet", "vets"))
    with pytest.raises(Refused, match=r"'vet'.*did you mean 'vets'"):
        ws.fork("t", paused.checkpoint, latest=True)
    assert list(ws.stranded(renamed)) == ["t"]
    assert ws.stranded(world.flow(PUBLISH)) == {}
    ws.resume("t", {"type": "reject", "message": "dull"})
    narrowed = world.flow(PUBLISH.replace("why: string", "why: {type: string, enum: [short, long]}"))
    with pytest.raises(Refused, match="'why'"):
        ws.run(narrowed, "again", thread="t")
    assert ws.run(narrowed, "again", thread="t", input={"why": "long"}).status == "paused"


def test_updates_wait_however_many_there_are(ws, world):
    ws.run(world.flow(PUBLISH), "owls", thread="t")
    ws.update("t", {"trail": "one"}, ws.history("t")[0].id)
    view = ws.update("t", {"trail": "two"})
    assert (view.next, view.state["trail"]) == (["write"], ["one", "two"])


def test_the_id_of_a_branch_beats_the_name_of_another(ws, world):
    ws.run(world.flow(PARROT), "hello", thread="t")
    ws.label("t", "main", name="fork-1")
    ws.fork("t", ws.history("t")[0].id)
    ws.label("t", "fork-1", pinned=True)
    assert {branch.id: branch.pinned for branch in ws.branches("t")} == {"main": False, "fork-1": True}
    ws.switch("t", "main")
    ws.prune(keep=1)
    assert ws.switch("t", "fork-1").branch == "fork-1"
