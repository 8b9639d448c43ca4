"""A lock file lasts as long as its lease, and removing it never lets two hold one lease."""

import hashlib
import subprocess
import sys

import pytest

from branchline import Workspace
from branchline.storage.connect import connect
from support.world import PAY

# One contender. `kept` locks as earlier releases do, which leave the file in place.
CONTEND = """
import hashlib, os, pathlib, sys
from filelock import FileLock, Timeout
from branchline.storage.file_leases import FileLeases

folder, way = pathlib.Path(sys.argv[1]), sys.argv[2]

def kept():
    lock = FileLock(folder / hashlib.sha256(b"t").hexdigest()[:32])
    try:
        return lock.acquire(blocking=False).lock
    except Timeout:
        return None

print(flush=True)
input()
won = 0
while won < 500:
    if lease := kept() if way == "kept" else FileLeases(folder).take("t"):
        (folder / "inside").mkdir()
        (folder / "inside").rmdir()
        lease.release()
        won += 1
"""


@pytest.fixture
def locks(tmp_path):
    return tmp_path / "data.db-locks"


def test_threads_leave_no_lock_file(world, tmp_path, locks):
    with Workspace(tmp_path / "data.db", flows=world.folder) as ws:
        for thread in "abc":
            ws.run(world.flow(PAY), "ann", thread=thread)
        ws.resume("a", "approve")
        ws.delete("b")
        assert list(locks.iterdir()) == []


def test_closing_removes_what_others_left_but_not_what_they_hold(tmp_path, locks):
    holder, other = connect(tmp_path / "data.db"), connect(tmp_path / "data.db")
    lease = holder.try_lease("held")
    (locks / ("0" * 32)).touch()
    other.close()
    assert [file.name for file in locks.iterdir()] == [hashlib.sha256(b"held").hexdigest()[:32]]
    assert holder.try_lease("held") is None
    lease.release()
    holder.close()


def test_a_second_release_leaves_the_next_holder_alone(tmp_path):
    db = connect(tmp_path / "data.db")
    first = db.try_lease("t")
    first.release()
    second = db.try_lease("t")
    first.release()
    assert db.try_lease("t") is None
    second.release()
    db.close()


@pytest.mark.slow
def test_processes_that_remove_the_file_and_ones_that_keep_it_shut_each_other_out(locks):
    locks.mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    contenders = [subprocess.Popen([sys.executable, "-c", CONTEND, locks, way], **pipes) for way in ("kept", "a", "b")]
    for each in contenders:
        each.stdout.readline()
    for each in contenders:
        each.stdin.write(b"\n")
        each.stdin.flush()
    assert [(each.communicate()[1], each.returncode) for each in contenders] == [(b"", 0)] * 3
