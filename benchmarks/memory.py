"""Time a page and a keyword search of memories at two sizes: python benchmarks/memory.py [SMALL LARGE]

The memories are generated: twelve words each, drawn from 20,000 by Zipf's law, spread over 100 users.
"""

import json
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

from branchline.service.memory import MemoryService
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


def search(namespace: str, query: str) -> Callable[[MemoryService], object]:
    return lambda memory: memory.search(namespace, query, limit=50, keywords=True)


WORK: dict[str, Callable[[MemoryService], object]] = {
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


def measure(sizes: list[int]) -> dict[str, list[float]]:
    """Median milliseconds of each kind of work at each size. The sizes take turns, so that they share any noise."""
    with tempfile.TemporaryDirectory() as folder:
        databases = [connect(Path(folder, f"{size}.db")) for size in sizes]
        memories = [MemoryService(db, "local") for db in databases]
        for memory, size in zip(memories, sizes, strict=True):
            fill(memory, size)
        results = {}
        for name, work in WORK.items():
            rounds = [[_milliseconds(work, memory) for memory in memories] for _ in range(ROUNDS)]
            results[name] = [statistics.median(times) for times in zip(*rounds, strict=True)]
        for db in databases:
            db.close()
    return results


def _milliseconds(work: Callable[[MemoryService], object], memory: MemoryService) -> float:
    start = time.process_time()
    work(memory)
    return (time.process_time() - start) * 1000


if __name__ == "__main__":
    for name, (small, large) in measure([int(size) for size in sys.argv[1:]] or [10_000, 100_000]).items():
        print(f"{name:<36} {small:7.1f} ms {large:7.1f} ms {large / small:5.1f}x")
