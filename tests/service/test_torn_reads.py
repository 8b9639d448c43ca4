"""A read is several queries. Whatever a writer does between two of them, the answer is one that was true."""

import itertools
import threading
from contextlib import contextmanager

import pytest
from starlette.testclient import TestClient

from branchline import Workspace
from branchline.api.server import create_app
from branchline.errors import NotFound
from branchline.service import directory
from support.running_app import wait_until
from support.world import PARROT, PAY, PUBLISH

STUMBLE = "nodes:\n  work: {type: python, call: 'world.py:stumble'}\n"


@pytest.fixture
def db(shared_db):
    return shared_db


@pytest.fixture
def writer(db, world):
    with Workspace(db, flows=world.folder) as workspace:
        yield workspace
        for switch in ("hang", "dawdle"):
            world.clear(switch)


@pytest.fixture
def http(ws):
    return TestClient(create_app(ws, require_token=False), "http://127.0.0.1", client=("127.0.0.1", 1))


@contextmanager
def after_query(ws, number, write):
    """Runs `write` once, after that many of the workspace's queries. Gives an event that says whether it came to it."""
    db, count, written = ws._backend.db, itertools.count(1), threading.Event()

    def interrupted(query):
        def ask(*arguments):
            rows = query(*arguments)
            if next(count) == number:
                write()
                written.set()
            return rows

        return ask

    with pytest.MonkeyPatch.context() as patch:
        for name in ("rows", "tuples"):
            patch.setattr(db, name, interrupted(getattr(db, name)))
        yield written


def at_every_gap(ws, prepare, write, read):
    """For each gap between two queries, on a new thread: what is read before, with the write in that gap, and after."""
    for number in itertools.count(1):
        thread = f"t{number}"
        prepare(thread)
        before = read(thread)
        with after_query(ws, number, lambda thread=thread: write(thread)) as written:
            during = read(thread)
        if not written.is_set():
            assert number > 2
            return
        yield before, during, read(thread)


def moves(writer, world):
    pay, publish, stumble = world.flow(PAY, "pay"), world.flow(PUBLISH, "publish"), world.flow(STUMBLE, "stumble")

    def pause(thread):
        writer.run(publish, "cats", thread=thread)

    def fail(thread):
        world.set("stumble")
        writer.run(stumble, "hi", thread=thread)

    def fork(thread):
        paused = writer.run(pay, "ann", thread=thread)
        writer.resume(thread, "approve")
        writer.fork(thread, paused.checkpoint)

    def go_on_and_prune(thread):
        writer.resume(thread, "approve")
        writer.prune(keep=1)

    return {
        "decide": (pause, lambda thread: writer.resume(thread, "approve")),
        "retry": (fail, writer.resume),
        "switch": (fork, lambda thread: writer.switch(thread, "main")),
        "prune": (pause, go_on_and_prune),
        "delete": (pause, writer.delete),
    }


@pytest.mark.parametrize("move", ["decide", "retry", "switch", "prune", "delete"])
def test_a_view_is_the_thread_before_a_move_or_after_it(ws, writer, world, move):
    def read(thread):
        try:
            return ws.state(thread)
        except NotFound:
            return None

    for before, during, after in at_every_gap(ws, *moves(writer, world)[move], read):
        assert before != after
        assert during in (before, after)


def test_a_search_gives_only_threads_of_the_status_that_it_asked_for(ws, writer, world, http):
    def read(thread):
        found = http.post("/threads/search", json={"status": "interrupted", "ids": [thread]}).raise_for_status().json()
        return [(each["status"], len(each["interrupts"])) for each in found]

    for move in ("decide", "delete"):
        for _, during, _ in at_every_gap(ws, *moves(writer, world)[move], read):
            assert during in ([("interrupted", 1)], [])
        for thread in writer.threads():
            writer.delete(thread.id)


def test_a_listing_neither_repeats_nor_misses_a_thread_that_moves(ws, writer, world, monkeypatch):
    monkeypatch.setattr(directory, "_BATCH", 2)
    parrot = world.flow(PARROT)
    for thread in "abcde":
        writer.run(parrot, "hi", thread=thread)
    with after_query(ws, 1, lambda: writer.run(parrot, "again", thread="a")):
        assert sorted(thread.id for thread, _ in ws.directory.entries()) == list("abcde")


def test_joining_a_run_gives_its_own_end_while_the_next_is_at_work(writer, world, http):
    def joined(thread):
        return http.get(f"/threads/{thread}/runs/{writer.runs(thread)[-1].id}/join").json()

    writer.run(world.flow(PAY), "ann", thread="paused")
    asked = joined("paused")
    world.set("hang")
    writer.resume("paused", "approve", wait=False)
    wait_until(world.paid, "the payment")
    assert joined("paused")["__interrupt__"] == asked["__interrupt__"]

    world.set("stumble")
    writer.run(world.flow(STUMBLE), "hi", thread="failed")
    failed = joined("failed")
    world.set("dawdle")
    writer.resume("failed", wait=False)
    assert joined("failed") == failed
    assert "out of order" in failed["__error__"]["message"]


def test_a_search_does_not_wait_for_the_run_that_an_expiry_would_start(writer, world, http):
    flow = "nodes:\n  vet: {type: approval, message: 'Sure?', expires: 1h}\n"
    [pause] = writer.run(world.flow(flow), "hi", thread="t").pending
    writer._backend.pauses.make_overdue(pause)
    assert [thread["status"] for thread in http.post("/threads/search", json={}).json()] == ["interrupted"]
    assert len(writer.runs("t")) == 1
