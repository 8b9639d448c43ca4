"""Requests that wait for one busy thread hold up no others, in `branchline serve` and in the app."""

import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from branchline import Workspace
from branchline.errors import Conflict
from branchline.service.runs import queues
from support.running_app import RunningApp, wait_until
from support.world import PARROT, PAY_TOOLS

# More than the 40 worker threads that Starlette has by default.
WAITING = 45
PAY_EACH = (
    PAY_TOOLS
    + """
state: {people: list}
nodes:
  each: {type: map, over: "{{ people }}", node: {type: tool, tool: pay, args: {to: "{{ item }}"}}}
"""
)


def busy_with_the_first_of(count, ws, world):
    """The ids of the other pauses."""
    people = [f"p{number}" for number in range(count)]
    first, *others = (p.id for p in ws.run(world.flow(PAY_EACH), thread="t", input={"people": people}).pending)
    world.set("hang")
    ws.resume("t", "approve", pause=first, wait=False)
    wait_until(world.paid, "the first payment")
    return others


def while_all_wait(world, pauses, decide, meanwhile):
    sent = threading.Semaphore(0)

    def trace(event, _):
        if event == "http11.send_request_body.complete":
            sent.release()

    with ThreadPoolExecutor(len(pauses)) as pool:
        try:
            answers = [pool.submit(decide, pause, extensions={"trace": trace}, timeout=None) for pause in pauses]
            assert all(sent.acquire(timeout=60) for _ in pauses)
            meanwhile()
        finally:
            world.clear("hang")
    assert [answer.result().status_code for answer in answers] == [200] * len(pauses)


def test_the_api_serves_others_while_decisions_wait(ws, world, url):
    def decide(pause, **how):
        return http.post("/threads/t/runs", json={"assistant_id": "flow", "command": {"resume": {pause: "ok"}}}, **how)

    def meanwhile():
        assert http.post("/runs/wait", json={"assistant_id": "parrot", "input": {"messages": "hi"}}).is_success
        assert http.get("/ok").is_success
        assert http.get("/threads/t").json()["status"] == "busy"

    with httpx.Client(base_url=url, trust_env=False, timeout=30) as http:
        while_all_wait(world, busy_with_the_first_of(WAITING + 1, ws, world), decide, meanwhile)
    assert ws.wait("t").status == "done"
    assert sorted(world.paid()) == sorted(f"p{number}" for number in range(WAITING + 1))


@pytest.mark.slow
def test_the_app_serves_others_while_decisions_wait(world, tmp_path):
    def decide(pause, **how):
        return http.post("/api/run/decide", json={"thread": "t", "pause": pause, "type": "reject"}, **how)

    def meanwhile():
        assert http.post("/api/run/send", json={"flow": "parrot", "message": "hi"}).is_success
        assert (
            http.get("/api/run/thread", params={"thread": "t", "messages": 1}).json()["thread"]["status"] == "running"
        )

    world.flow(PARROT, "parrot")
    with (
        RunningApp(tmp_path / "app").start("--flows", str(world.folder)) as app,
        Workspace(flows=world.folder) as ws,
        httpx.Client(base_url=app.url, headers={"Origin": app.url}, trust_env=False, timeout=30) as http,
    ):
        assert http.get("/api/run/flows").is_success
        while_all_wait(world, busy_with_the_first_of(WAITING + 1, ws, world), decide, meanwhile)
        assert ws.wait("t").status == "done"


def queued(ws, pool, pause, decision="approve"):
    """A decision that has taken its place in the queue, and the future of its answer."""

    def length():
        return len(ws._backend.queues._queues.get("t", ()))

    before = length()
    answer = pool.submit(ws.resume, "t", decision, pause=pause, wait=False)
    wait_until(lambda: length() > before, "a place in the queue")
    return answer


@pytest.fixture
def pool(world):
    with ThreadPoolExecutor(5) as pool:
        yield pool
        world.clear("hang")


def test_decisions_are_taken_in_the_order_in_which_they_came(ws, world, pool):
    second, third, fourth = busy_with_the_first_of(4, ws, world)
    answers = [queued(ws, pool, pause) for pause in (fourth, second, third)]
    too_late = queued(ws, pool, second, "reject")
    world.clear("hang")
    assert [answer.exception() for answer in answers] == [None] * 3
    assert "already answered" in str(too_late.exception())
    assert [entry.result["pause"] for entry in ws.audit("t") if entry.action == "approve"][1:] == [
        fourth,
        second,
        third,
    ]


def test_a_full_queue_refuses_at_once(ws, world, pool, monkeypatch):
    monkeypatch.setattr(queues, "MAX_WAITING", 1)
    second, third = busy_with_the_first_of(3, ws, world)
    queued(ws, pool, second)
    with pytest.raises(Conflict, match="already waiting"):
        ws.resume("t", "approve", pause=third)
    assert third in [pause.id for pause in ws.view("t").pending]


def test_closing_turns_away_the_decisions_that_wait(world, tmp_path, pool):
    ws = Workspace(tmp_path / "data.db", flows=world.folder)
    answers = [queued(ws, pool, pause) for pause in busy_with_the_first_of(3, ws, world)]
    closed = pool.submit(ws.close)
    assert all("shutting down" in str(answer.exception()) for answer in answers)
    world.clear("hang")
    closed.result()
    assert world.paid() == ["p0"]


def test_stop_returns_though_a_queued_decision_starts_the_next_run(ws, world, pool):
    [second] = busy_with_the_first_of(2, ws, world)
    answer = queued(ws, pool, second)
    pool.submit(ws.stop, "t").result(timeout=30)
    answer.result()
    assert [run.status for run in ws.runs("t")][:2] == ["running", "stopped"]
