"""Large values are stored once, changed ones as their difference, and every checkpoint still reads exactly."""

import copy
import json
import operator
import random
from contextlib import closing
from typing import Annotated, Any, TypedDict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph

from branchline import Workspace
from branchline.cli import main
from branchline.storage import splices
from branchline.storage.connect import connect
from branchline.storage.saver import CompactSaver, checkpoint_config


def noise(seed, length=50_000):
    return random.Random(seed).randbytes(length // 2).hex()


TEXT = noise(0)
LOOP = """
state: {n: integer, kept: {type: any}, doc: {type: TYPE, reducer: REDUCER}}
nodes:
  work: {type: python, call: "work.py:work", next: [{if: n % 5, to: work}, {to: vet}]}
  vet: {type: approval, message: Go on?}
"""
# The field's type and reducer, its first value, and what each step writes to it.
WORK = {
    "text, left alone": ("string", "replace", TEXT, None),
    "text, written again": ("string", "replace", TEXT, "doc"),
    "text that grows": ("string", "replace", TEXT, "doc + str(n)"),
    "text with NUL": ("string", "replace", TEXT + "\0", None),
    "an object, left alone": ("object", "replace", {"text": TEXT}, None),
    "an object with a counter": ("object", "replace", {"text": TEXT}, "{'before': n, **doc, 'after': [n] * n}"),
    "an object that gains keys": ("object", "merge", {"count": 0, "text": TEXT}, "{'count': n, f'key {n}': n}"),
    "a short list": ("list", "replace", [TEXT], None),
    "a list that gains items": ("list", "append", [TEXT], "[{'n': n}]"),
    "a list that slides": ("list", "replace", [{"t": noise(n, 250)} for n in range(200)], "doc[1:] + [{'t': n}]"),
}


def stored(db):
    """Every table that can hold a value of the state, as text."""
    blobs = ["writes"] if db.dialect == "sqlite" else ["checkpoint_writes", "checkpoint_blobs"]
    tables = ["checkpoints", *blobs, "shared_values", "list_segments", "journal", "pauses"]
    return str([db.rows(f"SELECT * FROM {table}") for table in tables])


def copies(db, text=TEXT):
    """How often the middle of the text is stored."""
    return stored(db).count(text[len(text) // 2 :][:100])


def states(ws):
    return {point.id: json.dumps(ws.state("t", point.id).state) for point in ws.history("t")}


@pytest.mark.parametrize("kind", WORK)
def test_a_field_is_stored_once_across_steps_turns_pauses_forks_and_processes(shared_db, world, kind):
    field_type, reducer, first, write = WORK[kind]
    flow = world.flow(LOOP.replace("TYPE", field_type).replace("REDUCER", reducer))
    writes = "{'n': n + 1" + (f", 'doc': {write}}}" if write else "}")
    world.set("work.py", f"def work(state):\n    n, doc = state['n'], state['doc']\n    return {writes}\n")
    expected = [first]
    for n in range(10):
        new = eval(write or "doc", {"n": n, "doc": expected[-1]})
        combine = {"replace": lambda _, new: new, "merge": operator.or_, "append": operator.add}[reducer]
        expected.append(combine(expected[-1], new))
    for act in (
        lambda ws: ws.run(flow, "a", thread="t", input={"doc": first}),
        lambda ws: ws.resume("t", "approve"),
        lambda ws: ws.run(flow, "b", thread="t"),
        lambda ws: ws.fork("t", ws.history("t")[2].id),
    ):
        with Workspace(shared_db, flows=world.folder) as ws:
            act(ws)
    with Workspace(shared_db, flows=world.folder) as ws:
        read = [ws.state("t", point.id).state for point in reversed(ws.history("t"))]
        assert {state["n"] for state in read} == set(range(11))
        assert [json.dumps(state["doc"]) for state in read] == [json.dumps(expected[state["n"]]) for state in read]
        assert copies(ws._backend.db, first[100]["t"] if kind == "a list that slides" else TEXT) == 1


EDITOR = """
state: {doc: string}
nodes:
  edit: {type: set, values: {doc: "{{ doc[:-20] ~ input }}"}}
"""


def test_pruning_keeps_each_remaining_state_whole_and_nothing_of_the_others(shared_db, world, tmp_path):
    flow, words = world.flow(EDITOR), [noise(n, 20) for n in range(1, 7)]
    with Workspace(shared_db, flows=world.folder) as ws:
        ws.run(flow, "start", thread="t", input={"doc": TEXT})
        for word in words:
            ws.run(
                flow, thread="t", input={"doc": TEXT + word + " " * 20, "messages": [{"role": "user", "content": "."}]}
            )
        ws.label("t", ws.history("t")[5].id, pinned=True)
        before = states(ws)
        ws.prune(keep=1)
    assert main(["migrate", shared_db, str(tmp_path / "copy.db")]) == 0
    for location in (shared_db, tmp_path / "copy.db"):
        with Workspace(location, flows=world.folder) as ws:
            assert len(after := states(ws)) == 2 and after.items() <= before.items()
            db = ws._backend.db
            assert ([word for word in words if word[4:-4] in stored(db)], copies(db)) == ([words[1], words[-1]], 1)
            ws.delete("t")
            assert db.rows("SELECT * FROM shared_values") == []


def test_pruning_keeps_what_a_finished_task_wrote_while_its_sibling_waits(shared_db, world):
    world.set("work.py", f"def work(state):\n    return {{'doc': {TEXT!r}}}\n")
    flow = world.flow("""
        state: {doc: string}
        nodes:
          split: {type: set, values: {doc: short}, next: [work, vet]}
          work: {type: python, call: "work.py:work"}
          vet: {type: approval, message: Go on?}
    """)
    with Workspace(shared_db, flows=world.folder) as ws:
        ws.run(flow, "go", thread="t")
        assert ws.prune(keep=1).removed == 1
    with Workspace(shared_db, flows=world.folder) as ws:
        assert ws.resume("t", "approve").state["doc"] == TEXT


def test_prompts_that_quote_a_field_do_not_store_it_again(shared_db, world):
    flow = world.flow("""
        state: {doc: string}
        nodes:
          answer: {type: agent, system: "Asked {{ input }} about: {{ doc }} Be brief."}
        demo: [{text: ok}]
    """)
    for turn in range(3):
        with Workspace(shared_db, flows=world.folder, demo=True) as ws:
            ws.run(flow, f"question {turn}", thread="t", input={} if turn else {"doc": TEXT})
            assert ws.journal("t").entries[-1].system == f"Asked question {turn} about: {TEXT} Be brief."
            assert copies(ws._backend.db) == 1


def test_a_checkpoint_that_fails_to_be_stored_leaves_nothing_that_a_later_one_trusts(shared_db):
    checkpoint = {"v": 4, "id": "1", "ts": "", "channel_values": {"doc": TEXT}, "versions_seen": {}}
    checkpoint["channel_versions"] = versions = {"doc": "1"}
    with closing(connect(shared_db)) as db:
        saver = CompactSaver(db)
        with pytest.raises(TypeError):
            saver.put(checkpoint_config("t"), checkpoint, {"cannot": {"be": object()}}, versions)
        assert db.rows("SELECT * FROM shared_values") == []
        saver.put(checkpoint_config("t", "1"), checkpoint | {"id": "2"}, {}, versions)
    with closing(connect(shared_db)) as db:
        assert CompactSaver(db).get(checkpoint_config("t"))["channel_values"] == {"doc": TEXT}


class Anything(TypedDict):
    n: int
    book: dict[str, Any]
    log: Annotated[list, operator.add]
    raw: bytes


def _changes_in_place(state):
    book = state["book"]
    # Equal to Python, and yet three values.
    book["flag"] = [1, True, 1.0][state["n"] % 3]
    book["pages"].append(state["n"])
    raw = [b"\xff", b"\0shared value 00", b"\0shared value ", b"text"][state["n"] % 4]
    return {"n": state["n"] + 1, "book": book, "log": [state["n"]], "raw": raw}


def test_a_plain_langgraph_graph_reads_the_same_history_as_from_langgraphs_own_saver(shared_db):
    builder = StateGraph(Anything).add_node("work", _changes_in_place).add_edge(START, "work")
    builder.add_conditional_edges("work", lambda state: "work" if state["n"] % 6 else END)
    config, start = checkpoint_config("t"), {"n": 0, "book": {"text": TEXT, "pages": []}}

    def play(saver):
        graph = builder.compile(checkpointer=saver)
        graph.invoke(copy.deepcopy(start), config, durability="sync")
        earlier = list(graph.get_state_history(config))[3].config
        graph.invoke(None, graph.update_state(earlier, {"log": ["edited"]}), durability="sync")

    def history(saver):
        snapshots = builder.compile(checkpointer=saver).get_state_history(config)
        return [repr((sorted(each.values.items()), [task.result for task in each.tasks])) for each in snapshots]

    play(reference := InMemorySaver())
    with closing(connect(shared_db)) as db:
        play(CompactSaver(db))
    with closing(connect(shared_db)) as db:
        assert history(CompactSaver(db)) == history(reference)
        assert copies(db) == 1


def test_a_value_that_keeps_changing_is_never_far_from_a_whole_copy():
    with closing(connect("memory")) as db:
        saver, config, text = CompactSaver(db), checkpoint_config("t"), noise(0, 2000)
        for n in range(200):
            checkpoint = {"id": f"{n:03}", "channel_values": {"doc": f"{text}{n}"}, "channel_versions": {"doc": n}}
            config = saver.put(config, checkpoint, {}, {})
        assert 2 <= copies(db, text) <= 5


_PIECES = st.lists(st.sampled_from([b"", b"a", b"ab" * 50, b"x" * 300, *(noise(n, 90).encode() for n in range(6))]))


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(_PIECES, _PIECES)
def test_a_difference_turns_the_old_bytes_into_the_new(old, new):
    value = bytearray(b"".join(old))
    splices.apply(value, splices.difference(bytes(value), b"".join(new)))
    assert value == b"".join(new)


@pytest.mark.parametrize("old", [TEXT.encode(), b"x" * 50_000, b"".join(b"%d" % n + b"x" * 200 for n in range(250))])
def test_a_few_scattered_changes_make_a_small_difference(old):
    new = b"head" + old[1:9000] + b"one" + old[9000:30_000] + old[30_100:] + b"tail"
    assert len(splices.difference(old, new)) < 500
