"""A turn of a long chat, in the app and over HTTP. The scripted model is sent the latest 20 messages."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

import psutil
from langgraph_sdk import get_sync_client
from langgraph_sdk.client import SyncLangGraphClient
from playwright.sync_api import Page

from benchmarks.databases import Site
from benchmarks.feed import AWAIT_TEXT
from benchmarks.measuring import Result, milliseconds
from benchmarks.peers import HALF_A_TURN
from benchmarks.servers import branchline, chromium, serving
from branchline import Workspace

FLOW = """
nodes:
  answer: {type: llm, history: 20}
demo:
  - text: "Heard {{ input }}."
"""
_WARM_UP = 3
_numbers = count()


def _over_http(client: SyncLangGraphClient, thread: str) -> float:
    def turn() -> None:
        sent = {"messages": [("user", HALF_A_TURN)]}
        *_, last = client.runs.stream(thread, "flow", input=sent, stream_mode="updates")
        assert last.data["answer"]["messages"][0]["content"] == f"Heard {HALF_A_TURN}."

    return milliseconds(turn)


def _in_the_app(page: Page) -> float:
    text, box = f"{HALF_A_TURN} {next(_numbers)}", page.get_by_label("Message", exact=True)
    box.fill(text)
    box.evaluate(AWAIT_TEXT, f"Heard {text}.")
    began = time.time() * 1000
    box.press("Enter")
    elapsed = float(page.evaluate("window.shown")) - began
    # The timeline and the state panel follow. They count in the server's time.
    page.wait_for_timeout(400)
    return elapsed


def _measured(server: psutil.Process, rounds: int, turns: list[Callable[[], float]]) -> list[list[float]]:
    """For each kind of turn the median time, and the mean of the server's processor time, whose clock is coarse."""

    def sample(turn: Callable[[], float]) -> tuple[float, float]:
        before = sum(server.cpu_times()[:2])
        return turn(), (sum(server.cpu_times()[:2]) - before) * 1000

    samples = list(zip(*[[sample(turn) for turn in turns] for _ in range(_WARM_UP + rounds)][_WARM_UP:], strict=True))
    return [
        [statistics.median(elapsed for elapsed, _ in each) for each in samples],
        [statistics.fmean(used for _, used in each) for each in samples],
    ]


def turns(site: Site, scale: float) -> Iterator[Result]:
    database, flows = site.new_database(), site.flows(FLOW)
    lengths = {"long": round(10_000 * scale), "short": round(1000 * scale)}
    work, peer = f"turn {lengths['long']:,} of a chat", f"our turn {lengths['short']:,}"
    with Workspace(database, flows=flows, demo=True) as workspace:
        for thread, length in lengths.items():
            for _ in range(length):
                workspace.abridged(messages=0).run("flow", HALF_A_TURN, thread=thread)

    with (
        serving(flows, branchline("serve", "--demo", "--db", database, "--flows", flows), "/ok") as (server, url),
        get_sync_client(url=url, api_key=None) as client,
    ):
        streamed = [partial(_over_http, client, thread) for thread in lengths]
        elapsed, _ = _measured(server, 51 if scale >= 1 else 3, [*streamed])
    yield Result(f"{work}, over HTTP with `stream_mode=updates`", "ms", *elapsed, peer, 2)

    command = branchline("--no-browser", "--demo", "--db", database, "--flows", flows)
    with serving(flows, command, "/_stcore/health") as (server, url), chromium() as browser:
        pages = {thread: browser.new_page(viewport={"width": 1280, "height": 800}) for thread in lengths}
        for thread, page in pages.items():
            page.goto(f"{url}/run?thread={thread}")
            page.get_by_role("listbox").wait_for()
        elapsed, used = _measured(server, 31 if scale >= 1 else 3, [partial(_in_the_app, p) for p in pages.values()])
    yield Result(f"{work}, in the app: from Enter to the reply", "ms", *elapsed, peer, 2)
    yield Result(f"{work}, in the app: all that the server does", "ms of CPU", *used, peer, 2)
