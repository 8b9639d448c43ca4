"""A click on the timeline, beside a click on a page that holds one Streamlit button."""

from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Locator

from benchmarks import engine, peers
from benchmarks.measuring import Result, taking_turns
from benchmarks.servers import bare_streamlit, branchline, chromium, serving

# In the page: from the press of the mouse to the frame after the text has changed.
START_CLOCK = """(watched) => {
    const before = watched.textContent;
    let pressed;
    addEventListener("pointerdown", (event) => (pressed = event.timeStamp), { capture: true, once: true });
    window.shown = new Promise((resolve, reject) => {
        setTimeout(() => reject("the text did not change"), 30000);
        const observer = new MutationObserver(() => {
            if (watched.textContent === before) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - pressed)));
        });
        observer.observe(watched, { subtree: true, childList: true, characterData: true });
    });
}"""


def _timed_click(target: Locator, watched: Locator) -> float:
    watched.evaluate(START_CLOCK)
    target.click()
    elapsed = float(target.page.evaluate("window.shown"))
    # Lets the rest of the page finish, so that it does not slow the other page's click.
    target.page.wait_for_timeout(500)
    return elapsed


def click(folder: Path, scale: float) -> Iterator[Result]:
    count = round(10_000 * scale)
    with engine.ours(folder, peers.loop_flow(count - 1)) as workspace:
        workspace.run("flow", thread="t")
    with (
        serving(folder, branchline("--no-browser", "--db", folder / "ours.db"), "/_stcore/health") as (_, ours),
        bare_streamlit(folder) as (_, theirs),
        chromium() as browser,
    ):
        page, bare = (browser.new_page(viewport={"width": 1280, "height": 800}) for _ in range(2))
        page.goto(f"{ours}/run?thread=t")
        bare.goto(theirs)
        page.get_by_role("tab", name="State").click()
        state = page.get_by_role("region", name="State at this point")
        state.get_by_text(str(count - 1)).first.wait_for()
        page.get_by_role("button", name="Fold routine steps").click()
        # Another part of the timeline each time, so that no state has been fetched before.
        positions = iter(range(count - 10, 0, -(count // 20)))

        def click_ours() -> float:
            position = next(positions)
            page.get_by_role("listbox").evaluate(
                f"list => list.scrollTop = list.scrollHeight * {(position - 3) / count}"
            )
            return _timed_click(page.locator(f"[aria-posinset='{position}']").filter(has_text="Set n"), state)

        button, text = bare.get_by_role("button", name="More"), bare.get_by_test_id("stText")
        times = taking_turns(15 if scale >= 1 else 3, click_ours, lambda: _timed_click(button, text))
    yield Result(f"click to a checkpoint's state, at {count:,}", "ms", *times, "a bare Streamlit click", 1.5)
