"""Our servers beside `langgraph dev`, which is installed for this alone, with its telemetry and version checks off."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import httpx
import psutil
from langgraph_sdk import get_sync_client
from platformdirs import user_cache_path
from playwright.sync_api import Browser, sync_playwright
from uv import find_uv_bin

from benchmarks import peers
from benchmarks.measuring import Result, milliseconds, taking_turns
from branchline.ui.desktop.programs import find_browser
from support.run_page import button, chat
from support.running_app import free_port, isolated_environment, wait_until

DEV = "langgraph dev"
_QUIET = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true", "LANGSMITH_TRACING": "false"}


def install_dev_server() -> Path:
    home = user_cache_path("branchline") / f"benchmark-peer-{version('langgraph')}"
    if not (home / "bin" / "langgraph").exists():
        packages = ["langgraph-cli[inmem]", f"langgraph=={version('langgraph')}"]
        subprocess.run([find_uv_bin(), "venv", "--quiet", "--clear", "--python", sys.executable, home], check=True)
        install = [find_uv_bin(), "pip", "install", "--quiet", "--compile-bytecode", "--python", home]
        subprocess.run([*install, *packages], check=True)
    return home / "bin" / "langgraph"


@contextmanager
def serving(
    folder: Path, command: list[str | Path], health: str, port_option: str = "--port"
) -> Iterator[tuple[psutil.Popen, str]]:
    port = free_port()
    url, environment = f"http://127.0.0.1:{port}", isolated_environment(folder / "home") | _QUIET
    with (folder / "server.log").open("a") as log:
        process = psutil.Popen([*command, port_option, str(port)], cwd=folder, env=environment, stdout=log, stderr=log)

    def answers() -> bool:
        assert process.poll() is None, (folder / "server.log").read_text()
        with suppress(httpx.TransportError):
            return probe.get(url + health).is_success
        return False

    try:
        with httpx.Client(trust_env=False) as probe:
            wait_until(answers, "the server")
        yield process, url
    finally:
        with suppress(psutil.NoSuchProcess):
            for each in [process, *process.children(recursive=True)]:
                each.kill()
        process.wait()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser(), args=["--disable-gpu"])


def branchline(*words: str | Path) -> list[str | Path]:
    return [sys.executable, "-m", "branchline", *words]


def _prepare(folder: Path) -> list[str | Path]:
    """Writes the review flow for both servers, and returns the dev server's command."""
    (folder / "flows").mkdir()
    (folder / "flows" / "review.yaml").write_text(peers.REVIEW_FLOW)
    shutil.copy(peers.__file__, folder)
    (folder / "langgraph.json").write_text(
        json.dumps({"dependencies": ["."], "graphs": {"review": "./peers.py:review_graph"}})
    )
    return [install_dev_server(), "dev", "--no-browser", "--no-reload", "--host", "127.0.0.1"]


def _approve_once(url: str) -> float:
    with get_sync_client(url=url, api_key=None) as client:
        thread = client.threads.create()["thread_id"]
        assert "__interrupt__" in client.runs.wait(thread, "review", input={"messages": [("user", "hello")]})

        def approve() -> None:
            done = client.runs.wait(thread, "review", command={"resume": {"type": "approve"}})
            assert done["messages"][-1]["content"] == "sent"

        return milliseconds(approve)


def approval(folder: Path, scale: float) -> Iterator[Result]:
    dev = _prepare(folder)
    with serving(folder, branchline("serve"), "/ok") as (_, ours), serving(folder, dev, "/ok") as (_, theirs):
        times = taking_turns(11 if scale >= 1 else 3, lambda: _approve_once(ours), lambda: _approve_once(theirs))
    yield Result("approve to finished, over HTTP", "ms", *times, DEV, 1 / 10)


def _megabytes(process: psutil.Process) -> float:
    return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]) / 1e6


def start(folder: Path, scale: float) -> Iterator[Result]:
    """Ours is ready when Chromium can type a message; the dev server, which has no page, when it answers /ok."""
    dev, memory = _prepare(folder), {}

    def start_ours() -> float:
        page, started = browser.new_page(), time.perf_counter()
        with serving(folder, branchline("--no-browser", "--db", "memory"), "/_stcore/health") as (process, url):
            page.goto(url)
            page.get_by_label("Message", exact=True).fill("hello")
            seconds = time.perf_counter() - started
            button(page, "Send").click()
            button(page, "Approve").click()
            chat(page).get_by_text("sent").wait_for()
            memory["ours"] = _megabytes(process)
            page.close()
        return seconds

    def start_theirs() -> float:
        started = time.perf_counter()
        with serving(folder, dev, "/ok") as (process, url):
            seconds = time.perf_counter() - started
            _approve_once(url)
            memory["theirs"] = _megabytes(process)
        return seconds

    with chromium() as browser:
        times = taking_turns(3 if scale >= 1 else 1, start_ours, start_theirs)
    yield Result("start to a usable Run page", "s", *times, DEV, 1)
    yield Result("server memory after one run", "MB", memory["ours"], memory["theirs"], DEV, 1)
