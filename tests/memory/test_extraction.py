"""`remember` with `extract`: answers that mean nothing, and several writers of one memory."""

import json
import re
import subprocess
import sys
import threading

import pytest
from langgraph.store.memory import InMemoryStore

from branchline import Workspace, load
from branchline.graph.nodes.extraction import MAX_ATTEMPTS, says_nothing
from branchline.service.memory import MemoryService
from support.running_app import wait_until

LEARN = "nodes: {learn: {type: remember, namespace: [ann], key: facts, extract: 'Add <{{ input }}>'}}"
SIDE_BY_SIDE = """
start: [each, also]
nodes:
  each:
    type: map
    over: [a, b, c, d, e, f]
    node: {type: remember, namespace: [ann], key: facts, extract: "Add <{{ item }}>"}
  also: {type: remember, namespace: [ann], key: facts, extract: "Add <g>"}
"""
APPEND = """
state: {known: object}
nodes:
  load: {type: recall, namespace: [ann], key: facts, output: known, next: save}
  save: {type: remember, namespace: [ann], key: facts, value: "{{ known.value }} {{ input }}"}
interrupt_before: [save]
"""


def merging(request):
    """A model that adds its one fact to those that it was shown."""
    asked = " ".join(message["content"] for message in request["messages"])
    return {"memory": " ".join([*re.findall(r'"value": ?"(.*?)"', asked), re.search("Add <(.*?)>", asked)[1]])}


@pytest.fixture
def ws(shared_db, world, model):
    model.fallback = merging
    world.flow(LEARN)
    with Workspace(shared_db, flows=world.folder) as workspace:
        yield workspace


def facts(ws):
    return sorted(ws.memory.get("ann", "facts").value["value"].split())


def after(action):
    def reply(request):
        action()
        return merging(request)

    return reply


@pytest.mark.parametrize(
    "answer",
    [
        *(None, "", " \n", "\u200b", {}, [], {"value": None}, "{}", "[ ]", "-", "...", '""'),
        *("null", "NULL", "None", " none. ", "'None'", "`null`", "<null>", "(none)", "nil", "undefined", "N/A", "n.a."),
        *("No new information to remember.", "The conversation adds nothing."),
        *('{"memory": null}', "Nothing to remember.", "No new information", "Not mentioned", "unknown"),
        *("无", "無", "无。", "（无）", "暂无", "没有新的信息", "未提及", "ＮＵＬＬ"),
    ],
)
def test_these_mean_nothing(answer):
    assert says_nothing(answer)


@pytest.mark.parametrize(
    "answer",
    [
        "None of the aisle seats",
        "Allergies: none",
        "Works at Null Island",
        "无糖",
        "住在无锡",
        "No",
        "0",
        "€",
        "👍",
        "Nan",
    ],
)
def test_these_are_facts(answer):
    assert not says_nothing(answer)


def test_an_answer_of_none_leaves_the_memory_alone(ws, model):
    ws.memory.put("ann", "facts", "window")
    model.replies += [{"memory": "None"}]
    assert ws.run("flow", "hello").status == "done"
    assert [version.value for version in ws.memory.versions("ann", "facts")] == [{"value": "window"}]


def test_two_processes_that_read_the_same_value_both_keep_their_fact(ws, model, shared_db, world):
    ws.memory.put("ann", "facts", "old")
    both_have_read = threading.Barrier(2, timeout=120)
    model.replies += [after(both_have_read.wait)] * 2
    command = [sys.executable, "-m", "branchline", "run", "flow", "--db", shared_db, "--flows", world.folder]
    runs = [subprocess.Popen([*command, fact], stdout=subprocess.DEVNULL) for fact in ("vegan", "window")]
    assert [run.wait() for run in runs] == [0, 0]
    assert (facts(ws), len(model.requests)) == (["old", "vegan", "window"], 3)


def test_a_map_and_a_parallel_node_keep_every_fact_and_ask_once_each(ws, model, world):
    assert ws.run(world.flow(SIDE_BY_SIDE), "go").status == "done"
    assert (facts(ws), len(model.requests)) == (list("abcdefg"), 7)


def test_a_thread_that_waits_its_turn_can_be_stopped_and_later_adds_its_fact(ws, model):
    gate = threading.Event()
    model.replies += [after(lambda: gate.wait(120))]
    try:
        ws.run("flow", "vegan", thread="first", wait=False)
        wait_until(lambda: model.requests, "the first request")
        ws.run("flow", "window", thread="second", wait=False)
        wait_until(lambda: ws._backend.running["second"].monitor.progress().nodes, "the second to start")
        assert ws.stop("second").interrupted
    finally:
        gate.set()
    ws.resume("second")
    ws.wait("first")
    assert facts(ws) == ["vegan", "window"]


def test_what_a_person_corrects_or_deletes_meanwhile_stays_so(ws, model):
    ws.memory.put("ann", "facts", "aisle")
    model.replies += [after(lambda: ws.memory.put("ann", "facts", "window"))]
    ws.run("flow", "vegan", thread="t")
    assert facts(ws) == ["vegan", "window"]
    assert ws.history("t")[-1].steps[0].tokens == 2 * 15
    model.replies += [after(lambda: ws.memory.delete("ann", "facts"))]
    ws.run("flow", "tall")
    assert facts(ws) == ["tall"]


def test_in_a_callers_own_store_too(world, model):
    store = InMemoryStore()
    model.replies += [after(lambda: store.put(("ann",), "facts", {"value": "window"})), merging]
    load(world.flow(LEARN)).compile(store=store).invoke({"messages": [("user", "vegan")]})
    assert store.get(("ann",), "facts").value == {"value": "window vegan"}


def test_a_memory_that_never_holds_still_fails_the_step_and_is_not_overwritten(ws, model):
    model.replies += [after(lambda: ws.memory.put("ann", "facts", str(len(model.requests))))] * MAX_ATTEMPTS
    assert "changed by others" in ws.run("flow", "vegan", thread="t").error
    ws.resume("t")
    assert facts(ws) == [str(MAX_ATTEMPTS), "vegan"]


def test_a_step_that_died_after_its_write_does_not_write_again(ws, model, monkeypatch):
    replace = MemoryService.replace

    def dying(*arguments):
        replace(*arguments)
        raise RuntimeError("power cut")

    with monkeypatch.context() as patch:
        patch.setattr(MemoryService, "replace", dying)
        assert ws.run("flow", "vegna", thread="t").status == "failed"
    ws.memory.put("ann", "facts", "vegan")
    assert ws.resume("t").status == "done"
    assert (facts(ws), len(model.requests)) == (["vegan"], 1)


def test_a_value_built_from_a_recall_wins_and_the_other_stays_in_the_history(ws, world):
    ws.memory.put("ann", "facts", "old")
    ws.run(world.flow(APPEND), "vegan", thread="t")
    ws.memory.put("ann", "facts", "old window")
    ws.resume("t")
    assert facts(ws) == ["old", "vegan"]
    assert "old window" in json.dumps(ws.memory.versions("ann", "facts")[1].value)
