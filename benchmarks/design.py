"""An edit on the Design page, on a 200-node and a 10-node flow, both open in one Chromium with the YAML editor.

The clock runs in the page, from the key press to the first frame in which the canvas shows the edit.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.measuring import Result, taking_turns
from benchmarks.servers import chromium
from support.design_page import DesignPage
from support.running_app import RunningApp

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


def edits(folder: Path, scale: float) -> Iterator[Result]:
    with RunningApp(folder) as app, chromium() as browser:
        app.start()
        designs = []
        for size in (200, 10):
            app.write_flow(f"nodes_{size}", flow_text(size))
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.goto(f"{app.url}/design?flow=nodes_{size}")
            designs.append(design := DesignPage(page))
            design.button("YAML").click()
            design.node("n1").click()
        for name, edit in EDITS.items():
            times = taking_turns(11 if scale >= 1 else 1, *(partial(edit, design) for design in designs))
            yield Result(f"designing 200 nodes: {name}", "ms", *times, "ours at 10 nodes", 2)
