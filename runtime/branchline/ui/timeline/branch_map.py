"""A map of a thread's branches: a box for each, and an arrow from the branch that it left."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from branchline.records import Branch
from branchline.service.plain import Phrase, labels

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace

MOST_BRANCHES = 100
_LOOK_BACK = 10


@dataclass(frozen=True)
class BranchBox:
    column: int
    row: int
    # The position of the branch that it left.
    origin: int | None
    caption: Phrase


def branch_map(workspace: "Workspace", thread: str) -> list[BranchBox]:
    """A box for each branch, in their order, or none if there are too many."""
    branches = workspace.branches(thread)
    if len(branches) > MOST_BRANCHES:
        return []
    number = {branch.id: index for index, branch in enumerate(branches)}
    origins = {
        number[branch.id]: number[workspace.checkpoint(thread, branch.forked_from).branch]
        for branch in branches
        if branch.forked_from
    }
    placed = places(len(branches), origins)
    return [
        BranchBox(*placed[index], origins.get(index), _caption(workspace, thread, branch))
        for index, branch in enumerate(branches)
    ]


def places(count: int, origins: dict[int, int]) -> dict[int, tuple[int, int]]:
    """(column, row) for each branch: a column right of its origin, on that origin's row if it is the first fork."""
    placed: dict[int, tuple[int, int]] = {}

    def place(branch: int, column: int, row: int) -> int:
        placed[branch] = (column, row)
        free = row
        for fork in (fork for fork, origin in origins.items() if origin == branch):
            free = place(fork, column + 1, free)
        return max(free, row + 1)

    row = 0
    for root in (branch for branch in range(count) if branch not in origins):
        row = place(root, 0, row)
    return placed


def _caption(workspace: "Workspace", thread: str, branch: Branch) -> Phrase:
    """The branch's last decision, which tells branches apart better than how they ended."""
    recent = [workspace.checkpoint(thread, branch.head)]
    while len(recent) < _LOOK_BACK and (parent := recent[-1].parent) and parent != branch.forked_from:
        if labels.is_choice(recent[-1]):
            break
        recent.append(workspace.checkpoint(thread, parent))
    return labels.label(recent[-1] if labels.is_choice(recent[-1]) else recent[0])
