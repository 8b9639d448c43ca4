"""The tree of namespaces, open along the way to the one being shown."""

import hashlib

import streamlit as st

from branchline.service.plain import MemoryService, Namespace, labels_of, spell
from branchline.ui import refusals
from branchline.ui.memory import place
from branchline.ui.memory.wording import trail
from branchline.ui.text import escape, shorten
from branchline.ui.words import t

_SIBLINGS = 12
_GO_TO = "memory-go-to"
_DEEPEST_INDENT = 5


def namespace_tree(memory: MemoryService, shown: list[str]) -> None:
    with st.container(key="memory-tree", gap=None):
        cut_short = _branch(memory, Namespace([], memory.count()), shown)
    if cut_short:
        st.text_input(t("Go to a namespace"), key=_GO_TO, placeholder="users/ann", on_change=_go_to)


def _branch(memory: MemoryService, node: Namespace, shown: list[str], unfolded: bool = False) -> bool:
    """Draw a namespace and, if it is open, those under it. Returns whether any were left out."""
    depth = len(node.labels)
    on_the_way = node.labels == shown[:depth]
    name = hashlib.sha256(spell(node.labels).encode()).hexdigest()[:16]
    children = memory.namespaces(node.labels, limit=_SIBLINGS + 1) if on_the_way or unfolded else []
    label = escape(shorten(trail(node.labels[-1:]), 40)) if depth else t("All memories")
    st.button(
        f":gray[{label}] :gray[{node.count:,}]",
        key=f"memory-depth-{min(depth, _DEEPEST_INDENT)}-{name}",
        icon=":material/folder_open:" if children else ":material/folder:",
        type="secondary" if node.labels == shown else "tertiary",
        width="stretch",
        on_click=place.browse,
        args=(node.labels,),
    )
    more, children = len(children) > _SIBLINGS, children[:_SIBLINGS]
    next_step = shown[: depth + 1]
    if more and on_the_way and len(shown) > depth and next_step not in [child.labels for child in children]:
        children.append(Namespace(next_step, memory.count(next_step)))
    deeper = [_branch(memory, child, shown, len(children) == 1 or child.labels == ["users"]) for child in children]
    if more:
        st.caption(t("… and more"), text_alignment="center")
    return more or any(deeper)


def _go_to() -> None:
    with refusals.shown(toast=True):
        place.browse(labels_of(st.session_state[_GO_TO].strip()))
        st.session_state[_GO_TO] = ""
