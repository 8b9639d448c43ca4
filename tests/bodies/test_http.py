import json
import logging
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from branchline.language.checks import check_file

TOKEN = "tok/9f3+secret=="
HANG, DROP = "hang", "drop"


class Handler(BaseHTTPRequestHandler):
    """Gives the queued (status, body) answers, and then echoes what it was sent."""

    def handle_any(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        seen = SimpleNamespace(url=urlsplit(self.path), headers=self.headers, json=json.loads(body or "null"))
        self.server.seen.append(seen)
        echo = {"path": self.path, "authorization": self.headers.get("Authorization")}
        status, answer = self.server.answers.pop(0) if self.server.answers else (200, None)
        if status == HANG:
            self.server.closing.wait()
        if status in (HANG, DROP):
            return
        text = answer if isinstance(answer, str) else json.dumps(answer or echo)
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "text/plain" if isinstance(answer, str) else "application/json")
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(text.encode())

    do_GET = do_POST = do_DELETE = handle_any

    def log_message(self, *args):
        pass


@pytest.fixture
def api():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.answers, server.closing = [], [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def flow(write, api):
    """A flow that calls one http tool with the message as `args.text`."""

    def flow(tool=(), **http):
        body = {"url": "API/items/{{ args.text }}", **http}
        body["url"] = body["url"].replace("API", api.url)
        document = {
            "state": {"out": "any", "amount": "integer"},
            "tools": {"send": {"description": "Send", "args": {"text": "string"}, "http": body, **dict(tool)}},
            "nodes": {"send": {"type": "tool", "tool": "send", "args": {"text": "{{ input }}"}, "output": "out"}},
        }
        return write("flow.yaml", json.dumps(document))

    return flow


@pytest.mark.parametrize("text", ["a b", "../admin", "x?role=root&y#z", "%2e%2e", "@other:1/", "北京\n", "{{ 7*7 }}"])
def test_a_value_stays_one_value_wherever_it_goes(workspace, flow, api, text):
    template = "{{ args.text }}"
    url = f"API/items/{template}/rooms?a={template}{{% if amount == 0 %}}&b={template}{{% endif %}}"
    workspace.run(flow(method="POST", url=url, query={"c": template}, json={"d": [template]}), text)
    [seen] = api.seen
    assert [unquote(part) for part in seen.url.path.split("/")] == ["", "items", text, "rooms"]
    assert (parse_qs(seen.url.query), seen.json) == ({"a": [text], "b": [text], "c": [text]}, {"d": [text]})


def test_a_query_repeats_lists_and_leaves_out_null(workspace, flow, api):
    workspace.run(flow(query={"tag": ["a", 2], "open": True, "after": None}), "x")
    assert api.seen[0].url.query == "tag=a&tag=2&open=true"


@pytest.mark.parametrize(
    ("http", "text", "cause"),
    [
        ({}, "..", "cannot be part"),
        ({"url": "API/items/{{ args.text[1:] }}"}, "x", "is empty"),
        ({"headers": {"X-Name": "{{ args.text }}"}}, "a\r\nX-Admin: 1", "one line of ASCII"),
        ({"secrets": ["UNSET_TOKEN"]}, "x", "UNSET_TOKEN"),
    ],
)
def test_a_request_that_cannot_be_made_safely_is_not_sent(workspace, flow, api, http, text, cause):
    view = workspace.run(flow({"effect": True}, **http), text)
    assert (view.status, api.seen, workspace.effects(view.thread)) == ("failed", [], [])
    assert cause in view.error


@pytest.mark.parametrize(
    ("http", "cause"),
    [
        ({"url": "{{ args.text }}"}, "start with the server"),
        ({"url": "https://{{ args.text }}.example.com/"}, "start with the server"),
        ({"url": "https://example.com{{ args.text }}"}, "start with the server"),
        ({"headers": {"Authorization": "Bearer {{ secrets.HOME }}"}}, "not declared"),
        ({"method": "POST"}, "effect"),
    ],
)
def test_check_finds_an_unsafe_request(flow, http, cause):
    assert [cause in f"{problem.message} {problem.hint}" for problem in check_file(flow(**http))] == [True]


@pytest.mark.parametrize("status", [200, 401, 500])
def test_a_secret_is_sent_but_never_stored_shown_or_logged(workspace, flow, api, stored, monkeypatch, caplog, status):
    caplog.set_level(logging.INFO)
    monkeypatch.setenv("TOKEN", TOKEN)
    monkeypatch.setenv("BASE", api.url + "/")
    api.answers.append((status, None))
    path = flow(
        {"effect": True},
        url="{{ secrets.BASE }}/items?key={{ secrets.TOKEN }}",
        headers={"Authorization": "Bearer {{ secrets.TOKEN }}"},
        secrets=["TOKEN", "BASE"],
    )
    view = workspace.run(path, "x")
    assert (api.seen[0].url.path, api.seen[0].headers["Authorization"]) == ("/items", f"Bearer {TOKEN}")
    shown = repr([view, workspace.effects(view.thread), workspace.history(view.thread), workspace.audit(view.thread)])
    assert "Bearer [hidden]" in shown
    assert "9f3+secret" not in shown + caplog.text and "9f3%2Bsecret" not in shown + caplog.text
    assert b"secret==" not in stored() and b"secret%3D" not in stored()


@pytest.mark.parametrize(
    ("answer", "status", "effect"),
    [
        ((201, {"id": 7}), "done", "done"),
        ((200, "x" * 2000), "done", "done"),
        ((422, "no such room"), "failed", "failed"),
        ((500, "oops"), "paused", "unknown"),
        ((303, ""), "done", "done"),
        ((307, ""), "paused", "unknown"),
        ((DROP, None), "paused", "unknown"),
    ],
)
def test_only_a_4xx_says_that_nothing_happened(workspace, flow, api, answer, status, effect):
    api.answers.append(answer)
    view = workspace.run(flow({"effect": True}, method="POST", max_bytes=1000), "x")
    assert (view.status, workspace.effects(view.thread)[0].status, len(api.seen)) == (status, effect, 1)
    assert "x" * 1000 not in repr(view)


def test_no_answer_in_time_is_an_unknown_outcome(workspace, flow, api):
    api.answers.append((HANG, None))
    [pause] = workspace.run(flow({"effect": True}, method="POST", timeout=2), "x").pending
    assert pause.kind == "unknown_outcome" and "within 2 s" in pause.message


def test_a_server_that_is_down_is_an_ordinary_failure(workspace, flow):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        view = workspace.run(flow({"effect": True}, url=f"http://127.0.0.1:{not_listening.getsockname()[1]}/"), "x")
    assert view.status == "failed" and "cannot reach 127.0.0.1" in view.error


def test_an_oversized_answer_to_a_read_is_an_error(workspace, flow, api):
    api.answers.append((200, "x" * 2000))
    assert "max_bytes" in workspace.run(flow(max_bytes=1000), "x").error


def test_an_idempotent_call_is_retried_with_the_same_key(workspace, flow, api):
    api.answers += [(503, "busy"), (200, {"id": 7})]
    view = workspace.run(flow({"effect": True, "idempotent": True}, method="POST"), "x")
    assert view.state["out"] == {"id": 7}
    assert [seen.headers["Idempotency-Key"] for seen in api.seen] == [workspace.effects(view.thread)[0].key] * 2


def test_a_fork_sends_again_only_when_the_request_would_differ(workspace, flow, api):
    paused = workspace.run(flow({"approval": True}, method="POST", json={"amount": "{{ amount }}"}), "x")
    assert api.seen == []
    for values in (None, {"amount": 5}):
        workspace.resume(paused.thread, {"type": "approve"})
        workspace.fork(paused.thread, paused.checkpoint, values=values)
    workspace.resume(paused.thread, {"type": "approve"})
    assert [seen.json for seen in api.seen] == [{"amount": 0}, {"amount": 5}]
