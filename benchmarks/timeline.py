"""The timeline of a long thread: what the server does for it, and how long the page takes to show it."""

import uuid
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import cycle, islice

from langgraph.checkpoint.base import BaseCheckpointSaver
from playwright.sync_api import Page

from benchmarks import engine, peers
from benchmarks.databases import Site
from benchmarks.measuring import Result, milliseconds, taking_turns
from benchmarks.servers import branchline, chromium, serving
from branchline import Workspace
from branchline.storage.connect import connect
from branchline.storage.shapes import Shapes
from branchline.ui.timeline import payloads

# Its turns have routine steps between others, so that the timeline has a fold in each.
WORKING_FLOW = """
state: {n: integer}
nodes:
  count: {type: set, values: {n: "{{ n + 1 }}"}, next: [{if: n % 3, to: count}, {to: answer}]}
  answer: {type: reply, text: "Counted to {{ n }}"}
"""
_TURNS_RUN = 40
# In the page: from a change of address to the frame in which the timeline's last line has its label.
OPEN = """async (list, [thread, label]) => {
    const root = list.getRootNode();
    const started = performance.now();
    history.pushState(null, "", `?thread=${thread}`);
    dispatchEvent(new PopStateEvent("popstate"));
    while (!root.querySelector(".tl-line[aria-selected=true]")?.textContent.includes(label)) {
        if (performance.now() - started > 30000) throw new Error("the timeline did not show");
        await new Promise(requestAnimationFrame);
    }
    await new Promise((resolve) => setTimeout(resolve));
    return performance.now() - started;
}"""


def _lengthen(database: str, thread: str, count: int) -> None:
    """Puts copies of a thread's points before them, until it has `count`. The timeline reads no checkpoint."""
    with closing(connect(database)) as db:
        with db.transaction():
            run = db.rows("SELECT * FROM points WHERE thread = ? ORDER BY number", thread)
            rows = [*(row | {"id": str(uuid.uuid4())} for row in islice(cycle(run), count - len(run))), *run]
            for parent, row in zip([None, *(row["id"] for row in rows)], rows, strict=False):
                row["parent"] = parent
                del row["number"]
            db.execute("DELETE FROM points WHERE thread = ?", thread)
            db.insert_many("points", rows)
        if db.dialect == "postgresql":
            # As its autovacuum would have, while such a thread grew.
            db.execute("ANALYZE points")
        with db.transaction():
            Shapes(db).rebuild(thread)


def _as_the_page_does(workspace: Workspace, thread: str, count: int) -> float:
    def work() -> None:
        assert len(payloads.shape(workspace, thread).routine) == count
        assert len(payloads.rows(workspace, thread, workspace.history(thread, offset=count - 100, limit=100))) == 100

    return milliseconds(work)


def against_history(site: Site, scale: float) -> Iterator[Result]:
    count, database = round(10_000 * scale), site.new_database()
    with site.workspace(peers.loop_flow(199), database) as workspace, closing(connect(site.new_database())) as plain:
        workspace.run("flow", thread="t")
        _lengthen(database, "t", count)
        saver: BaseCheckpointSaver[str] = plain.saver
        graph = peers.loop(count - 2).compile(checkpointer=saver)
        graph.invoke({"n": 0}, engine.config("t"))
        if plain.dialect == "postgresql":
            plain.execute("ANALYZE checkpoints, checkpoint_blobs, checkpoint_writes")

        def every_snapshot() -> None:
            assert sum(1 for _ in graph.get_state_history(engine.config("t"))) == count

        times = taking_turns(5, lambda: _as_the_page_does(workspace, "t", count), lambda: milliseconds(every_snapshot))
    work = f"the timeline of {count:,} checkpoints: all lanes, 100 labels"
    yield Result(work, "ms", *times, "get_state_history", 1 / 200)


def tenfold(site: Site, scale: float) -> Iterator[Result]:
    database, flows = site.new_database(), site.flows(WORKING_FLOW)
    counts = {"long": round(100_000 * scale), "short": round(10_000 * scale)}
    work, peer = f"the timeline of {counts['long']:,} checkpoints", "ours at a tenth"
    with Workspace(database, flows=flows) as workspace:
        for number, (thread, count) in enumerate(counts.items()):
            for _ in range(_TURNS_RUN + number):
                workspace.run("flow", "Count", thread=thread)
            _lengthen(database, thread, count)
        times = taking_turns(21, *(lambda each=each: _as_the_page_does(workspace, *each) for each in counts.items()))
    yield Result(f"{work}: all lanes, 100 labels", "ms", *times, peer, 2)

    def opened(page: Page, number: int, thread: str) -> float:
        label = f"Counted to {3 * (_TURNS_RUN + number)}"
        elapsed = float(page.get_by_role("listbox").evaluate(OPEN, [thread, label]))
        # Lets the rest of the page finish, so that it does not slow the next.
        page.wait_for_timeout(200)
        return elapsed

    with ExitStack() as stack:
        command = branchline("--no-browser", "--db", database)
        _, address = stack.enter_context(serving(flows, command, "/_stcore/health"))
        page = stack.enter_context(chromium()).new_page(viewport={"width": 1280, "height": 800})
        page.goto(f"{address}/run?thread=short")
        page.get_by_role("listbox").wait_for()
        samplers = (lambda each=each: opened(page, *each) for each in enumerate(counts))
        times = taking_turns(11 if scale >= 1 else 3, *samplers)
    yield Result(f"{work}, from opening it on the Run page to its labels", "ms", *times, peer, 2)
