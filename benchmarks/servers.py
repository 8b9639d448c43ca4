"""Our servers beside `langgraph dev`, which is installed for this alone, with its telemetry and version checks off."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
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
from support.running_app import free_port, isolated_environment, wait_until

DEV = "langgraph dev"
_QUIET = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true", "LANGSMITH_TRACING": "false"}
_BARE_APP = """
import streamlit as st
st.session_state.clicks = st.session_state.get("clicks", 0) + st.button("More")
st.text(f"clicks {st.session_state.clicks}")
"""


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


def bare_streamlit(folder: Path) -> AbstractContextManager[tuple[psutil.Popen, str]]:
    (folder / "bare.py").write_text(_BARE_APP)
    command: list[str | Path] = [sys.executable, "-m", "streamlit", "run", "bare.py", "--server.headless=true"]
    command += ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false", "--runner.postScriptGC=false"]
    return serving(folder, command, "/_stcore/health", "--server.port")


def prepare(folder: Path) -> list[str | Path]:
    """Writes the review flow for both servers, and returns the dev server's command."""
    (folder / "flows").mkdir()
    (folder / "flows" / "review.yaml").write_text(peers.REVIEW_FLOW)
    shutil.copy(peers.__file__, folder)
    (folder / "langgraph.json").write_text(
        json.dumps({"dependencies": ["."], "graphs": {"review": "./peers.py:review_graph"}})
    )
    return [install_dev_server(), "dev", "--no-browser", "--no-reload", "--host", "127.0.0.1"]


def approve_once(url: str) -> float:
    with get_sync_client(url=url, api_key=None) as client:
        thread = client.threads.create()["thread_id"]
        assert "__interrupt__" in client.runs.wait(thread, "review", input={"messages": [("user", "hello")]})

        def approve() -> None:
            done = client.runs.wait(thread, "review", command={"resume": {"type": "approve"}})
            assert done["messages"][-1]["content"] == "sent"

        return milliseconds(approve)


def approval(folder: Path, scale: float) -> Iterator[Result]:
    dev = prepare(folder)
    with serving(folder, branchline("serve"), "/ok") as (_, ours), serving(folder, dev, "/ok") as (_, theirs):
        times = taking_turns(11 if scale >= 1 else 3, lambda: approve_once(ours), lambda: approve_once(theirs))
    yield Result("approve to finished, over HTTP", "ms", *times, DEV, 1 / 10)
