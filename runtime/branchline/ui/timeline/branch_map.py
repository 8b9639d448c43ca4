"""A map of a thread's branches: a box for each, and an arrow from the branch that it left."""

from typing import TYPE_CHECKING

import streamlit as st

from branchline.records import Branch
from branchline.service.history import labels
from branchline.ui.text import shorten
from branchline.ui.words import t

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace

MOST_BRANCHES = 100
# The light colours of frontend/src/timeline/timeline.css. Under white text they suit both themes.
_COLORS = ("#4544bd", "#b52e85", "#0a7490", "#5c7012", "#7a5a3c")
_COLUMN, _ROW = 390, 58
_LOOK_BACK = 10


def branch_map(workspace: "Workspace", thread: str) -> str | None:
    """Draw the map, and return the latest checkpoint of the branch that was clicked."""
    branches = workspace.branches(thread)
    if len(branches) == 1:
        st.caption(t("This thread has one branch. Fork an earlier point, and both outcomes show here side by side."))
        return None
    if len(branches) > MOST_BRANCHES:
        st.caption(t("The map is left out above {n} branches. Choose them from the lists.", n=MOST_BRANCHES))
        return None
    # It takes a while to import, and most visits never open the map.
    from streamlit_agraph import Config, Edge, Node, agraph

    number = {branch.id: index for index, branch in enumerate(branches)}
    origins = {
        number[branch.id]: number[workspace.checkpoint(thread, branch.forked_from).branch]
        for branch in branches
        if branch.forked_from
    }
    nodes = []
    for index, (column, row) in places(len(branches), origins).items():
        color = _COLORS[index % len(_COLORS)]
        nodes.append(
            Node(
                # agraph reads a title as HTML and opens it on a double click, so it gets no outside text.
                id=f"branch-{index}",
                label=_caption(workspace, thread, branches[index]),
                shape="box",
                color={"background": color, "border": color, "highlight": {"background": color, "border": "#9aa0b4"}},
                font={"color": "#ffffff", "size": 14, "face": "sans-serif", "align": "left"},
                margin=8,
                x=column * _COLUMN,
                y=row * _ROW,
            )
        )
        del nodes[-1].title
    edges = [
        Edge(f"branch-{origin}", f"branch-{index}", color=_COLORS[index % len(_COLORS)], width=2)
        for index, origin in origins.items()
    ]
    rows = max(node.y for node in nodes) // _ROW + 1
    config = Config(height=min(20 + rows * _ROW, 260), physics=False, interaction={"zoomView": rows > 4})
    config.width, config.groups = "100%", {}
    clicked = agraph(nodes, edges, config)
    return next((branch.head for branch in branches if clicked == f"branch-{number[branch.id]}"), None)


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


def _caption(workspace: "Workspace", thread: str, branch: Branch) -> str:
    """The branch's name over its last decision, which tells branches apart better than how they ended."""
    recent = [workspace.checkpoint(thread, branch.head)]
    while len(recent) < _LOOK_BACK and (parent := recent[-1].parent) and parent != branch.forked_from:
        if labels.is_choice(recent[-1]):
            break
        recent.append(workspace.checkpoint(thread, parent))
    phrase = labels.label(recent[-1] if labels.is_choice(recent[-1]) else recent[0])
    name, ending = shorten(branch.name, 30), shorten(t(phrase.template, **phrase.params), 46)
    return f"{t('{name} (current)', name=name) if branch.current else name}\n{ending}"
