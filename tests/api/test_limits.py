"""A stated limit holds at every door."""

import httpx
import pytest

from branchline.errors import Refused
from support.world import said

MOST = "x" * 200_000
LONG = MOST + "x"
SHAPES = {
    "text": LONG,
    "message": {"role": "user", "content": LONG},
    "pair": ["user", LONG],
    "blocks": {"role": "user", "content": [{"type": "text", "text": MOST}, {"type": "text", "text": "x"}]},
    "assistant": {"role": "assistant", "content": LONG},
}


@pytest.fixture
def http(url):
    with httpx.Client(base_url=url, trust_env=False, timeout=30) as http:
        yield http


@pytest.mark.parametrize("shape", SHAPES)
def test_a_long_message_starts_no_run_and_updates_no_state(ws, http, shape):
    before, given = ws.run("parrot", "hi", thread="t"), {"messages": ["fine", SHAPES[shape]]}
    for path, body in {"runs/wait": {"assistant_id": "parrot", "input": given}, "state": {"values": given}}.items():
        answer = http.post(f"/threads/t/{path}", json=body)
        assert answer.status_code == 400
        assert "message 2 has 200,001 characters, and the limit is 200,000" in answer.json()["detail"]
    assert ws.view("t") == before


def test_nor_does_it_come_in_by_a_fork_or_a_decision(ws):
    before = ws.run("pay", "ann", thread="t")
    for door in (
        lambda: ws.run("parrot", LONG),
        lambda: ws.fork("t", before.checkpoint, values={"messages": [SHAPES["message"]]}),
        lambda: ws.resume("t", {"type": "reject", "message": LONG}),
        lambda: ws.resume("t", {"type": "response", "args": LONG}),
    ):
        with pytest.raises(Refused, match="200,001 characters"):
            door()
    assert ws.view("t") == before


def test_a_longer_reply_that_the_thread_holds_may_be_sent_back(ws):
    view = ws.run("parrot", MOST, thread="t")
    messages = view.state["messages"]
    assert len(said(view)[-1]) > len(MOST)
    assert said(ws.fork("t", view.checkpoint, values={"messages": messages[1:]})) == said(view)[1:]
    assert said(ws.run("parrot", "hi", thread="t", input={"messages": messages[1:]}))[-1] == "you said hi"


def test_a_picture_is_not_text(ws):
    picture = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{LONG}"}}
    message = {"role": "user", "content": [{"type": "text", "text": "look"}, picture]}
    assert said(ws.run("parrot", input={"messages": [message]}))[-1] == "you said look"


def nested(levels):
    return {"in": nested(levels - 1)} if levels else 1


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "/threads", {"thread_id": "t" * 256}),
        ("POST", f"/threads/{'t' * 256}/runs", {"assistant_id": "parrot", "if_not_exists": "create"}),
        ("POST", "/threads", {"metadata": nested(65)}),
        ("POST", "/runs/wait", {"assistant_id": "publish", "input": {"trail": [nested(65)]}}),
        ("POST", "/runs/wait", {"assistant_id": "publish", "input": {"trail": [0] * 1_000_001}}),
        ("PUT", "/store/items", {"namespace": ["a"] * 17, "key": "k", "value": {}}),
        ("PUT", "/store/items", {"namespace": ["a"], "key": "k" * 1001, "value": {}}),
        ("PUT", "/store/items", {"namespace": ["a"], "key": "k", "value": {"text": "x" * 1_100_000}}),
    ],
)
def test_the_other_limits_hold_over_http(ws, http, method, path, body):
    assert http.request(method, path, json=body).status_code == 400
    assert (list(ws.directory.entries()), ws.memory.count([])) == ([], 0)
