"""What a decision may say, which pause it belongs to, and what the clock does."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from branchline import Refused
from support.model_server import call
from support.running_app import wait_until
from support.world import PAY, PAY_AGENT, PUBLISH, said


@pytest.mark.parametrize(
    ("decision", "paid"),
    [
        ({"type": "OK"}, ["ann"]),
        ([{"type": "accept", "args": None}], ["ann"]),
        ([{"type": "ignore", "args": None}], []),
        ([{"type": "response", "args": "by hand"}], []),
        ([{"type": "edit", "args": {"action": "pay", "args": {"to": "bob"}}}], ["bob"]),
        ({"decisions": [{"type": "edit", "edited_action": {"name": "pay", "args": {"to": "bob"}}}]}, ["bob"]),
    ],
)
def test_the_decision_shapes_of_other_tools_are_understood(ws, world, decision, paid):
    ws.run(world.flow(PAY), "ann", thread="t")
    assert (ws.resume("t", decision).status, world.paid()) == ("done", paid)


@pytest.mark.parametrize(
    ("decision", "complaint"),
    [
        ({"type": "aprove"}, "did you mean 'approve'"),
        ({"type": "answer", "args": {}}, "not allowed"),
        ({"type": "approve", "args": {"to": "bob"}}, "use edit"),
        ({"type": "approve", "agian": True}, "did you mean 'again'"),
        ({"type": "approve", "again": "no"}, "true or false"),
        ({"type": "edit", "args": {"payer": "bob"}}, "payer"),
        ({"type": "edit", "args": {"amount": 0}}, "amount"),
        ({"type": "edit", "edited_action": {"name": "refund", "args": {}}}, "refund"),
        ({"type": "respond"}, "needs a message"),
        (True, "an object with a type"),
        ([], "an object with a type"),
        (None, "needs a decision"),
    ],
)
def test_an_unclear_decision_changes_nothing(ws, world, decision, complaint):
    before = ws.run(world.flow(PAY), "ann", thread="t")
    with pytest.raises(Refused, match=complaint):
        ws.resume("t", decision)
    assert (ws.state("t"), ws.audit("t"), world.paid()) == (before, [], [])


def test_a_list_of_decisions_follows_the_order_of_the_calls(ws, world, model):
    model.replies += [[call("pay", to=name) for name in "abc"], "done"]
    ws.run(world.flow(PAY_AGENT), "go", thread="t")
    ws.resume("t", {"decisions": [{"type": "reject"}, {"type": "reject"}, {"type": "approve"}]})
    assert world.paid() == ["c"]


def test_if_and_allow_narrow_an_approval(ws, world):
    flow = world.flow(
        PAY.replace("    approval:", "    approval:\n      if: quote > 5\n      allow: [approve, reject]")
    )
    assert ws.run(flow, "ann").status == "done"
    world.set("fee", "6")
    ws.run(flow, "bob", thread="t")
    with pytest.raises(Refused, match="approve or reject"):
        ws.resume("t", {"type": "edit", "args": {"to": "eve"}})


def test_a_changed_quote_comes_back_beside_the_old_one_with_the_edit_kept(ws, world):
    first = ws.run(world.flow(PAY), "ann", thread="t").pending[0]
    world.set("fee", "9")
    second = ws.resume("t", {"type": "edit", "args": {"to": "bob"}}).pending[0]
    assert (second.impact, second.previous["impact"], second.current_args["to"]) == ("Fee 9", "Fee 1", "bob")
    with pytest.raises(Refused, match="already answered by local"):
        ws.resume("t", "approve", pause=first.id)
    ws.resume("t", "approve")
    assert world.paid() == ["bob"]


def test_a_rejection_stands_when_the_first_quote_returns(ws, world):
    ws.run(world.flow(PAY), "ann", thread="t")
    world.set("fee", "9")
    ws.resume("t", "approve")
    world.set("fee", "1")
    assert (ws.resume("t", "reject").status, world.paid()) == ("done", [])


def test_a_response_must_fit_the_field_that_it_stands_in_for(ws, world):
    ws.run(world.flow(PAY.replace("receipt: string}\nnodes", "receipt: integer}\nnodes")), "ann", thread="t")
    with pytest.raises(Refused, match="integer"):
        ws.resume("t", {"type": "respond", "message": "seven"})
    assert ws.resume("t", {"type": "respond", "message": "7"}).state["receipt"] == 7


def test_a_second_question_shows_after_the_first_answer_and_the_first_id_cannot_answer_it(ws, world):
    flow = world.flow("""
        state: {size: {type: integer, minimum: 1}, pets: {type: boolean, default: true}}
        nodes:
          form: {type: ask, fields: {size: {maximum: 4}, pets: boolean}, next: confirm}
          confirm: {type: approval, message: "Room for {{ size }}?"}
    """)
    form = ws.run(flow, thread="t").pending[0]
    for args in ({}, {"size": 0}, {"size": 5}, {"size": 2, "extra": 1}):
        with pytest.raises(Refused, match=r"size|extra"):
            ws.resume("t", {"type": "answer", "args": args})
    view = ws.resume("t", {"type": "answer", "args": {"size": 2, "pets": False}})
    assert (view.status, view.pending[0].message, view.state["pets"]) == ("paused", "Room for 2?", False)
    with pytest.raises(Refused, match="no longer open"):
        ws.resume("t", "approve", pause=form.id)


def test_a_rejection_with_nowhere_to_record_it_goes_no_further(ws, world):
    ws.run(world.flow("nodes: {ok: {type: approval, next: go}, go: {type: reply, text: gone}}"), thread="t")
    assert said(ws.resume("t", "reject")) == []


def test_editing_a_list_replaces_it(ws, world):
    ws.run(world.flow(PUBLISH.replace("edit: [text]", "edit: [trail]")), "owls", thread="t")
    assert ws.resume("t", {"type": "edit", "args": {"trail": ["mine"]}}).state["trail"] == ["mine"]


def outcome(work):
    try:
        return work().thread
    except Refused as error:
        return str(error)


def test_of_many_clicks_on_one_pause_one_counts(ws, world):
    pause = ws.run(world.flow(PAY), "ann", thread="t").pending[0].id
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(outcome, [lambda: ws.resume("t", "approve", pause=pause)] * 6))
    assert (results.count("t"), sum("already answered" in each for each in results), world.paid()) == (1, 5, ["ann"])


def test_an_answer_to_another_pause_waits_its_turn_and_counts(ws, world, model):
    model.replies += [[call("pay", to="ann"), call("pay", to="bob")], "done"]
    first, second = ws.run(world.flow(PAY_AGENT), "go", thread="t").pending
    world.set("hang")
    ws.resume("t", "approve", pause=first.id, wait=False)
    with ThreadPoolExecutor(1) as pool:
        later = pool.submit(ws.resume, "t", "approve", pause=second.id)
        wait_until(world.paid, "the first payment")
        world.clear("hang")
        assert (later.result().status, world.paid()) == ("done", ["ann", "bob"])


@pytest.fixture
def days_pass(monkeypatch):
    now = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: now() + days * 86400)


def test_a_pause_expires_to_a_rejection_and_cannot_be_approved_late(ws, world, days_pass):
    pause = ws.run(
        world.flow(PAY.replace("    approval:", "    approval:\n      expires: 2d")), "ann", thread="t"
    ).pending[0]
    days_pass(1.9)
    assert ws.inbox() == [pause]
    days_pass(2.1)
    with pytest.raises(Refused, match="it expired"):
        ws.resume("t", "approve", pause=pause.id)
    assert (ws.state("t").status, world.paid(), [e.action for e in ws.audit("t")]) == ("done", [], ["expire"])


@pytest.mark.parametrize(
    "waiting",
    [
        "{type: approval, expires: 1d, on_expire: late}",
        "{type: ask, fields: [note], expires: 1d, on_expire: late}",
        "{type: tool, tool: act}",
        "{type: agent, tools: [act]}",
    ],
)
def test_every_kind_of_pause_can_take_an_expiry_edge(ws, world, model, days_pass, waiting):
    model.replies += [[call("act")]]
    tools = "tools: {act: {result: acted, approval: {expires: 1d, on_expire: late}}}"
    ws.run(
        world.flow(f"state: {{note: string}}\n{tools}\nnodes: {{a: {waiting}, late: {{type: reply, text: late}}}}"),
        "x",
        thread="t",
    )
    days_pass(2)
    assert ws.inbox() == []
    assert said(ws.state("t"))[-1] == "late"


TWO_QUESTIONS = """
nodes:
  small: {type: approval, message: Ten, expires: 1d, on_expire: large, next: large}
  large: {type: approval, message: A thousand}
"""


def test_a_late_decision_does_not_land_on_the_question_that_followed(ws, world, days_pass):
    ws.run(world.flow(TWO_QUESTIONS), thread="t")
    days_pass(2)
    with pytest.raises(Refused, match="it expired"):
        ws.resume("t", "approve")
    assert ws.state("t").pending[0].node == "large"


def test_the_clock_does_not_restart_a_stopped_run(ws, world, days_pass):
    world.set("dawdle")
    flow = world.flow("start: [small, work]" + TWO_QUESTIONS + "  work: {type: python, call: 'world.py:stumble'}")
    ws.run(flow, thread="t", wait=False)
    wait_until(ws.inbox, "the question")
    ws.stop("t")
    world.clear("dawdle")
    days_pass(2)
    assert (ws.state("t").interrupted, ws.inbox()) == (True, [])
    assert ws.resume("t").pending[0].node == "large"


def test_what_a_form_or_a_card_accepts_its_fields_take(ws, world):
    flow = world.flow("""
        state: {code: {type: string, pattern: '^A'}, why: {type: string, enum: [late, dear]}, ok: boolean}
        nodes:
          form: {type: ask, fields: {code: {pattern: 'Z$'}}, next: vet}
          vet: {type: approval, output: ok, reason: why}
    """)
    ws.run(flow, thread="t")
    for code in ("AB", "BZ"):
        with pytest.raises(Refused, match="code"):
            ws.resume("t", {"type": "answer", "args": {"code": code}})
    ws.resume("t", {"type": "answer", "args": {"code": "AZ"}})
    with pytest.raises(Refused, match="late"):
        ws.resume("t", {"type": "reject", "message": "just no"})
    assert ws.resume("t", "approve").status == "done"
