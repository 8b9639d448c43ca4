"""What one decision, and one card of a fork, costs as a gated map widens."""

import statistics
from collections.abc import Iterator

from benchmarks.databases import Site
from benchmarks.measuring import Result, milliseconds, taking_turns
from branchline import Workspace

FLOW = """
state:
  people: list
  receipts: {type: list, reducer: append}
tools:
  pay:
    args: {to: string}
    result: "paid {{ args.to }}"
    approval: {message: "Pay {{ args.to }}?"}
nodes:
  each:
    type: map
    over: "{{ people }}"
    node: {type: tool, tool: pay, args: {to: "{{ item }}"}, output: receipts}
"""
_WIDER = 10


class _Map:
    """A thread that waits for a decision on each item."""

    def __init__(self, workspace: Workspace, items: int) -> None:
        self._workspace, self._people = workspace, [f"person {number}" for number in range(items)]
        self._view = workspace.run("flow", input={"people": self._people})
        self._asked_at = self._view.checkpoint

    def approve_next(self) -> float:
        def approve() -> None:
            self._view = self._workspace.resume(self._view.thread, "approve", pause=self._view.pending[0].id)

        return milliseconds(approve)

    def fork(self) -> float:
        """The time for each card, since a fork asks them all again."""

        def fork() -> None:
            self._view = self._workspace.fork(self._view.thread, self._asked_at)

        self.require_paid_once()
        elapsed = milliseconds(fork)
        assert [bool(pause.recorded) for pause in self._view.pending] == [True] * len(self._people)
        return elapsed / len(self._people)

    def require_paid_once(self) -> None:
        assert self._view.status == "done"
        assert self._view.state["receipts"] == [f"paid {person}" for person in self._people]
        assert len(self._workspace.effects(self._view.thread)) == len(self._people)


def decisions(site: Site, scale: float) -> Iterator[Result]:
    """One wide map beside ten narrow ones. Means, so that the last decision, which ends the step, counts too."""
    few = max(round(30 * scale), 2)
    many, peer = few * _WIDER, f"ours among {few}"
    with site.workspace(FLOW) as workspace:
        wide, narrow = _Map(workspace, many), [_Map(workspace, few) for _ in range(_WIDER)]

        def approve_all() -> list[float]:
            pairs = [(wide.approve_next(), each.approve_next()) for each in narrow for _ in range(few)]
            return [statistics.fmean(times) for times in zip(*pairs, strict=True)]

        yield Result(f"a decision in a gated map of {many} items", "ms", *approve_all(), peer, 2)
        forks = taking_turns(1, wide.fork, lambda: statistics.fmean(each.fork() for each in narrow))
        yield Result(f"a fork of that map, for each of its {many} cards", "ms", *forks, peer, 2)
        yield Result(f"a decision on that fork, among {many}", "ms", *approve_all(), peer, 2)
        for each in (wide, *narrow):
            each.require_paid_once()
