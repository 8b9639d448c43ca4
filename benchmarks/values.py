"""The space that large values take as a thread grows."""

import random
from collections.abc import Iterator
from typing import Any

from benchmarks import peers
from benchmarks.databases import Site
from benchmarks.measuring import Result


def _megabytes(site: Site, flow: str, steps: int, **values: Any) -> tuple[float, float]:
    """The database after one run, and the part of it that the run added to the empty tables."""
    database = site.new_database()
    with site.workspace(flow, database) as workspace:
        # LangGraph makes its tables when they are first used.
        workspace.run("flow", input={"n": steps - 1})
        empty = site.megabytes(database)
        assert workspace.run("flow", input=values).state["n"] == steps
    full = site.megabytes(database)
    return full, full - empty


def unchanged(site: Site, scale: float) -> Iterator[Result]:
    steps = round(100 * scale)
    # Random, because PostgreSQL compresses long values.
    text = "".join(random.Random(0).choices("abcdefghijklmnopqrstuvwxyz ", k=1_000_000))
    size, _ = _megabytes(site, peers.loop_flow(steps, "document: string"), steps, document=text)
    yield Result(f"a 1 MB field, unchanged for {steps:,} steps", "MB", size, len(text) / 1e6, "the field", 3)


def merged(site: Site, scale: float) -> Iterator[Result]:
    steps = round(1000 * scale)
    field = "notes: {type: object, reducer: merge}"
    write = f"""notes: "{{{{ {{'key ' ~ n: '{"x" * 200}'}} }}}}\""""
    few, many = (_megabytes(site, peers.loop_flow(n, field, write), n)[1] for n in (steps // 10, steps))
    yield Result(f"a `merge` field that gains a key at each of {steps:,} steps", "MB", many, few, "ours at a tenth", 12)
