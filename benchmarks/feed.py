"""What an open page costs while nothing happens, and how soon it shows what another process did."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.measuring import Result
from benchmarks.servers import chromium
from support.running_app import RunningApp

PARROT = "nodes:\n  say: {type: reply, text: 'Heard {{ input }}.'}\n"
REVIEW = "nodes:\n  review: {type: approval, message: Send it?}\n"
# Each page, and words that show it to have loaded.
PAGES = {"/run?thread=t": "Heard hello.", "/design?flow=parrot": "No problems", "/inbox": "Send it?"}
# Gives the time of day at the first frame that has the text. The page and this process share the machine's clock.
AWAIT_TEXT = """(anchor, text) => {
    const root = anchor.getRootNode();
    window.shown = new Promise((resolve, reject) => {
        setTimeout(() => reject("the text did not appear"), 30000);
        const observer = new MutationObserver(() => {
            if (![...root.children].some((child) => child.textContent.includes(text))) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
        });
        observer.observe(root, { subtree: true, childList: true, characterData: true });
    });
}"""


def _opened(browser: Browser, url: str, words: str) -> tuple[Page, list[object]]:
    """The page, and all that it sends: a Streamlit rerun is a message on a socket, and counts as a request."""
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    sent: list[object] = []
    page.on("request", lambda request: sent.append(request))
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.goto(url)
    page.get_by_text(words).first.wait_for()
    return page, sent


def changes(folder: Path, scale: float) -> Iterator[Result]:
    with RunningApp(folder) as app, app.workspace() as workspace, chromium() as browser:
        workspace.run(app.write_flow("parrot", PARROT), "hello", thread="t")
        workspace.run(app.write_flow("review", REVIEW), "hello")
        app.start()
        pages, sent = zip(*(_opened(browser, app.url + path, words) for path, words in PAGES.items()), strict=True)
        run, *others = pages

        run.wait_for_timeout(3000)
        for each in sent:
            each.clear()
        run.wait_for_timeout(60_000 * scale)
        yield Result(
            "an idle page: the busiest of Run, Design and Inbox", "requests a minute", max(map(len, sent)) / scale
        )

        for page in others:
            page.close()
        samples = []
        for number in range(15 if scale >= 1 else 3):
            run.get_by_text("Heard ").first.evaluate(AWAIT_TEXT, f"Heard {number}.")
            began = time.time() * 1000
            workspace.run("parrot", str(number), thread="t")
            samples.append(run.evaluate("window.shown") - began)
            # Uneven, so that the changes do not keep step with the app's looks at the database.
            run.wait_for_timeout(500 + 37 * number)
        yield Result("a turn in another process, from its start to the Run page", "ms", statistics.median(samples))
