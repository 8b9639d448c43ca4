"""A flow's own Python that never finishes loading, or that tries to pause by itself."""

import json
import sys
import threading

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

import branchline
from support.running_app import wait_until
from support.world import PAY_UNASKED, said

BLOCKS = """
import pathlib, time
HERE = pathlib.Path(__file__).parent
with open(HERE / "loads", "a") as log:
    log.write("x")
while (HERE / "hang").exists():
    time.sleep(0.01)

def work(state=None):
    (HERE / "worked").touch()
"""
TOOL = "tools:\n  work: {python: 'slow.py:work', effect: true}\n"
USES = {
    "node": "nodes:\n  use: {type: python, call: 'slow.py:work', SETTING}\n",
    "tool": TOOL + "nodes:\n  use: {type: tool, tool: work, SETTING}\n",
    "agent": TOOL + "nodes:\n  use: {type: agent, tools: [work], SETTING}\n",
    "listing": "tools:\n  work: {mcp: {command: COMMAND}}\nnodes:\n  use: {type: agent, tools: [work], SETTING}\n",
}


@pytest.fixture
def db():
    return "memory"


def blocked(world, use, setting="retry: 0"):
    world.set("slow.py", BLOCKS)
    world.set("hang")
    return world.flow(USES[use].replace("SETTING", setting).replace("COMMAND", json.dumps([sys.executable, "slow.py"])))


def has_begun_loading(world):
    return wait_until((world.folder / "loads").exists, "the import")


@pytest.mark.parametrize("use", USES)
def test_the_timeout_covers_loading(ws, world, use):
    view = ws.run(blocked(world, use, "timeout: 0.2"), "hi")
    assert (view.status, view.pending, ws.effects(view.thread)) == ("failed", [], [])
    assert "timed out after 0.2 seconds" in view.error
    assert ("the MCP server" if use == "listing" else "slow.py") in view.error


@pytest.mark.parametrize("use", USES)
def test_stop_ends_the_wait_for_loading(ws, world, use):
    ws.run(blocked(world, use), "hi", thread="t", wait=False)
    has_begun_loading(world)
    view = ws.stop("t")
    assert (view.status, view.interrupted, ws.effects("t")) == ("failed", True, [])


def test_the_timeout_of_a_subflow_node_covers_loading_inside_it(ws, world):
    blocked(world, "node")
    outer = world.flow("nodes:\n  part: {type: flow, flow: flow.yaml, timeout: 0.2}\n", "outer")
    assert "slow.py" in ws.run(outer, "hi").error


def test_a_file_that_blocks_holds_up_no_other(ws, world):
    ws.run(blocked(world, "node"), "hi", thread="t", wait=False)
    has_begun_loading(world)
    other = world.flow(PAY_UNASKED.replace("world.py", "other.py"), "other")
    world.set("other.py", "def pay(**_): return 'paid'\nfee = refund = pay")
    assert said(ws.run(other, "ann"))[-1] == "paid"
    assert ws.view("t").status == "running"


def test_runs_share_one_load_and_a_late_load_calls_nothing(ws, world):
    flow = blocked(world, "tool", "timeout: 0.2, retry: 1")
    assert [ws.run(flow, "hi", thread=thread).status for thread in "ab"] == ["failed", "failed"]
    loading = [thread for thread in threading.enumerate() if str(world.folder) in thread.name]
    world.clear("hang")
    assert [thread.join() for thread in loading] == [None]
    assert not (world.folder / "worked").exists()
    assert ws.resume("a").status == "done"
    assert (world.folder / "loads").read_text() == "x"


def test_a_repaired_file_does_not_wait_for_its_old_text(ws, world):
    assert ws.run(blocked(world, "node", "timeout: 0.5"), "hi", thread="t").status == "failed"
    world.set("slow.py", "def work(state): pass")
    assert ws.resume("t").status == "done"


def test_a_load_that_failed_is_tried_again(ws, world):
    world.set("slow.py", "open(__file__ + '.settings').close()\ndef work(state): pass")
    view = ws.run(world.flow(USES["node"].replace(", SETTING", "")), "hi", thread="t")
    assert "cannot load slow.py: FileNotFoundError" in view.error
    world.set("slow.py.settings")
    assert ws.resume("t").status == "done"


ASKS = """
from langchain_core.tools import tool
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

def plain(state=None):
    return {"answer": interrupt("Sure?")}

async def awaited(state=None):
    interrupt("Sure?")

@tool
def decorated():
    "Asks."
    interrupt("Sure?")

def _inner(node):
    return StateGraph(dict).add_node("inner", node).add_edge(START, "inner").compile().invoke({})

def nested(state=None):
    _inner(plain)

def jumps(state=None):
    _inner(lambda _: Command(graph=Command.PARENT, goto="after"))
"""
AFTER = "next: after, retry: 1, on_error: after}\n  after: {type: reply, text: went on}\nstate: {answer: any}\n"


def asking_node(world, function):
    world.set("asks.py", ASKS)
    return world.flow(f"nodes:\n  use: {{type: python, call: 'asks.py:{function}', {AFTER}")


def asking_tool(world, function, keys=""):
    world.set("asks.py", ASKS)
    tools = f"tools:\n  ask: {{python: 'asks.py:{function}'{keys}}}\n"
    return world.flow(f"{tools}nodes:\n  use: {{type: tool, tool: ask, {AFTER}")


@pytest.mark.parametrize(
    ("flow", "function"),
    [
        *((asking_node, name) for name in ("plain", "awaited", "nested")),
        (asking_tool, "plain"),
        (asking_tool, "decorated"),
    ],
)
def test_interrupt_fails_the_run_and_names_the_fix(ws, world, flow, function):
    view = ws.run(flow(world, function), "hi", thread="t")
    assert (view.status, said(view)) == ("failed", ["hi"])
    assert all(part in view.error for part in (function, "interrupt()", "`ask`", "`approval`"))
    world.set("asks.py", f"def {function}(state=None): pass")
    assert said(ws.resume("t")) == ["hi", "went on"]


def test_an_effect_that_calls_interrupt_may_have_acted_before_it(ws, world):
    [pause] = ws.run(asking_tool(world, "plain", ", effect: true"), "hi").pending
    assert pause.kind == "unknown_outcome"
    assert "interrupt()" in pause.message


def test_an_inner_graph_cannot_steer_the_flow(ws, world):
    view = ws.run(asking_node(world, "jumps"), "hi")
    assert (view.status, said(view)) == ("failed", ["hi"])
    assert "Command.PARENT" in view.error


def test_on_the_callers_own_checkpointer_interrupt_is_langgraphs_pause(world):
    graph = branchline.load(asking_node(world, "plain")).compile(InMemorySaver())
    config = {"configurable": {"thread_id": "1"}}
    assert graph.invoke({"messages": [("user", "hi")]}, config)["__interrupt__"][0].value == "Sure?"
    assert graph.invoke(Command(resume="yes"), config)["answer"] == "yes"
