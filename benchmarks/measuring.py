"""A result, and the ways of timing that the benchmarks share."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    work: str
    unit: str
    ours: float
    peer: float | None = None
    peer_name: str = ""
    # The goal: ours divided by the peer's is at most this.
    at_most: float | None = None

    @property
    def ratio(self) -> float | None:
        return self.ours / self.peer if self.peer else None

    @property
    def met(self) -> bool | None:
        return None if self.ratio is None or self.at_most is None else self.ratio <= self.at_most


def milliseconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    started = clock()
    work()
    return (clock() - started) * 1000


def taking_turns(rounds: int, *samplers: Callable[[], float]) -> list[float]:
    """The median of each sampler. They alternate, so that other load on the machine falls on all alike."""
    samples = [[sample() for sample in samplers] for _ in range(rounds)]
    return [statistics.median(each) for each in zip(*samples, strict=True)]
