"""Models that get things wrong: loose values, misfits, ruts, and too small a context."""

import json

import pytest

from branchline import Refused, Workspace
from branchline.service.flow_tests import save_as_test
from support.model_server import Failure, Reply, call
from support.world import PAY_AGENT, said

GUESTS = "state: {guests: integer}\nnodes: {count: {type: llm, output: [guests]}}\n"
TWO_AGENTS = """
tools: {look: {result: seen}}
nodes:
  a: {type: agent, system: a, handoffs: [b]}
  b: {type: agent, system: b, tools: [look], handoffs: [a]}
"""


@pytest.fixture
def ws(world):
    with Workspace("memory", flows=world.folder) as workspace:
        yield workspace


def hand_over(request):
    return [call(request["tools"][-1]["function"]["name"])]


def limited(size, reply):
    return lambda request: Failure(400, "prompt is too long") if len(json.dumps(request)) > size else reply


def test_the_card_the_ledger_and_the_body_see_the_converted_value_and_people_stay_strict(ws, world, model):
    model.replies += [[call("pay", arguments={"to": 101, "amount": "12.5"})], "done"]
    [card] = ws.run(world.flow(PAY_AGENT), "pay", thread="t").pending
    assert card.current_args == {"to": "101", "amount": 12.5}
    with pytest.raises(Refused, match="must be a number"):
        ws.resume("t", {"type": "edit", "args": {"amount": "3"}})
    ws.resume("t", "approve")
    assert [(it["to"], it["amount"]) for it in (ws.effects("t")[0].args, *world.happened())] == [("101", 12.5)] * 2


def test_a_bare_list_for_a_tools_lone_list(ws, world, model):
    flow = world.flow("""
        tools: {tag: {args: {tags: list}, result: "{{ args.tags | join('+') }}", return_direct: true}}
        nodes: {a: {type: agent, tools: [tag]}}
    """)
    model.replies += [[call("tag") | {"arguments": '["x", "y"]'}]]
    assert said(ws.run(flow, "go"))[-1] == "x+y"


def test_a_misfit_goes_back_with_its_error_and_the_timeline_shows_that(ws, world, model):
    model.replies += ["A few, I think.", {"guests": "several"}, {"guests": 4}]
    view = ws.run(world.flow(GUESTS), "four of us")
    sent = [message["content"] for message in model.requests[-1]["messages"]]
    assert view.state["guests"] == 4 and said(view) == ["four of us"]
    assert "asked for JSON" in sent[3] and "'guests' must be a whole number" in sent[5]
    assert [message["content"] for message in ws.model_calls(view.thread, view.checkpoint)[0].messages] == sent
    assert ws.checkpoint(view.thread, view.checkpoint).steps[0].tokens == 45


def test_a_misfit_goes_back_twice_at_most(ws, world, model):
    model.fallback = {"guests": "several"}
    assert "several" in ws.run(world.flow(GUESTS), "us").error
    assert len(model.requests) == 3


def test_a_scripted_misfit_fails_at_once(ws, world, monkeypatch):
    from branchline.graph.models.demo import DemoModel

    asked, complete = [], DemoModel.complete
    monkeypatch.setattr(DemoModel, "complete", lambda self, request: asked.append(1) or complete(self, request))
    assert "several" in ws.run(world.flow(GUESTS + "demo: [{values: {guests: '{{ input }}'}}]"), "several").error
    assert asked == [1]


def test_a_router_takes_a_system_prompt_and_a_prompt(ws, world, model):
    flow = world.flow("""
        nodes:
          pick:
            {type: router, system: "Serve {{ user }}", prompt: "Mail: {{ input }}", temperature: 0, routes: {yes: Y}}
          "yes": {type: reply, text: picked}
    """)
    model.replies += ["YES"]
    assert said(ws.run(flow, "hello"))[-1] == "picked"
    system, prompt = model.requests[0]["messages"]
    assert system["content"].startswith("Serve local\n\nChoose the route") and prompt["content"] == "Mail: hello"
    assert model.requests[0]["temperature"] == 0


def test_the_third_same_failing_call_ends_the_run_and_resume_asks_the_model_again(ws, world, model):
    model.fallback = lambda request: [call("pay", to="ann", amount="lots")]
    view = ws.run(world.flow(PAY_AGENT.replace("type: agent", "type: agent, retry: 1")), "pay", thread="t")
    assert "3 times in a row" in view.error and "'amount' must be a number" in view.error
    assert len(model.requests) == 3
    model.replies += ["I give up"]
    assert said(ws.resume("t"))[-1] == "I give up"


def test_calls_that_differ_or_are_rejected_are_no_rut(ws, world, model):
    model.replies += [[call("pay", to="ann", amount=amount)] for amount in (0, 0, -1, 0, 0, 5, 5, 5, 5)] + ["done"]
    view = ws.run(world.flow(PAY_AGENT), "pay", thread="t")
    for _ in range(4):
        view = ws.resume("t", "reject")
    assert (view.error, said(view)[-1]) == (None, "done")


def test_a_rut_takes_the_error_edge(ws, world, model):
    model.fallback = lambda request: [call("nothing")]
    flow = world.flow("nodes: {a: {type: agent, on_error: sorry}, sorry: {type: reply, text: '{{ error }}'}}")
    assert "unknown tool 'nothing'" in said(ws.run(flow, "go"))[-1]


@pytest.mark.parametrize("text", ["", "Let me transfer you."])
def test_agents_that_hand_the_conversation_round_twice_are_stopped(ws, world, model, text):
    model.fallback = lambda request: Reply(text, hand_over(request))
    world.flow(TWO_AGENTS, "inner")
    view = ws.run(world.flow("nodes: {sub: {type: flow, flow: inner.yaml}}"), "go")
    assert "sub/a → sub/b → sub/a → sub/b → sub/a" in view.error and len(model.requests) == 4


def test_agents_that_work_or_talk_between_handoffs_go_on(ws, world, model):
    model.replies += [hand_over, [call("look")], hand_over] * 3
    model.replies += [lambda request, n=n: Reply(f"Draft {n}", hand_over(request)) for n in range(6)] + ["done"]
    assert said(ws.run(world.flow(TWO_AGENTS), "go"))[-1] == "done"


def test_handing_over_to_a_node_that_works_is_no_rut(ws, world, model):
    flow = world.flow("""
        state: {n: {type: integer, reducer: add}}
        nodes: {boss: {type: agent, handoffs: [work]}, work: {type: set, values: {n: 1}, next: boss}}
    """)
    model.replies += [hand_over] * 5 + ["done"]
    assert ws.run(flow, "go").state["n"] == 5


@pytest.mark.parametrize("declined", [False, True])
def test_the_model_is_told_of_an_edit_and_the_chat_keeps_the_plain_result(ws, world, model, declined):
    model.replies += [[call("pay", to="ann")], "done"]
    ws.run(world.flow(PAY_AGENT), "pay", thread="t")
    if declined:
        world.set("decline")
    view = ws.resume("t", {"type": "edit", "args": {"to": "bob"}, "message": "Ann has left"})
    asked, told = model.requests[-1]["messages"][-2:]
    result = "Error: card declined" if declined else "paid bob"
    assert told["content"].startswith('The reviewer changed this call before it ran: to to "bob". They said: Ann')
    assert told["content"].endswith(result) and said(view)[-2] == result
    assert json.loads(asked["tool_calls"][0]["function"]["arguments"])["to"] == "bob"


def test_old_turns_are_cut_whole_and_the_system_prompt_and_the_question_stay(ws, world, model):
    turns = [{"role": role, "content": f"{n} " + "word " * 40} for n in range(50) for role in ("user", "assistant")]
    model.fallback = limited(5000, "fine")
    view = ws.run(world.flow("nodes: {a: {type: llm, system: Be kind.}}"), "and now?", input={"messages": turns})
    system, first, *_, before, last = model.requests[-1]["messages"]
    assert system["content"].startswith("Be kind.") and "were cut to fit" in system["content"]
    assert (first["role"], before["content"][:2], last["content"]) == ("user", "49", "and now?")
    assert len(said(view)) == 102 and ws.checkpoint(view.thread, view.checkpoint).steps[0].cut


def test_cutting_spares_short_results_and_every_call_of_this_turn(ws, world, model):
    world.set("big.py", "def dump(size):\n    return 'x' * size\n")
    flow = world.flow("""
        tools: {dump: {args: {size: integer}, python: 'big.py:dump'}}
        nodes: {a: {type: agent, tools: [dump]}}
    """)
    model.replies += [[call("dump", size=size)] for size in (900, 50_000, 20)]
    model.fallback = limited(9000, "fine")
    ws.run(flow, "go")
    small, big, tiny = [it["content"] for it in model.requests[-1]["messages"] if it["role"] == "tool"]
    assert (len(small), len(tiny)) == (900, 20) and "Cut to fit" in big


def test_a_message_that_is_too_long_by_itself_fails_quickly(ws, world, model):
    model.fallback = limited(1000, "fine")
    assert "shorten the message" in ws.run(world.flow("nodes: {a: {type: llm}}"), "word " * 1000).error
    assert len(model.requests) == 1


@pytest.mark.parametrize("message", [None, "write"])
def test_old_drafts_are_cut_too_whether_or_not_a_user_wrote(ws, world, model, message):
    flow = world.flow("""
        state: {n: {type: integer, reducer: add}}
        nodes:
          write: {type: llm, next: count}
          count: {type: set, values: {n: 1}, next: [{if: n < 8, to: write}]}
    """)
    model.fallback = limited(4000, "draft " * 150)
    assert (ws.run(flow, message).error, model.requests[-1]["messages"][-2]["content"]) == (None, "draft " * 150)


def test_a_number_for_text_keeps_its_digits(ws, world, model):
    flow = world.flow("""
        state: {version: string}
        tools: {look: {args: {a: string, b: string, c: number}, result: "{{ args.a }} {{ args.b }} {{ args.c }}"}}
        nodes: {a: {type: agent, tools: [look], next: b}, b: {type: llm, output: [version]}}
    """)
    asked = call("look") | {"arguments": f'{{"a": 1.10, "b": {10**22}, "c": 1.10}}'}
    model.replies += [[asked], "ok", '{"version": 3.10}']
    view = ws.run(flow, "go")
    assert (said(view)[2], view.state["version"]) == (f"1.10 {10**22} 1.1", "3.10")


@pytest.mark.parametrize("failure", [Failure(400, "temperature: range: 0..1"), Failure(502, "upstream sent bad JSON")])
def test_a_failure_that_is_no_quirk_changes_no_later_request(ws, world, model, failure):
    flow = world.flow(GUESTS.replace("type: llm", "type: llm, temperature: 1.5"))
    model.replies += [failure, {"guests": 1}]
    assert [ws.run(flow, "go").status for _ in range(2)] == ["failed", "done"]
    assert model.requests[0] == model.requests[1]


def test_a_nodes_own_limits_come_before_further_request_fields(world, model):
    model.replies += ["hi"]
    with Workspace("memory", model=model.model(extra={"temperature": 1, "max_tokens": 99, "top_k": 3})) as ws:
        ws.run(world.flow("nodes: {a: {type: llm, temperature: 0, max_tokens: 5}}"), "go")
    assert [model.requests[0][key] for key in ("temperature", "max_tokens", "top_k")] == [0, 5, 3]


def test_a_demo_rule_sees_the_error_of_an_edited_call(world):
    rules = "demo: [{after: pay, text: '{{ result }}'}, {calls: [{tool: pay, args: {to: ann}}]}]"
    with Workspace("memory", demo=True) as ws:
        ws.run(world.flow(PAY_AGENT + rules), "pay", thread="t")
        world.set("decline")
        assert said(ws.resume("t", {"type": "edit", "args": {"to": "bob"}}))[-1] == "Error: card declined"


def test_a_misfit_that_took_the_error_edge_can_be_saved_as_a_test(ws, world, model):
    flow = world.flow("""
        state: {n: {type: integer, default: 1}}
        nodes: {count: {type: llm, output: [n], on_error: sorry}, sorry: {type: reply, text: "{{ error }}"}}
    """)
    model.fallback = "I do not know"
    save_as_test(ws, ws.run(flow, "how many?").thread)
    assert "does not fit" in flow.with_name("flow.test.yaml").read_text("utf-8")
