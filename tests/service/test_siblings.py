"""The tasks of one step keep out of each other's way: a failure holds up no other, and a decision runs only its own."""

import pytest

from branchline import Workspace
from branchline.errors import Refused
from branchline.graph.execution import Execution
from branchline.service.runs import runner
from support.world import PARROT, PAY_TOOLS, said

MAP = """
state:
  people: list
  receipts: {type: list, reducer: append}
nodes:
  each:
    type: map
    over: "{{ people }}"
    node: {type: tool, tool: pay, args: {to: "{{ item }}"}, output: receipts}
    next: tell
  tell: {type: reply, text: "{{ receipts | length }} paid"}
"""
BRANCHES = """
start: [a, b, c]
nodes:
  a: {type: tool, tool: pay, args: {to: Al}}
  b: {type: tool, tool: pay, args: {to: Bo}}
  c: {type: tool, tool: pay, args: {to: Cy}}
"""
AGENT = """
nodes:
  clerk: {type: agent, tools: [pay]}
demo:
  - {after: pay, text: All paid}
  - calls: [{tool: pay, args: {to: Al}}, {tool: pay, args: {to: Bo}}, {tool: pay, args: {to: Cy}}]
"""
PEOPLE = ["Al", "Bo", "Cy", "Di", "Ed"]


@pytest.fixture
def ran(monkeypatch):
    """The position of each task whose node's code was entered."""
    positions, run = [], Execution.run
    monkeypatch.setattr(Execution, "run", lambda self, task: positions.append(task.position) or run(self, task))
    return positions


def start(ws, world, flow=MAP, people=PEOPLE):
    view = ws.run(world.flow(PAY_TOOLS + flow), "go", thread="t", input={"people": people} if "people" in flow else {})
    return {pause.current_args["to"]: pause.id for pause in view.pending}


@pytest.mark.parametrize("flow", [MAP, BRANCHES], ids=["map", "branches"])
def test_a_failure_cancels_no_decision_that_came_with_it(ws, world, monkeypatch, flow):
    monkeypatch.setattr(runner, "MAX_PARALLEL_TASKS", 1)
    asked = start(ws, world, flow)
    world.set("decline")
    view = ws.resume("t", ["approve"] * len(asked))
    assert view.status == "failed" and view.error.endswith("card declined")
    assert len(world.paid()) == len(asked) - 1
    assert [entry.outcome for entry in ws.journal_at("t", view.checkpoint) if entry.kind == "tool"].count("failed") == 1
    assert ws.resume("t").status == "done"
    assert sorted(world.paid()) == sorted(asked)


def test_a_failure_keeps_no_other_item_from_asking(ws, world, monkeypatch):
    monkeypatch.setattr(runner, "MAX_PARALLEL_TASKS", 1)
    assert list(start(ws, world, people=[{"not": "a name"}, *PEOPLE])) == PEOPLE
    view = ws.resume("t", ["approve"] * len(PEOPLE))
    assert (view.status, world.paid()) == ("failed", PEOPLE)


def test_a_failing_branch_cancels_none_of_an_agents_calls(ws, world, monkeypatch):
    monkeypatch.setattr(runner, "MAX_PARALLEL_TASKS", 1)
    beside = '  audit: {type: map, over: "{{ [1] }}", node: {type: python, call: "world.py:stumble"}}\n'
    world.set("down")
    asked = start(ws, world, "start: [audit, clerk]" + AGENT.replace("nodes:\n", "nodes:\n" + beside))
    assert ws.resume("t", ["approve"] * 3).status == "failed"
    assert world.paid() == list(asked) == ["Al", "Bo", "Cy"]


def test_a_failed_item_is_not_tried_again_for_each_decision_on_another(ws, world):
    asked = start(ws, world)
    world.set("decline")
    ws.resume("t", "approve", pause=asked["Al"])
    view = ws.resume("t", "approve", pause=asked["Cy"])
    assert (view.status, view.error, len(view.pending)) == ("failed", "each: card declined", 3)
    assert world.paid() == ["Cy"]
    view = ws.resume("t")
    assert (view.status, view.state["receipts"]) == ("paused", ["paid Al", "paid Cy"])


@pytest.mark.parametrize("flow", [MAP, BRANCHES, AGENT], ids=["map", "branches", "agent"])
def test_a_decision_runs_only_its_own_task(ws, world, ran, flow):
    asked = start(ws, world, flow)
    for name in ("Cy", "Al"):
        ran.clear()
        assert ws.resume("t", "approve", pause=asked.pop(name)).status == "paused"
        assert len(ran) == 1
    assert ws.resume("t", ["approve"] * len(asked)).status == "done"
    assert world.paid()[:2] == ["Cy", "Al"] and sorted(world.paid()[2:]) == sorted(asked)


def test_two_maps_side_by_side_are_decided_from_two_processes_in_any_order(shared_db, world):
    second = '  more: {type: map, over: "{{ people }}", node: {type: tool, tool: pay, args: {to: "{{ item }}2"}}}\n'
    with Workspace(shared_db, flows=world.folder) as one, Workspace(shared_db, flows=world.folder) as other:
        asked = start(one, world, "start: [each, more]" + MAP + second, PEOPLE[:3])
        order = ["Bo2", "Cy", "Al2", "Al", "Cy2", "Bo"]
        for done, name in enumerate(order, 1):
            view = (one, other)[done % 2].resume("t", "approve", pause=asked[name])
            assert world.paid() == order[:done]
            assert view.state["receipts"] == [f"paid {each}" for each in PEOPLE if each in order[:done]]
            assert view == one.view("t") == other.view("t")
        assert view.status == "done"


def test_a_card_that_comes_back_or_expires_leaves_the_others_alone(ws, world, ran):
    asked = start(ws, world)
    world.set("fee", "2")
    ran.clear()
    view = ws.resume("t", "approve", pause=asked["Bo"])
    assert [pause.quote for pause in view.pending] == [1, 2, 1, 1, 1]
    ws._backend.pauses.make_overdue(view.pending[3])
    assert [pause.current_args["to"] for pause in ws.state("t").pending] == ["Al", "Bo", "Cy", "Ed"]
    assert (ran, world.paid()) == ([1, 3], [])


def test_a_listener_hears_the_results_of_earlier_decisions_too(ws, world):
    asked, heard = start(ws, world), []
    ws.resume("t", "approve", pause=asked["Al"])
    ws.listening(heard.append).resume("t", "approve", pause=asked["Di"])
    assert [(event.kind, event.data["receipts"]) for event in heard[1:-1]] == [
        ("update", "paid Di"),
        ("values", ["paid Al", "paid Di"]),
    ]


def test_large_results_show_while_other_items_wait(ws, world):
    people = [name * 2000 for name in PEOPLE]
    asked = start(ws, world, people=people)
    for done in (1, 2):
        view = ws.resume("t", "approve", pause=asked[people[done - 1]])
        assert view.state["receipts"] == [f"paid {name}" for name in people[:done]]


def test_an_abridged_view_holds_the_latest_messages_and_the_first_pauses(ws, world):
    flow = world.flow(PAY_TOOLS + MAP)
    brief = ws.abridged(messages=2, pauses=3)
    asked = brief.run(flow, "c", thread="t", input={"people": PEOPLE, "messages": ["a", "b"]})
    whole = ws.view("t")
    assert (whole.earlier_messages, whole.later_pauses, said(whole)) == (None, None, ["a", "b", "c"])
    assert (asked.earlier_messages, asked.later_pauses, said(asked)) == (1, 2, ["b", "c"])
    assert asked.pending == whole.pending[:3]
    assert ws.abridged(messages=3, pauses=5).view("t") == whole
    assert said(brief.resume("t", ["approve"] * 5)) == ["c", "5 paid"]
    past = ws.abridged(messages=0, pauses=0).view("t", asked.checkpoint)
    assert (past.status, past.pending, past.later_pauses, said(past)) == ("paused", [], 5, [])
    with pytest.raises(Refused, match="fewer than 0"):
        ws.abridged(messages=-1)


def test_a_listener_hears_the_whole_conversation_unless_it_wants_no_values(ws, world):
    flow, whole, brief = world.flow(PARROT), [], []
    assert said(ws.abridged(messages=0).listening(whole.append).run(flow, "a", thread="t")) == []
    assert said(whole[-1].data) == ["a", "you said a"]
    assert len(said(ws.listening(brief.append, values=False).run(flow, "b", thread="t"))) == 4
    assert [event.kind for event in brief] == ["started", "update", "ended"]
    assert (said(brief[-1].data), brief[-1].data.earlier_messages) == ([], 4)
