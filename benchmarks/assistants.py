"""Listing assistants over HTTP, as the folder of flows grows."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from langgraph_sdk import get_sync_client

from benchmarks.measuring import Result, milliseconds, taking_turns
from branchline import Workspace
from support.api_server import serving
from support.world import PAY, World


def _flows(folder: Path, count: int) -> Path:
    world = World(folder / str(count))
    for number in range(count):
        world.flow(f"name: Payment {number}\n{PAY}", f"pay{number:04}")
    return world.folder


def search(folder: Path, scale: float) -> Iterator[Result]:
    """It reads no table, so it is the same on each database."""
    many = max(round(200 * scale), 10)
    with ExitStack() as stack:
        clients = []
        for count in (many, many // 10):
            workspace = stack.enter_context(Workspace("memory", flows=_flows(folder, count)))
            url = stack.enter_context(serving(workspace))
            clients.append(stack.enter_context(get_sync_client(url=url, api_key=None)))
        # Files that were saved a moment ago are compared by their bytes, and older ones by their times.
        time.sleep(3 if scale >= 1 else 0)
        # The last has ten times as much to send, so it has no goal.
        for how, wanted, goal in (("", {}, 2), (" by name", {"name": "no such"}, 2), (", all", {"limit": 1000}, None)):
            searches = [partial(client.assistants.search, **wanted) for client in clients]
            for warm_up in searches:
                warm_up()
            times = taking_turns(101, *(partial(milliseconds, each, time.process_time) for each in searches))
            yield Result(f"`assistants.search` among {many} flows{how}", "ms of CPU", *times, "ours at a tenth", goal)
