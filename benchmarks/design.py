"""Time an edit on the Design page, on a 10-node and a 200-node flow: python benchmarks/design.py [SMALL LARGE]

Both flows are open in one Chromium, with the YAML editor beside the canvas, and take turns, so that other load on the
machine falls on both alike. The clock runs in the page, from the key press to the first frame in which the canvas shows
the edit. Exits with 1 if the large flow's median is over twice the small one's.
"""

import statistics
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from shutil import which

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.design_page import DesignPage
from support.running_app import RunningApp

ROUNDS = 21
WARM_UP = 3
MOST_RATIO = 2

START_CLOCK = """(canvas) => {
    const words = () => [...canvas.querySelectorAll("[data-node]")].map((node) => node.textContent).join();
    const before = words();
    let pressed;
    addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
    window.shown = new Promise((resolve) => {
        const observer = new MutationObserver(() => {
            if (words() === before) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - pressed)));
        });
        observer.observe(canvas, { subtree: true, childList: true, characterData: true });
    });
}"""


def flow_text(size: int) -> str:
    """A chain of replies, in which every fifth node is an approval that can loop back."""
    lines = ["state:", "  ok: boolean", "nodes:"]
    for number in range(size):
        following = f"n{number + 1}" if number + 1 < size else "end"
        lines += [f"  # Step {number}.", f"  n{number}:"]
        if number % 5 == 4:
            lines += ["    type: approval", f"    message: Go on after {number}?", "    output: ok", "    next:"]
            lines += [f"      - {{if: ok, to: {following}}}", f"      - {{to: n{number - 2}}}"]
        else:
            lines += ["    type: reply", f"    text: Step {number} for {{{{ user }}}} ok", f"    next: {following}"]
    return "\n".join(lines) + "\n"


def timed_press(design: DesignPage, key: str) -> float:
    design.root.locator(".canvas").evaluate(START_CLOCK)
    design.page.keyboard.press(key)
    milliseconds = float(design.page.evaluate("window.shown"))
    design.expect_status("Draft kept")
    return milliseconds


def type_in_a_form(design: DesignPage) -> float:
    design.box("nodes.n1.text").press("End")
    return timed_press(design, "a")


def type_in_the_yaml(design: DesignPage) -> float:
    design.yaml.locator(".cm-line", has_text="text: Step 2 ").click()
    design.page.keyboard.press("End")
    return timed_press(design, "a")


def press_on_a_node(key: str, design: DesignPage) -> float:
    design.node("n3").click()
    milliseconds = timed_press(design, key)
    timed_press(design, "Control+z")
    return milliseconds


EDITS: dict[str, Callable[[DesignPage], float]] = {
    "a key in a form": type_in_a_form,
    "a key in the YAML": type_in_the_yaml,
    "deleting a node": partial(press_on_a_node, "Delete"),
    "duplicating a node": partial(press_on_a_node, "Control+d"),
}


def medians(designs: list[DesignPage], edit: Callable[[DesignPage], float]) -> list[float]:
    rounds = [[edit(design) for design in designs] for _ in range(WARM_UP + ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds[WARM_UP:], strict=True)]


def main(sizes: list[int]) -> int:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        app = RunningApp(Path(folder)).start()
        try:
            browser = playwright.chromium.launch(executable_path=which("chromium"), args=["--disable-gpu"])
            designs = []
            for size in sizes:
                app.write_flow(f"nodes_{size}", flow_text(size))
                page = browser.new_page(viewport={"width": 1280, "height": 800})
                page.goto(f"{app.url}/design?flow=nodes_{size}")
                designs.append(design := DesignPage(page))
                design.button("YAML").click()
                design.node("n1").click()
            results = {name: medians(designs, edit) for name, edit in EDITS.items()}
        finally:
            app.stop()
    for name, (small, large) in results.items():
        print(f"{name}: {small:.0f} ms at {sizes[0]} nodes, {large:.0f} ms at {sizes[1]}, {large / small:.2f} times")
    return int(any(large > MOST_RATIO * small for small, large in results.values()))


if __name__ == "__main__":
    sys.exit(main([int(size) for size in sys.argv[1:]] or [10, 200]))
