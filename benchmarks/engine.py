"""The engine and its storage, beside plain LangGraph on SqliteSaver with `sync` durability."""

import sqlite3
import statistics
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from benchmarks import peers
from benchmarks.measuring import Result, milliseconds, taking_turns
from branchline import Workspace

PLAIN = "plain LangGraph"
# Plain storage grows with the square of the turns: 10,000 would take over 100 GB.
MOST_PLAIN_TURNS = 1000


@contextmanager
def ours(folder: Path, flow: str) -> Iterator[Workspace]:
    (folder / "flows").mkdir(exist_ok=True)
    (folder / "flows" / "flow.yaml").write_text(flow)
    with Workspace(folder / "ours.db", flows=folder / "flows", demo=True) as workspace:
        yield workspace


@contextmanager
def plain(folder: Path, builder: Any, *, filling: bool = False) -> Iterator[Any]:
    with SqliteSaver.from_conn_string(str(folder / "plain.db")) as saver:
        if filling:
            # Only reads will be timed.
            saver.conn.execute("PRAGMA synchronous=OFF")
        yield builder.compile(checkpointer=saver)


def config(thread: str) -> dict[str, Any]:
    return {"configurable": {"thread_id": thread}, "recursion_limit": 10**7}


def steps(folder: Path, scale: float) -> Iterator[Result]:
    length = round(100 * max(scale, 1))
    with ours(folder, peers.chain_flow(length)) as workspace, plain(folder, peers.chain(length)) as graph:

        def run_ours() -> None:
            assert workspace.run("flow").state["n"] == length

        def run_plain() -> None:
            assert graph.invoke({"n": 0}, config(uuid.uuid4().hex), durability="sync")["n"] == length

        run_ours(), run_plain()
        times = taking_turns(21 if scale == 1 else 5, lambda: milliseconds(run_ours), lambda: milliseconds(run_plain))
    yield Result(f"a step of a {length:,}-step flow", "ms", times[0] / length, times[1] / length, PLAIN, 1.2)


def chat(folder: Path, scale: float) -> Iterator[Result]:
    turns = round(1000 * scale)

    def talk(turn: Any, count: int) -> float:
        """Processor time for each of the last ten turns."""
        return statistics.median([milliseconds(turn, time.process_time) for _ in range(count)][-10:])

    sizes = []
    for count in (turns // 10, turns - turns // 10):
        with ours(folder, peers.CHAT_FLOW) as workspace:
            our_time = talk(lambda: workspace.run("flow", peers.HALF_A_TURN, thread="t"), count)
            assert len(workspace.state("t").state["messages"]) == 2 * (turns if sizes else count)
        sizes.append((folder / "ours.db").stat().st_size / 1e6)
    plain_time = plain_size = None
    if turns <= MOST_PLAIN_TURNS:
        with plain(folder, peers.chat()) as graph:
            message = {"messages": [("user", peers.HALF_A_TURN)]}
            plain_time = talk(lambda: graph.invoke(message, config("t"), durability="sync"), turns)
        plain_size = (folder / "plain.db").stat().st_size / 1e6
    yield Result(f"turn {turns:,} of a chat", "ms of CPU", our_time, plain_time, PLAIN, 1 / 2)
    yield Result(f"disk for {turns:,} turns", "MB", sizes[1], plain_size, PLAIN, 1 / 100)
    yield Result(f"disk for {turns:,} turns", "MB", sizes[1], sizes[0], "ours at a tenth", 12)


def history(folder: Path, scale: float) -> Iterator[Result]:
    count = round(10_000 * scale)
    with (
        ours(folder, peers.loop_flow(count - 1)) as workspace,
        plain(folder, peers.loop(count - 2), filling=True) as graph,
    ):
        workspace.run("flow", thread="t")
        graph.invoke({"n": 0}, config("t"))

        def every_record() -> None:
            assert len(workspace.history("t")) == count

        def every_snapshot() -> None:
            assert sum(1 for _ in graph.get_state_history(config("t"))) == count

        work = (every_record, every_snapshot)
        records, peer = taking_turns(3, *(lambda w=w: milliseconds(w) for w in work))
    yield Result(f"`history` of {count:,} checkpoints: every record", "ms", records, peer, "get_state_history", 1 / 50)


def inbox(folder: Path, scale: float) -> Iterator[Result]:
    """One thread in a hundred is waiting. Two are run, and the rest are copies of their rows."""
    count = round(10_000 * scale)
    copies = [(f"t{number}", "done" if number % 100 else "waiting") for number in range(2, count)]
    waiting = 1 + sum(model == "waiting" for _, model in copies)
    with ours(folder, peers.REVIEW_FLOW) as workspace, plain(folder, peers.review(), filling=True) as graph:
        for thread in ("waiting", "done"):
            workspace.run("flow", "hello", thread=thread)
            graph.invoke({"messages": [("user", "hello")]}, config(thread))
        workspace.resume("done", "approve")
        graph.invoke(Command(resume={"type": "approve"}), config("done"))
        _copy_threads(folder / "ours.db", {"threads": "id", "pauses": "thread"}, copies)
        _copy_threads(folder / "plain.db", {"checkpoints": "thread_id", "writes": "thread_id"}, copies)
        threads = ["waiting", "done", *(thread for thread, _ in copies)]

        def list_ours() -> None:
            assert len(workspace.inbox()) == waiting

        def list_plain() -> None:
            assert sum(bool(graph.get_state(config(thread)).interrupts) for thread in threads) == waiting

        times = taking_turns(3, lambda: milliseconds(list_ours), lambda: milliseconds(list_plain))
    yield Result(f"inbox among {count:,} threads, {waiting:,} waiting", "ms", *times, "get_state on each", 1 / 200)


def _copy_threads(path: Path, tables: dict[str, str], copies: list[tuple[str, str]]) -> None:
    with closing(sqlite3.connect(path)) as db, db:
        for table, key in tables.items():
            columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})") if row[1] != "number"]
            values = ["?1" if name == key else "id || ?1" if name == "id" else name for name in columns]
            insert = f"INSERT INTO {table} ({', '.join(columns)}) SELECT {', '.join(values)} FROM {table}"
            db.executemany(f"{insert} WHERE {key} = ?2", copies)
