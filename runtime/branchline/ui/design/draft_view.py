"""A draft as the browser needs it: with "\\n" for every line ending, its problems, and its nodes' positions."""

from dataclasses import dataclass, replace
from pathlib import Path

from branchline.language.checks import check_text
from branchline.language.nodes import FlowNode
from branchline.language.problems import Finding, Problem
from branchline.language.reading import read
from branchline.service.drafts import Draft, Drafts
from branchline.service.drafts.lines import with_newlines


@dataclass(frozen=True)
class DraftView:
    text: str
    file: str
    # Changes with the draft, the file and the layout.
    revision: str
    dirty: bool
    conflict: bool
    merged: bool
    deleted: bool
    problems: list[Problem]
    positions: dict[str, tuple[float, float]]


def view_of(drafts: Drafts, draft: Draft, unless: str | None = None) -> DraftView | None:
    """None if the revision is still `unless`, which spares a poll the check."""
    positions = drafts.positions(draft.id)
    revision = f"{draft.revision}{hash(tuple(positions.items())):x}"
    if revision == unless:
        return None
    text = with_newlines(draft.text)
    return DraftView(
        text=text,
        file=draft.path.name,
        revision=revision,
        dirty=draft.dirty,
        conflict=draft.conflict,
        merged=draft.merged,
        deleted=draft.saved is None,
        problems=[_placed_here(problem, text, draft.path) for problem in check_text(text, draft.path)],
        positions=positions,
    )


def _placed_here(problem: Problem, text: str, path: Path) -> Problem:
    """A subflow's problem is shown at the node that runs the subflow, since its own file is not open."""
    file, reading = Path(problem.file), read(text)
    if file == path or reading.flow is None:
        return problem
    runners = {name: node.flow for name, node in reading.flow.nodes.items() if isinstance(node, FlowNode)}
    # For a subflow's own subflow, any node that runs one.
    name = max(runners, key=lambda name: path.parent / runners[name] == file)
    finding = Finding(problem.code, f"{file.name}:{problem.line}: {problem.message}", ("nodes", name, "flow"))
    return replace(reading.document.problem(str(path), finding), hint=problem.hint)
