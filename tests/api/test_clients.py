"""The real `langgraph_sdk` client and `RemoteGraph`, unmodified."""

import asyncio

import httpx
import pytest
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.pregel.remote import RemoteException, RemoteGraph
from langgraph.types import Command
from langgraph_sdk import get_client

from support.model_server import call
from support.world import PAY_AGENT

APPROVE = {"resume": {"type": "approve"}}


def say(text):
    return {"messages": [{"role": "user", "content": text}]}


def last(values):
    return values["messages"][-1]["content"]


def refused(status, text):
    return pytest.raises(httpx.HTTPStatusError, match=text, check=lambda error: error.response.status_code == status)


def test_assistants_are_the_flows_and_nothing_else(client, thread, world):
    world.flow("nodes: [", "broken")
    listed = {each["assistant_id"]: each for each in client.assistants.search()}
    assert (sorted(listed), "error" in listed["broken"]["metadata"]) == (["broken", "parrot", "pay", "publish"], True)
    assert client.assistants.get_schemas("publish")["state_schema"]["properties"]["ok"]["type"] == "boolean"
    assert "vet" in RemoteGraph("publish", sync_client=client).get_graph().nodes
    for assistant in ("publsh", str(world.folder / "pay.yaml"), "../flows/pay"):
        with refused(404, "unknown assistant"):
            client.runs.wait(thread, assistant, input=say("x"))


def test_threads_are_made_found_annotated_and_deleted(client):
    made = client.threads.create(thread_id="a/b 会话", metadata={"team": "red"})
    assert (made["status"], client.threads.get_state("a/b 会话")["values"]) == ("idle", {})
    with refused(409, "already exists"):
        client.threads.create(thread_id="a/b 会话")
    client.threads.create(thread_id="spare")
    client.runs.wait("a/b 会话", "publish", input=say("owls"))
    client.threads.update("a/b 会话", metadata={"size": 2})
    [found] = client.threads.search(metadata={"team": "red", "size": 2, "graph_id": "publish"}, status="interrupted")
    assert (found["values"]["text"], client.threads.count()) == ("about owls", 2)
    for thread in ("a/b 会话", "spare"):
        client.threads.delete(thread)
        with refused(404, "unknown thread"):
            client.runs.wait(thread, "parrot", input=say("x"))


def test_a_pause_is_an_interrupt_and_its_decision_is_validated(client, thread, world):
    [interrupt] = client.runs.wait(thread, "pay", input=say("ann"))["__interrupt__"]
    assert client.threads.get_state(thread)["tasks"][0]["interrupts"] == [interrupt]
    assert client.runs.wait(thread, "pay")["__interrupt__"] == [interrupt]
    with refused(400, "amount"):
        client.runs.wait(thread, "pay", command={"resume": {"type": "edit", "args": {"amount": -1}}})
    with refused(409, "waiting for a decision"):
        client.runs.wait(thread, "pay", input=say("bob"))
    by_id = {"resume": {interrupt["id"]: {"decisions": [{"type": "approve"}]}}}
    assert last(client.runs.wait(thread, "pay", command=by_id)) == "paid ann"
    with refused(409, "already answered"):
        client.runs.wait(thread, "pay", command=by_id)
    assert world.paid() == ["ann"]


def test_nothing_in_the_api_skips_an_approval(client, thread):
    client.runs.wait(thread, "publish", input=say("owls"))
    for attempt, reason in [
        (lambda: client.runs.wait(thread, "publish", command={"goto": "publish"}), "could skip an approval"),
        (lambda: client.runs.wait(thread, "publish", command={"update": {"ok": True}}), "could skip an approval"),
        (lambda: client.threads.update_state(thread, {"ok": True}), "only a reviewer"),
        (lambda: client.threads.update_state(thread, {}, as_node="vet"), "would skip"),
        (lambda: client.threads.update_state(thread, {"_effects": []}), "unknown field"),
        (lambda: client.runs.wait(None, "publish", input={"ok": True}), "only a reviewer"),
        (lambda: client.runs.wait(thread, "publish", interrupt_before=["vet"]), "in the flow"),
    ]:
        with refused(400, reason):
            attempt()
    assert client.threads.get_state(thread)["next"] == ["vet"]


def test_a_rerun_from_before_b_runs_a_once(client, thread, world):
    nodes = [f"{n}: {{type: set, values: {{ran: {n}}}, next: {then}}}" for n, then in ("ab", "bc", ("c", "end"))]
    world.flow(f"state: {{ran: {{type: list, reducer: append}}}}\nnodes: {{{', '.join(nodes)}}}", "abc")
    client.runs.wait(thread, "abc", input={})
    history = client.threads.get_history(thread)
    assert [state["next"] for state in history] == [[], ["c"], ["b"], ["a"]]
    assert client.threads.get_history(thread, before=history[1]["checkpoint"], limit=1) == [history[2]]
    assert client.runs.wait(thread, "abc", checkpoint=history[2]["checkpoint"])["ran"] == ["a", "b", "c"]
    updated = client.threads.update_state(thread, {"ran": "x"}, checkpoint=history[2]["checkpoint"])["checkpoint"]
    assert client.threads.get_state(thread)["values"]["ran"] == ["a", "x"]
    assert client.runs.wait(thread, "abc", checkpoint=updated)["ran"] == ["a", "x", "b", "c"]


def test_a_new_answer_at_an_old_checkpoint_wins_but_never_pays_twice(client, thread, world):
    client.runs.wait(thread, "pay", input=say("ann"))
    asked = client.threads.get_state(thread)["checkpoint"]
    client.runs.wait(thread, "pay", command=APPROVE)
    [again] = client.runs.wait(thread, "pay", command=APPROVE, checkpoint=asked)["__interrupt__"]
    assert (again["value"]["recorded"]["result"], world.paid()) == ("paid ann", ["ann"])
    client.runs.wait("other", "publish", input=say("owls"), if_not_exists="create")
    asked = client.threads.get_state("other")["checkpoint"]
    client.runs.wait("other", "publish", command=APPROVE)
    assert last(client.runs.wait("other", "publish", command={"resume": "reject"}, checkpoint=asked)) == "shelved: "


def test_a_refused_request_at_an_old_checkpoint_leaves_the_waiting_pause_in_place(client, thread, ws):
    client.runs.wait(thread, "publish", input=say("owls"))
    client.runs.wait(thread, "publish", command=APPROVE)
    ended, _, asked, _ = (state["checkpoint"] for state in client.threads.get_history(thread))
    client.runs.wait(thread, "publish", input=say("bats"))
    waiting = ws.inbox()
    for request in (
        {"command": {"resume": "maybe"}, "checkpoint": asked},
        {"input": {"maybe": 1}, "checkpoint": ended},
    ):
        with refused(400, "maybe"):
            client.runs.wait(thread, "publish", **request)
        assert ws.inbox() == waiting


def test_a_background_run_is_listed_cancelled_continued_and_joined(client, thread, world):
    world.flow("nodes: {work: {type: python, call: 'world.py:stumble', next: tell}, tell: {type: reply, text: ok}}")
    world.set("dawdle")
    run = client.runs.create(thread, "flow", input={})
    assert (run["status"], client.threads.get(thread)["status"]) == ("running", "busy")
    with refused(409, "is running"):
        client.runs.create(thread, "flow", input={})
    client.runs.cancel(thread, run["run_id"], wait=True)
    world.clear("dawdle")
    assert last(client.runs.join(thread, client.runs.create(thread, "flow")["run_id"])) == "ok"
    assert [each["status"] for each in client.runs.list(thread)] == ["success", "interrupted"]


def test_remote_graph_streams_tokens_updates_and_interrupts(client, world, model):
    world.flow(PAY_AGENT, "clerk")
    model.replies += [[call("pay", to="ann"), call("pay", to="bob")], "all done now"]
    graph, config = RemoteGraph("clerk", sync_client=client), {"configurable": {"thread_id": "t"}}
    asked = graph.invoke(say("pay"), config)["__interrupt__"]
    assert [each.id for each in graph.get_state(config).interrupts] == [each["id"] for each in asked]
    resume = Command(resume={asked[0]["id"]: "reject", asked[1]["id"]: "approve"})
    streamed = [part[:2] for part in graph.stream(resume, config, stream_mode=["messages", "updates"])]
    pieces = [data[0] for mode, data in streamed if mode == "messages" and data[0]["type"] == "AIMessageChunk"]
    final = graph.get_state(config).values["messages"][-1]
    assert [piece["content"] for piece in pieces] == ["all ", "done ", "now", ""]
    assert {piece["id"] for piece in pieces} == {final["id"]}
    assert ([list(data) for mode, data in streamed if mode == "updates"], world.paid()) == ([["clerk"]] * 3, ["bob"])


def test_remote_graph_updates_a_paused_state_and_reports_a_failure(client, world):
    graph, config = RemoteGraph("publish", sync_client=client), {"configurable": {"thread_id": "t"}}
    graph.invoke(say("owls"), config)
    graph.update_state(config, {"text": "bats"})
    assert last(graph.invoke(Command(resume="approve"), config)) == "published bats"
    assert len(list(graph.get_state_history(config))) == 5
    world.set("down")
    world.flow("nodes: {work: {type: python, call: 'world.py:stumble'}}")
    with pytest.raises(RemoteException, match="out of order"):
        RemoteGraph("flow", sync_client=client).invoke({})


def test_a_flow_is_a_node_of_someone_elses_graph(client):
    outer = StateGraph(MessagesState).add_node("far", RemoteGraph("parrot", sync_client=client)).add_edge(START, "far")
    assert [message.content for message in outer.compile().invoke(say("hi"))["messages"]] == ["hi", "you said hi"]


def test_the_async_client_streams_values(url):
    async def stream():
        async with get_client(url=url, api_key=None) as client:
            return [part async for part in client.runs.stream(None, "parrot", input={"messages": "hi"})]

    parts = asyncio.run(stream())
    assert (parts[0].event, [last(part.data) for part in parts[1:]]) == ("metadata", ["hi", "you said hi"])


def test_the_store(client, ws):
    notes = ["users", "ann%2Elee", "notes"]
    client.store.put_item(notes, "tea", {"likes": "green tea", "cups": 3})
    client.store.put_item([*notes, "old"], "coffee", {"likes": "coffee", "cups": 1})
    assert ws.memory.get(["users", "ann.lee", "notes"], "tea").value == client.store.get_item(notes, "tea")["value"]
    for options in ({"filter": {"cups": {"$gt": 2}}}, {"query": "green"}):
        assert [item["key"] for item in client.store.search_items(["users"], **options)["items"]] == ["tea"]
    assert client.store.list_namespaces()["namespaces"] == [notes, [*notes, "old"]]
    assert client.store.list_namespaces(max_depth=2)["namespaces"] == [notes[:2]]
    client.store.delete_item(notes, "tea")
    with refused(404, "tea"):
        client.store.get_item(notes, "tea")


def test_a_missing_route_and_a_bad_body_say_so(client, url):
    with refused(404, "does not serve POST /runs/crons"):
        client.crons.create("parrot", schedule="* * * * *")
    assert "assistant_id" in httpx.post(f"{url}/runs/wait", json={}).json()["detail"]
    assert httpx.post(f"{url}/threads", content=b"[").status_code == 400


def test_an_edge_is_conditional_when_a_condition_decides_it(client):
    edges = client.assistants.get_graph("publish")["edges"]
    conditional = [(edge["source"], edge["target"]) for edge in edges if edge["conditional"]]
    assert conditional == [("vet", "publish"), ("vet", "shelve")]
