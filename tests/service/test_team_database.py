"""Several instances on one PostgreSQL, a restart of it, and moving data between databases."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from branchline import Refused, Workspace
from branchline.cli import main
from branchline.storage.connect import connect
from branchline.storage.migrations import tables
from support.running_app import wait_until
from support.world import PARROT, PAY, PAY_AGENT, said

pytestmark = pytest.mark.slow


@pytest.fixture
def instances(postgres, world):
    url = postgres.new_database()
    with Workspace(url, flows=world.folder) as one, Workspace(url, flows=world.folder) as two:
        yield one, two
        for switch in ("hang", "dawdle"):
            world.clear(switch)


def test_a_thread_paused_on_one_instance_resumes_on_another_and_only_one_runs_it(instances, world):
    one, two = instances
    one.run(world.flow(PAY), "ann", thread="t")
    world.set("hang")
    two.resume("t", "approve", wait=False)
    assert one.state("t").status == "running"
    with pytest.raises(Refused, match="is running"):
        one.resume("t")
    world.clear("hang")
    assert (said(one.wait("t"))[-1], world.paid()) == ("paid ann", ["ann"])


def test_a_run_that_outlives_a_restart_records_its_effect_but_writes_nothing_more(instances, postgres, world):
    one, two = instances
    one.run(world.flow(PAY), "ann", thread="t")
    world.set("hang")
    one.resume("t", "approve", wait=False)
    wait_until(world.paid, "the payment")
    postgres.stop()
    postgres.start()
    assert two.resume("t").pending[0].kind == "unknown_outcome"
    points = two.history("t")
    world.clear("hang")
    one.close()
    assert (two.history("t"), two.state("t").status) == (points, "paused")
    assert (said(two.resume("t", "approve")), world.paid()) == (["ann", "paid ann"], ["ann"])


def test_a_run_that_lost_its_lease_starts_no_effect(instances, postgres, world):
    one, two = instances
    world.set("slow.py", (world.folder / "world.py").read_text() + "\ndef quote(): return stumble() or 1")
    one.run(world.flow(PAY.replace("world.py:fee", "slow.py:quote")), "ann", thread="t")
    world.set("dawdle")
    one.resume("t", "approve", wait=False)
    postgres.stop()
    postgres.start()
    assert two.state("t").interrupted
    world.clear("dawdle")
    one.close()
    assert world.paid() == []
    assert (two.resume("t").status, world.paid()) == ("done", ["ann"])


@pytest.mark.parametrize("url", ["postgresql://me:hunter2@127.0.0.1:{port}/nothing", "postgresql://me:hunter2@[/x"])
def test_a_bad_url_is_refused_without_its_password(postgres, url):
    with pytest.raises(Refused, match="--db") as refusal:
        connect(url.format(port=postgres.port))
    assert "hunter2" not in str(refusal.value)


def snapshot(ws):
    threads = ws.threads()
    histories = {each.id: ws.history(each.id) for each in threads}
    views = [ws.state(thread, point.id) for thread, points in histories.items() for point in points]
    details = [(ws.state(each.id), ws.branches(each.id), ws.effects(each.id)) for each in threads]
    return threads, histories, views, details, ws.inbox(), ws.audit(), list(ws.memory.all(()))


def test_migrating_there_and_back_keeps_everything_and_the_pauses_still_work(postgres, world, tmp_path):
    laptop, server, back = str(tmp_path / "laptop.db"), postgres.new_database(), str(tmp_path / "back.db")
    two_calls = "demo:\n- {after: pay, text: ok}\n- calls: [{tool: pay, args: {to: a}}, {tool: pay, args: {to: b}}]"
    with Workspace(laptop, flows=world.folder) as ws:
        for word in "abc":
            ws.run(world.flow(PARROT, "parrot"), word, thread="chat")
        ws.fork("chat", ws.history("chat")[2].id)
        ws.run(world.flow("nodes: {n: {type: remember, key: k, value: 茶}}", "note"), thread="note")
        first, _ = ws.as_user("ann.lee").run(world.flow(PAY_AGENT + two_calls), "go", thread="half").pending
        ws.resume("half", "approve", pause=first.id)
        expected = snapshot(ws)
    assert main(["migrate", laptop, server]) == main(["migrate", server, back]) == 0
    assert main(["migrate", laptop, server]) == 2
    for location in (server, back):
        with Workspace(location, flows=world.folder) as ws:
            assert snapshot(ws) == expected
            assert said(ws.resume("half", "approve"))[2:] == ["paid a", "paid b", "ok"]
    assert world.paid() == ["a", "b", "b"]


def test_migrate_knows_every_table():
    db = connect("memory")
    created = {row["name"] for row in db.rows("SELECT name FROM sqlite_master WHERE type = 'table'")}
    assert created - {table.name for table in tables()} == {"branchline_migrations", "sqlite_sequence"}


def test_clients_on_two_instances_lose_and_double_nothing_when_one_is_killed(postgres):
    harness = Path(__file__).parents[1] / "load_harness.py"
    options = ["--clients", "4", "--seconds", "8", "--db", postgres.new_database()]
    run = subprocess.run([sys.executable, harness, *options], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert json.loads(run.stdout)["decisions"] >= 4
