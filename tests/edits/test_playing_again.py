"""A thread plays again to the same state from its journal, with no model, no tool and none of LangGraph's writes."""

import subprocess
import sys

import pytest

from branchline import Workspace
from branchline.language import edits
from branchline.service.flow_tests import run_file
from support.model_server import Failure, call
from support.world import PAY, PAY_AGENT, PAY_TOOLS, PAY_UNASKED, said


@pytest.fixture
def ws(world, tmp_path):
    with Workspace(tmp_path / "data.db", flows=world.folder) as workspace:
        yield workspace


@pytest.fixture
def play_again(ws, world, model):
    def play(branch=None):
        """Saving compares the whole state and conversation with the real thread's. Returns the test's steps."""
        for code in world.folder.glob("*.py"):
            code.write_text("def __getattr__(name):\n    return lambda **args: 1 / 0\n")
        for table in ("writes", "effects", "pauses", "memory_reads"):
            ws._backend.db.execute(f"DELETE FROM {table}")
        asked = len(model.requests)
        saved = ws.save_as_test("t", branch)
        assert run_file(saved.file).passed and len(model.requests) == asked
        return edits.read(saved.file.read_text("utf-8"))["tests"][saved.name]["steps"]

    return play


def test_a_long_result_that_no_field_keeps_and_a_quote_that_no_card_showed(ws, world, play_again):
    world.set("book.py", "def read():\n    return 'page ' * 2000\n")
    flow = PAY.replace("approval:", "approval:\n      if: quote > 5").replace(
        "tools:", "tools:\n  read: {python: 'book.py:read'}"
    )
    ws.run(
        world.flow(flow.replace("nodes:", "nodes:\n  look: {type: tool, tool: read, next: transfer}")), "Bo", thread="t"
    )
    [step] = play_again()
    assert (step["tools"]["read"], step["tools"]["fee"]) == ([{"result": "page " * 2000}], [{"result": 1}])


def test_maps_in_a_subflow_with_an_edit_a_rejection_and_a_failed_item(ws, world, model, play_again):
    inner = """
        state: {names: {type: list, reducer: append}, paid: {type: list, reducer: append}}
        nodes:
          name: {type: map, over: "{{ [1, 2, 3] }}", retry: 1, next: settle,
                 node: {type: llm, prompt: "{{ item }}", output: names}}
          settle: {type: map, over: "{{ names }}",
                   node: {type: tool, tool: pay, args: {to: "{{ item }}"}, output: paid}}
    """
    world.flow(PAY_TOOLS + inner.replace("\n        ", "\n"), "inner")
    model.replies += [Failure(400, "not now")]
    model.fallback = lambda request: "guest " + request["messages"][-1]["content"]
    flow = world.flow("state: {all: list}\nnodes: {sub: {type: flow, flow: inner.yaml, output: {all: paid}}}")
    cards = ws.run(flow, "go", thread="t").pending
    for card, decision in zip(cards[::-1], ["approve", "reject", {"type": "edit", "args": {"to": "Bo"}}], strict=True):
        ws.resume("t", decision, pause=card.id)
    assert play_again()[-1]["expect"]["state"]["all"] == ["paid Bo", "paid guest 3"]


def test_a_retry_that_worked_and_an_error_edge(ws, world, model, play_again):
    flow = PAY_UNASKED.replace("next: tell}", "retry: 1, next: ask}\n  ask: {type: llm, on_error: tell}")
    world.set("decline")
    model.replies += [Failure(400, "out of credit")]
    view = ws.run(world.flow(flow.replace("{{ receipt }}", "{{ receipt }}, but {{ error }}")), "Bo", thread="t")
    [step] = play_again()
    assert [it.get("error") for it in step["tools"]["pay"]] == ["card declined", None]
    assert step["expect"]["reply"] == said(view)[-1] and "out of credit" in said(view)[-1]


def test_a_rut_that_was_resumed(ws, world, model, play_again):
    model.replies += [[call("pay", to="ann", amount="lots")]] * 3 + ["I give up"]
    assert "3 times in a row" in ws.run(world.flow(PAY_AGENT), "pay", thread="t").error
    ws.resume("t")
    assert [(it.get("decide"), it["expect"]["status"]) for it in play_again()] == [(None, "failed"), ("resume", "done")]


def test_a_fork_that_ran_an_effect_again_and_then_took_a_message(ws, world, play_again):
    flow = world.flow(PAY_UNASKED)
    ws.run(flow, "Bo", thread="t")
    ws.fork("t", ws.history("t")[0].id, values={"receipt": "none"}, again=True)
    ws.run(flow, "Cy", thread="t", input={"receipt": "old"})
    _, fork, last = play_again()
    assert (fork["fork"]["again"], fork["expect"]["reply"], last["input"]) == (True, "paid Bo", {"receipt": "old"})


def test_a_process_that_died_inside_an_effect(ws, world, tmp_path, play_again):
    ws.run(world.flow(PAY), "Bo", thread="t")
    world.set("die")
    approve = "import sys, branchline; branchline.Workspace(sys.argv[1], flows=sys.argv[2]).resume('t', 'approve')"
    assert subprocess.run([sys.executable, "-c", approve, tmp_path / "data.db", world.folder], check=False).returncode
    assert ws.resume("t").pending[0].kind == "unknown_outcome"
    ws.resume("t", {"type": "respond", "message": "found it"})
    entries = ws.journal("t").entries
    assert [getattr(it, "outcome", it.kind) for it in entries] == [
        *("message", "done", "approve", "done", "resume", "unknown", "respond", "responded")
    ]
    assert (entries[5].error.type, play_again()[-1]["expect"]["reply"]) == ("crash", "found it")
