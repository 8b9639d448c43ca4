"""An undo, and a flow's own call that does the same."""

import pytest

from branchline import BranchlineError, Refused, Workspace
from support.old_ledger import as_format_3
from support.world import PAY, PAY_TOOLS

DESK = """
tools:
  refund: {args: {to: string}, python: "world.py:refund", effect: true}
  pay: {args: {to: string}, python: "world.py:pay", undo: {tool: refund, args: {to: "{{ args.to }}"}}}
start: [{if: input == 'pay', to: pay}, {if: input == 'both', to: first}, {to: back}]
nodes:
  pay: {type: tool, tool: pay, args: {to: ann}}
  first: {type: tool, tool: pay, args: {to: ann}, next: back}
  back: {type: tool, tool: refund, args: {to: ann}}
"""
GATED = DESK.replace("effect: true", "approval: true")


def counts(world):
    return len(world.paid()), len(world.happened("refund"))


def statuses(ws):
    return [effect.status for effect in ws.effects("t")]


def say(ws, world, *messages, flow=DESK):
    return [ws.run(world.flow(flow), message, thread="t") for message in messages][-1]


def test_an_undo_waits_while_the_flows_own_refund_is_in_doubt(ws, world):
    say(ws, world, "pay")
    world.set("drop")
    say(ws, world, "back")
    with pytest.raises(Refused, match=r"effect 2\) has happened already. Resume"):
        ws.undo("t", 1)
    ws.resume("t", {"type": "respond", "message": "refunded"})
    assert (ws.undo("t", 1).id, statuses(ws), counts(world)) == (2, ["undone", "done"], (1, 1))


@pytest.mark.parametrize(("happened", "refunds"), [(True, 1), (False, 2)])
def test_the_flows_own_refund_waits_while_the_undo_is_in_doubt(ws, world, happened, refunds):
    say(ws, world, "pay", "back", flow=GATED)
    world.set("drop")
    with pytest.raises(BranchlineError, match="may or may not"):
        ws.undo("t", 1)
    assert "waits until it is known whether refund (effect 2)" in ws.resume("t", "approve").pending[0].message
    assert ws.resume("t").pending[0].kind == "breakpoint"
    ws.undo("t", 1, happened=happened)
    assert ws.resume("t").pending[0].recorded
    assert (ws.resume("t", "approve").status, counts(world)) == ("done", (1, refunds))


def test_a_result_is_not_reused_while_its_undo_is_in_doubt(ws, world):
    paused = ws.run(world.flow(PAY), "ann", thread="t")
    ws.resume("t", "approve")
    ws.fork("t", paused.checkpoint)
    world.set("drop")
    with pytest.raises(BranchlineError, match="may or may not"):
        ws.undo("t", 1)
    assert ws.resume("t", "approve").pending[0].kind == "breakpoint"
    ws.undo("t", 1, happened=True)
    assert ws.resume("t").pending[0].recorded is None


def test_an_item_of_a_map_waits_while_an_equal_one_is_in_doubt(ws, world):
    each = "nodes: {each: {type: map, over: [ann, ann], node: {type: tool, tool: pay, args: {to: '{{ item }}'}}}}"
    first, second = ws.run(world.flow(PAY_TOOLS + each), "go", thread="t").pending
    world.set("drop")
    ws.resume("t", "approve", pause=first.id)
    doubt, waiting = ws.resume("t", "approve", pause=second.id).pending
    assert (doubt.kind, waiting.kind, world.paid()) == ("unknown_outcome", "breakpoint", ["ann"])
    ws.resume("t", {"type": "respond", "message": "paid"}, pause=doubt.id)
    assert (ws.resume("t").status, world.paid()) == ("done", ["ann", "ann"])


def test_an_undo_stands_for_the_flows_call_only_until_the_original_is_made_again(ws, world):
    say(ws, world, "pay")
    ws.undo("t", 1)
    say(ws, world, "pay", "back")
    assert (counts(world), statuses(ws)) == ((2, 2), ["undone", "done", "undone", "done"])


def test_that_holds_when_the_second_payment_was_first_tried_before_the_undo(ws, world):
    say(ws, world, "pay")
    world.set("decline")
    say(ws, world, "pay")
    ws.undo("t", 1)
    ws.resume("t")
    say(ws, world, "back")
    assert counts(world) == (2, 2)


def test_and_when_the_tool_has_lost_its_undo(ws, world):
    say(ws, world, "pay")
    ws.undo("t", 1)
    say(
        ws, world, "pay", "back", flow=DESK.replace('undo: {tool: refund, args: {to: "{{ args.to }}"}}', "effect: true")
    )
    assert counts(world) == (2, 2)


def test_what_the_flow_took_back_is_not_reused(ws, world):
    say(ws, world, "both")
    assert statuses(ws) == ["undone", "done"]
    assert [entry.action for entry in ws.audit("t")][-2:] == ["effect done", "effect undone"]
    ws.fork("t", ws.history("t")[0].id)
    assert counts(world) == (2, 2)


def test_one_refund_takes_back_one_of_two_equal_payments(ws, world):
    say(ws, world, "pay", "pay", "back")
    assert statuses(ws) == ["done", "undone", "done"]
    ws.undo("t", 1)
    assert counts(world) == (2, 2)


def test_a_refund_of_nothing_does_not_stand_for_the_refund_of_a_later_payment(ws, world):
    say(ws, world, "back")
    ws.fork("t", ws.history("t")[0].id, values={"messages": [{"role": "user", "content": "both"}]})
    assert counts(world) == (1, 2)


def test_a_fork_that_replays_a_refund_and_then_a_payment_repeats_neither(ws, world):
    flow = DESK.replace("refund, args: {to: ann}}", "refund, args: {to: ann}, next: pay}")
    say(ws, world, "back", flow=flow)
    ws.fork("t", ws.history("t")[0].id)
    assert counts(world) == (1, 1)


def test_a_released_ledger_learns_what_its_flow_took_back(tmp_path, world):
    with Workspace(tmp_path / "data.db", flows=world.folder) as ws:
        say(ws, world, "both")
        as_format_3(tmp_path / "data.db")
        assert statuses(ws) == ["done", "done"]
        ws.fork("t", ws.history("t")[0].id)
        assert (counts(world), statuses(ws)) == ((2, 2), ["undone", "done", "undone", "done"])


def test_a_card_lists_the_latest_effects_that_stand_and_counts_the_rest(ws, world):
    each = "nodes: {each: {type: map, over: '{{ names }}', node: {type: tool, tool: pay, args: {to: '{{ item }}'}}}}"
    flow = world.flow(PAY_TOOLS + "state: {names: list}\n" + each)
    names = [f"shop {number}" for number in range(24)]
    ws.run(flow, "go", thread="t", input={"names": names})
    ws.resume("t", ["approve"] * 24)
    card = ws.fork("t", ws.history("t")[0].id).pending[0]
    assert (len(card.standing), card.more_standing) == (20, 3)
    assert (ws.resume("t", ["approve"] * 24).status, len(world.paid())) == ("done", 24)
