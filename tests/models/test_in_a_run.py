"""Models as a run meets them."""

import logging

import pytest

from branchline import Workspace
from branchline.service.programs.settings import ModelSettings
from support.model_server import KEY, ModelServer, Reply, call

PAYING = """
tools:
  pay: {description: Pay, args: {amount: integer}, result: paid, approval: {if: args.amount > 100}}
nodes:
  assistant: {type: agent, tools: [pay]}
demo:
  - text: scripted
"""
TWO_PROVIDERS = """
nodes:
  cheap: {type: llm, model: "profile:lab", next: clever}
  clever: {type: llm, model: big}
"""


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "flows").mkdir()
    (tmp_path / "flows/pay.yaml").write_text(PAYING)
    (tmp_path / "flows/two.yaml").write_text(TWO_PROVIDERS)
    with Workspace(str(tmp_path / "data.db"), flows=tmp_path / "flows") as workspace:
        yield workspace


def connect(server, profile="default"):
    ModelSettings("local").save(profile, base_url=server.url, api_key=server.key, model="small")


def texts(view):
    return [message["content"] for message in view.state["messages"]]


def test_a_saved_connection_applies_to_the_next_run(workspace, server):
    assert texts(workspace.run("pay", "hi")) == ["hi", "scripted"]
    connect(server)
    server.replies += ["real"]
    view = workspace.run("pay", "hi")
    assert (texts(view), view.scripted) == (["hi", "real"], False)


def test_a_failing_model_is_never_replaced_by_the_script_and_leaves_no_key(workspace, server, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    connect(server)
    server.replies += [401]
    view = workspace.run("pay", "hi")
    assert (view.status, texts(view)) == ("failed", ["hi"])
    assert "refused the API key" in view.error
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("data.db*") if path.is_file())
    assert b"refused the API key" in stored
    assert KEY.encode() not in stored and KEY not in caplog.text


@pytest.mark.parametrize("ending", [{"finish": "length"}, {"cut_after": 2}, {"cut_after": 1, "drop": True}])
def test_a_truncated_tool_call_never_runs_and_the_thread_can_go_on(workspace, server, ending):
    connect(server)
    server.replies += [Reply(calls=[{**call("pay"), "arguments": '{"amount": 12'}], **ending), "Sorry"]
    view = workspace.run("pay", "pay 1200")
    assert (view.status, workspace.effects(view.thread)) == ("failed", [])
    assert texts(workspace.resume(view.thread)) == ["pay 1200", "Sorry"]


def test_one_flow_uses_two_providers(workspace, server):
    with ModelServer("sk-lab-key") as lab:
        connect(server)
        connect(lab, "lab")
        lab.replies += ["from the lab"]
        server.replies += ["from the default"]
        assert texts(workspace.run("two", "hi")) == ["hi", "from the lab", "from the default"]
    assert (lab.requests[0]["model"], server.requests[0]["model"]) == ("small", "big")
