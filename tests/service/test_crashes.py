"""Real processes: killed mid-run, racing for one pause, and stopped from outside."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from branchline import Refused, Workspace
from support.running_app import wait_until
from support.world import PARROT, PAY, PUBLISH, said

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="kills with SIGKILL")]


@pytest.fixture
def db(shared_db):
    return shared_db


@pytest.fixture
def spawn(db, world):
    def start(*words):
        command = [sys.executable, "-m", "branchline", *map(str, words), "--db", db, "--flows", world.folder, "--json"]
        return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)

    return start


def test_a_crash_in_an_effect_shows_in_the_inbox_and_asks_on_resume(ws, world, spawn):
    flow = world.flow(PAY)
    paused = ws.run(flow, "ann", thread="t")
    world.set("die")
    assert spawn("resume", "t", "--decision", "approve").wait() < 0
    # PostgreSQL takes a moment to notice that a connection has died.
    view = ws.wait("t")
    assert (view.status, view.interrupted, [p.kind for p in ws.inbox()]) == ("failed", True, ["unknown_outcome"])
    for attempt in (lambda: ws.fork("t", paused.checkpoint), lambda: ws.run(flow, "bob", thread="t")):
        with pytest.raises(Refused, match="nobody knows"):
            attempt()
    assert ws.resume("t").pending == ws.inbox()
    assert (said(ws.resume("t", {"type": "respond", "message": "no. 7"}))[-1], world.paid()) == ("no. 7", ["ann"])


def test_two_processes_race_for_one_pause(ws, world, spawn):
    pause = ws.run(world.flow(PAY), "ann", thread="t").pending[0].id
    clicks = [spawn("resume", "t", "--id", pause, "--decision", "approve") for _ in range(2)]
    printed = [json.loads(click.communicate()[0]) for click in clicks]
    assert (sorted(click.returncode for click in clicks), world.paid()) == ([0, 2], ["ann"])
    assert any("already answered" in (each["error"] or "") for each in printed)


def test_a_run_in_another_process_can_be_stopped_and_continued_here(ws, world, spawn):
    world.set("dawdle")
    runner = spawn("run", world.flow("nodes: {work: {type: python, call: 'world.py:stumble'}}"), "--thread", "t")
    wait_until(ws.threads, "the thread")
    assert ws.stop("t").interrupted
    assert json.loads(runner.communicate()[0])["error"] == "The run was stopped."
    world.clear("dawdle")
    assert ws.resume("t").status == "done"


def test_the_app_and_the_command_line_share_a_database(ws, world, spawn):
    flow = world.flow(PARROT)
    others = [spawn("run", flow, "hi", "--thread", f"cli{number}") for number in range(2)]
    turns = 0
    while turns < 3 or any(other.poll() is None for other in others):
        for thread in "ab":
            ws.run(flow, "hi", thread=thread, wait=False)
        turns += all(ws.wait(thread).status == "done" for thread in "ab")
    assert [len(ws.history(thread)) for thread in ("a", "b", "cli0", "cli1")] == [2 * turns, 2 * turns, 2, 2]


def test_a_pause_outlives_its_process_and_the_renaming_of_its_node(world, db, spawn):
    assert spawn("run", world.flow(PUBLISH), "owls", "--thread", "t").wait() == 0
    world.flow(PUBLISH.replace("vet", "check"))
    with Workspace(db, flows=world.folder) as restarted:
        assert said(restarted.resume("t", "reject"))[-1] == "shelved: "


def test_random_kills_duplicate_nothing_and_lose_nothing(db):
    harness = Path(__file__).parents[1] / "crash_harness.py"
    run = subprocess.run([sys.executable, harness, "--kills", "20", "--db", db], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert json.loads(run.stdout)["kills"] == 20
