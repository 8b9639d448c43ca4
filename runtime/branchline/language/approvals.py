"""What can run when no person says yes. `check` warns from this, and `diff` compares it."""

from collections.abc import Iterator, Mapping

from jinja2 import nodes as syntax

from branchline.errors import TemplateError
from branchline.language.flow import Flow, LoadedFlow
from branchline.language.nodes import FlowNode, Next, Node, routes_of
from branchline.language.outline import START_ID, edges_of, tools_of
from branchline.language.templates import holds
from branchline.language.templates.syntax import parse_condition

_Reached = tuple[str, frozenset[str]]
# Each node is visited once for each set of refusals that can lead to it, up to this many.
_MAX_VISITS_PER_NODE = 16


def verdicts(loaded: LoadedFlow, *, with_maps: bool = True) -> dict[str, str]:
    """The fields that only a reviewer may set, with the approval node that writes each.

    Those of a subflow are named `outer/inner`, and a field that one is copied out to counts too.
    """
    found: dict[str, str] = {}
    # Backwards, so that the first approval to write a field is the one named.
    for name, node in reversed(loaded.flow.nodes.items()):
        worker = node.worker if with_maps else node
        if worker.verdict:
            found[worker.verdict] = name
        elif isinstance(node, FlowNode) and name in loaded.subflows:
            inner = verdicts(loaded.subflows[name], with_maps=with_maps)
            found |= {f"{name}/{field}": f"{name}/{approval}" for field, approval in inner.items()}
            found |= {ours: f"{name}/{inner[theirs]}" for ours, theirs in node.output.items() if theirs in inner}
    return found


def unapproved_paths(flow: Flow, subflows: Mapping[str, LoadedFlow] | None = None) -> dict[str, list[str]]:
    """For each node that can run although every approval is rejected and no breakpoint is passed: a way there."""
    side_exits: dict[str, list[str]] = {}
    for edge in edges_of(flow):
        if edge.kind != "next":
            side_exits.setdefault(edge.source, []).append(edge.target)
    came_from: dict[str, str] = {}
    seen: dict[str, set[frozenset[str]]] = {}
    queue: list[tuple[str, _Reached]] = [(START_ID, (name, frozenset())) for name in _open(flow.entry, frozenset())]
    for source, (name, refused) in queue:
        if name not in flow.nodes or name in flow.interrupt_before:
            continue
        earlier = seen.setdefault(name, set())
        refused = refused if len(earlier) < _MAX_VISITS_PER_NODE else frozenset()
        if any(known <= refused for known in earlier):
            continue
        earlier.add(refused)
        came_from.setdefault(name, source)
        node = flow.nodes[name]
        after = _refused_after(node, refused, (subflows or {}).get(name))
        goes_on = not node.needs_a_yes(flow.tools)
        targets = [*(_open(node.next, after) if goes_on else ()), *side_exits.get(name, ())]
        if name not in flow.interrupt_after:
            queue += [(name, (target, after)) for target in targets]
    return {name: _way_to(name, came_from) for name in came_from}


def unapproved_effects(flow: Flow, paths: Mapping[str, list[str]]) -> Iterator[tuple[str, str]]:
    """Each node on such a path, with each effect that it can call without asking."""
    for name in paths:
        for tool_name, tool in tools_of(flow, flow.nodes[name]).items():
            if tool.is_effect and tool.gate is None:
                yield name, tool_name


def _way_to(name: str, came_from: dict[str, str]) -> list[str]:
    """The last few steps only, so that a long chain does not cost its square."""
    way = [name]
    while len(way) < 6 and way[0] in came_from:
        way.insert(0, came_from[way[0]])
    return ["start" if way[0] == START_ID else "...", *way[1:]]


def _refused_after(node: Node, refused: frozenset[str], subflow: LoadedFlow | None) -> frozenset[str]:
    """The fields that are certainly false once this node has run."""
    false = node.leaves_false()
    if isinstance(node, FlowNode) and subflow:
        # A map's refusals make a list, which is not false.
        inner = verdicts(subflow, with_maps=False)
        false = {ours for ours, theirs in node.output.items() if theirs in inner}
    return refused - {write.field for write in node.writes()} | false


def _open(next_: Next, false: frozenset[str]) -> Iterator[str]:
    for route in routes_of(next_):
        outcome = True if route.when is None else judge(route.when, false)
        if outcome is not False:
            yield from route.targets
        if outcome:
            return


def judge(condition: str, false: frozenset[str]) -> bool | None:
    """Whether the condition holds when these fields are false. None when that depends on anything else."""
    try:
        parsed = parse_condition(condition)
        if all(use.name in false for use in parsed.uses):
            return holds(condition, dict.fromkeys(false, False))
    except TemplateError:
        return None
    return _judge_part(parsed.body[0], false)


def _judge_part(part: syntax.Node, false: frozenset[str]) -> bool | None:
    match part:
        case syntax.Name(name=name) if name in false:
            return False
        case syntax.Compare(expr=syntax.Name(name=name), ops=[syntax.Operand(op="eq", expr=syntax.Const() as other)]):
            return other.value is False if name in false and isinstance(other.value, bool) else None
        case syntax.Not():
            inner = _judge_part(part.node, false)
            return None if inner is None else not inner
        case syntax.And() | syntax.Or():
            sides = (_judge_part(part.left, false), _judge_part(part.right, false))
            deciding = isinstance(part, syntax.Or)
            return deciding if deciding in sides else None if None in sides else not deciding
    return None
