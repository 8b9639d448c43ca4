"""Two points of a thread side by side: where they parted, and what differs since."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from branchline.errors import NotFound, Refused, suggestion
from branchline.language.values import same
from branchline.records import Branch, Checkpoint, Effect, Json
from branchline.service.history.branches import find_branch, lineage

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace


@dataclass(frozen=True)
class Change:
    """One value that differs. `path` leads from the state's root to it; a side that lacks it holds None."""

    path: list[str | int]
    kind: Literal["added", "removed", "changed"]
    before: Json
    after: Json


@dataclass(frozen=True)
class EffectUse:
    """An effect in a point's past. `reused`: it ran on another branch, and this one took its recorded result."""

    effect: Effect
    reused: bool


@dataclass(frozen=True)
class Side:
    """One of the two points, with what is its own: all that came after they parted."""

    checkpoint: str
    branch: str
    points: list[Checkpoint]
    messages: list[dict[str, Json]]
    effects: list[EffectUse]


@dataclass(frozen=True)
class Comparison:
    parted_at: Checkpoint | None
    shared_messages: int
    left: Side
    right: Side
    # From left to right, in every field but `messages`.
    changes: list[Change]


def state_changes(before: dict[str, Json], after: dict[str, Json]) -> list[Change]:
    """What differs between two states, down to the key or item, apart from the conversation."""
    return list(_changes(_without_messages(before), _without_messages(after), []))


def shared_length(left: Sequence[Json], right: Sequence[Json]) -> int:
    """How many leading items two lists have in common."""
    pairs = enumerate(zip(left, right, strict=False))
    return next((index for index, (a, b) in pairs if not same(a, b)), min(len(left), len(right)))


def compare(workspace: "Workspace", thread: str, left: str | None = None, right: str | None = None) -> Comparison:
    """Compare two points, each given as a checkpoint's id or name, or a branch's id or name (its latest point).

    `right` defaults to the current branch, and `left` to the branch that `right` was forked from.
    """
    skeleton = workspace.skeleton(thread)
    branches = workspace.branches(thread)
    parents = {point: parent for point, parent, _, _ in skeleton}
    branch_of = {point: branch for point, _, branch, _ in skeleton}

    def resolve(reference: str) -> str:
        return reference if reference in parents else _find(workspace, thread, branches, reference)

    right_id = resolve(right) if right else next(branch.head for branch in branches if branch.current)
    left_id = resolve(left) if left else _sibling(branches, branch_of, right_id)
    left_past, right_past = lineage(parents, left_id), lineage(parents, right_id)
    shared = shared_length(left_past, right_past)

    position = {point: index for index, point in enumerate(parents)}
    first = position[left_past[shared - 1]] if shared else 0
    count = max(position[left_id], position[right_id]) - first + 1
    points = {point.id: point for point in workspace.history(thread, offset=first, limit=count)}
    ledger = {effect.id: effect for effect in workspace.effects(thread)}
    left_state, right_state = workspace.view(thread, left_id).state, workspace.view(thread, right_id).state
    shared_messages = shared_length(left_state["messages"], right_state["messages"])

    def side(past: list[str], state: dict[str, Json]) -> Side:
        own = [points[point] for point in past[shared:]]
        effects = [
            EffectUse(ledger[step.effect], bool(step.reused))
            for point in own
            for step in point.steps
            if step.effect is not None
        ]
        return Side(past[-1], branch_of[past[-1]], own, state["messages"][shared_messages:], effects)

    return Comparison(
        parted_at=points[left_past[shared - 1]] if shared else None,
        shared_messages=shared_messages,
        left=side(left_past, left_state),
        right=side(right_past, right_state),
        changes=state_changes(left_state, right_state),
    )


def _find(workspace: "Workspace", thread: str, branches: list[Branch], reference: str) -> str:
    if branch := find_branch(branches, reference):
        return branch.head
    named = [point for point in workspace.history(thread) if point.name]
    found = [point.id for point in named if point.name == reference]
    if len(found) > 1:
        raise Refused(f"{reference!r} names {len(found)} points of thread {thread!r}; give one of {', '.join(found)}")
    if not found:
        known = [*(branch.name for branch in branches), *(point.name for point in named if point.name)]
        raise NotFound(f"thread {thread!r} has no checkpoint or branch {reference!r}{suggestion(reference, known)}")
    return found[0]


def _sibling(branches: list[Branch], branch_of: dict[str, str], point: str) -> str:
    """The latest point of the branch that this point's branch left, or else of the newest other branch."""
    own = next(branch for branch in branches if branch.id == branch_of[point])
    others = {branch.id: branch.head for branch in branches if branch.id != own.id}
    if not others:
        raise Refused("this thread has only one branch: name the checkpoints to compare, or fork it first")
    return others.get(branch_of.get(own.forked_from or "", "")) or list(others.values())[-1]


def _without_messages(state: dict[str, Json]) -> dict[str, Json]:
    return {name: value for name, value in state.items() if name != "messages"}


def _changes(before: Json, after: Json, path: list[str | int]) -> Iterator[Change]:
    if same(before, after):
        return
    if isinstance(before, list) and isinstance(after, list):
        before, after = dict(enumerate(before)), dict(enumerate(after))
    if not (isinstance(before, dict) and isinstance(after, dict)):
        yield Change(path, "changed", before, after)
        return
    for key in before | after:
        if key not in after:
            yield Change([*path, key], "removed", before[key], None)
        elif key not in before:
            yield Change([*path, key], "added", None, after[key])
        else:
            yield from _changes(before[key], after[key], [*path, key])
