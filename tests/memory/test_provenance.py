import json
import time

import pytest

from branchline import Workspace
from branchline.errors import Conflict
from branchline.graph.memories import Origin
from support.model_server import ModelServer, Reply

SAVE = """
state: {yes_please: boolean}
nodes:
  note: {type: remember, namespace: [trips], key: asked, value: "{{ input }}", next: review}
  review:
    type: approval
    message: Keep it?
    output: yes_please
    next: [{if: yes_please, to: save}, {to: end}]
  save: {type: remember, namespace: [trips], key: city, value: "{{ input }}"}
"""
LOAD = """
state: {found: any}
nodes:
  load: {type: recall, namespace: [trips], key: city, output: found}
"""
APPROVE, REJECT = {"type": "approve"}, {"type": "reject"}


@pytest.fixture
def workspace(tmp_path, shared_db):
    flows = tmp_path / "flows"
    flows.mkdir()
    (flows / "save.yaml").write_text(SAVE)
    (flows / "load.yaml").write_text(LOAD)
    with Workspace(shared_db, flows=flows, demo=True) as workspace:
        yield workspace


def save(workspace, city, thread="t"):
    """Returns the view at the approval."""
    paused = workspace.run("save", city, thread=thread)
    workspace.resume(thread, APPROVE)
    return paused


def flagged(workspace):
    on_rows = [item.key for item in workspace.memory.page().items if item.abandoned]
    assert on_rows == [item.key for item in workspace.memory.page(abandoned=True).items]
    return on_rows


def steps_at(workspace, source):
    (point,) = [point for point in workspace.history(source.thread) if point.id == source.checkpoint]
    return [(step.node, step.kind) for step in point.steps]


def test_a_memory_points_to_the_checkpoints_that_wrote_and_read_it(workspace):
    save(workspace, "Berlin")
    workspace.run("load", "hi", thread="reader")
    (written,) = workspace.memory.versions("trips", "city")
    (read,) = workspace.memory.readers("trips", "city")
    assert (written.source.thread, steps_at(workspace, written.source)) == ("t", [("save", "remember")])
    assert (read.source.thread, steps_at(workspace, read.source)) == ("reader", [("load", "recall")])
    assert read.version == written.version


def test_other_users_threads_are_hidden_on_a_shared_memory(workspace):
    save(workspace.as_user("bob"), "Berlin")
    workspace.as_user("bob").run("load", "hi")
    ann = workspace.as_user("ann").memory
    assert ([change.source for change in ann.versions("trips", "city")], ann.readers("trips", "city")) == ([None], [])
    assert ann.revert_thread("t") == 0
    assert [reading.user for reading in workspace.memory.readers("trips", "city")] == ["bob"]


def test_only_what_came_after_the_fork_is_flagged_and_switching_back_clears_it(workspace):
    paused = save(workspace, "Berlin")
    assert flagged(workspace) == []
    workspace.fork("t", paused.checkpoint)
    assert flagged(workspace) == ["city"]
    workspace.fork("t", workspace.state("t").checkpoint)
    assert flagged(workspace) == ["city"]
    workspace.switch("t", paused.branch)
    assert flagged(workspace) == []


def test_a_new_branch_that_writes_the_same_value_is_not_flagged(workspace):
    workspace.fork("t", save(workspace, "Berlin").checkpoint)
    workspace.resume("t", APPROVE)
    assert flagged(workspace) == []
    assert [change.abandoned for change in workspace.memory.versions("trips", "city")] == [False, True]


def test_a_revert_skips_every_abandoned_value(workspace):
    workspace.memory.put("trips", "city", "Rome")
    first = save(workspace, "Berlin")
    save(workspace, "Paris")
    with pytest.raises(Conflict, match="not written on an abandoned branch"):
        workspace.memory.revert("trips", "city")
    workspace.fork("t", first.checkpoint)
    workspace.resume("t", REJECT)
    assert workspace.memory.revert("trips", "city").value == {"value": "Rome"}
    assert workspace.memory.revert("trips", "asked").value == {"value": "Berlin"}
    assert flagged(workspace) == []


def test_a_revert_deletes_what_did_not_exist_before_or_has_expired_since(workspace, travel):
    workspace.fork("t", save(workspace, "Berlin").checkpoint)
    assert workspace.memory.revert("trips", "city") is None
    workspace.memory.put("trips", "city", "Rome", expires_at=time.time() + 60)
    workspace.fork("u", save(workspace, "Paris", "u").checkpoint)
    travel(61)
    assert workspace.memory.revert("trips", "city") is None
    assert workspace.run("load", "hi").state["found"] is None


def test_reverting_a_thread_leaves_later_edits_and_other_memories(workspace):
    workspace.memory.put("trips", "city", "Rome")
    save(workspace, "Berlin")
    save(workspace, "Paris")
    workspace.memory.put("trips", "asked", "by hand")
    assert workspace.memory.revert_thread("t") == 1
    assert {item.key: item.value["value"] for item in workspace.memory.all()} == {"city": "Rome", "asked": "by hand"}


def test_a_memory_outlives_its_thread_without_a_dead_link(workspace):
    workspace.fork("t", save(workspace, "Berlin").checkpoint)
    workspace.delete("t")
    (written,) = workspace.memory.versions("trips", "city")
    assert (written.source.checkpoint, flagged(workspace)) == (None, [])
    workspace.run("load", "another conversation", thread="t")
    assert workspace.memory.versions("trips", "city") == [written]


@pytest.mark.parametrize("keep", [1, 3, 5])
def test_pruning_never_flags_a_memory_that_still_stands(workspace, keep):
    workspace.fork("t", save(workspace, "Berlin").checkpoint)
    workspace.resume("t", REJECT)
    workspace.prune(keep=keep)
    assert "asked" not in flagged(workspace)


def test_extracting_again_updates_the_one_preference(workspace):
    (workspace.flows / "learn.yaml").write_text("nodes: {learn: {type: remember, extract: Which seat}}")
    with ModelServer() as server, Workspace("memory", flows=workspace.flows, model=server.model()) as connected:
        for answer in ("window", "aisle", None):
            server.replies.append(Reply(json.dumps({"memory": answer})))
            connected.run("learn", "about my seat")
        assert [(item.key, item.value) for item in connected.memory.all()] == [("learn", {"value": "aisle"})]
        assert "window" in server.requests[1]["messages"][0]["content"]


def test_a_step_that_runs_again_after_a_crash_writes_and_reads_once(workspace):
    memory, step = workspace.memory, Origin("t", "main", "checkpoint", "save", "task")
    memory.write(["trips"], "city", {"name": "Berlin"}, step)
    memory.put("trips", "city", {"name": "Paris"})
    memory.write(["trips"], "city", {"name": "Berlin"}, step)
    assert [memory.read(["trips"], "city", step) for _ in range(2)] == [{"name": "Paris"}] * 2
    assert (len(memory.versions("trips", "city")), len(memory.readers("trips", "city"))) == (2, 1)
