"""One flow as a state class, a function for each node, and a StateGraph. A subflow is a graph of its own."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from branchline.export.code import Code, call, enclosed, function, indented, literal
from branchline.export.exported import ExportedFlow, target
from branchline.export.state import catches, item_error, starts_by_itself, state_blocks
from branchline.export.steps import STATE, ExportedNode, Statements, statements_of
from branchline.export.tools import write_tools
from branchline.language import nodes
from branchline.language.names import HANDOFF_PREFIX
from branchline.language.nodes import END, Next, routes_of

_BEGIN = "#begin"
_HOLD = "#hold"


def write_graph(exported: ExportedFlow, builder: str) -> None:
    flow, blocks = exported.flow, exported.module.blocks
    state, place = exported.claim("State"), len(blocks)
    write_tools(exported)
    wiring = [f"{builder} = StateGraph({state})"]
    defaults = {name: spec.initial() for name, spec in flow.state.items() if not starts_by_itself(spec)}
    graph = _Graph(exported, builder, wiring)
    if defaults or catches(exported):
        values: str = call("starting_values", STATE, defaults)
        lines = [f"return {values}" + (' | {"error": ""}' if catches(exported) else "")]
        graph.add(_BEGIN, graph.define("begin", lines, about="Fields start at their defaults."))
        wiring.append(call(f"{builder}.add_edge", Code("START"), _BEGIN))
    graph.edges(_BEGIN if defaults or catches(exported) else Code("START"), "start", flow.entry)
    for name, node in flow.nodes.items():
        wiring.append("")
        _Node(graph, name, node).write()
    if graph.needs_hold:
        about = "Runs beside each Send, because LangGraph releases a deferred node in a step that has only Sends."
        graph.add(_HOLD, graph.define("hold_joins", ["return {}"], about=about))
    blocks[place:place] = state_blocks(exported, state, with_table=graph.needs_reducers)
    blocks.append("\n".join(wiring))


@dataclass
class _Graph:
    parent: ExportedFlow
    builder: str
    wiring: list[str]
    needs_reducers: bool = False
    needs_hold: bool = False

    def sending(self, sends: str) -> Code:
        """A list of Sends as a `goto`."""
        if not any(node.join for node in self.parent.flow.nodes.values()):
            return Code(sends)
        self.needs_hold = True
        return Code(f"{sends} + {literal([_HOLD])}")

    def define(self, wanted: str, lines: list[str], **more: Any) -> Code:
        name = self.parent.claim(wanted)
        self.parent.module.blocks.append(function(name, lines, **more))
        return Code(name)

    def add(self, node: str, action: Code, *, goes_to: list[str] | None = None, defer: bool = False) -> None:
        """`goes_to` only helps LangGraph to draw a node that routes with a Command."""
        places = [target(name) for name in dict.fromkeys(goes_to or ())]
        drawn = enclosed("(", places, ",)" if len(places) == 1 else ")") if places else None
        self.wiring.append(call(f"{self.builder}.add_node", node, action, destinations=drawn, defer=defer or None))

    def chooser(self, name: str, next_: Next) -> Code:
        lines: list[str] = []
        for route in routes_of(next_):
            if route.when is None:
                return self.define(f"after_{name}", [*lines, f"return {target(route.targets)}"])
            lines += [
                f"if {self.parent.translator.condition(route.when)}:",
                indented(f"return {target(route.targets)}"),
            ]
        return self.define(f"after_{name}", [*lines, "return END"])

    def edges(self, source: str, name: str, next_: Next) -> None:
        places = [target(it) for it in _successors(next_)]
        if _is_conditional(next_):
            self.wiring.append(call(f"{self.builder}.add_conditional_edges", source, self.chooser(name, next_), places))
        else:
            self.wiring += [call(f"{self.builder}.add_edge", source, place) for place in places]


def _is_conditional(next_: Next) -> bool:
    return bool(routes_of(next_)) and routes_of(next_)[0].when is not None


def _successors(next_: Next) -> list[str]:
    names: list[str] = []
    for route in routes_of(next_):
        names += route.targets or [END]
        if route.when is None:
            return list(dict.fromkeys(names))
    return list(dict.fromkeys([*names, END]))


@dataclass
class _Node:
    """A node with one way out uses edges. One with several returns a Command, because edges always fire."""

    graph: _Graph
    name: str
    node: nodes.Node
    chooser: str = field(init=False, default="")

    @property
    def parent(self) -> ExportedFlow:
        return self.graph.parent

    @property
    def exported(self) -> ExportedNode:
        return ExportedNode(self.parent, self.name, self.parent.translator)

    @property
    def pauses_after(self) -> bool:
        return self.name in self.parent.flow.interrupt_after

    def helper(self, role: str) -> str:
        return f"{self.name}#{role}"

    def write(self) -> None:
        if self.node.type in WIRED:
            WIRED[self.node.type](self, self.node)
        else:
            self._step("", statements_of(self.exported, self.node))
        if self.pauses_after:
            lines: list[str] = [call("pause", "after", self.exported.name)]
            lines.append(f'return Command(goto=state.get("_goto") or {self._next("state")})')
            action = self.graph.define(f"pause_after_{self.name}", lines)
            self.graph.add(self.helper("after"), action, goes_to=[*self.node.successors(), END])

    def _add(self, role: str, lines: list[str], goes_to: list[str] | None, *, guard: bool = True) -> Code:
        node, is_main = self.node, not role
        retry = node.worker.retry or node.retry or self.parent.retry
        # A subflow hands its `retry` to its nodes: running all of it again would repeat what it had done.
        if isinstance(node, nodes.FlowNode):
            retry = 0
        # A retry would ask again, and on any answer LangGraph runs the node from the top with the first one.
        elif retry and any(use.args is not None and self.parent.flow.tools[use.tool].gate for use in node.tool_uses()):
            retry = 0
            self.parent.note(f"`retry` of the node {self.exported.name}: a call that needs approval is tried once.")
        on_error, field = node.on_error, None
        if on_error and role == "item":
            on_error, field = self.helper("done"), item_error(self.name)
        guarding = call("guarded", retry=retry or None, on_error=on_error and target(on_error), field=field)
        guards = [guarding] if guard and (retry or on_error) else []
        if is_main and self.name in self.parent.flow.interrupt_before:
            guards.insert(0, call("pauses_before", self.exported.name))
        wanted, about = (self.name, node.description) if is_main else (f"{self.name}_{role}", "")
        action = self.graph.define(wanted, lines, about=about, decorators=guards)
        if goes_to is not None and on_error and guard:
            goes_to = [*goes_to, on_error]
        self.graph.add(
            self.name if is_main else self.helper(role), action, goes_to=goes_to, defer=is_main and node.join
        )
        return action

    def _next(self, state: str) -> Code:
        if not _is_conditional(self.node.next):
            return target(_successors(self.node.next))
        self.chooser = self.chooser or self.graph.chooser(self.name, self.node.next)
        return Code(f"{self.chooser}({state})")

    def _leaving(self, update: str, place: Code | None = None, *, pausing: bool = True) -> str:
        """The statement that ends the node's work: by `next`, unless a place is given."""
        if self.pauses_after and pausing:
            after = self.helper("after")
            place = (
                literal(after) if place is None else self.graph.sending(f"[{call('Send', after, {'_goto': place})}]")
            )
        elif place is None and _is_conditional(self.node.next) and update != "{}":
            self.graph.needs_reducers = True
            onward = self._next(f"updated(state, update, {self.parent.reducers})")
            assignment = "" if update == "update" else f"update = {update}\n"
            return f"{assignment}return {call('Command', update=Code('update'), goto=onward)}"
        written = None if update == "{}" else Code(update)
        return f"return {call('Command', update=written, goto=place or self._next('state'))}"

    def _exits(self, *others: str) -> list[str]:
        return [self.helper("after")] if self.pauses_after else [*_successors(self.node.next), *others]

    def _step(self, role: str, body: Statements) -> None:
        judges_after_effect = body.is_effect and _is_conditional(self.node.next) and not self.pauses_after
        if not (body.detour or self.node.on_error or self.pauses_after or judges_after_effect):
            self._add(role, [*body.lines, f"return {body.update}"], None)
            self.graph.edges(self.helper(role) if role else self.name, self.name, self.node.next)
            return
        lines, others = list(body.lines), []
        if body.detour:
            condition, update, place = body.detour
            # A rejected approval ends its path, with no breakpoint after it.
            ends = isinstance(self.node, nodes.ApprovalNode)
            lines += [f"if {condition}:", indented(self._leaving(update, target(place), pausing=not ends))]
            others = [place]
        leaving = self._leaving(body.update)
        lines += ["with after_effect(done):", indented(leaving)] if judges_after_effect else [leaving]
        self._add(role, lines, self._exits(*others))

    def write_router(self, node: nodes.RouterNode) -> None:
        exported = self.exported
        routes = {name: exported.scope.text(when) for name, when in node.routes.items()}
        texts = {"system": exported.scope.text(node.system), "prompt": exported.scope.text(node.prompt)}
        lines = [f"route = {call('choose_route', STATE, routes, **texts, **exported.model_options(node))}"]
        place = Code('END if route == "end" else route' if END in routes else "route")
        self._add("", [*lines, self._leaving("{}", place)], list(routes))

    def write_map(self, node: nodes.MapNode) -> None:
        item, done = self.helper("item"), self.helper("done")
        failure = item_error(self.name)
        fresh = f"update={literal({failure: ''})}, " if node.on_error else ""
        lines = [
            f"items = {self.exported.scope.value(node.over)}",
            "if not isinstance(items, list):",
            '    raise TypeError("a map goes over a list")',
            f"calls = [Send({literal(item)}, {{**state, {literal(node.item)}: item}}) for item in items]",
            f"return Command({fresh}goto={self.graph.sending('calls')} if items else {literal(done)})",
        ]
        self._add("", lines, [item, done])
        scope = self.exported.scope.plus(**{node.item: f"state[{literal(node.item)}]"})
        body = statements_of(ExportedNode(self.parent, self.name, scope), node.node)
        lines = list(body.lines)
        if body.detour:
            skipping = call("Command", update=Code(body.detour[1]), goto=done)
            lines += [f"if {body.detour[0]}:", indented(f"return {skipping}")]
        self._add("item", [*lines, f"return {call('Command', update=Code(body.update), goto=done)}"], [done])
        ending = []
        if node.on_error:
            message = Code(f"state[{literal(failure)}]")
            failing = call("Command", update={"error": message}, goto=target(node.on_error))
            ending = [f"if {message}:", indented(f"return {failing}")]
        self._step("done", Statements(ending))

    def write_agent(self, node: nodes.AgentNode) -> None:
        flow, full_name = self.parent.flow, self.exported.name
        offers = [Code(self.parent.tools[name]) for name in node.tools]
        for name in node.handoffs:
            about = flow.nodes[name].description if name in flow.nodes else ""
            offers.append(call("handoff", name, f"Hand the conversation to {name}. {about}".strip()))
        tools = Code(self.parent.claim(f"{self.name}_tools", constant=True))
        self.parent.module.blocks.append(f"{tools} = {literal(offers)}")
        one_call, results = self.helper("tool"), self.helper("results")
        asked = call(
            "ask_agent",
            STATE,
            full_name,
            tools,
            system=self.exported.scope.text(node.system),
            **self.exported.model_options(node),
        )
        thinking = [
            f"reply = {asked}",
            'update = {"messages": [reply]}',
            "if reply.tool_calls:",
            "    # Each call is a task of its own, so that a pause on one never runs another twice.",
            f'    calls = [Send({literal(one_call)}, {{**state, "_call": asked}}) for asked in reply.tool_calls]',
            f"    return Command(update=update, goto={self.graph.sending('calls')})",
            self._leaving("update"),
        ]
        think = self.graph.define(f"{self.name}_model", thinking)
        self._add("", [f"return {think}(state)"], [one_call, *self._exits()])
        self._add("tool", [f"return {call('answer_call', STATE, tools, full_name)}"], None, guard=False)
        self.graph.wiring.append(call(f"{self.graph.builder}.add_edge", one_call, results))
        direct = [name for name in node.tools if flow.tools[name].return_direct]
        lines = [f"ran = {call('tools_that_ran', STATE, full_name)}"] if direct or node.handoffs else []
        if node.handoffs:
            lines.append("for name in ran:")
            for name in node.handoffs:
                handing = [f"if name == {literal(HANDOFF_PREFIX + name)}:", indented(self._leaving("{}", target(name)))]
                lines += map(indented, handing)
        if direct:
            lines += [f"if any(name in {literal(direct)} for name in ran):", indented(self._leaving("{}"))]
        self._add("results", [*lines, f"return {think}(state)"], [one_call, *self._exits(*node.handoffs)])

    def write_subflow(self, node: nodes.FlowNode) -> None:
        parent = self.parent
        model, retry = parent.flow.model or parent.model, node.retry or parent.retry
        inner = ExportedFlow(parent.module, parent.loaded.subflows[self.name], f"{self.exported.name}/", model, retry)
        builder, compiled = inner.claim("builder"), inner.claim("graph")
        write_graph(inner, builder)
        parent.module.blocks[-1] += f"\n\n{compiled} = {builder}.compile()"
        given = {
            "messages": Code('state["messages"]'),
            **{key: self.exported.scope.value(it) for key, it in node.input.items()},
        }
        taken = {
            ours: Code(f"inner[{literal(theirs)}]") for ours, theirs in {"messages": "messages", **node.output}.items()
        }
        self._step("", Statements([f"inner = {call(f'{compiled}.invoke', given)}"], literal(taken)))


# The types that take more than the statements of one function.
WIRED: dict[str, Callable[[_Node, Any], None]] = {
    "agent": _Node.write_agent,
    "router": _Node.write_router,
    "map": _Node.write_map,
    "flow": _Node.write_subflow,
}
