"""Nothing real happens twice."""

import csv
import io

import pytest

from branchline import BranchlineError, Refused
from branchline.service.reviews.audit_export import to_csv
from support.model_server import call
from support.running_app import wait_until
from support.world import PAY, PAY_AGENT, PAY_UNASKED, said


@pytest.fixture
def paid_once(ws, world):
    """The checkpoint at which the payment to ann was asked for. It has since been approved."""
    paused = ws.run(world.flow(PAY), "ann", thread="t")
    ws.resume("t", "approve")
    return paused.checkpoint


def test_a_fork_says_so_and_reuses_the_result(ws, world, paid_once):
    assert ws.fork("t", paid_once).pending[0].recorded["result"] == "paid ann"
    world.set("fee", "9")
    view = ws.resume("t", "approve")
    assert (said(view)[-1], world.paid()) == ("paid ann", ["ann"])
    assert [step.reused for point in ws.history("t") for step in point.steps if step.effect] == [None, True]


def test_again_runs_it_again_under_a_new_key(ws, world, paid_once):
    ws.fork("t", paid_once)
    ws.resume("t", {"type": "approve", "again": True})
    assert len({row["key"] for row in world.happened()}) == 2


def test_a_repeat_in_the_branchs_own_past_is_a_new_call_even_after_reuse_and_pruning(ws, world, paid_once):
    ws.fork("t", paid_once)
    ws.resume("t", "approve")
    ws.prune(keep=1)
    ws.fork("t", ws.state("t").checkpoint)
    pause = ws.run(world.flow(PAY), "ann", thread="t").pending[0]
    assert (pause.recorded, pause.standing) == (None, None)
    ws.resume("t", "approve")
    assert world.paid() == ["ann", "ann"]


def test_another_call_warns_that_the_first_still_stands(ws, world, paid_once):
    ws.fork("t", paid_once)
    ws.resume("t", {"type": "edit", "args": {"to": "bob"}})
    pause = ws.fork("t", paid_once).pending[0]
    assert [(each["args"], each["can_undo"]) for each in pause.standing] == [({"to": "bob", "amount": 10}, True)]
    assert said(ws.resume("t", {"type": "edit", "args": {"to": "bob", "amount": 10.0}}))[-1] == "paid bob"
    assert world.paid() == ["ann", "bob"]


def test_an_effect_with_no_approval_is_reused_unless_the_fork_says_again(ws, world):
    ws.run(world.flow(PAY_UNASKED), "ann", thread="t")
    start = ws.history("t")[0].id
    assert (said(ws.fork("t", start))[-1], world.paid()) == ("paid ann", ["ann"])
    ws.fork("t", start, again=True)
    assert world.paid() == ["ann", "ann"]


def test_twin_calls_are_two_effects_and_a_fork_reuses_both(ws, world, model):
    model.replies += [[call("pay", to="ann"), call("pay", to="ann")], "done", "done"]
    paused = ws.run(world.flow(PAY_AGENT), "twice", thread="t")
    ws.resume("t", ["approve", "approve"])
    ws.fork("t", paused.checkpoint)
    assert (ws.resume("t", ["approve", "approve"]).status, world.paid()) == ("done", ["ann", "ann"])


def test_a_sleeping_card_learns_what_another_branch_did(ws, world):
    first = ws.run(world.flow(PAY), "ann", thread="t")
    ws.fork("t", first.checkpoint)
    ws.resume("t", "approve")
    woken = ws.switch("t", "main").pending[0]
    assert woken.recorded
    assert woken.id != first.pending[0].id
    ws.resume("t", "approve")
    assert world.paid() == ["ann"]


def test_undo_runs_once_and_the_card_that_promised_reuse_is_asked_again(ws, world, paid_once):
    promised = ws.fork("t", paid_once).pending[0]
    ws.undo("t", promised.recorded["effect"])
    with pytest.raises(Refused, match="already been undone"):
        ws.undo("t", promised.recorded["effect"])
    with pytest.raises(Refused, match="things changed"):
        ws.resume("t", "approve", pause=promised.id)
    assert ws.state("t").pending[0].recorded is None
    ws.resume("t", "approve")
    assert [row["receipt"] for row in world.happened("refund")] == ["paid ann"]
    assert [effect.status for effect in ws.effects("t")] == ["undone", "done", "done"]


def test_an_undo_in_doubt_waits_for_a_person(ws, world, paid_once):
    effect = ws.effects("t")[0].id
    world.set("drop")
    with pytest.raises(BranchlineError, match="may or may not"):
        ws.undo("t", effect)
    for attempt in (lambda: ws.undo("t", effect), lambda: ws.fork("t", paid_once)):
        with pytest.raises(Refused, match="--happened"):
            attempt()
    assert [pause.kind for pause in ws.inbox()] == ["unknown_outcome"]
    ws.undo("t", effect, happened=True)
    assert (ws.effects("t")[0].status, len(world.happened("refund")), ws.inbox()) == ("undone", 1, [])


@pytest.mark.parametrize(
    ("decision", "paid", "status", "replies"),
    [
        ("approve", ["ann", "ann"], "done", ["paid ann"]),
        ({"type": "respond", "message": "receipt 7"}, ["ann"], "done", ["receipt 7"]),
        ("reject", ["ann"], "failed", []),
    ],
)
def test_an_effect_that_raises_is_never_retried_without_a_person(ws, world, decision, paid, status, replies):
    flow = world.flow(PAY_UNASKED.replace("type: tool,", "type: tool, retry: 3,"))
    world.set("drop")
    view = ws.run(flow, "ann", thread="t")
    assert (view.pending[0].kind, world.paid(), ws.inbox()) == ("unknown_outcome", ["ann"], view.pending)
    for attempt in (
        lambda: ws.fork("t", view.checkpoint),
        lambda: ws.run(flow, "x", thread="t"),
        lambda: ws.delete("t"),
    ):
        with pytest.raises(Refused, match=r"(?i)nobody knows"):
            attempt()
    view = ws.resume("t", decision)
    assert (view.status, world.paid(), ws.effects("t")[0].status, said(view)[1:]) == ("done", paid, status, replies)
    assert len({row["key"] for row in world.happened()}) == 1


def test_an_idempotent_effect_is_retried_with_its_key_and_asks_only_when_that_keeps_failing(ws, world):
    flow = world.flow(PAY_UNASKED.replace("    undo:", "    idempotent: true\n    undo:"))
    world.set("drop")
    assert ws.run(flow, "ann").status == "done"
    assert (len(world.paid()), len({row["key"] for row in world.happened()})) == (2, 1)
    world.set("always-drop")
    assert ws.run(flow, "bob").pending[0].kind == "unknown_outcome"


def test_a_tool_error_is_an_ordinary_failure(ws, world):
    ws.run(world.flow(PAY), "ann", thread="t")
    world.set("decline")
    assert (ws.resume("t", "approve").error, ws.effects("t")[0].status) == ("transfer: card declined", "failed")
    assert (ws.resume("t").status, world.paid()) == ("done", ["ann"])


def test_a_tool_that_cannot_even_be_called_leaves_nothing_in_doubt(ws, world):
    flow = world.flow(PAY_UNASKED)
    world.set("world.py", "import no_such_module" + (world.folder / "world.py").read_text())
    view = ws.run(flow, "ann", thread="t")
    assert ("no_such_module" in view.error, ws.effects("t")) == (True, [])


def test_a_result_that_arrives_after_the_timeout_is_recorded_and_not_run_again(ws, world):
    world.set("hang")
    view = ws.run(world.flow(PAY_UNASKED.replace("type: tool,", "type: tool, timeout: 0.05,")), "ann", thread="t")
    assert view.pending[0].kind == "unknown_outcome"
    world.clear("hang")
    wait_until(lambda: ws.effects("t")[0].status == "done", "the late result")
    assert (said(ws.resume("t", "approve"))[-1], world.paid()) == ("paid ann", ["ann"])


def test_a_message_after_a_stopped_effect_tells_the_model_what_really_ran(ws, world, model):
    model.replies += [[call("pay", to="ann")], "ok"]
    flow = world.flow(PAY_AGENT)
    ws.run(flow, "pay", thread="t")
    world.set("hang")
    ws.resume("t", {"type": "edit", "args": {"to": "bob"}}, wait=False)
    wait_until(world.paid, "the payment")
    ws.stop("t")
    assert [pause.allow for pause in ws.inbox()] == [[]]
    world.clear("hang")
    wait_until(lambda: not ws.inbox(), "the late result")
    messages = ws.run(flow, "and?", thread="t").state["messages"]
    assert (messages[1]["tool_calls"][0]["args"]["to"], messages[2]["content"]) == ("bob", "paid bob")


def test_a_result_that_does_not_fit_its_field_is_not_fetched_again(ws, world):
    flow = world.flow(
        PAY_UNASKED.replace("receipt: string}\nnodes", "receipt: integer}\nnodes").replace(
            "type: tool,", "type: tool, retry: 1,"
        )
    )
    assert ws.run(flow, "ann", thread="t").status == "failed"
    assert (ws.resume("t").status, world.paid()) == ("failed", ["ann"])


def test_the_audit_trail_says_who_did_what_and_exports_as_inert_text(ws, world):
    paused = ws.as_user("=ann").run(world.flow(PAY), "ann", thread="@t")
    ws.as_user("=ann").resume("@t", {"type": "edit", "args": {"to": "张三"}})
    ws.fork("@t", paused.checkpoint)
    ws.undo("@t", ws.effects("@t")[0].id)
    ws.delete("@t")
    entries = ws.audit("@t")
    assert [(entry.user, entry.action) for entry in entries] == [
        *(("=ann", action) for action in ("edit", "effect started", "effect done")),
        *(("local", action) for action in ("fork", "undo started", "undo done", "delete")),
    ]
    assert (entries[0].args["to"], entries[0].result["impact"], entries[2].result) == ("张三", "Fee 1", "paid 张三")
    row = next(csv.DictReader(io.StringIO(to_csv(entries).removeprefix("\ufeff"))))
    assert (row["user"], row["thread"], "张三" in row["args"]) == ("'=ann", "'@t", True)


def test_a_declined_retry_does_not_prove_that_the_first_try_failed(ws, world):
    flow = world.flow(PAY_UNASKED.replace("    undo:", "    idempotent: true\n    undo:"))
    tries = "\ndef pay(**_):\n    raise ConnectionError() if _used_up('drop') else ToolError('duplicate')"
    world.set("world.py", (world.folder / "world.py").read_text() + tries)
    world.set("drop")
    assert ws.run(flow, "ann").pending[0].kind == "unknown_outcome"


def test_an_effect_that_happened_takes_no_error_edge(ws, world):
    unfit = PAY_UNASKED.replace("receipt: string}\nnodes", "receipt: integer}\nnodes")
    view = ws.run(world.flow(unfit.replace("type: tool,", "type: tool, on_error: tell,")), "ann")
    assert (view.status, said(view)) == ("failed", ["ann"])


def test_a_call_that_was_declined_here_reuses_what_a_fork_paid(ws, world):
    paused = ws.run(world.flow(PAY), "ann", thread="t")
    world.set("decline")
    ws.resume("t", "approve")
    ws.fork("t", paused.checkpoint)
    ws.resume("t", "approve")
    ws.switch("t", "main")
    assert ws.resume("t").pending[0].recorded
    assert (ws.resume("t", "approve").status, world.paid()) == ("done", ["ann"])


def test_running_an_effect_again_takes_its_quote_again(ws, world):
    ws.run(world.flow(PAY), "ann", thread="t")
    world.set("drop")
    assert ws.resume("t", "approve").pending[0].impact == "Fee 1"
    world.set("fee", "unreadable")
    assert "quote failed" in ws.resume("t", "approve").pending[0].impact
    world.set("fee", "500")
    assert (ws.resume("t", "approve").pending[0].impact, world.paid()) == ("Fee 500", ["ann"])
    assert (ws.resume("t", "approve").status, world.paid()) == ("done", ["ann", "ann"])


@pytest.mark.parametrize("first", ["undo", "flow"])
def test_a_refund_runs_once_between_an_undo_and_the_flows_own_call(ws, world, paid_once, first):
    refunding = PAY.replace("refund: {args:", "refund: {effect: true, args:")
    flow = world.flow(
        refunding.replace('tool: pay, args: {to: "{{ input }}"}', "tool: refund, args: {receipt: paid ann}")
    )
    ways = [lambda: ws.undo("t", ws.effects("t")[0].id), lambda: ws.run(flow, "money back", thread="t")]
    for way in ways if first == "undo" else reversed(ways):
        way()
    assert (len(world.happened("refund")), [effect.status for effect in ws.effects("t")]) == (1, ["undone", "done"])
    assert said(ws.state("t"))[-1] == "refunded"


@pytest.mark.parametrize("condition", ["args.amount > 5", "{{ args.amount > 5 }}", "{{ quote < args.amount }}"])
@pytest.mark.parametrize(("amount", "status"), [(9, "paused"), (1, "done")])
def test_the_condition_of_an_approval_may_stand_in_braces(ws, world, condition, amount, status):
    flow = PAY.replace("    approval:\n", f"    approval:\n      if: '{condition}'\n")
    assert ws.run(world.flow(flow.replace("default: 10", f"default: {amount}")), "ann").status == status
