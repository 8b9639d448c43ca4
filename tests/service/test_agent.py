"""The agent loop against a real HTTP model server, which refuses any history with an unanswered tool call."""

import json
import threading

import pytest

from branchline import Refused
from support.model_server import Reply, call
from support.running_app import wait_until
from support.world import PAY_AGENT, said


def test_of_two_gated_calls_only_the_approved_one_runs_and_a_free_one_runs_once(ws, world, model):
    model.replies += [[call("pay", to="ann"), call("fee"), call("pay", to="bob")], "done"]
    first, second = ws.run(world.flow(PAY_AGENT), "pay both", thread="t").pending
    view = ws.resume("t", "approve", pause=second.id)
    assert (view.status, world.paid()) == ("paused", ["bob"])
    view = ws.resume("t", {"type": "reject", "message": "not her"}, pause=first.id)
    assert said(view)[2:] == ["The reviewer rejected this call: not her", "1", "paid bob", "done"]
    assert world.paid() == ["bob"]


def test_an_edit_shows_in_the_conversation_but_not_in_its_past(ws, world, model):
    model.replies += [[call("pay", to="ann")], [call("pay", to="ann")]]
    paused = ws.run(world.flow(PAY_AGENT), "pay", thread="t")
    retried = ws.resume("t", {"type": "edit", "args": {"to": "bob"}})
    assert json.loads(model.requests[1]["messages"][1]["tool_calls"][0]["function"]["arguments"])["to"] == "bob"
    assert (world.paid(), retried.status) == (["bob"], "paused")
    assert ws.state("t", paused.checkpoint).state == paused.state
    assert [step.edited for point in ws.history("t") for step in point.steps if step.edited] == [{"to": "bob"}]


@pytest.mark.parametrize(
    ("asked", "complaint"),
    [
        (call("pya", to="ann"), "did you mean 'pay'"),
        (call("pay", to="ann", amount=0), "amount"),
        (call("pay", to="ann", payer="someone"), "payer"),
        (call("pay") | {"arguments": "to: ann"}, "not valid JSON"),
    ],
)
def test_a_bad_call_goes_back_to_the_model(ws, world, model, asked, complaint):
    model.replies += [[asked], "sorry"]
    view = ws.run(world.flow(PAY_AGENT), "pay")
    assert (view.status, world.paid()) == ("done", [])
    assert complaint in model.requests[1]["messages"][-1]["content"]


def test_history_never_splits_a_call_from_its_results_nor_drops_the_question(ws, world, model):
    model.replies += [[call("fee"), call("fee")], "two"]
    ws.run(world.flow(PAY_AGENT.replace("type: agent", "type: agent, history: 1")), "fees")
    assert [m["role"] for m in model.requests[1]["messages"]] == ["user", "assistant", "tool", "tool"]


def test_parallel_agents_share_a_conversation_that_stays_valid(ws, world, model):
    model.fallback = lambda request: "done" if request["messages"][-1]["role"] == "tool" else [call("ping")]
    flow = world.flow("""
        tools: {ping: {result: pong}}
        start: [a, b]
        nodes: {a: {type: agent, tools: [ping]}, b: {type: agent, tools: [ping]}}
    """)
    assert said(ws.run(flow, "go")) == ["go", "", "", "pong", "pong", "done", "done"]


def test_a_message_after_a_stop_closes_the_open_calls(ws, world, model):
    world.set("dawdle")
    flow = world.flow("tools: {wait: {python: 'world.py:stumble'}}\nnodes: {a: {type: agent, tools: [wait]}}")
    model.replies += [[call("wait")], "fine"]
    ws.run(flow, "go", thread="t", wait=False)
    wait_until(lambda: len(said(ws.state("t"))) == 2, "the call")
    with pytest.raises(Refused, match="is running"):
        ws.run(flow, "more", thread="t")
    stopped = ws.stop("t")
    assert (stopped.status, stopped.interrupted) == ("failed", True)
    view = ws.run(flow, "never mind", thread="t")
    assert [m["role"] for m in view.state["messages"]] == ["user", "assistant", "tool", "user", "assistant"]


def test_a_background_run_streams_and_ends_once(ws, world, model):
    gate = threading.Event()
    model.replies += [Reply("first second", gate=gate)]
    assert ws.run(world.flow("nodes: {chat: {type: llm}}"), "hi", thread="t", wait=False).status == "running"
    wait_until(lambda: ws.progress("t").text == {"chat": "first "}, "the first word")
    assert ws.progress("t").nodes == ["chat"]
    gate.set()
    assert (said(ws.wait("t")), ws.progress("t"), len(model.requests)) == (["hi", "first second"], None, 1)


def test_the_timeline_shows_what_each_model_call_sent(ws, world, model):
    model.replies += [[call("pay", to="ann")], "done"]
    ws.run(world.flow(PAY_AGENT.replace("type: agent", "type: agent, system: 'Serve {{ user }}'")), "pay", thread="t")
    ws.resume("t", {"type": "edit", "args": {"amount": 5}})
    calls = [each for point in ws.history("t") for each in ws.model_calls("t", point.id)]
    for shown, sent in zip(calls, model.requests, strict=True):
        assert [(m["role"], m["content"]) for m in shown.messages] == [
            (m["role"], m["content"] or "") for m in sent["messages"]
        ]
        assert [tool["function"]["name"] for tool in shown.tools] == ["pay", "fee"]
    assert calls[0].reply["tool_calls"][0]["args"] == {"to": "ann"}


def test_a_handoff_and_a_direct_result_need_no_further_call_by_that_agent(ws, world, model):
    flow = world.flow("""
        tools: {hours: {result: nine to five, return_direct: true}}
        nodes:
          desk: {type: agent, handoffs: [shop]}
          shop: {type: agent, system: Shop, tools: [hours]}
    """)
    model.replies += [[call("transfer_to_shop")], [call("hours")]]
    last = ws.run(flow, "when?").state["messages"][-1]
    assert (last["content"], last["direct"], len(model.requests)) == ("nine to five", True, 2)
