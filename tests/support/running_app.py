"""The real app as a process of its own, with its own home, flows and database."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from branchline.service.programs.folders import examples_folder
from branchline.ui.server import is_serving, url_of

PATIENCE_SECONDS = 90


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


def require(found, what):
    """Skip on a developer's machine that lacks a program. In CI, fail."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found


def isolated_environment(home):
    """Our environment without the developer's models, settings, proxies or folders."""
    foreign = ("OPENAI_", "BRANCHLINE_", "LANGSMITH_", "LANGCHAIN_", "STREAMLIT_", "XDG_")
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(foreign) and not name.upper().endswith("_PROXY")
    }
    return kept | dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home))


class RunningApp:
    """`branchline app` in a folder that starts with a copy of the example flows."""

    def __init__(self, folder: Path):
        self.folder = folder
        self.flows = folder / "flows"
        self.db = folder / ".branchline" / "branchline.db"
        self.port = free_port()
        self.url = url_of(self.port)
        self.env = isolated_environment(folder / "home")
        self.process = None
        self.before_stop = []
        self._log = folder / "app.log"
        self._command = None
        self._log_start = 0
        (folder / "home").mkdir(parents=True)
        shutil.copytree(examples_folder(), self.flows, ignore=shutil.ignore_patterns("__pycache__"))

    def start(self, *options):
        """Start with these extra options. Change `env` first to give it variables."""
        command = [sys.executable, "-m", "branchline", "--port", str(self.port), "--no-browser", *options]
        return self.start_command(command)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def spawn(self, command):
        self._command = command
        self._log_start = len(self.log)
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                command, cwd=self.folder, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def start_with_streamlit(self, script):
        options = ["--server.port", str(self.port), "--server.headless", "true"]
        return self.start_command([sys.executable, "-m", "streamlit", "run", script, *options])

    def start_command(self, command):
        self.spawn(command)
        wait_until(lambda: self.process.poll() is not None or is_serving(self.port), "the app to start")
        assert self.process.poll() is None, f"the app did not start:\n{self.log}"
        return self

    def stop(self):
        if self.process is None:
            return
        for callback in self.before_stop:
            callback()
        process, self.process = self.process, None
        process.terminate()
        try:
            process.wait(PATIENCE_SECONDS)
        finally:
            process.kill()

    def restart(self):
        """Stop and start on the same port and data. Open pages go blank: `visit` them again."""
        self.stop()
        return self.start_command(self._command)

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8") if self._log.exists() else ""

    def announcement(self):
        """The document that the app printed when it was last started with --json."""

        def printed():
            assert self.process.poll() is None, f"the app ended:\n{self.log}"
            return re.search(r"^\{.*\}$", self.log[self._log_start :], re.MULTILINE)

        return json.loads(wait_until(printed, "the app's address")[0])

    def write_flow(self, name, text):
        path = self.flows / f"{name}.yaml"
        path.write_text(text, encoding="utf-8")
        return path

    def workspace(self, user="local"):
        """The app's data from this process, to prepare or inspect it. Use it in a `with`."""
        from branchline.service.workspace import Workspace

        return Workspace(flows=self.flows, user=user, demo=True)

    def delete_threads(self):
        """For tests that share this app, so that none finds another's cards in the inbox."""
        with self.workspace() as workspace:
            for thread in workspace.threads(limit=None):
                workspace.delete(thread.id)

    def cli(self, *arguments):
        """Run a command on the app's data, and return its JSON."""
        command = [sys.executable, "-m", "branchline", *arguments, "--json"]
        done = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, encoding="utf-8")
        assert done.stdout, done.stderr
        return json.loads(done.stdout)
