"""Where a request does its blocking work."""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from anyio import CapacityLimiter, to_thread

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


async def in_worker(work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """On an idle worker thread, else on a new one.

    A request may wait for minutes on a busy thread. In Starlette's pool, 40 of those would shut out all the rest.
    """
    return await to_thread.run_sync(work, *arguments, limiter=CapacityLimiter(1))
