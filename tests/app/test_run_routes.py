"""The routes behind the Run and Inbox pages, where a browser would only slow the test down."""

import gc

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from branchline import Workspace
from branchline.language.loading import load_text
from branchline.ui import backend
from branchline.ui.display import for_display
from branchline.ui.routing import EXCEPTION_HANDLERS
from branchline.ui.run.forking import fork_form, start_form
from branchline.ui.run.forms import form_of
from branchline.ui.run.routes import ROUTES
from branchline.ui.run.trials import Trial

FLOWS = {
    "echo": "state: {flag: any}\nnodes:\n  say: {type: reply, text: 'Heard {{ input }}'}",
    "halting": "interrupt_before: [say]\nnodes:\n  say: {type: reply, text: Passed}",
    "review": "state: {draft: string, ok: boolean}\nnodes:\n  review: {type: approval, message: 'Sure?', output: ok}",
}


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "flows").mkdir()
    for name, text in FLOWS.items():
        (tmp_path / "flows" / f"{name}.yaml").write_text(text)
    with Workspace("memory", flows=tmp_path / "flows", demo=True) as workspace:
        backend.served.workspace = workspace
        yield workspace
        backend.served.workspace = None


@pytest.fixture
def client(workspace):
    return TestClient(Starlette(routes=ROUTES, exception_handlers=EXCEPTION_HANDLERS))


def texts(view):
    return [message["content"] for message in view.state["messages"]]


def test_no_route_lets_one_user_at_the_thread_of_another(client, workspace):
    view = workspace.as_user("ann").run("review", "secret")
    given = {"thread": view.thread, "at": view.checkpoint, "pause": view.pending[0].id, "type": "approve"}
    given |= {"flow": "review", "message": "x", "branch": "main", "id": "x", "text": "x", "effect": 1, "format": "csv"}

    def status(route):
        if "POST" in route.methods:
            return client.post(route.path, params={"as": "bob"}, json=given).status_code
        return client.get(route.path, params={**given, "as": "bob"}).status_code

    assert {route.path: code for route in ROUTES if (code := status(route)) != 403} == {"/run/inbox": 400}
    assert client.get("/run/inbox", params={"as": "bob", "page": 1}).json()["entries"] == []
    assert len(client.get("/run/inbox", params={"as": "ann", "page": 1}).json()["entries"]) == 1


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({}, "'flow' is missing"),
        ({"flow": 3}, "'flow' must be of type str"),
        ({"flow": "ecko"}, "did you mean 'echo'?"),
        ({"flow": "../flows/echo.yaml"}, "no flow"),
        ({"flow": "echo", "values": {"flag": ""}}, "flag needs a value"),
        ({"flow": "echo", "values": {"flag": "NaN"}}, "finite"),
        ({"flow": "echo", "values": {"flag": "[" * 100_000}}, "nested too deeply"),
        ({"flow": "echo", "raw": "[]"}, "must be a JSON object"),
        ({"flow": "echo", "raw": '{"flg": 1}'}, "did you mean 'flag'?"),
    ],
)
def test_a_bad_request_is_refused_in_words_and_starts_nothing(client, workspace, body, said):
    assert said in client.post("/run/send", json=body).json()["error"]
    assert workspace.threads() == []


def test_continue_from_a_stale_page_does_not_pass_a_breakpoint(client, workspace):
    view = workspace.run("halting", "go")
    assert client.post("/run/continue", json={"thread": view.thread, "at": view.checkpoint}).status_code == 409
    assert workspace.state(view.thread).pending == view.pending


def test_a_raw_edit_sets_only_what_differs_and_tells_true_from_one(client, workspace):
    view = workspace.run("echo", "hi", input={"flag": 1})
    client.post("/run/fork", json={"thread": view.thread, "at": view.checkpoint, "raw": '{"flag": true}'})
    assert workspace.wait(view.thread).state["flag"] is True
    assert workspace.history(view.thread)[-1].changed == ["flag"]


def test_the_fork_form_leaves_out_the_verdict_of_an_approval(client, workspace):
    view = workspace.run("review", "go")
    form = client.get("/run/fork-form", params={"thread": view.thread, "at": view.checkpoint}).json()
    assert [field["name"] for field in form["fields"]] == ["draft"]


def rewrite(client, workspace, place, text):
    view = workspace.wait("t")
    message = view.state["messages"][place]["id"]
    return client.post("/run/rewrite", json={"thread": "t", "at": view.checkpoint, "id": message, "text": text})


def test_a_message_can_be_rewritten_twice_and_so_can_a_reply(client, workspace):
    for message in ("one", "two"):
        workspace.run("echo", message, thread="t")
    rewrite(client, workspace, 2, "three")
    rewrite(client, workspace, 2, "four")
    assert texts(workspace.wait("t")) == ["one", "Heard one", "four", "Heard four"]
    rewrite(client, workspace, 1, "Misheard")
    assert texts(workspace.wait("t")) == ["one", "Misheard"]


def test_a_message_whose_point_was_pruned_cannot_be_rewritten(client, workspace):
    for message in ("one", "two", "three"):
        workspace.run("echo", message, thread="t")
    workspace.prune(keep=2)
    assert "pruned" in rewrite(client, workspace, 0, "other").json()["error"]
    assert len(workspace.branches("t")) == 1


def test_a_trial_runs_its_draft_in_its_own_workspace_for_its_own_user_while_it_is_held(client, workspace):
    draft = load_text("nodes:\n  say: {type: reply, text: Unsaved}", workspace.flows / "echo.yaml")
    with Workspace("memory", flows=workspace.flows, demo=True) as scratch:
        trial = Trial(scratch, draft, "local")
        body = {"message": "hi", "trial": trial.token}
        assert texts(scratch.wait(client.post("/run/send", json=body).json()["thread"])) == ["hi", "Unsaved"]
        assert workspace.threads() == []
        assert client.post("/run/send", params={"as": "bob"}, json=body).status_code == 404
        del trial
        gc.collect()
        assert client.post("/run/send", json=body).status_code == 404


@pytest.mark.parametrize(
    ("spec", "value", "control", "text"),
    [
        ({"type": "string"}, 'a "b"', "text", 'a "b"'),
        ({"type": "integer", "default": 2**60}, ..., "number", str(2**60)),
        ({"type": "number"}, ..., "number", ""),
        ({"type": "boolean"}, ..., "switch", "false"),
        ({"type": "string", "enum": ["是", "否"]}, "否", "choice", '"否"'),
        ({"type": "string", "enum": ["a"]}, "", "choice", ""),
        ({"type": "list"}, ..., "json", "[]"),
        ({"type": "integer"}, "many", "json", '"many"'),
    ],
)
def test_an_input_follows_its_type_and_holds_the_value_else_the_default(spec, value, control, text):
    [field] = form_of({"it": spec}, {} if value is ... else {"it": value})
    assert (field.control, field.text) == (control, text)


def test_a_number_that_a_browser_would_round_is_shown_as_text():
    assert for_display({"to": [2**53 + 1, 2**53 - 1, True]}) == {"to": [str(2**53 + 1), 2**53 - 1, True]}


def test_no_form_offers_a_verdict_that_is_copied_out_of_a_subflow(workspace):
    text = (
        "state: {note: string, agreed: boolean}\nnodes:\n  sub: {type: flow, flow: review.yaml, output: {agreed: ok}}"
    )
    flow = load_text(text, workspace.flows / "outer.yaml")
    view = workspace.run(flow, "go")
    assert [field.name for field in start_form(flow).fields] == ["note"]
    assert [field.name for field in fork_form(workspace, view.thread, view.checkpoint).fields] == ["note", "sub/draft"]
