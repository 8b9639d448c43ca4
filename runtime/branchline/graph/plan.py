"""A flow and its subflows laid out as one graph.

A subflow's nodes and fields are named `outer/inner`, so that its steps are checkpoints like any other and can be
forked. The graph nodes that the compiler adds are named `node#helper`, and users only ever see `node`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from branchline.language.approvals import verdicts
from branchline.language.fields import StateField
from branchline.language.flow import Flow, LoadedFlow
from branchline.language.nodes import (
    END,
    AgentNode,
    FlowNode,
    MapNode,
    ModelNode,
    Node,
    RememberNode,
    ToolNode,
    routes_of,
)
from branchline.language.nodes import successors as edges_of

EXIT = "exit"
# Under a `flow` or `map` node's name: the failures inside it that wait for its on_error. None stands for a refusal.
FAILURES = "_failures"


def helper(name: str, role: str) -> str:
    return f"{name}#{role}"


def owner(graph_node: str) -> str:
    return graph_node.partition("#")[0]


@dataclass(frozen=True)
class Part:
    """The flow itself, or one subflow within it."""

    loaded: LoadedFlow
    caller: "Site | None" = None

    @property
    def flow(self) -> Flow:
        return self.loaded.flow

    @cached_property
    def prefix(self) -> str:
        return f"{self.caller.name}/" if self.caller else ""

    def resolve(self, targets: Iterable[str]) -> list[str]:
        """Graph nodes for the names in a `next`. A subflow that has nowhere to go returns to its caller."""
        nodes = [self.prefix + target for target in targets if target != END]
        return nodes or ([helper(self.caller.name, EXIT)] if self.caller else [])


@dataclass(frozen=True)
class Site:
    """A flow node, and where it stands."""

    part: Part
    local_name: str
    node: Node

    @cached_property
    def name(self) -> str:
        return self.part.prefix + self.local_name

    @property
    def callers(self) -> list["Site"]:
        return [self.part.caller, *self.part.caller.callers] if self.part.caller else []

    @cached_property
    def subflow(self) -> Part:
        return Part(self.part.loaded.subflows[self.local_name], self)

    @property
    def failures(self) -> str:
        return f"{self.name}/{FAILURES}"

    @property
    def worker(self) -> Node:
        """The node that does the work: a map's inner node, else this one."""
        return self.node.node if isinstance(self.node, MapNode) else self.node

    def successors(self) -> list[str]:
        worker = self.worker
        tools = worker.tools if isinstance(worker, AgentNode) else [worker.tool] if isinstance(worker, ToolNode) else []
        gates = [self.part.flow.tools[tool].gate for tool in tools]
        expiries = [gate.on_expire for gate in gates if gate and gate.on_expire]
        return self.part.resolve([*edges_of(self.node), *expiries])


class Plan:
    def __init__(self, loaded: LoadedFlow) -> None:
        self.root = Part(loaded)
        self.sites = {site.name: site for site in _sites(self.root)}
        parts = [self.root, *(site.subflow for site in self.sites.values() if isinstance(site.node, FlowNode))]
        self.parts = {part.prefix: part for part in parts}
        self.fields = {part.prefix + name: spec for part in parts for name, spec in part.flow.state.items()}
        self.fields.pop("messages", None)
        containers = [site for site in self.sites.values() if isinstance(site.node, FlowNode | MapNode)]
        self.fields |= {site.failures: StateField(type="list", reducer="append") for site in containers}

    @cached_property
    def verdicts(self) -> dict[str, str]:
        return verdicts(self.root.loaded)

    @cached_property
    def uses_model(self) -> bool:
        workers = [site.worker for site in self.sites.values()]
        return any(node.extract if isinstance(node, RememberNode) else isinstance(node, ModelNode) for node in workers)

    def must_wait(self, graph_node: str, going: Iterable[str]) -> bool:
        """Parallel nodes all finish before any goes on, and a join also waits for whatever could still reach it."""
        site = self.sites[owner(graph_node)]
        if graph_node == helper(site.name, EXIT):
            return any(other.startswith(site.subflow.prefix) for other in going)
        if graph_node != site.name:
            return False
        beside = [other for other in going if other.startswith(site.part.prefix)]
        # An agent, a map or a subflow takes several of LangGraph's steps: its helpers, or the nodes inside it.
        if any(other not in self.sites or self.sites[other].part is not site.part for other in beside):
            return True
        others = (other for other in beside if site.node.join and other != site.name)
        return any(self._holds_back(other, site.name) for other in others)

    def running(self, going: list[str]) -> list[str]:
        """The flow nodes at work in a step, without those that only wait."""
        return list(dict.fromkeys(owner(node) for node in going if not self.must_wait(node, going)))

    def _holds_back(self, other: str, join: str) -> bool:
        site = self.sites[other]
        if join not in self._reach[other]:
            return False
        # In a loop two joins can reach each other. The one that comes first in the flow goes first.
        mutual = site.node.join and other in self._reach[join]
        return not mutual or self._rank[other] < self._rank[join]

    @cached_property
    def _edges(self) -> dict[str, list[str]]:
        edges: dict[str, list[str]] = {}
        for site in self.sites.values():
            leaving = [*site.successors(), *site.part.resolve([])]
            if isinstance(site.node, FlowNode):
                edges[site.name] = entry_nodes(site.subflow)
                edges[helper(site.name, EXIT)] = leaving
            else:
                edges[site.name] = leaving
        return edges

    @cached_property
    def _reach(self) -> dict[str, set[str]]:
        return {vertex: set(self._postorder(targets)) for vertex, targets in self._edges.items()}

    @cached_property
    def _rank(self) -> dict[str, int]:
        order = self._postorder([*entry_nodes(self.root), *self._edges])
        return {vertex: -position for position, vertex in enumerate(order)}

    def _postorder(self, starts: list[str]) -> list[str]:
        order: list[str] = []
        seen: set[str] = set()
        stack = [("", iter(starts))]
        while stack:
            vertex, targets = stack[-1]
            if (target := next((each for each in targets if each not in seen), None)) is None:
                order.append(vertex)
                stack.pop()
            else:
                seen.add(target)
                stack.append((target, iter(self._edges[target])))
        return order[:-1]


def entry_nodes(part: Part) -> list[str]:
    return part.resolve(target for route in routes_of(part.flow.entry) for target in route.targets)


def _sites(part: Part) -> Iterator[Site]:
    for name, node in part.flow.nodes.items():
        site = Site(part, name, node)
        yield site
        if isinstance(node, FlowNode):
            yield from _sites(site.subflow)
