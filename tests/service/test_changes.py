"""The watches behind the feed, called one round at a time."""

import os
import subprocess
import sys
import time

import pytest

from branchline import Workspace
from branchline.errors import Forbidden, NotFound
from branchline.records import Progress
from branchline.service.runs.changes import Look
from branchline.storage import changes
from support.running_app import wait_until
from support.world import PARROT, PAY, PAY_UNASKED, PUBLISH

SLOW = "nodes:\n  work: {type: python, call: 'world.py:stumble'}\n"


class Watching:
    beats = iter(range(-1, -(10**9), -1))

    def __init__(self, watch):
        self._watch = watch
        self.sight = self._see()

    def _see(self):
        look = Look()
        look.beat = next(self.beats)
        return self._watch(look)

    def changed(self):
        before, self.sight = self.sight, self._see()
        return self.sight != before


@pytest.fixture
def ws(shared_db, world):
    with Workspace(shared_db, flows=world.folder) as workspace:
        yield workspace
        for switch in ("hang", "dawdle"):
            world.clear(switch)


@pytest.fixture
def other(shared_db, world):
    """Has connections of its own, as another machine would."""
    with Workspace(shared_db, flows=world.folder) as workspace:
        yield workspace


def test_everything_on_a_threads_page_changes_its_watch_and_nothing_else_does(ws, other, world):
    paused = other.run(world.flow(PAY), "ann", thread="t")
    thread = Watching(ws.changes.thread("t"))
    for act in (
        lambda: other.resume("t", "approve"),
        lambda: other.label("t", paused.checkpoint, name="before"),
        lambda: other.label("t", "main", pinned=True),
        lambda: other.undo("t", other.effects("t")[0].id),
        lambda: other.fork("t", paused.checkpoint),
        lambda: other.switch("t", "main"),
        lambda: other.label("t", "main", pinned=False),
        lambda: other.prune(keep=1),
    ):
        act()
        assert thread.changed()
        other.team.set_member("someone")
        assert not thread.changed()
    other.run(world.flow(PARROT, "parrot"), "hi", thread="unrelated")
    assert not thread.changed()
    other.delete("t")
    with pytest.raises(NotFound):
        thread.changed()


def test_a_database_in_memory_is_watched_too(world):
    with Workspace("memory", flows=world.folder) as ws:
        threads = Watching(ws.changes.threads(None, 50))
        ws.run(world.flow(PARROT), "hi")
        assert threads.changed()


def test_a_writer_whose_clock_is_far_behind_is_noticed(ws, other, world, monkeypatch):
    other.run(world.flow(PUBLISH), "cats", thread="t")
    watches = [Watching(watch) for watch in (ws.changes.thread("t"), ws.changes.threads(None, 50), ws.changes.inbox())]
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() - 86_400)
    other.resume("t", "approve")
    assert [watch.changed() for watch in watches] == [True, True, True]


def test_one_pause_in_place_of_another_changes_the_inbox(ws, other, world):
    flow = world.flow(PUBLISH)
    other.run(flow, "cats", thread="a")
    inbox = Watching(ws.changes.inbox())
    other.resume("a", "approve")
    other.run(flow, "dogs", thread="b")
    assert (inbox.changed(), inbox.sight.waiting) == (True, 1)


def test_a_user_hears_only_of_their_own_threads_and_of_pauses_that_name_them(ws, other, world):
    bob = ws.as_user("bob").changes
    threads, inbox = Watching(bob.threads(None, 50)), Watching(bob.inbox())
    other.as_user("ann").run(world.flow(PUBLISH), "cats", thread="private")
    assert (threads.changed(), inbox.changed()) == (False, False)
    for watch in (bob.thread("private"), bob.progress("private"), bob.draft(world.folder, "flow")):
        with pytest.raises(Forbidden):
            Watching(watch)

    named = world.flow(PUBLISH.replace("message: Publish?", "message: Publish?\n    by: [bob]"), "named")
    other.as_user("ann").run(named, "dogs", thread="shared")
    assert (threads.changed(), inbox.changed(), inbox.sight.waiting) == (False, True, 1)
    shared = Watching(bob.thread("shared"))
    other.team.set_member("bob", ["run"])
    assert (inbox.changed(), inbox.sight.waiting) == (True, 0)
    with pytest.raises(Forbidden):
        shared.changed()


def test_progress_names_the_nodes_at_work_here_and_elsewhere(ws, other, world):
    world.set("dawdle")
    ws.run(world.flow(SLOW), "go", thread="t", wait=False)
    monitor = ws._backend.running["t"].monitor
    wait_until(lambda: monitor.progress().nodes, "the node to begin")
    here, elsewhere = Watching(ws.changes.progress("t")), Watching(other.changes.progress("t"))
    assert here.sight.progress == elsewhere.sight.progress == Progress(["work"], {})
    monitor.add_text("work", "message", "Hel")
    assert (here.changed(), here.sight.progress.text, elsewhere.changed()) == (True, {"work": "Hel"}, False)
    world.clear("dawdle")
    ws.wait("t")
    assert [(watch.changed(), watch.sight.progress) for watch in (here, elsewhere)] == [(True, None)] * 2


@pytest.mark.skipif(os.name != "posix", reason="kills with SIGKILL")
def test_a_process_that_dies_without_a_word_is_noticed(ws, shared_db, world):
    world.set("hang")
    command = ["run", world.flow(PAY_UNASKED), "ann", "--thread", "t", "--db", shared_db, "--flows", world.folder]
    with subprocess.Popen([sys.executable, "-m", "branchline", *command]) as process:
        try:
            wait_until(world.paid, "the effect")
            thread, threads, inbox = map(
                Watching, (ws.changes.thread("t"), ws.changes.threads(None, 50), ws.changes.inbox())
            )
            assert (thread.changed(), threads.changed(), inbox.sight.waiting) == (False, False, 0)
        finally:
            process.kill()
    for watch in (thread, threads, inbox):
        wait_until(watch.changed, "the crash")
    assert inbox.sight.waiting == 1
    assert ws._backend.threads.get("t").status == "running", "the watches stored the crash"


def test_while_nothing_is_written_a_round_reads_no_table(world, monkeypatch):
    with Workspace("memory", flows=world.folder) as ws:
        ws.run(world.flow(PUBLISH), "cats", thread="t")
        mine = ws.changes
        watches = [mine.thread("t"), mine.progress("t"), mine.threads(None, 50), mine.inbox(), mine.models()]
        first = [watch(Look()) for watch in watches]
        db, queries = ws._backend.db, []
        db._connection.set_trace_callback(queries.append)
        look = Look()
        assert [watch(look) for watch in watches] == first
        assert [query for query in queries if not query.startswith("--")] == [changes._VERSION["sqlite"]]


def test_flow_files_their_tools_drafts_and_layouts_are_noticed(world):
    world.flow(PARROT)
    (world.folder / "tools" / "deep").mkdir(parents=True)
    with Workspace("memory", flows=world.folder) as ws:
        flows, draft = Watching(ws.changes.flows(ws.flows)), Watching(ws.changes.draft(ws.flows, "flow"))
        for act, seen in (
            (lambda: world.flow(PUBLISH), (True, True)),
            (lambda: world.set("tools/deep/pay.py"), (True, True)),
            (lambda: world.clear("tools/deep/pay.py"), (True, True)),
            (lambda: world.set("notes.txt"), (False, False)),
            (lambda: ws.drafts.edit("flow", PARROT), (False, True)),
            (lambda: ws.as_user("ann").drafts.edit("flow", PAY), (False, False)),
            (lambda: ws.drafts.place("flow", {"say": (1, 2)}), (False, True)),
        ):
            act()
            assert (flows.changed(), draft.changed()) == seen


def test_connecting_a_model_ends_the_scripted_replies(world, tmp_path):
    with Workspace("memory", flows=world.folder) as ws:
        models = Watching(ws.changes.models())
        assert models.sight.scripted
        (tmp_path / "settings.json").write_text('{"profiles": {"default": {"api_key": "k", "model": "m"}}}')
        assert (models.changed(), models.sight.scripted) == (True, False)
