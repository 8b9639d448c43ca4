"""`branchline.load(path).compile(...)`: the graph itself, driven as any LangGraph graph is."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command

import branchline
from support.world import PAY, PUBLISH

CONFIG = {"configurable": {"thread_id": "t", "user": "ann.lee"}}


def send(graph, text):
    return graph.invoke({"messages": [("user", text)]}, CONFIG)


def answer(graph, decision):
    return graph.invoke(Command(resume=decision), CONFIG)


def test_it_pauses_asks_again_after_a_bad_answer_and_finishes(world):
    graph = branchline.load(world.flow(PUBLISH)).compile(checkpointer=InMemorySaver())
    assert {"write", "vet", "publish", "shelve"} <= graph.get_graph().nodes.keys()
    assert send(graph, "owls")["__interrupt__"][0].value["message"] == "Publish?"
    assert "maybe" in answer(graph, {"type": "maybe"})["__interrupt__"][0].value["error"]
    state = answer(graph, {"type": "edit", "args": {"text": "bats"}})
    assert state.pop("messages")[-1].content == "published bats"
    assert state == {"text": "bats", "ok": True, "why": "", "trail": ["write"]}


def test_a_replayed_approval_does_not_pay_on_a_rejection(world):
    graph = branchline.load(world.flow(PAY)).compile(checkpointer=InMemorySaver())
    send(graph, "bob")
    world.set("fee", "9")
    assert answer(graph, "approve")["__interrupt__"][0].value["impact"] == "Fee 9"
    world.set("fee", "1")
    assert ("__interrupt__" in answer(graph, "reject"), world.paid()) == (False, [])


def test_time_travel_reuses_an_effect_also_in_a_new_process(world, tmp_path):
    saver, flow = InMemorySaver(), branchline.load(world.flow(PAY))

    def graph():
        return flow.compile(checkpointer=saver, ledger=tmp_path / "ledger.db")

    send(graph(), "bob")
    asked = graph().get_state(CONFIG).config
    answer(graph(), "approve")
    assert (
        graph()
        .invoke(None, {"configurable": asked["configurable"] | {"user": "ann.lee"}})["__interrupt__"][0]
        .value["recorded"]
    )
    assert (answer(graph(), "approve")["receipt"], world.paid()) == ("paid bob", ["bob"])


def test_a_quote_that_was_lost_with_its_ledger_is_not_approved(world):
    saver, flow = InMemorySaver(), branchline.load(world.flow(PAY))
    send(flow.compile(checkpointer=saver), "bob")
    with pytest.raises(branchline.BranchlineError, match="ledger="):
        answer(flow.compile(checkpointer=saver), "approve")
    assert world.paid() == []


def test_memories_go_to_the_callers_store(world):
    store = InMemoryStore()
    flow = world.flow("nodes: {note: {type: remember, key: k, value: '{{ input }}'}}")
    send(branchline.load(flow).compile(store=store), "tea")
    assert store.get(("users", "ann%2Elee", "memories"), "k").value == {"value": "tea"}
