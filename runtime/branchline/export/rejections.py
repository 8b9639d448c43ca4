"""A rejection that no field records ends the path of the map or subflow around it. An exported module goes on."""

from branchline.errors import Refused
from branchline.language.flow import LoadedFlow
from branchline.language.nodes import ApprovalNode
from branchline.language.outline import edges_of, reachable


def can_be_refused(loaded: LoadedFlow, name: str) -> bool:
    """Whether the node is, or holds at any depth, an approval with no `output`."""
    if subflow := loaded.subflows.get(name):
        return any(can_be_refused(subflow, inner) for inner in subflow.flow.nodes)
    worker = loaded.flow.nodes[name].worker
    return isinstance(worker, ApprovalNode) and worker.output is None


def require_safe(loaded: LoadedFlow, prefix: str = "") -> None:
    """Refuses a flow whose export could call a tool, run Python or write a memory after such a rejection."""
    nodes, edges = loaded.flow.nodes, list(edges_of(loaded.flow))
    for name in (name for name, node in nodes.items() if node.holds_nodes and can_be_refused(loaded, name)):
        after = reachable(edges, [edge.target for edge in edges if (edge.source, edge.kind) == (name, "next")])
        if actor := next((other for other in nodes if other in after and _acts(loaded, other)), None):
            raise Refused(
                f"cannot export: {prefix + actor!r} would run after an approval inside {prefix + name!r} is rejected. "
                f"Give that approval an `output`, and test it in the `next` of {prefix + name!r}"
            )
    for name, subflow in loaded.subflows.items():
        require_safe(subflow, f"{prefix}{name}/")


def _acts(loaded: LoadedFlow, name: str) -> bool:
    if subflow := loaded.subflows.get(name):
        return any(_acts(subflow, inner) for inner in subflow.flow.nodes)
    return loaded.flow.nodes[name].acts
