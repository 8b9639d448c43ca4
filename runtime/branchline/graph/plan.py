"""A flow and its subflows laid out as one graph.

A subflow's nodes and fields are named `outer/inner`, so that its steps are checkpoints like any other and can be
forked. The graph nodes that the compiler adds are named `node#helper`, and users only ever see `node`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from branchline.language.approvals import verdicts
from branchline.language.fields import StateField
from branchline.language.flow import Flow, LoadedFlow
from branchline.language.nodes import END, Node, routes_of

EXIT = "exit"
# Under a `flow` or `map` node's name: the failures inside it that wait for its on_error. None stands for a refusal.
FAILURES = "_failures"


def helper(name: str, role: str) -> str:
    return f"{name}#{role}"


def owner(graph_node: str) -> str:
    return graph_node.partition("#")[0]


@dataclass(frozen=True)
class PlannedFlow:
    """The flow itself, or one subflow within it."""

    loaded: LoadedFlow
    caller: "PlannedNode | None" = None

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
class PlannedNode:
    """A flow node, and where it stands."""

    within: PlannedFlow
    local_name: str
    node: Node

    @cached_property
    def name(self) -> str:
        return self.within.prefix + self.local_name

    @property
    def callers(self) -> list["PlannedNode"]:
        return [self.within.caller, *self.within.caller.callers] if self.within.caller else []

    @property
    def runs_subflow(self) -> bool:
        return self.local_name in self.within.loaded.subflows

    @cached_property
    def subflow(self) -> PlannedFlow:
        return PlannedFlow(self.within.loaded.subflows[self.local_name], self)

    @property
    def failures(self) -> str:
        return f"{self.name}/{FAILURES}"

    @property
    def worker(self) -> Node:
        return cast(Node, self.node.worker)

    def setting(self, key: str) -> Any:
        """`retry` or `timeout`: the node's own, else that of the map or subflow node around it."""
        nodes = [self.worker, self.node, *(caller.node for caller in self.callers)]
        return next((value for node in nodes if (value := getattr(node, key))), None)

    def successors(self) -> list[str]:
        gates = [self.within.flow.tools[use.tool].gate for use in self.node.tool_uses()]
        expiries = [gate.on_expire for gate in gates if gate and gate.on_expire]
        return self.within.resolve([*self.node.successors(), *expiries])


class Plan:
    def __init__(self, loaded: LoadedFlow) -> None:
        self.root = PlannedFlow(loaded)
        self.nodes = {planned.name: planned for planned in _planned_nodes(self.root)}
        flows = [self.root, *(planned.subflow for planned in self.nodes.values() if planned.runs_subflow)]
        self.flows = {each.prefix: each for each in flows}
        self.fields = {each.prefix + name: spec for each in flows for name, spec in each.flow.state.items()}
        self.fields.pop("messages", None)
        containers = [planned for planned in self.nodes.values() if planned.node.holds_nodes]
        self.fields |= {planned.failures: StateField(type="list", reducer="append") for planned in containers}

    @cached_property
    def verdicts(self) -> dict[str, str]:
        return verdicts(self.root.loaded)

    @cached_property
    def uses_model(self) -> bool:
        return any(planned.node.uses_model for planned in self.nodes.values())

    def must_wait(self, graph_node: str, going: Iterable[str]) -> bool:
        """Parallel nodes all finish before any goes on, and a join also waits for whatever could still reach it."""
        planned = self.nodes[owner(graph_node)]
        if graph_node == helper(planned.name, EXIT):
            return any(other.startswith(planned.subflow.prefix) for other in going)
        if graph_node != planned.name:
            return False
        beside = [other for other in going if other.startswith(planned.within.prefix)]
        # An agent, a map or a subflow takes several of LangGraph's steps: its helpers, or the nodes inside it.
        if any(other not in self.nodes or self.nodes[other].within is not planned.within for other in beside):
            return True
        others = (other for other in beside if planned.node.join and other != planned.name)
        return any(self._holds_back(other, planned.name) for other in others)

    def running(self, going: list[str]) -> list[str]:
        """The flow nodes at work in a step, without those that only wait."""
        return list(dict.fromkeys(owner(node) for node in going if not self.must_wait(node, going)))

    def _holds_back(self, other: str, join: str) -> bool:
        planned = self.nodes[other]
        if join not in self._reach[other]:
            return False
        # In a loop two joins can reach each other. The one that comes first in the flow goes first.
        mutual = planned.node.join and other in self._reach[join]
        return not mutual or self._rank[other] < self._rank[join]

    @cached_property
    def _edges(self) -> dict[str, list[str]]:
        edges: dict[str, list[str]] = {}
        for planned in self.nodes.values():
            leaving = [*planned.successors(), *planned.within.resolve([])]
            if planned.runs_subflow:
                edges[planned.name] = entry_nodes(planned.subflow)
                edges[helper(planned.name, EXIT)] = leaving
            else:
                edges[planned.name] = leaving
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


def entry_nodes(planned_flow: PlannedFlow) -> list[str]:
    return planned_flow.resolve(target for route in routes_of(planned_flow.flow.entry) for target in route.targets)


def _planned_nodes(planned_flow: PlannedFlow) -> Iterator[PlannedNode]:
    for name, node in planned_flow.flow.nodes.items():
        planned = PlannedNode(planned_flow, name, node)
        yield planned
        if planned.runs_subflow:
            yield from _planned_nodes(planned.subflow)
