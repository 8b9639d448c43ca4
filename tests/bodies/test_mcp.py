import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from support.model_server import call

pytestmark = pytest.mark.slow

SERVER = [sys.executable, str(Path(__file__).with_name("mcp_server.py"))]
TOKEN = "tok-51d7-secret"


@pytest.fixture
def flow(write):
    def flow(name, mcp, args=None, **tool):
        node = {"type": "tool", "tool": name, "args": args, "output": "out"}
        document = {
            "state": {"out": "any"},
            "tools": {name: {"mcp": {"timeout": 90, **mcp}, **tool}},
            "nodes": {"use": {"type": "agent", "tools": [name]} if args is None else node},
        }
        return write("flow.yaml", json.dumps(document))

    return flow


@pytest.fixture
def http_url(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = subprocess.Popen([*SERVER, str(listener.fileno())], pass_fds=[listener.fileno()], cwd=tmp_path)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            server.kill()
            server.wait()


def test_an_agent_uses_a_published_server_with_its_own_schema(workspace, flow, model_server):
    arguments = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Shanghai"}
    model_server.replies += [[call("convert", **arguments)], "Eight in the evening"]
    workspace.run(flow("convert", {"command": [sys.executable, "-m", "mcp_server_time"], "name": "convert_time"}), "hi")
    assert model_server.requests[0]["tools"][0]["function"]["parameters"]["required"] == list(arguments)
    assert "T20:00:00+08:00" in json.loads(model_server.requests[1]["messages"][-1]["content"])["target"]["datetime"]


def test_approval_and_the_ledger_apply(workspace, flow, tmp_path):
    path = flow("book", {"command": SERVER}, {"hotel": "Ritz"}, approval=True, inject={"guest": "{{ user }}"})
    paused = workspace.run(path, "hi")
    assert paused.pending[0].current_args == {"hotel": "Ritz", "nights": 1}
    for _ in range(2):
        view = workspace.resume(paused.thread, {"type": "edit", "args": {"nights": 2}})
        assert view.state["out"] == {"hotel": "Ritz", "nights": 2}
        workspace.fork(paused.thread, paused.checkpoint)
    assert (tmp_path / "flows/bookings.txt").read_text() == "Ritz local 2\n"


@pytest.mark.parametrize("hotel", ["Crash", "Raise"])
def test_a_failure_during_the_call_is_an_unknown_outcome(workspace, flow, hotel):
    view = workspace.run(flow("book", {"command": SERVER}, {"hotel": hotel, "guest": "Ada"}, effect=True), "hi")
    assert [pause.kind for pause in view.pending] == ["unknown_outcome"]


def test_a_program_gets_only_its_declared_secret_which_is_hidden_in_its_answer(workspace, flow, stored, monkeypatch):
    monkeypatch.setenv("TOKEN", TOKEN)
    monkeypatch.setenv("UNDECLARED", "visible")
    mcp = {"command": SERVER, "env": {"HOTEL_TOKEN": "{{ secrets.TOKEN }}"}, "secrets": ["TOKEN"]}
    assert workspace.run(flow("credentials", mcp, {}), "hi").state["out"] == ["[hidden]", TOKEN[::-1], None]
    assert TOKEN.encode() not in stored()


def test_a_server_over_http_gets_its_header(workspace, flow, http_url, monkeypatch):
    monkeypatch.setenv("TOKEN", TOKEN)
    mcp = {"url": http_url, "headers": {"Authorization": "{{ secrets.TOKEN }}"}, "secrets": ["TOKEN"]}
    assert workspace.run(flow("credentials", mcp, {}), "hi").state["out"][:2] == ["[hidden]", TOKEN[::-1]]
    assert "did you mean 'book'" in workspace.run(flow("boook", mcp, {}), "hi").error


@pytest.mark.parametrize(
    "mcp",
    [
        {"command": ["no-such-mcp-server"]},
        {"command": [sys.executable, "-c", "pass"]},
        {"command": [sys.executable, "-c", "import sys; sys.stdin.read()"], "timeout": 0.5},
    ],
    ids=["missing", "exits", "silent"],
)
def test_a_server_that_does_not_start_is_an_ordinary_failure(workspace, flow, mcp):
    view = workspace.run(flow("book", mcp, {}, effect=True), "hi")
    assert (view.status, workspace.effects(view.thread)) == ("failed", [])
    assert "cannot connect to the MCP server" in view.error


def plain_server(era, result):
    return {"command": ["python", str(Path(__file__).with_name("plain_mcp_server.py")), era, json.dumps(result)]}


def test_a_server_with_no_handshake_is_told_apart_from_a_broken_one(workspace, flow):
    view = workspace.run(flow("read", plain_server("2026-07-28", {}), {}, effect=True), "hi")
    assert "speaks MCP up to 2025-11-25" in view.error and workspace.effects(view.thread) == []


def test_python_is_our_own_even_with_none_on_the_path(workspace, flow, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    server = plain_server("2025-06-18", {"content": [{"type": "text", "text": "pong"}]})
    view = workspace.run(flow("read", server, {}, effect=True), "hi")
    assert (view.error, view.state["out"]) == (None, "pong")
    assert (tmp_path / "flows/calls.txt").read_text() == f"{sys.prefix}\n"


SAID = {"type": "text", "text": "Downloaded"}
FILE = {"type": "resource", "resource": {"uri": "repo://a/README.md", "text": "# 说明"}}
BLOB = {"type": "resource", "resource": {"uri": "repo://a/logo.png", "blob": "AAAA"}}
LINK = {"type": "resource_link", "uri": "repo://a/big.csv", "name": "big.csv", "description": "Too large"}


@pytest.mark.parametrize(
    ("result", "value"),
    [
        (
            {"content": [SAID, FILE, LINK, BLOB]},
            "Downloaded\n# 说明\n[big.csv](repo://a/big.csv) Too large\n"
            "[repo://a/logo.png is not text, and was left out]",
        ),
        ({"content": [SAID, FILE], "structuredContent": {"size": 8}}, {"result": {"size": 8}, "resources": ["# 说明"]}),
        ({"content": [{"type": "text", "text": f'{{"id": {2**64}, "p": NaN}}'}]}, {"id": str(2**64), "p": None}),
        ({"content": [], "structuredContent": {"id": 2**64}}, {"id": str(2**64)}),
    ],
    ids=["resources", "beside structured content", "odd numbers in text", "odd numbers"],
)
def test_what_a_server_sends_reaches_the_result(workspace, flow, result, value):
    assert workspace.run(flow("read", plain_server("2025-06-18", result), {}), "hi").state["out"] == value


def test_a_resource_that_the_structured_content_holds_is_not_repeated(workspace, flow, http_url):
    out = workspace.run(flow("menu", {"url": http_url}, {}), "hi").state["out"]
    assert json.dumps(out).count("Tea") == 1


def test_env_may_name_one_of_our_variables(workspace, flow, monkeypatch):
    monkeypatch.setenv("DATA", "/srv")
    server = {"command": SERVER, "env": {"HOTEL_TOKEN": "${DATA}/$x"}}
    assert workspace.run(flow("credentials", server, {}), "hi").state["out"][0] == "/srv/$x"


def test_a_secret_in_the_address_is_not_logged(workspace, flow, http_url, monkeypatch, caplog):
    caplog.set_level("INFO")
    monkeypatch.setenv("K", TOKEN)
    view = workspace.run(flow("menu", {"url": http_url + "?key={{ secrets.K }}", "secrets": ["K"]}, {}), "hi")
    assert view.status == "done" and TOKEN not in caplog.text
