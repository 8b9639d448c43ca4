"""From the command to a page that can be used, and the server's memory after one run."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
from playwright.sync_api import Page

from benchmarks.measuring import Result, taking_turns
from benchmarks.servers import DEV, approve_once, bare_streamlit, branchline, chromium, prepare, serving
from support.run_page import button, chat

# Looks on every frame. Playwright's own waiting soon looks only twice a second.
WAIT_FOR = """(selector) => new Promise((resolve, reject) => {
    setTimeout(() => reject(`no ${selector}`), 60000);
    const roots = () => [document, ...[...document.querySelectorAll("div")].map((each) => each.shadowRoot)];
    const look = () => (roots().some((r) => r?.querySelector(selector)) ? resolve() : requestAnimationFrame(look));
    look();
})"""


def _megabytes(process: psutil.Process) -> float:
    return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]) / 1e6


def _open(page: Page, url: str, selector: str) -> None:
    page.goto(url, wait_until="commit")
    page.evaluate(WAIT_FOR, selector)


def start(folder: Path, scale: float) -> Iterator[Result]:
    """Ours is ready when Chromium shows its message box; the dev server, which has no page, when it answers /ok."""
    dev = prepare(folder)
    seen: dict[str, list[float]] = {"answering": [], "our memory": [], "their memory": []}

    def start_ours() -> float:
        with browser.new_page() as page:
            started = time.perf_counter()
            with serving(folder, branchline("--no-browser", "--db", "memory"), "/_stcore/health") as (process, url):
                seen["answering"].append(time.perf_counter() - started)
                _open(page, url, "textarea[aria-label='Message']:enabled")
                seconds = time.perf_counter() - started
                page.get_by_label("Message", exact=True).fill("hello")
                button(page, "Send").click()
                button(page, "Approve").click()
                chat(page).get_by_text("sent").wait_for()
                seen["our memory"].append(_megabytes(process))
        return seconds

    def start_theirs() -> float:
        started = time.perf_counter()
        with serving(folder, dev, "/ok") as (process, url):
            seconds = time.perf_counter() - started
            approve_once(url)
            seen["their memory"].append(_megabytes(process))
        return seconds

    def start_bare() -> float:
        with browser.new_page() as page:
            started = time.perf_counter()
            with bare_streamlit(folder) as (_, url):
                _open(page, url, "[data-testid='stButton'] button:enabled")
                return time.perf_counter() - started

    with chromium() as browser:
        ours, theirs, bare = taking_turns(7 if scale >= 1 else 1, start_ours, start_theirs, start_bare)
    answering, our_memory, their_memory = map(statistics.median, seen.values())
    yield Result("start to a usable Run page", "s", ours, theirs, DEV, 1)
    yield Result("start to a usable Run page", "s", ours, bare, "one Streamlit button", 1.2)
    yield Result("start to answering requests", "s", answering, theirs, DEV)
    yield Result("server memory after one run", "MB", our_memory, their_memory, DEV, 1)
