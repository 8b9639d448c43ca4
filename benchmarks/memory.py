"""A page and a keyword search of memories, at two sizes.

The memories are generated: twelve words each, drawn from 20,000 by Zipf's law, spread over 100 users.
"""

import json
import random
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import accumulate
from pathlib import Path

from benchmarks.measuring import Result, milliseconds, taking_turns
from branchline.service.memory import MemoryService
from branchline.service.memory.records import Matches, MemoryPage
from branchline.storage.connect import connect

WORDS = [f"w{rank}" for rank in range(1, 20_001)]
ROUNDS = 31


def fill(memory: MemoryService, size: int) -> None:
    dice, weights = random.Random(1), list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
    entries = (
        {
            "namespace": ["users", f"user{number % 100}", "notes"],
            "key": f"note{number}",
            "value": " ".join(dice.choices(WORDS, cum_weights=weights, k=12)),
        }
        for number in range(size)
    )
    memory.import_file("\n".join(map(json.dumps, entries)).encode())


def search(namespace: str, query: str) -> Callable[[MemoryService], MemoryPage | Matches]:
    return lambda memory: memory.search(namespace, query, limit=50, keywords=True)


WORK: dict[str, Callable[[MemoryService], MemoryPage | Matches]] = {
    "first page": lambda memory: memory.page(),
    "middle page": lambda memory: memory.page(offset=memory.count() // 2),
    "last page": lambda memory: memory.page(offset=memory.count() - 50),
    "one user's page": lambda memory: memory.page("users/user7"),
    "search: a common word": search("", "w1"),
    "search: a rare word": search("", "w5000"),
    "search: three words": search("", "w3 w120 w5000"),
    "search: two words that seldom meet": search("", "w40 w41"),
    "search: one user's memories": search("users/user7", "w3 w120 w5000"),
}


def growth(folder: Path, scale: float) -> Iterator[Result]:
    sizes = [round(100_000 * scale), round(10_000 * scale)]
    with closing(connect(folder / "large.db")) as large, closing(connect(folder / "small.db")) as small:
        memories = [MemoryService(db, "local") for db in (large, small)]
        for memory, size in zip(memories, sizes, strict=True):
            fill(memory, size)
        for name, work in WORK.items():
            times = taking_turns(ROUNDS, *(partial(milliseconds, partial(work, memory)) for memory in memories))
            large_count, small_count = (len(work(memory).items) for memory in memories)
            found = "" if large_count == small_count else f" (finds {large_count} against {small_count})"
            yield Result(f"{sizes[0]:,} memories, {name}{found}", "ms", *times, f"ours at {sizes[1]:,}", 2)
