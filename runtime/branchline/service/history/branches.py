"""Finding a branch of a thread, and the way to a point on it."""

from collections.abc import Mapping, Sequence

from branchline.errors import NotFound, suggestion
from branchline.records import Branch


def find_branch(branches: Sequence[Branch], wanted: str) -> Branch | None:
    """By id, else by name: a branch may have been given a name that a later fork got as its id."""
    return _by_reference(branches).get(wanted)


def require_branch(thread: str, branches: Sequence[Branch], wanted: str) -> Branch:
    if (branch := find_branch(branches, wanted)) is None:
        raise NotFound(f"thread {thread!r} has no branch {wanted!r}{suggestion(wanted, _by_reference(branches))}")
    return branch


def _by_reference(branches: Sequence[Branch]) -> dict[str, Branch]:
    return {branch.name: branch for branch in branches} | {branch.id: branch for branch in branches}


def lineage(parents: Mapping[str, str | None], point: str) -> list[str]:
    """From the oldest ancestor that pruning has left, to the point itself."""
    line = [point]
    while (parent := parents[line[-1]]) is not None and parent in parents:
        line.append(parent)
    return line[::-1]
