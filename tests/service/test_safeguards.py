"""Today's safeguards bind old threads."""

import pytest

from branchline.errors import Forbidden, Outdated
from support.world import said

FLOW = """
state: {to: {type: string, default: shop}, note: string}
tools:
  refund: {args: {receipt: string}, python: "world.py:refund", effect: true}
  check: {python: "world.py:stumble"}
  pay:
    args: {to: string}
    python: world.py:pay
    undo: {tool: refund, args: {receipt: "{{ result }}"}}
nodes:
  look: {type: tool, tool: check, next: transfer}
  transfer: {type: tool, tool: pay, args: {to: "{{ to }}"}, next: tell}
  tell: {type: reply, text: paid}
"""
FORM = FLOW.replace("type: tool, tool: check", "type: ask, fields: [note]")
BREAKPOINT = FLOW + "interrupt_before: [transfer]\n"


def gated(text):
    return text.replace("    undo:", "    approval: {by: [boss]}\n    undo:")


def vetted(text, terms="by: [boss]"):
    return text.replace("nodes:\n", f"nodes:\n  vet: {{type: approval, {terms}, next: look}}\n")


@pytest.fixture
def ann(ws):
    return ws.as_user("ann")


def points(workspace):
    return [point.id for point in workspace.history("t")]


def refusal(attempt):
    with pytest.raises(Outdated) as raised:
        attempt()
    return raised.value


def test_a_requester_forks_and_updates_only_on_todays_version(ws, world, ann):
    ann.run(world.flow(FLOW), "go", thread="t")
    world.flow(gated(FLOW))
    before = points(ann)
    start = before[0]
    told = refusal(lambda: ann.fork("t", start, values={"to": "thief"}))
    assert "'pay' needs an approval" in str(told)
    assert f"branchline fork t --at {start} --latest" in str(told)
    refusal(lambda: ann.update("t", {"to": "thief"}, start))
    assert points(ann) == before
    assert ann.fork("t", told.at, values={"to": "inn"}, latest=True).pending[0].approvers == ["boss"]
    assert world.paid() == ["shop"]


def test_a_designer_may_go_on_with_the_old_text(ws, world, ann):
    ann.run(world.flow(FLOW), "go", thread="t")
    world.flow(gated(FLOW))
    ws.fork("t", points(ws)[0], values={"to": "inn"})
    ws.team.set_member("ann", ["run", "design"])
    ann.fork("t", points(ws)[0], values={"to": "bar"})
    assert world.paid() == ["shop", "inn", "bar"]


def test_past_the_effect_a_thread_is_free(world, ann):
    ann.run(world.flow(FLOW), "go", thread="t")
    world.flow(gated(FLOW))
    assert said(ann.fork("t", points(ann)[2], values={"note": "hello"}))[-1] == "paid"


@pytest.mark.parametrize(
    ("text", "decision"),
    [(FLOW, None), (BREAKPOINT, None), (BREAKPOINT, "approve"), (FORM, {"type": "answer", "args": {"note": "x"}})],
    ids=["failure", "breakpoint", "breakpoint decided", "form"],
)
def test_going_on_is_refused_and_the_offer_works(world, ann, text, decision):
    if text == FLOW:
        world.set("stumble")
    stopped = ann.run(world.flow(text), "go", thread="t")
    world.flow(gated(text))
    told = refusal(lambda: ann.resume("t", decision))
    assert (told.thread, told.at) == ("t", stopped.checkpoint)
    assert ann.state("t") == stopped
    view = ann.fork("t", told.at, latest=True)
    view = view if text == FLOW else ann.resume("t", decision)
    assert (view.pending[0].approvers, world.paid()) == (["boss"], [])


def test_an_old_branch_that_can_still_pay_cannot_be_switched_to(world, ann):
    ann.run(world.flow(FORM), "go", thread="t")
    world.flow(gated(FORM))
    ann.fork("t", points(ann)[0], latest=True)
    refusal(lambda: ann.switch("t", "main"))
    assert ann.state("t").branch == "fork-1"


def test_an_open_approval_can_still_be_decided(world, ann):
    ann.run(world.flow(FLOW.replace("    undo:", "    approval: true\n    undo:")), "go", thread="t")
    world.flow(gated(FLOW))
    assert ann.resume("t", "approve").status == "done"


@pytest.mark.parametrize("idempotent", ["false", "true"])
def test_a_doubt_is_no_way_round_a_new_approval(ws, world, ann, idempotent):
    text = FLOW.replace("    undo:", f"    idempotent: {idempotent}\n    undo:")
    world.set("hang")
    ann.run(world.flow(text), "go", thread="t", wait=False)
    while not world.paid():
        assert ann.thread("t").status == "running"
    assert ann.stop("t").status == "failed"
    world.flow(gated(text))
    with pytest.raises(Forbidden, match=r"needs an approval.*Nobody knows whether pay.*ask one of them"):
        ann.resume("t")
    assert world.paid() == ["shop"]


@pytest.mark.parametrize("found", [{"type": "respond", "message": "paid"}, "reject"])
def test_a_requester_may_settle_a_doubt_but_not_run_the_call_again(world, ann, found):
    text = FLOW.replace("next: tell}", "timeout: 0.05, next: tell}")
    world.set("hang")
    assert ann.run(world.flow(text), "go", thread="t").pending[0].kind == "unknown_outcome"
    world.flow(gated(text))
    with pytest.raises(Forbidden, match=r"needs an approval.*may run it again"):
        ann.resume("t", "approve")
    assert ann.resume("t", found).status == "done"
    assert len(world.paid()) <= 1


@pytest.mark.parametrize("terms", ["by: [boss]", "message: Sure"])
def test_todays_version_cannot_be_joined_behind_its_new_approval(world, ann, terms):
    world.set("stumble")
    ann.run(
        world.flow(FLOW.replace("look: {", "first: {type: set, values: {}, next: look}\n  look: {")), "go", thread="t"
    )
    world.flow(vetted(FLOW, terms))
    start, failed = points(ann)
    assert refusal(lambda: ann.resume("t")).at == start
    with pytest.raises(Forbidden):
        ann.fork("t", failed, latest=True)
    assert ann.fork("t", start, latest=True).pending[0].node == "vet"
    assert world.paid() == []


def test_when_the_start_has_been_pruned_no_older_message_is_offered(ws, world, ann):
    flow = world.flow(FLOW.replace("look: {", "first: {type: set, values: {}, next: look}\n  look: {"))
    ann.run(flow, "one", thread="t")
    ann.label("t", points(ann)[0], pinned=True)
    world.set("stumble")
    ann.run(flow, "two", thread="t")
    ann.prune(keep=1)
    world.flow(vetted(FLOW))
    told = refusal(lambda: ann.resume("t"))
    assert (told.at, str(told).endswith("Start a new thread")) == (None, True)


@pytest.mark.parametrize("broken", [True, False])
def test_without_todays_file_others_may_go_on_but_not_fork(ws, world, ann, broken):
    ann.run(world.flow(BREAKPOINT), "go", thread="t")
    world.flow("nodes: [") if broken else world.clear("flow.yaml")
    for attempt in (lambda: ann.fork("t", points(ann)[0]), lambda: ann.update("t", {"to": "thief"})):
        with pytest.raises(Forbidden, match="gone or has errors"):
            attempt()
    assert ann.resume("t").status == "done"
    assert ws.fork("t", points(ws)[0]).status == "paused"


@pytest.mark.parametrize("today", [gated(FLOW), FLOW.replace("effect: true", "approval: {by: [boss]}")])
def test_an_undo_takes_todays_approvals(ws, world, ann, today):
    ann.run(world.flow(FLOW), "go", thread="t")
    world.flow(today)
    [effect] = ann.effects("t")
    with pytest.raises(Forbidden, match="now takes an approval"):
        ann.undo("t", effect.id)
    assert world.happened("refund") == []
    assert ws.undo("t", effect.id).status == "done"


@pytest.mark.parametrize("decider", ["ann", "clerk"])
def test_deciding_beside_a_failed_call_does_not_run_it(ws, world, ann, decider):
    beside = FLOW.replace(
        "nodes:\n", f"start: [transfer, other]\nnodes:\n  other: {{type: approval, by: [{decider}]}}\n"
    )
    world.set("decline")
    [pause] = ann.run(world.flow(beside), "go", thread="t").pending
    world.flow(gated(beside))
    view = ws.as_user(decider).resume("t", "reject", pause=pause.id)
    assert (view.status, view.error, view.pending, world.paid()) == ("failed", "transfer: card declined", [], [])
    assert (ws.resume("t").status, world.paid()) == ("done", ["shop"])


def test_an_approver_whom_only_today_names_can_undo(ws, world, ann):
    ann.run(world.flow(FLOW), "go", thread="t")
    world.flow(FLOW.replace("effect: true", "approval: {by: [boss]}"))
    ws.team.set_member("boss", ["approve"])
    [effect] = ann.effects("t")
    with pytest.raises(Forbidden, match="Ask boss to undo it"):
        ann.undo("t", effect.id)
    assert ws.as_user("boss").undo("t", effect.id).status == "done"


def test_a_thread_inside_a_subflow_is_bound_by_what_follows_it(world, ann):
    world.flow("nodes: {wait: {type: ask, fields: [note]}}\nstate: {note: string}", "inner")
    text = FLOW.replace("type: tool, tool: check", "type: flow, flow: inner.yaml")
    ann.run(world.flow(text), "go", thread="t")
    world.flow(gated(text))
    refusal(lambda: ann.resume("t", {"type": "answer", "args": {"note": "x"}}))
