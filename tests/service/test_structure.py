"""Parallel arms, joins, maps and subflows."""

import pytest

from branchline import Refused
from support.world import PAY, PAY_UNASKED, PUBLISH, said


def trace(*nodes, extra=""):
    """A flow of `set` nodes that each add their name to `ran`."""
    lines = [
        f"  {name}: {{type: set, values: {{ran: {name}}}, {rest}}}"
        for name, _, rest in (n.partition(" ") for n in nodes)
    ]
    return "state: {ran: {type: list, reducer: append}, skip: boolean}\nnodes:\n" + "\n".join(lines) + "\n" + extra


def test_a_join_waits_for_the_longer_arm_and_runs_once(ws, world):
    flow = world.flow(trace("s next: [a, b]", "a next: j", "b next: c", "c next: d", "d next: j", "j join: true"))
    view = ws.run(flow)
    assert view.state["ran"] == ["s", "a", "b", "c", "d", "j"]
    assert [point.next for point in ws.history(view.thread)] == [["s"], ["a", "b"], ["c"], ["d"], ["j"], []]


def test_a_join_runs_when_an_arm_turns_away(ws, world):
    flow = world.flow(
        trace("s next: [a, b]", "a next: j", "b next: c", "c next: [{if: skip, to: end}, {to: j}]", "j join: true")
    )
    assert ws.run(flow, input={"skip": True}).state["ran"] == ["s", "a", "b", "c", "j"]


def test_a_join_does_not_wait_for_work_that_cannot_reach_it(ws, world):
    flow = world.flow(trace("s next: [a, x]", "a next: j", "j join: true", "x next: y", "y next: z", "z"))
    assert ws.run(flow).state["ran"] == ["s", "a", "x", "j", "y", "z"]


def test_nested_joins_in_a_loop_each_run_once_a_round(ws, world):
    outer = "outer join: true, next: [{if: ran | length < 10, to: s}, {to: end}]"
    flow = world.flow(
        trace(
            "s next: [a, b, c]",
            "a next: inner",
            "b next: inner",
            "c next: outer",
            "inner join: true, next: outer",
            outer,
        )
    )
    assert ws.run(flow).state["ran"] == ["s", "a", "b", "c", "inner", "outer"] * 2


TWO_DESKS = """
state: {left: boolean, right: boolean}
start: [one, two]
nodes:
  one: {type: approval, message: One, output: left, next: sum}
  two: {type: approval, message: Two, output: right, next: sum}
  sum: {type: reply, join: true, text: "{{ [left, right] }}"}
"""


def decide(ws, view, node, decision):
    return ws.resume(view.thread, decision, pause=next(p.id for p in view.pending if p.node == node))


def test_parallel_pauses_need_an_id_and_are_listed_until_answered(ws, world):
    view = ws.run(world.flow(TWO_DESKS), thread="t")
    with pytest.raises(Refused, match="2 pauses are open"):
        ws.resume("t", "approve")
    half = decide(ws, view, "two", "approve")
    assert ([p.node for p in ws.inbox()], half.state["right"]) == (["one"], True)
    assert half.pending[0].id in [pause.id for pause in view.pending]
    assert said(decide(ws, half, "one", "reject")) == ["[false, true]"]


def test_a_fork_asks_every_parallel_pause_afresh(ws, world):
    asked = ws.run(world.flow(TWO_DESKS), thread="t")
    decide(ws, decide(ws, asked, "one", "approve"), "two", "approve")
    again = ws.fork("t", asked.checkpoint)
    assert {p.node for p in again.pending} == {"one", "two"}
    assert said(decide(ws, decide(ws, again, "one", "reject"), "two", "reject")) == ["[false, false]"]


def test_a_map_pauses_for_each_item_and_keeps_their_order(ws, world):
    flow = world.flow(
        PAY[: PAY.index("state:")]
        + """
state: {names: list, receipts: {type: list, reducer: append}}
nodes:
  each:
    type: map
    over: "{{ names }}"
    as: name
    node: {type: tool, tool: pay, args: {to: "{{ name }}"}, output: receipts}
    next: tell
  tell: {type: reply, text: "{{ receipts | length }}"}
"""
    )
    names = [f"n{number}" for number in range(12)]
    view = ws.run(flow, thread="t", input={"names": names})
    assert [pause.current_args["to"] for pause in view.pending] == names
    for pause in reversed(view.pending):
        view = ws.resume("t", "reject" if pause.current_args["to"] == "n0" else "approve", pause=pause.id)
    assert (view.state["receipts"], said(view)) == ([f"paid {name}" for name in names[1:]], ["11"])
    assert said(ws.run(flow)) == ["0"]


OUTER = """
state: {verdict: boolean}
nodes:
  desk: {type: flow, flow: inner.yaml, output: {verdict: ok}, next: tell}
  tell: {type: reply, text: "verdict {{ verdict }}"}
"""


def test_a_subflows_pause_shows_its_draft_and_forks_without_rerunning_it(ws, world):
    world.flow(PUBLISH, "inner")
    paused = ws.run(world.flow(OUTER), "owls", thread="t")
    assert (paused.pending[0].node, paused.pending[0].current_args) == ("desk/vet", {"text": "about owls"})
    assert said(ws.resume("t", "approve")) == ["owls", "published about owls", "verdict true"]
    ws.fork("t", paused.checkpoint)
    view = ws.resume("t", "reject")
    assert (said(view)[-1], view.state["desk/trail"]) == ("verdict false", ["write"])


def test_a_subflow_starts_afresh_on_each_visit_and_is_pinned_with_its_caller(ws, world):
    world.flow(PUBLISH, "inner")
    flow = world.flow(OUTER)
    ws.run(flow, "owls", thread="t")
    world.flow(PUBLISH.replace("published", "printed"), "inner")
    assert said(ws.resume("t", "approve"))[1] == "published about owls"
    assert ws.run(flow, "bats", thread="t").state["desk/trail"] == ["write"]
    assert said(ws.resume("t", "approve"))[-2] == "printed about bats"


def test_a_subflow_returns_once_when_all_its_arms_have_ended(ws, world):
    world.flow(trace("s next: [a, b]", "a", "b next: c", "c"), "inner")
    flow = world.flow("""
        state: {got: list}
        nodes:
          sub: {type: flow, flow: inner.yaml, input: {ran: [given]}, output: {got: ran}, next: tell}
          tell: {type: reply, text: "{{ got | join(' ') }}"}
    """)
    assert said(ws.run(flow)) == ["given s a b c"]


def test_a_failure_inside_a_subflow_takes_the_callers_error_edge(ws, world):
    world.set("down")
    world.flow("nodes: {work: {type: python, call: 'world.py:stumble'}}", "inner")
    flow = world.flow("""
        nodes:
          sub: {type: flow, flow: inner.yaml, on_error: sorry, next: fine}
          fine: {type: reply, text: fine}
          sorry: {type: reply, text: "{{ error }}"}
    """)
    assert said(ws.run(flow)) == ["RuntimeError: out of order"]


ENDS_IN_A_PAYMENT = (
    PAY_UNASKED[: PAY_UNASKED.index("state:")]
    + """
state: {ok: boolean}
%s
nodes:
  %s
  settle: {type: tool, tool: pay, args: {to: shop}}
demo: [{after: fee, text: done}, {calls: [{tool: fee}]}]
"""
)


@pytest.mark.parametrize(
    "slow",
    [
        "type: agent, tools: [fee]",
        "type: map, over: [1, 2], node: {type: reply, text: x}",
        "type: flow, flow: inner.yaml",
    ],
)
def test_parallel_arms_go_on_together_however_many_steps_one_takes(ws, world, slow):
    world.flow(trace("one next: two", "two"), "inner")
    arms = f"a: {{type: reply, text: a, next: settle}}\n  b: {{{slow}, next: settle}}"
    assert ws.run(world.flow(ENDS_IN_A_PAYMENT % ("start: [a, b]", arms)), "go").status == "done"
    assert world.paid() == ["shop"]


@pytest.mark.parametrize("around", ["type: flow, flow: inner.yaml", "type: map, over: [1], node: {type: approval}"])
@pytest.mark.parametrize(("decision", "paid"), [("approve", ["shop"]), ("reject", [])])
def test_a_no_inside_a_subflow_or_a_map_stops_what_follows_it(ws, world, around, decision, paid):
    world.flow("nodes: {ask: {type: approval}}", "inner")
    ws.run(world.flow(ENDS_IN_A_PAYMENT % ("", f"first: {{{around}, next: settle}}")), thread="t")
    assert (ws.resume("t", decision).status, world.paid()) == ("done", paid)


def test_a_map_with_a_failed_item_takes_only_its_error_edge(ws, world):
    world.set("stumble")
    flow = world.flow("""
        nodes:
          each: {type: map, over: [1, 2], node: {type: python, call: "world.py:stumble"}, next: fine, on_error: sorry}
          fine: {type: reply, text: fine}
          sorry: {type: reply, text: sorry}
    """)
    ws.run(flow, thread="t")
    assert said(ws.run(flow, thread="t")) == ["sorry", "fine"]


def test_a_subflows_verdict_cannot_be_set_under_its_callers_name(ws, world):
    world.flow(PUBLISH, "inner")
    ws.run(world.flow(OUTER), "owls", thread="t")
    with pytest.raises(Refused, match="only a reviewer"):
        ws.fork("t", ws.resume("t", "reject").checkpoint, values={"verdict": True})


def test_a_fork_judges_a_subflows_start_again(ws, world):
    world.flow(trace("a", "b", extra="start: [{if: skip, to: b}, {to: a}]"), "inner")
    ws.run(world.flow("nodes: {sub: {type: flow, flow: inner.yaml}}"), thread="t")
    assert ws.fork("t", ws.history("t")[1].id, values={"sub/skip": True}).state["sub/ran"] == ["b"]
