"""The read-only graph of a flow, with the place of a run lit."""

from collections.abc import Iterable

from branchline.language.flow import Flow
from branchline.language.outline import outline
from branchline.ui import components


def flow_graph(
    flow: Flow,
    *,
    active: Iterable[str] = (),
    visited: Iterable[str] = (),
    status: str | None = None,
    key: str = "flow_graph",
    height: int | str = 230,
) -> None:
    """`status`, the thread's, colours the active nodes. `height` is in pixels, or a CSS length."""
    progress = {"active": list(active), "visited": sorted(set(visited)), "status": status}
    components.mount("graph", "graph", key=key, data={"outline": outline(flow), "height": height, **progress})
