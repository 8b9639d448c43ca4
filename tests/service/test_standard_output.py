"""With --json, standard output is one document, whatever a flow's code prints."""

import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

NOISY = """
import atexit, os, subprocess, sys, threading, time

print("on import")
atexit.register(print, "at exit")
atexit.register(os.write, 1, b"at the very end")

def chatter():
    while True:
        os.write(1, b".")
        time.sleep(0.001)

def work(state):
    subprocess.run([sys.executable, "-c", "print('from a child')"])
    os.system("echo from a shell")
    sys.__stdout__.write("past the redirection")
    threading.Thread(target=chatter, daemon=True).start()
"""
NOISE = ["on import", "at exit", "at the very end", "from a child", "from a shell", "past the redirection"]


@pytest.mark.parametrize(
    ("command", "key"), [(["run", "flow", "你好"], "state"), (["test", "flow"], "passed"), (["run", "nope"], "error")]
)
def test_what_a_flows_code_prints_goes_to_standard_error(world, command, key):
    world.set("noisy.py", NOISY)
    world.flow("nodes:\n  work: {type: python, call: 'noisy.py:work'}\n")
    world.flow("tests:\n  runs:\n    steps: [{say: hi, expect: {status: done}}]\n", "flow.test")
    done = subprocess.run(
        [sys.executable, "-m", "branchline", *command, "--json", "--flows", world.folder],
        capture_output=True,
        encoding="utf-8",
    )
    assert key in json.loads(done.stdout)
    assert [noise for noise in NOISE if noise in done.stderr] == ([] if key == "error" else NOISE)
